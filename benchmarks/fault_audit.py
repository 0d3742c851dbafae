"""What must hold after any faults. It is counted from the rows themselves, and the product's counters must agree."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, F, Q

from crowd.models import Bonus, Campaign, Item, Judgment, Lease, Participant, Sheet
from glyphlab.models import Job
from training.models import Dataset, Run


@dataclass(frozen=True)
class Witnessed:
    """What the users were told, and what was done to the installation."""

    judgments: dict[str, int]  # each answer's own comment: its lease
    jobs: list[int]
    interruptions: list[tuple[float, float]]


def judgments_are_there_once(seen: Witnessed) -> Iterator[str]:
    stored = list(Judgment.objects.values_list("comment", "lease"))
    copies, leases = Counter(comment for comment, _ in stored), dict(stored)
    for comment, lease in seen.judgments.items():
        if copies[comment] != 1 or leases[comment] != lease:
            yield f"The acknowledged answer to lease {lease} is stored {copies[comment]} times."
    for comment in copies.keys() - seen.judgments.keys():  # every answer was repeated until it was acknowledged
        yield f"Lease {leases[comment]} has an answer that nobody gave."


def nothing_is_over_assigned(seen: Witnessed) -> Iterator[str]:
    leases = Lease.objects.filter(item__role="work").values_list("item", flat=True)
    counted = Counter(leases.filter(judgment__standing="counted"))
    live = Counter(leases.filter(judgment=None, sheet__expires_at__isnull=False))
    items = Item.objects.filter(role="work").values_list("pk", "judged", "taken", "needed", "campaign__max_judgments")
    for item, judged, taken, needed, cap in items:
        held = counted[item] + live[item]
        if held > min(needed, cap) or (judged, taken) != (counted[item], held):
            yield f"Item {item} needs {needed}, is held {held} times, and counts {taken}."


def sheets_are_paid_once(seen: Witnessed) -> Iterator[str]:
    earned: Counter[int] = Counter()
    set_aside = 0
    for sheet in Sheet.objects.annotate(answers=Count("leases__judgment")):
        due = 0 if sheet.live else -(-sheet.price * sheet.answers // sheet.size)
        if (sheet.earned, sheet.answered) != (due, sheet.answers):
            yield f"Sheet {sheet.pk} earned {sheet.earned}, where {due} is due."
        earned[sheet.participant_id] += due
        set_aside += sheet.price * sheet.live
    paid: Counter[int] = Counter()
    for person, amount in Bonus.objects.values_list("participant", "amount"):
        paid[person] += amount
    for person, balance in Participant.objects.values_list("pk", "earned"):
        if not earned[person] == balance == paid[person]:
            yield f"Participant {person} is due {earned[person]}, has {balance}, and bonus files pay {paid[person]}."
    if (committed := Campaign.objects.get().committed) != earned.total() + set_aside:
        yield f"The campaign has committed {committed}, where its sheets come to {earned.total() + set_aside}."


def jobs_have_ended(seen: Witnessed) -> Iterator[str]:
    for lost in set(seen.jobs) - set(Job.objects.values_list("pk", flat=True)):
        yield f"The acknowledged job {lost} is gone."
    for job in Job.objects.exclude(Q(state="done") | Q(state="failed") & ~Q(message="")):
        yield f"Job {job.pk} is {job.state}, and gives no reason."
    for job in Job.objects.filter(state="failed", message__regex="^Unexpected|ended with status"):
        yield f"Job {job.pk} failed with a reason that helps nobody: {job.message}"


def jobs_ran_once(seen: Witnessed) -> Iterator[str]:
    """But for an attempt that a fault cut short."""
    for job in Job.objects.all():
        life = job.created_at.timestamp(), job.touched_at.timestamp()
        if job.attempt > 1 + sum(began < life[1] and life[0] < ended for began, ended in seen.interruptions):
            yield f"Job {job.pk} was started {job.attempt} times."


def results_are_whole(seen: Witnessed) -> Iterator[str]:
    from training.engine.archives import read_header

    for run in Run.objects.filter(job__state="done").filter(Q(file="") | Q(predictions=None)):
        yield f"{run} is done, and lacks its model or predictions."
    for dataset in Dataset.objects.annotate(rows=Count("samples")):
        if dataset.rows != sum(dataset.sizes.values()):
            yield f"The dataset {dataset.pk} has {dataset.rows} of its samples."
    names = [*Dataset.objects.values_list("file"), *Run.objects.values_list("file", "checkpoint")]
    for name in filter(None, (name for row in names for name in row)):
        with default_storage.open(name) as file:
            header, body = read_header(data := file.read())
        if len(data) != body + max(entry["data_offsets"][1] for entry in header.values() if "data_offsets" in entry):
            yield f"The file {name} is cut short."


Check = Callable[[Witnessed], Iterator[str]]
CHECKS: list[Check] = [
    judgments_are_there_once,
    nothing_is_over_assigned,
    sheets_are_paid_once,
    jobs_have_ended,
    jobs_ran_once,
    results_are_whole,
]


def audit(seen: Witnessed) -> list[str]:
    return [problem for check in CHECKS for problem in check(seen)]


def planted_errors_caught(seen: Witnessed) -> dict[str, bool]:
    """Shows that the checks can fail: each error is planted, looked for, and rolled back."""
    judgment = Judgment.objects.filter(standing="counted", item__state="agreed").earliest("pk")
    sheet, job = Sheet.objects.filter(pk=judgment.lease.sheet_id), Job.objects.filter(pk=Job.objects.earliest("pk").pk)

    def double_judgment() -> None:
        copy = Judgment.objects.get(pk=judgment.pk)
        copy.lease = Lease.objects.create(sheet=sheet.get(), participant=copy.participant, item=copy.item, subject=-1)
        copy.save(force_insert=True)

    plants: dict[str, tuple[Callable[[], object], Check]] = {
        "lost judgment": (Judgment.objects.filter(pk=judgment.pk).delete, judgments_are_there_once),
        "doubled judgment": (double_judgment, judgments_are_there_once),
        "over-assigned item": (double_judgment, nothing_is_over_assigned),
        "sheet paid twice": (lambda: sheet.update(earned=F("earned") * 2), sheets_are_paid_once),
        "bonus paid twice": (lambda: Bonus.objects.update(amount=F("amount") * 2), sheets_are_paid_once),
        "job left running": (lambda: job.update(state="running"), jobs_have_ended),
        "job failed without a reason": (lambda: job.update(state="failed", message=""), jobs_have_ended),
        "job run twice": (lambda: job.update(attempt=2), jobs_ran_once),
        "half-written dataset": (Dataset.objects.earliest("pk").samples.filter(index=0).delete, results_are_whole),
    }
    caught = {}
    for name, (plant, check) in plants.items():
        before = set(check(seen))
        with transaction.atomic():
            plant()
            caught[name] = bool(set(check(seen)) - before)
            transaction.set_rollback(True)
    return caught
