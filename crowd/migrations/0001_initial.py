import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import crowd.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("glyphlab", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.BigIntegerField()),
                ("secret", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("kind", models.CharField(max_length=30)),
                ("options", models.JSONField(default=dict)),
                ("token", models.CharField(default=crowd.models.new_token, max_length=40, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(null=True)),
                ("instructions", models.TextField(blank=True, max_length=20000)),
                ("consent_text", models.TextField(blank=True, max_length=20000)),
                ("min_judgments", models.PositiveSmallIntegerField(default=2)),
                ("max_judgments", models.PositiveSmallIntegerField(default=5)),
                ("sheet_size", models.PositiveSmallIntegerField(default=4)),
                ("quiz_size", models.PositiveSmallIntegerField(default=4)),
                ("min_accuracy", models.FloatField(default=0.7)),
                ("min_test_answers", models.PositiveSmallIntegerField(default=6)),
                ("min_seconds", models.PositiveSmallIntegerField(default=30)),
                ("max_per_participant", models.PositiveIntegerField(default=48)),
                ("lease_minutes", models.PositiveSmallIntegerField(default=30)),
                ("pay", models.PositiveIntegerField(default=0)),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("budget", models.PositiveIntegerField(blank=True, null=True)),
                ("committed", models.PositiveIntegerField(default=0)),
                (
                    "platform",
                    models.CharField(
                        choices=[
                            ("link", "Anyone with the link"),
                            ("prolific", "Prolific"),
                            ("other", "Another platform that adds an ID to the link"),
                        ],
                        default="link",
                        max_length=10,
                    ),
                ),
                ("id_parameter", models.SlugField(db_index=False, default="id", max_length=40)),
                ("completed_code", models.SlugField(db_index=False, default=crowd.models.new_code, max_length=40)),
                ("screened_out_code", models.SlugField(db_index=False, default=crowd.models.new_code, max_length=40)),
                ("no_consent_code", models.SlugField(db_index=False, default=crowd.models.new_code, max_length=40)),
                ("size", models.PositiveIntegerField(default=0)),
                ("begun", models.PositiveIntegerField(default=0)),
                ("pilot_last_item", models.BigIntegerField(null=True)),
                ("alerts_sent", models.JSONField(default=list)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="campaigns", to="glyphlab.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="consents", to="crowd.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("work", "Work"), ("quiz", "Quiz"), ("hidden", "Hidden")],
                        default="work",
                        max_length=10,
                    ),
                ),
                ("subject", models.BigIntegerField()),
                ("data", models.JSONField()),
                ("truth", models.JSONField(default=list)),
                ("needed", models.PositiveSmallIntegerField(default=0)),
                ("taken", models.PositiveSmallIntegerField(default=0)),
                ("judged", models.PositiveSmallIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("agreed", "Agreed"),
                            ("disputed", "Disputed"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                            ("recheck", "Recheck"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("result", models.JSONField(default=dict)),
                ("certainty", models.FloatField(default=0)),
                ("flag", models.CharField(blank=True, max_length=200)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="crowd.campaign",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                (
                    "lease",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="crowd.lease"
                    ),
                ),
                ("answer", models.JSONField()),
                ("comment", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("counted", "Counted"),
                            ("surplus", "Surplus"),
                            ("excluded", "Excluded"),
                            ("test", "Test"),
                        ],
                        max_length=10,
                    ),
                ),
                ("passed", models.BooleanField(null=True)),
                ("score", models.FloatField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="lease",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="leases", to="crowd.item"
            ),
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=crowd.models.new_token, max_length=40, unique=True)),
                ("pseudonym", models.CharField(default=crowd.models.new_code, max_length=8)),
                ("external_id", models.CharField(blank=True, max_length=100)),
                ("references", models.JSONField(default=dict)),
                ("simulated", models.CharField(blank=True, max_length=20)),
                ("agreed_pay", models.PositiveIntegerField(default=0)),
                ("joined_at", models.DateTimeField(auto_now_add=True)),
                ("erased", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("quiz", "in the quiz"),
                            ("working", "passed"),
                            ("screened_out", "failed the quiz"),
                            ("stopped", "stopped"),
                        ],
                        default="quiz",
                        max_length=15,
                    ),
                ),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("left", "chose to finish"),
                            ("cap", "reached the limit"),
                            ("no_work", "no items left"),
                            ("no_tests", "ran out of test questions"),
                            ("budget", "budget used up"),
                            ("closed", "campaign closed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("overruled", models.BooleanField(default=False)),
                ("handed", models.PositiveIntegerField(default=0)),
                ("tests_answered", models.PositiveIntegerField(default=0)),
                ("tests_passed", models.PositiveIntegerField(default=0)),
                ("earned", models.PositiveIntegerField(default=0)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="participants", to="crowd.campaign"
                    ),
                ),
                ("consent", models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, to="crowd.consent")),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="messages", to="crowd.participant"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="lease",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="leases",
                to="crowd.participant",
            ),
        ),
        migrations.CreateModel(
            name="Bonus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_number", models.PositiveIntegerField()),
                ("amount", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="bonuses", to="crowd.participant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sheet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_quiz", models.BooleanField()),
                ("size", models.PositiveSmallIntegerField()),
                ("answered", models.PositiveSmallIntegerField(default=0)),
                ("opened_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("given_up", models.BooleanField(default=False)),
                ("seconds", models.FloatField(null=True)),
                ("price", models.PositiveIntegerField()),
                ("earned", models.PositiveIntegerField(default=0)),
                ("owed", models.PositiveIntegerField(default=0)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sheets", to="crowd.campaign"
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sheets", to="crowd.participant"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="lease",
            name="sheet",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="leases", to="crowd.sheet"
            ),
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.CheckConstraint(
                condition=models.Q(("budget", None), ("committed__lte", models.F("budget")), _connector="OR"),
                name="within_budget",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("taken__lt", models.F("needed"))), fields=["campaign", "id"], name="items_with_room"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["campaign", "role", "state", "certainty"], name="items_by_state"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["subject"], name="items_by_subject"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("taken__lte", models.F("needed"))), name="never_over_assigned"
            ),
        ),
        migrations.AddField(
            model_name="judgment",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="judgments", to="crowd.item"
            ),
        ),
        migrations.AddField(
            model_name="judgment",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="judgments", to="crowd.participant"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("campaign", "external_id"),
                name="one_entry",
            ),
        ),
        migrations.AddIndex(
            model_name="sheet",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)), fields=["campaign", "expires_at"], name="live_sheets"
            ),
        ),
        migrations.AddConstraint(
            model_name="lease",
            constraint=models.UniqueConstraint(fields=("participant", "subject"), name="no_subject_twice"),
        ),
    ]
