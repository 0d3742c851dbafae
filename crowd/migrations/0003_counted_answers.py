from typing import Any

from django.db import migrations, models


def count_them(apps: Any, schema_editor: Any) -> None:
    items, judgments = (apps.get_model("crowd", name).objects for name in ("Item", "Judgment"))
    for key in list(items.exclude(role="work").values_list("pk", flat=True)):
        graded = judgments.filter(item=key, passed__isnull=False)
        items.filter(pk=key).update(answers=graded.count(), misses=graded.filter(passed=False).count())


class Migration(migrations.Migration):
    dependencies = [("crowd", "0002_large_campaigns")]

    operations = [
        migrations.AddField(model_name="item", name="answers", field=models.PositiveIntegerField(default=0)),
        migrations.AddField(model_name="item", name="misses", field=models.PositiveIntegerField(default=0)),
        migrations.RunPython(count_them, migrations.RunPython.noop),
    ]
