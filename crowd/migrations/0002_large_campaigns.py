from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def fill_in_campaigns(apps: Any, schema_editor: Any) -> None:
    theirs = apps.get_model("crowd", "Participant").objects.filter(pk=models.OuterRef("participant"))
    apps.get_model("crowd", "Judgment").objects.update(campaign=models.Subquery(theirs.values("campaign")))


def campaign_key(**options: Any) -> Any:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name="judgments",
        to="crowd.campaign",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("crowd", "0001_initial")]

    operations = [
        # The constraint comes last, as PostgreSQL alters no table that has checks pending.
        migrations.AddField("judgment", "campaign", campaign_key(null=True, db_constraint=False)),
        migrations.RunPython(fill_in_campaigns, migrations.RunPython.noop),
        migrations.AlterField("judgment", "campaign", campaign_key()),
        migrations.AddIndex(
            "judgment", models.Index(fields=["campaign", "lease", "standing"], name="judgments_in_order")
        ),
        migrations.AddIndex("judgment", models.Index(fields=["item", "passed", "participant"], name="grades_by_item")),
        migrations.AddIndex("item", models.Index(fields=["campaign", "role", "id", "subject"], name="items_in_order")),
        migrations.AddIndex(
            "sheet", models.Index(fields=["campaign"], condition=models.Q(owed__gt=0), name="sheets_owed")
        ),
    ]
