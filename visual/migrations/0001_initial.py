import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("training", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="GlyphMap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300)),
                ("note", models.TextField(blank=True)),
                ("glyphs", models.PositiveIntegerField()),
                ("file", models.CharField(max_length=200)),
                ("sheets", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="maps", to="training.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Heatmap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("method", models.CharField(max_length=20)),
                ("target", models.IntegerField()),
                ("png", models.BinaryField()),
                ("precision", models.FloatField(null=True)),
                ("recall", models.FloatField(null=True)),
                ("peak_inside", models.BooleanField(null=True)),
                ("blob_precision", models.FloatField(null=True)),
                ("blob_recall", models.FloatField(null=True)),
                ("blob_peak_inside", models.BooleanField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="heatmaps",
                        to="training.run",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="heatmaps", to="training.sample"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "method", "target", "sample"), name="one_heatmap")
                ],
            },
        ),
    ]
