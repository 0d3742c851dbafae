from datetime import timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


class User(AbstractUser):
    """A researcher. Participants have no account."""


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=110, unique=True, allow_unicode=True)
    description = models.TextField(blank=True, max_length=2000)
    synthetic = models.BooleanField(default=False, editable=False)  # its pages were drawn by a program
    rehearsal = models.BooleanField(default=False, editable=False)  # simulated participants may work here
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        EDITOR = "editor"
        VIEWER = "viewer"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role}"


class Job(models.Model):
    """A piece of background work. This row is the truth about it; a broker message only wakes a worker."""

    class Queue(models.TextChoices):
        SHORT = "short"
        TRAINING = "training"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    # The functions that complete a change which is saved already. An app adds its own.
    MUST_FINISH: set[str] = set()

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    title = models.CharField(max_length=300)
    function = models.CharField(max_length=200)  # a dotted path, so that the web process need not import it
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=20, choices=Queue)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)
    fraction = models.FloatField(default=0)
    message = models.TextField(blank=True)  # what it is doing, or why it failed
    result = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    touched_at = models.DateTimeField(default=timezone.now)  # last sent, last heartbeat, or ended

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.project.slug, self.pk])

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def must_finish(self) -> bool:
        return self.function in self.MUST_FINISH

    @property
    def done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def seconds(self) -> float | None:
        return (self.touched_at - self.started_at).total_seconds() if self.started_at else None

    @property
    def seconds_left(self) -> float | None:
        if self.state != self.State.RUNNING or self.fraction < 0.02 or not self.seconds:
            return None
        return self.seconds * (1 - self.fraction) / self.fraction

    @property
    def unattended(self) -> bool:
        """Whether it waits on a queue that no worker is serving."""
        return self.state == self.State.QUEUED and not Worker.alive().filter(queue=self.queue).exists()


class Worker(models.Model):
    """A Celery worker's sign of life, one row for each queue that it serves."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=20, choices=Job.Queue)
    device = models.CharField(max_length=200, default="")
    gpu = models.BooleanField(default=False)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_worker_row")]

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=45))


class Invitation(models.Model):
    """A link that lets one person join. Only a digest of its secret is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Membership.Role)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"as {self.role}"


class Token(models.Model):
    """A member's key to the API of one project. It can do no more than they can. Only its digest is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    read_only = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class AuditEntry(models.Model):
    """What one request or command changed in one project. It is all words, so it outlives whatever it names."""

    class Way(models.TextChoices):
        DASHBOARD = "dashboard", "dashboard"
        API = "api", "API"
        ADMIN = "admin", "admin"
        COMMAND = "command", "command"

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="trail")
    project_name = models.CharField("project", max_length=100, blank=True)
    who = models.CharField(max_length=200)
    way = models.CharField(max_length=10, choices=Way)
    what = models.TextField()
    created_at = models.DateTimeField("when", auto_now_add=True)

    class Meta:
        verbose_name_plural = "audit trail"


class Tally(models.Model):
    """The tries that count against one rate limit."""

    key = models.CharField(max_length=64, unique=True)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)
