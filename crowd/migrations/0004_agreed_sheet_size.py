from typing import Any

from django.db import migrations, models


def take_the_present_size(apps: Any, schema_editor: Any) -> None:
    campaigns, participants = (apps.get_model("crowd", name).objects for name in ("Campaign", "Participant"))
    for key, size in list(campaigns.values_list("pk", "sheet_size")):
        participants.filter(campaign=key, agreed_pay__gt=0).update(agreed_sheet_size=size)


class Migration(migrations.Migration):
    dependencies = [("crowd", "0003_counted_answers")]

    operations = [
        migrations.AddField(
            model_name="participant", name="agreed_sheet_size", field=models.PositiveSmallIntegerField(null=True)
        ),
        migrations.RunPython(take_the_present_size, migrations.RunPython.noop),
    ]
