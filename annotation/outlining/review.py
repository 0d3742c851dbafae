"""A researcher's decisions on what the crowd drew."""

from collections.abc import Mapping, Sequence

from django.db.models import F, Max, QuerySet
from django.urls import reverse

from annotation.models import Outline
from annotation.outlining.questions import disown
from crowd.kinds import Json
from crowd.locking import locked
from crowd.models import Campaign, Item, Judgment
from crowd.redundancy import AWAITING_REVIEW
from glyphlab.errors import Refusal
from glyphlab.jobs.steps import Step
from glyphlab.models import User
from glyphlab.progress import Progress, silent, tracked
from glyphlab.templatetags.dashboard import counted

BATCH = 200  # participants wait while a batch holds the campaign's lock


def review_queue(campaign: Campaign, states: Sequence[str] = AWAITING_REVIEW) -> QuerySet[Item]:
    """Least certain first."""
    return campaign.items.filter(role=Item.Role.WORK, state__in=states).order_by("certainty", "pk")


def accept(campaign: Campaign, item_ids: Sequence[int], user: User | None) -> int:
    """Make each item's consensus its glyphs' current outline. Returns how many had one to accept."""
    return _accept(campaign, review_queue(campaign, [*AWAITING_REVIEW, Item.State.REJECTED]), item_ids, user, silent)


def agreed_items(campaign: Campaign, least_certainty: float) -> QuerySet[Item]:
    return review_queue(campaign, [Item.State.AGREED]).filter(certainty__gte=least_certainty, flag="")


def acceptance(campaign: Campaign, least_certainty: float, user: User) -> Step:
    sure = agreed_items(campaign, least_certainty)
    arguments = {"campaign": campaign.pk, "least_certainty": least_certainty, "user": user.pk}
    title = f"Accept the outlines of “{campaign}” that agree at {least_certainty:g} or more"
    return Step(campaign.project, title, accept_agreed, arguments, sure[2 * BATCH :].exists())


def accept_agreed(progress: Progress, campaign: int, least_certainty: float, user: int) -> Json:
    row, accepter = Campaign.objects.get(pk=campaign), User.objects.filter(pk=user).first()
    sure = agreed_items(row, least_certainty)
    accepted = _accept(row, sure, sorted(sure.values_list("pk", flat=True)), accepter, progress)
    url = reverse("annotation:review", args=[row.project.slug, campaign])
    return {"accepted": accepted, "url": url, "message": f"Accepted {counted(accepted, 'item')}."}


def _accept(
    campaign: Campaign, among: QuerySet[Item], keys: Sequence[int], user: User | None, progress: Progress
) -> int:
    accepted = 0
    for start in tracked(range(0, len(keys), BATCH), progress, "Accepting"):
        with locked(campaign.pk):
            items = [item for item in among.filter(pk__in=keys[start : start + BATCH]) if _has_outline(item)]
            _adopt(items, user)
            accepted += len(items)
    return accepted


def pick(item: Item, judgment: Judgment, user: User) -> None:
    """Accept one participant's outline in place of the consensus."""
    simulated = judgment.participant.simulated
    outlines = [mark["outline"] for mark in judgment.answer["marks"]]
    _replace(item, outlines, user, Outline.Source.SIMULATED if simulated else Outline.Source.CROWD)


def correct(item: Item, outlines: Sequence[str | None], user: User) -> None:
    _replace(item, outlines, user, Outline.Source.RESEARCHER)


def reject(campaign: Campaign, item_ids: Sequence[int]) -> int:
    """A glyph whose outline had been accepted from such an item goes back to the one before.

    Test questions that took the outline for their right answer are withdrawn. Returns how many.
    """
    with locked(campaign.pk):
        items = campaign.items.filter(pk__in=item_ids, role=Item.Role.WORK)
        withdrawn = disown(campaign, Outline.objects.filter(item__in=items))
        items.update(state=Item.State.REJECTED, needed=F("taken"))
        undone = Outline.objects.filter(item__in=items, current=True)
        glyphs = list(undone.values_list("glyph", flat=True))
        undone.update(current=False)
        earlier = Outline.objects.filter(glyph__in=glyphs).exclude(item__state=Item.State.REJECTED)
        latest = earlier.values("glyph").annotate(latest=Max("pk")).values_list("latest", flat=True)
        Outline.objects.filter(pk__in=list(latest)).update(current=True)
        return withdrawn


def flag_for_review(campaign: Campaign, reasons: Mapping[int, str]) -> None:
    """Put agreed or accepted items at the head of the queue, each with its reason. An accepted outline stays in use."""
    with locked(campaign.pk):
        items = list(review_queue(campaign, [Item.State.AGREED, Item.State.ACCEPTED]).filter(pk__in=reasons))
        for item in items:
            item.flag, item.certainty = reasons[item.pk][:200], 0
            if item.state == Item.State.ACCEPTED:
                item.state = Item.State.RECHECK
        Item.objects.bulk_update(items, ["flag", "certainty", "state"], BATCH)


def _has_outline(item: Item) -> bool:
    return any(mark["outline"] for mark in item.result.get("marks", []))


def _replace(item: Item, outlines: Sequence[str | None], user: User, source: str) -> None:
    """Test questions that were made from an outline that this replaces are withdrawn."""
    if not any(outlines):
        raise Refusal("There is no outline there to accept.")
    with locked(item.campaign_id):
        item.refresh_from_db()
        disown(item.campaign, item.outlines.exclude(geometry__in=[outline for outline in outlines if outline]))
        marks = item.result.get("marks") or [{} for _ in outlines]
        item.result = {"marks": [mark | {"outline": outline} for mark, outline in zip(marks, outlines, strict=True)]}
        item.result["source"] = source
        item.save(update_fields=["result"])
        _adopt([item], user)


def _adopt(items: list[Item], user: User | None) -> None:
    counted = Judgment.objects.filter(item__in=items, standing=Judgment.Standing.COUNTED)
    simulated = set(counted.exclude(participant__simulated="").values_list("item", flat=True))
    outlines = [
        Outline(
            glyph_id=target["glyph"],
            geometry=mark["outline"],
            source=item.result.get(
                "source", Outline.Source.SIMULATED if item.pk in simulated else Outline.Source.CROWD
            ),
            item=item,
            certainty=mark.get("agreement"),
            created_by=user,
        )
        for item in items
        for target, mark in zip(item.data["targets"], item.result["marks"], strict=True)
        if mark["outline"]
    ]
    Outline.objects.filter(glyph__in=[outline.glyph_id for outline in outlines], current=True).update(current=False)
    Outline.objects.bulk_create(outlines)
    Item.objects.filter(pk__in=[item.pk for item in items]).update(
        state=Item.State.ACCEPTED, needed=F("taken"), flag=""
    )
