"""A campaign's life: filling it, launching, pausing, closing, changing and cloning it."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Case, F, When
from django.utils import timezone

from crowd.kinds import Json
from crowd.launch_checks import launch_checks
from crowd.locking import locked
from crowd.models import Campaign, Item, new_code, new_token
from crowd.pay import money, pay_what_is_owed
from crowd.redundancy import reassess_all, reopen_disputed
from crowd.trust import review_everyone
from glyphlab.bulk import insert_from
from glyphlab.errors import Refusal
from glyphlab.jobs.running import finished
from glyphlab.jobs.steps import Step
from glyphlab.progress import Progress

State = Campaign.State
PILOT_ITEMS = 20
ITEMS_TO_CLONE_AT_ONCE = 20_000
FIXED_AT_LAUNCH = ("min_judgments", "quiz_size", "currency", "platform", "id_parameter")


def add_items(campaign: Campaign, items: Iterable[tuple[int, Json]]) -> None:
    """Add real items, as subject and data. Give them in random order: in a sorted run, a test would stand out."""
    with locked(campaign.pk) as current:
        new = (Item(campaign=current, subject=s, data=data, needed=current.min_judgments) for s, data in items)
        current.size += _insert(new)
        current.save(update_fields=["size"])
        campaign.size = current.size


def _insert(items: Iterable[Item]) -> int:
    remaining, count = iter(items), 0
    while batch := list(islice(remaining, 2000)):
        count += len(Item.objects.bulk_create(batch))
    return count


def launch(campaign: Campaign, *, pilot: bool = False) -> None:
    """Open a campaign, for the first time or again."""
    with locked(campaign.pk) as campaign:
        if pilot and campaign.state != State.DRAFT and not campaign.pilot_last_item:
            raise Refusal("All of this campaign's items are open already, so it is too late for a pilot.")
        if problems := [check.text for check in launch_checks(campaign) if check.level == "error"]:
            raise Refusal(" ".join(problems))
        work = campaign.items.filter(role=Item.Role.WORK)
        if pilot:
            campaign.pilot_last_item = max(work.order_by("pk").values_list("pk", flat=True)[:PILOT_ITEMS])
        campaign.state, campaign.opened_at = State.RUNNING, timezone.now()
        campaign.save(update_fields=["state", "opened_at", "pilot_last_item"])
        reopen_disputed(campaign)


def end_pilot(campaign: Campaign) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(pilot_last_item=None)


def pause(campaign: Campaign) -> None:
    """No new sheets. Those in hand can be finished."""
    Campaign.objects.filter(pk=campaign.pk, state=State.RUNNING).update(state=State.PAUSED)


def close(campaign: Campaign) -> None:
    """No new sheets, and participants get their codes. Half-judged items go to the researcher as they are."""
    with locked(campaign.pk) as campaign:
        if campaign.state == State.DRAFT:
            raise Refusal("This campaign has not been launched.")
        campaign.state = State.CLOSED
        campaign.save(update_fields=["state"])
        reassess_all(campaign, campaign.items.filter(role=Item.Role.WORK, state=Item.State.OPEN, judged__gt=0))


def change_settings(campaign: Campaign, settings: dict[str, Any], options: Json) -> None:
    """New pay and options hold for sheets handed out from now on. A new accuracy bar holds for everyone."""
    with locked(campaign.pk) as campaign:
        changed = {name for name, value in settings.items() if getattr(campaign, name) != value}
        if campaign.state != State.DRAFT and changed & set(FIXED_AT_LAUNCH):
            raise Refusal("The campaign was launched meanwhile, which fixes some settings. Reload the page.")
        for name in changed:
            setattr(campaign, name, settings[name])
        campaign.options |= options
        if campaign.budget is not None and campaign.budget < campaign.committed:
            spent = money(campaign.committed, campaign.currency)
            raise Refusal(f"The budget cannot be less than the {spent} that is already earned or promised.")
        if campaign.state != State.DRAFT and campaign.budget is None:
            if campaign.pay:
                raise Refusal("A paid campaign needs a budget.")
            if campaign.participants.filter(agreed_pay__gt=0).exists():
                raise Refusal("Those who consented to pay go on earning it, so the campaign still needs a budget.")
        if "min_judgments" in changed:
            campaign.items.filter(role=Item.Role.WORK).update(needed=campaign.min_judgments)
        pay_what_is_owed(campaign)
        campaign.save()
        if "max_judgments" in changed:
            reopen_disputed(campaign)
        if changed & {"min_accuracy", "min_test_answers"}:
            review_everyone(campaign)


def cloning(campaign: Campaign) -> Step:
    large = campaign.size > ITEMS_TO_CLONE_AT_ONCE
    return Step(campaign.project, f"Clone “{campaign}”", clone, {"campaign": campaign.pk}, large)


@transaction.atomic
def clone(progress: Progress, campaign: int) -> Json:
    """A draft with the same settings, items and test questions, and none of the answers."""
    copy = Campaign.objects.get(pk=campaign)
    copy.pk, copy.name, copy.token = None, f"{copy.name[:93]} (copy)", new_token()
    copy.state, copy.opened_at, copy.pilot_last_item, copy.alerts_sent = State.DRAFT, None, None, []
    copy.committed = copy.begun = 0
    copy.completed_code, copy.screened_out_code, copy.no_consent_code = new_code(), new_code(), new_code()
    copy.save()
    insert_from(
        Item.objects.filter(campaign=campaign).exclude(state=Item.State.WITHDRAWN).order_by("pk"),
        Item(campaign=copy),
        needed=Case(When(role=Item.Role.WORK, then=copy.min_judgments), default=0),
        **{name: F(name) for name in ("role", "subject", "data", "truth")},
    )
    message = "This is the copy. It has the same items and test questions, and no answers."
    return finished({"campaign": copy.pk, "url": copy.get_absolute_url(), "message": message})
