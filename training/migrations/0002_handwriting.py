import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_one_line_each"),
        ("training", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="of_text",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="notes",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="TextSample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lines", models.JSONField()),
                ("paragraph", models.BooleanField()),
                ("side", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("image", models.CharField(max_length=200)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("line_height", models.FloatField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="text_samples", to="training.dataset"
                    ),
                ),
                (
                    "region",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.textregion",
                    ),
                ),
            ],
        ),
    ]
