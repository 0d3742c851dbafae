import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("crowd", "0001_initial"),
        ("glyphlab", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Block",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("left", models.PositiveIntegerField()),
                ("top", models.PositiveIntegerField()),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("position", models.CharField(blank=True, max_length=50)),
            ],
        ),
        migrations.CreateModel(
            name="Catalog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="catalogs", to="glyphlab.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("original", models.CharField(max_length=200)),
                ("image", models.CharField(max_length=200)),
                ("thumbnail", models.CharField(max_length=200)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                (
                    "split",
                    models.CharField(
                        blank=True,
                        choices=[("train", "Train"), ("validation", "Validation"), ("test", "Test")],
                        max_length=10,
                    ),
                ),
                ("tiles", models.CharField(blank=True, max_length=200)),
                ("ink", models.CharField(blank=True, max_length=200)),
                ("shelfmark", models.CharField(blank=True, max_length=500)),
                ("folio", models.CharField(blank=True, max_length=200, verbose_name="page or folio")),
                ("rights", models.TextField(blank=True, max_length=5000)),
                ("credit", models.TextField(blank=True, max_length=5000)),
                ("canvas", models.JSONField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="glyphlab.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Glyph",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(blank=True, max_length=32)),
                ("reading_order", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("quality", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("infix", models.BooleanField(default=False)),
                ("phonetic", models.CharField(blank=True, max_length=200, verbose_name="phonetic value")),
                ("uncertain", models.BooleanField(default=False, verbose_name="the reading is uncertain")),
                ("alternative", models.CharField(blank=True, max_length=200, verbose_name="alternative reading")),
                ("parts", models.TextField(blank=True)),
                (
                    "block",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="glyphs",
                        to="annotation.block",
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="glyphs", to="annotation.page"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="block",
            name="page",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="blocks", to="annotation.page"
            ),
        ),
        migrations.CreateModel(
            name="Relabelling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.CharField(max_length=200)),
                ("after", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "glyph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="relabellings", to="annotation.glyph"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=200)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("diagnostic_parts", models.TextField(blank=True)),
                (
                    "catalog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="signs", to="annotation.catalog"
                    ),
                ),
                ("counterparts", models.ManyToManyField(to="annotation.sign")),
            ],
        ),
        migrations.AddField(
            model_name="glyph",
            name="sign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="glyphs", to="annotation.sign"
            ),
        ),
        migrations.CreateModel(
            name="TextRegion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("order", models.PositiveIntegerField()),
                ("name", models.CharField(blank=True, max_length=200)),
                ("kind", models.CharField(blank=True, max_length=200)),
                ("geometry", models.TextField()),
                ("text", models.TextField(blank=True)),
                ("fingerprint", models.CharField(blank=True, max_length=32)),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="text_regions", to="annotation.page"
                    ),
                ),
            ],
            options={
                "ordering": ["page_id", "order"],
            },
        ),
        migrations.CreateModel(
            name="TextLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("order", models.PositiveIntegerField()),
                ("name", models.CharField(blank=True, max_length=200)),
                ("geometry", models.TextField()),
                ("baseline", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                (
                    "region",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lines", to="annotation.textregion"
                    ),
                ),
            ],
            options={
                "ordering": ["region_id", "order"],
            },
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("image", models.CharField(max_length=200)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("parts", models.TextField(blank=True)),
                (
                    "glyph",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.glyph"
                    ),
                ),
                (
                    "sign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="variants", to="annotation.sign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outline",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("current", models.BooleanField(default=True)),
                ("geometry", models.TextField()),
                (
                    "shape",
                    models.CharField(
                        choices=[("polygon", "Polygon"), ("box", "Box"), ("ink", "Ink")],
                        default="polygon",
                        max_length=10,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("import", "imported"),
                            ("crowd", "from the crowd"),
                            ("simulated", "from a simulated crowd"),
                            ("researcher", "drawn by a researcher"),
                        ],
                        max_length=10,
                    ),
                ),
                ("certainty", models.FloatField(null=True)),
                ("maker", models.CharField(blank=True, max_length=500)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "glyph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outlines", to="annotation.glyph"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="outlines",
                        to="crowd.item",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("current", True)), fields=("glyph",), name="one_current_outline"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("project", "digest"), name="one_page_per_image"),
        ),
        migrations.AddConstraint(
            model_name="sign",
            constraint=models.UniqueConstraint(fields=("catalog", "code"), name="one_sign_per_code"),
        ),
        migrations.AddConstraint(
            model_name="glyph",
            constraint=models.UniqueConstraint(
                condition=models.Q(("fingerprint", ""), _negated=True),
                fields=("page", "fingerprint"),
                name="imported_once",
            ),
        ),
    ]
