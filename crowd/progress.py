"""Where a campaign stands, in a fixed number of queries."""

import statistics
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from crowd.alerts import alerts
from crowd.models import Campaign, Item, Participant, Sheet
from crowd.redundancy import AWAITING_REVIEW
from glyphlab.stages import Standing
from glyphlab.templatetags.dashboard import counted

SHEETS_TO_TIME = 1000


@dataclass(frozen=True)
class ItemCounts:
    by_state: Counter[str]

    @property
    def total(self) -> int:
        return self.by_state.total()

    @property
    def states(self) -> list[tuple[str, int]]:
        return self.by_state.most_common()

    @property
    def finished(self) -> int:
        return self.total - self.by_state[Item.State.OPEN]

    @property
    def to_review(self) -> int:
        return sum(self.by_state[state] for state in AWAITING_REVIEW)


@dataclass(frozen=True)
class Effort:
    judgments: int
    at_work: int
    earned: int
    median_seconds: float | None  # for one full sheet
    hourly_rate: float | None
    participants: Counter[str]
    simulated: int

    @property
    def people(self) -> int:
        return self.participants.total()


def item_counts(*campaigns: Campaign) -> ItemCounts:
    work = Item.objects.filter(campaign__in=campaigns, role=Item.Role.WORK)
    return ItemCounts(Counter(dict(work.values_list("state").annotate(items=Count("*")))))


def campaign_standing(campaign: Campaign) -> Standing:
    if campaign.state == Campaign.State.DRAFT:
        return Standing(
            "under way", f"“{campaign}” is not launched yet.", "Finish setting it up", campaign.get_absolute_url()
        )
    items = item_counts(campaign)
    over = items.finished == items.total or campaign.state == Campaign.State.CLOSED
    summary = f"“{campaign}” is {campaign.state}: {items.finished:,} of {counted(items.total, 'item')} finished."
    summary = " ".join([summary, *alerts(campaign).values()])
    return Standing("done" if over else "under way", summary, "See the campaign", campaign.get_absolute_url())


def latest_participants(campaign: Campaign) -> QuerySet[Participant]:
    """Each with the number of their `answers`."""
    answered = Sheet.objects.filter(participant=OuterRef("pk")).values("participant").annotate(all=Sum("answered"))
    return campaign.participants.annotate(answers=Coalesce(Subquery(answered.values("all")), 0)).order_by("-pk")


def effort(campaign: Campaign) -> Effort:
    sheets = campaign.sheets.aggregate(
        judgments=Sum("answered", default=0),
        earned=Sum("earned", default=0),
        at_work=Count("pk", filter=Q(expires_at__isnull=False)),
    )
    median = median_seconds(campaign)
    return Effort(
        **sheets,
        median_seconds=median,
        hourly_rate=campaign.pay * 3600 / median if median else None,
        participants=Counter(dict(campaign.participants.values_list("status").annotate(Count("pk")))),
        simulated=Participant.objects.filter(campaign=campaign).exclude(simulated="").count(),
    )


def median_seconds(campaign: Campaign) -> float | None:
    """For one full sheet, from the latest ones that were finished on time."""
    timed = campaign.sheets.filter(is_quiz=False, seconds__isnull=False).order_by("-pk")[:SHEETS_TO_TIME]
    scaled = [(seconds or 0) * campaign.sheet_size / size for seconds, size in timed.values_list("seconds", "size")]
    return statistics.median(scaled) if scaled else None
