import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("glyphlab", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("count", models.PositiveIntegerField(default=0)),
                ("ends_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("project_name", models.CharField(blank=True, max_length=100, verbose_name="project")),
                ("who", models.CharField(max_length=200)),
                (
                    "way",
                    models.CharField(
                        choices=[
                            ("dashboard", "dashboard"),
                            ("api", "API"),
                            ("admin", "admin"),
                            ("command", "command"),
                        ],
                        max_length=10,
                    ),
                ),
                ("what", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="when")),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="trail",
                        to="glyphlab.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit trail",
            },
        ),
    ]
