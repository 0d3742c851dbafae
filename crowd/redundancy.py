"""How many judgments an item gets: the minimum, then more while they disagree, up to the cap."""

from django.db.models import F, Q, QuerySet

from crowd.catching_up import catch_up
from crowd.kinds import Conclusion, kind_of
from crowd.locking import locked
from crowd.models import Campaign, Item, Judgment
from crowd.prepared import Prepared, save_fields
from glyphlab.errors import Refusal

State = Item.State
DECIDED = (State.ACCEPTED, State.REJECTED, State.RECHECK)
AWAITING_REVIEW = (State.AGREED, State.DISPUTED, State.RECHECK)
MAX_JUDGMENTS = 100

_counted = Prepared(lambda item: Judgment.objects.filter(item=item, standing=Judgment.Standing.COUNTED).order_by("pk"))


def reassess(campaign: Campaign, item: Item) -> None:
    """Under the campaign's lock, after the item's counted judgments have changed. A researcher's decision stands."""
    cut_short = campaign.state == Campaign.State.CLOSED and item.judged > 0
    if item.state in DECIDED:
        item.needed = item.taken
    elif item.judged < item.needed and not cut_short:
        item.state = State.OPEN
    else:
        _conclude(campaign, item)
        if not cut_short and wants_another(campaign, item.needed, agreed=item.state == State.AGREED):
            item.state, item.needed = State.OPEN, item.needed + 1
    save_fields(item, "judged", "taken", "needed", "state", "result", "certainty", "flag")


def wants_another(campaign: Campaign, judgments: int, *, agreed: bool) -> bool:
    return not agreed and judgments < campaign.max_judgments


def _conclusion(campaign: Campaign, item: Item) -> Conclusion:
    return kind_of(campaign).conclude(campaign, item, [judgment.answer for judgment in _counted(item.pk)])


def _conclude(campaign: Campaign, item: Item) -> None:
    conclusion = _conclusion(campaign, item)
    item.result, item.certainty, item.flag = conclusion.result, conclusion.certainty, conclusion.flag
    item.state = State.AGREED if conclusion.agreed and item.judged >= item.needed else State.DISPUTED
    if item.judged < item.needed:
        item.flag = item.flag or "The campaign closed before this had all its judgments."


def recount(campaign: Campaign, item: Item, change: int) -> None:
    """One of the item's judgments has left the consensus (-1) or come back (+1)."""
    campaign.begun += (item.taken + change > 0) - (item.taken > 0)
    item.judged += change
    item.taken += change
    item.needed = max(item.taken, item.needed if item.state == State.OPEN else campaign.min_judgments)
    if item.state not in (State.ACCEPTED, State.RECHECK):  # there, the result is what the researcher accepted
        item.result = _conclusion(campaign, item).result if item.judged else {}
    if item.state == State.ACCEPTED and change < 0:
        item.state, item.certainty = State.RECHECK, 0
        item.flag = "A participant behind this was stopped after it had been accepted."
    reassess(campaign, item)


def reopen_disputed(campaign: Campaign) -> None:
    """Under the campaign's lock, once it has reopened or its cap has risen."""
    unfinished = Q(judged__lt=F("needed")) | Q(judged__lt=campaign.max_judgments)
    reassess_all(campaign, campaign.items.filter(unfinished, role=Item.Role.WORK, state=State.DISPUTED))


def reassess_all(campaign: Campaign, items: QuerySet[Item]) -> None:
    keys = list(items.values_list("pk", flat=True))
    catch_up(campaign, reassess_items, keys, 40, f"Weigh the judgments of {len(keys):,} items")


def reassess_items(campaign: Campaign, keys: list[int]) -> None:
    for item in Item.objects.filter(pk__in=keys):
        reassess(campaign, item)


def ask_for_more(campaign: Campaign, item_ids: list[int]) -> None:
    """Reopen items for one more judgment each, past the cap if need be."""
    with locked(campaign.pk) as campaign:
        if campaign.state == Campaign.State.CLOSED:
            raise Refusal("The campaign is closed. Reopen it before asking for more judgments.")
        for item in Item.objects.filter(pk__in=item_ids, campaign=campaign, role=Item.Role.WORK):
            if item.needed >= MAX_JUDGMENTS:
                raise Refusal(f"An item can have at most {MAX_JUDGMENTS} judgments.")
            item.state, item.needed = State.OPEN, item.needed + 1
            save_fields(item, "state", "needed")
