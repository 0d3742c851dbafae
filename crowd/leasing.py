"""Handing a participant their next sheet."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import SystemRandom

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from crowd.kinds import kind_of
from crowd.locking import locked
from crowd.models import Campaign, Item, Lease, Participant, Sheet
from crowd.pay import can_afford_a_sheet
from crowd.sheets import expire_sheets

Ending = Participant.Ending
random = SystemRandom()  # a test question's place must not be predictable


@dataclass(frozen=True)
class Turn:
    """What a participant has to do now. Without a sheet they are done, or the campaign is paused."""

    campaign: Campaign
    participant: Participant
    sheet: Sheet | None = None
    leases: tuple[Lease, ...] = ()


def next_turn(participant: Participant, now: datetime | None = None) -> Turn:
    """The sheet that the participant already holds, or else a new one."""
    now = now or timezone.now()
    with locked(participant.campaign_id) as campaign:
        expire_sheets(campaign, now)
        participant.refresh_from_db()
        if participant.barred or participant.ending:
            return Turn(campaign, participant)
        sheet = participant.sheets.order_by("pk").last()
        # An expired quiz is handed back too, so that waiting brings no fresh questions.
        if sheet and (sheet.live or participant.status == Participant.Status.QUIZ):
            leases = sheet.leases.filter(judgment=None).select_related("item").order_by("pk")
            return Turn(campaign, participant, sheet, tuple(leases))
        return open_sheet(campaign, participant, now)


def open_sheet(campaign: Campaign, participant: Participant, now: datetime) -> Turn:
    """Under the campaign's lock, for a participant in good standing who holds no sheet."""
    if campaign.state == Campaign.State.PAUSED:
        return Turn(campaign, participant)
    is_quiz = participant.status == Participant.Status.QUIZ
    items = _choose_items(campaign, participant, is_quiz)
    if isinstance(items, Ending):
        participant.ending = items
        participant.save(update_fields=["ending"])
        return Turn(campaign, participant)

    random.shuffle(items)
    sheet = Sheet.objects.create(
        campaign=campaign,
        participant=participant,
        is_quiz=is_quiz,
        size=len(items),
        price=campaign.pay,
        opened_at=now,
        expires_at=now + timedelta(minutes=campaign.lease_minutes),
    )
    kind = kind_of(campaign)
    leases = Lease.objects.bulk_create(
        Lease(
            sheet=sheet,
            participant=participant,
            item=item,
            subject=item.subject,
            secret=kind.draw_secret(campaign, item, random),
        )
        for item in items
    )
    work = [item for item in items if item.role == Item.Role.WORK]
    Item.objects.filter(pk__in=[item.pk for item in work]).update(taken=F("taken") + 1)
    campaign.committed += sheet.price
    campaign.begun += sum(item.taken == 0 for item in work)
    campaign.save(update_fields=["committed", "begun"])
    participant.handed += len(items)
    participant.save(update_fields=["handed"])
    return Turn(campaign, participant, sheet, tuple(leases))


def _choose_items(campaign: Campaign, participant: Participant, is_quiz: bool) -> list[Item] | Participant.Ending:
    room = campaign.max_per_participant - participant.handed
    if campaign.state != Campaign.State.RUNNING:
        return Ending.CLOSED
    if room < 2:
        return Ending.CAP
    if not can_afford_a_sheet(campaign):
        return Ending.BUDGET

    unseen = ~Exists(Lease.objects.filter(participant=participant, subject=OuterRef("subject")))
    # In order of creation, so that started items are finished first.
    work = list(items_with_room(campaign).filter(unseen).order_by("pk")[: min(campaign.sheet_size, room) - 1])
    if not work:  # nor is anyone put through a quiz that leads to nothing
        return Ending.NO_WORK
    role, count = (Item.Role.QUIZ, campaign.quiz_size) if is_quiz else (Item.Role.HIDDEN, 1)
    tests = list(Item.objects.filter(unseen, campaign=campaign, role=role, state=Item.State.OPEN).order_by("?")[:count])
    if not tests:
        return Ending.NO_TESTS
    # Two items may share a subject, as a test question and the real item that it was made from do.
    return tests if is_quiz else list({item.subject: item for item in [*work, *tests]}.values())


def items_with_room(campaign: Campaign) -> QuerySet[Item]:
    items = Item.objects.filter(campaign=campaign, taken__lt=F("needed"))
    return items.filter(pk__lte=campaign.pilot_last_item) if campaign.pilot_last_item else items
