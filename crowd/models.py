"""Campaigns and what happens in them. Money is in hundredths of the campaign's currency."""

import secrets

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from glyphlab.models import Project


def new_token() -> str:
    return secrets.token_urlsafe(18)


def new_code() -> str:
    return get_random_string(8, "ACDEFHJKLMNPRTUVWXY34679")  # no two look alike


class Campaign(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        CLOSED = "closed"

    class Platform(models.TextChoices):
        LINK = "link", "Anyone with the link"
        PROLIFIC = "prolific", "Prolific"
        OTHER = "other", "Another platform that adds an ID to the link"

    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=30)
    options = models.JSONField(default=dict)  # the kind's own settings
    token = models.CharField(max_length=40, unique=True, default=new_token)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)

    instructions = models.TextField(blank=True, max_length=20_000)
    consent_text = models.TextField(blank=True, max_length=20_000)

    min_judgments = models.PositiveSmallIntegerField(default=2)
    max_judgments = models.PositiveSmallIntegerField(default=5)
    sheet_size = models.PositiveSmallIntegerField(default=4)  # the hidden test question is one of them
    quiz_size = models.PositiveSmallIntegerField(default=4)
    min_accuracy = models.FloatField(default=0.7)
    min_test_answers = models.PositiveSmallIntegerField(default=6)
    min_seconds = models.PositiveSmallIntegerField(default=30)
    max_per_participant = models.PositiveIntegerField(default=48)
    lease_minutes = models.PositiveSmallIntegerField(default=30)

    pay = models.PositiveIntegerField(default=0)  # for one sheet
    currency = models.CharField(max_length=3, default="USD")
    budget = models.PositiveIntegerField(null=True, blank=True)
    committed = models.PositiveIntegerField(default=0)  # earned, or set aside for sheets in hand

    platform = models.CharField(max_length=10, choices=Platform, default=Platform.LINK)
    id_parameter = models.SlugField(max_length=40, default="id", db_index=False)
    completed_code = models.SlugField(max_length=40, default=new_code, db_index=False)
    screened_out_code = models.SlugField(max_length=40, default=new_code, db_index=False)
    no_consent_code = models.SlugField(max_length=40, default=new_code, db_index=False)

    size = models.PositiveIntegerField(default=0)  # real items
    begun = models.PositiveIntegerField(default=0)  # real items that are in hand or judged
    pilot_last_item = models.BigIntegerField(null=True)  # during a pilot, later items are held back
    alerts_sent = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(budget=None) | Q(committed__lte=F("budget")), name="within_budget")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("crowd:campaign", args=[self.project.slug, self.pk])


class Item(models.Model):
    class Role(models.TextChoices):
        WORK = "work"
        QUIZ = "quiz"
        HIDDEN = "hidden"

    class State(models.TextChoices):
        OPEN = "open"
        AGREED = "agreed"
        DISPUTED = "disputed"  # still no agreement at the cap
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        RECHECK = "recheck"  # accepted, and then the judgments behind it changed
        WITHDRAWN = "withdrawn"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items", db_index=False)
    role = models.CharField(max_length=10, choices=Role, default=Role.WORK)
    subject = models.BigIntegerField()  # what it asks about, in the kind's terms. Nobody meets a subject twice
    data = models.JSONField()
    truth = models.JSONField(default=list)  # a test question's right answers

    # A test question's graded answers. Counting them when asked would take a second in a very large campaign.
    answers = models.PositiveIntegerField(default=0)
    misses = models.PositiveIntegerField(default=0)
    needed = models.PositiveSmallIntegerField(default=0)
    taken = models.PositiveSmallIntegerField(default=0)  # live leases and counted judgments
    judged = models.PositiveSmallIntegerField(default=0)  # counted judgments

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    result = models.JSONField(default=dict)
    certainty = models.FloatField(default=0)
    flag = models.CharField(max_length=200, blank=True)  # why a researcher should look

    class Meta:
        indexes = [
            # Finding work costs the same however many items are done.
            models.Index(fields=["campaign", "id"], condition=Q(taken__lt=F("needed")), name="items_with_room"),
            models.Index(fields=["campaign", "role", "state", "certainty"], name="items_by_state"),
            models.Index(fields=["campaign", "role", "id", "subject"], name="items_in_order"),
            models.Index(fields=["subject"], name="items_by_subject"),
        ]
        constraints = [models.CheckConstraint(condition=Q(taken__lte=F("needed")), name="never_over_assigned")]


class Consent(models.Model):
    """A consent text, word for word as participants saw it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="consents")
    text = models.TextField()


class Participant(models.Model):
    class Status(models.TextChoices):
        QUIZ = "quiz", "in the quiz"
        WORKING = "working", "passed"
        SCREENED_OUT = "screened_out", "failed the quiz"
        STOPPED = "stopped", "stopped"

    class Ending(models.TextChoices):
        LEFT = "left", "chose to finish"
        CAP = "cap", "reached the limit"
        NO_WORK = "no_work", "no items left"
        NO_TESTS = "no_tests", "ran out of test questions"
        BUDGET = "budget", "budget used up"
        CLOSED = "closed", "campaign closed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    token = models.CharField(max_length=40, unique=True, default=new_token)
    pseudonym = models.CharField(max_length=8, default=new_code)
    external_id = models.CharField(max_length=100, blank=True)
    references = models.JSONField(default=dict)  # the platform's study and session IDs
    simulated = models.CharField(max_length=20, blank=True)  # the behaviour; empty for a person
    consent = models.ForeignKey(Consent, models.RESTRICT)
    agreed_pay = models.PositiveIntegerField(default=0)  # what they consented to, and the least that a sheet earns them
    agreed_sheet_size = models.PositiveSmallIntegerField(null=True)  # the most items that this pay is for
    joined_at = models.DateTimeField(auto_now_add=True)
    erased = models.BooleanField(default=False)

    status = models.CharField(max_length=15, choices=Status, default=Status.QUIZ)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    overruled = models.BooleanField(default=False)  # a researcher set the status, and accuracy no longer moves it
    handed = models.PositiveIntegerField(default=0)
    tests_answered = models.PositiveIntegerField(default=0)
    tests_passed = models.PositiveIntegerField(default=0)
    earned = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "external_id"], condition=~Q(external_id=""), name="one_entry")
        ]

    @property
    def trust(self) -> float | None:
        return self.tests_passed / self.tests_answered if self.tests_answered else None

    @property
    def barred(self) -> bool:
        return self.status in (self.Status.SCREENED_OUT, self.Status.STOPPED)


class Sheet(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="sheets")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sheets")
    is_quiz = models.BooleanField()
    size = models.PositiveSmallIntegerField()
    answered = models.PositiveSmallIntegerField(default=0)
    opened_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)  # set for as long as its leases are live
    given_up = models.BooleanField(default=False)  # left, rather than expired, so it takes no late answers
    seconds = models.FloatField(null=True)  # how long it took, if it was finished on time
    price = models.PositiveIntegerField()
    earned = models.PositiveIntegerField(default=0)
    owed = models.PositiveIntegerField(default=0)  # late work that even the reserve could not cover

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "expires_at"], condition=Q(expires_at__isnull=False), name="live_sheets"),
            models.Index(fields=["campaign"], condition=Q(owed__gt=0), name="sheets_owed"),
        ]

    @property
    def live(self) -> bool:
        return self.expires_at is not None


class Lease(models.Model):
    """One item handed to one participant. It is live while its sheet is, until it has a judgment."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="leases")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="leases", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="leases")
    subject = models.BigIntegerField()
    secret = models.JSONField(default=dict)  # the kind's private state, never sent to the browser

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "subject"], name="no_subject_twice")]


class Judgment(models.Model):
    """The answer is a fact and never changes. Its standing and grade are derived, and can be."""

    class Standing(models.TextChoices):
        COUNTED = "counted"
        SURPLUS = "surplus"  # came after its lease had expired
        EXCLUDED = "excluded"  # its participant was stopped
        TEST = "test"

    lease = models.OneToOneField(Lease, models.CASCADE, primary_key=True)
    # Its item's. Without it, listing a campaign's judgments in order would join and sort them all.
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="judgments", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="judgments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="judgments")
    answer = models.JSONField()
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    standing = models.CharField(max_length=10, choices=Standing)
    passed = models.BooleanField(null=True)  # empty for real items and withdrawn test questions
    score = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "lease", "standing"], name="judgments_in_order"),
            # A quarter of all judgments answer a few test questions. Who gave them is read from this alone.
            models.Index(fields=["item", "passed", "participant"], name="grades_by_item"),
        ]


class Message(models.Model):
    """From a participant to the researchers."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="messages")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Bonus(models.Model):
    """One line of a bonus file, kept so that no earnings go into two files."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="bonuses")
    file_number = models.PositiveIntegerField()
    amount = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
