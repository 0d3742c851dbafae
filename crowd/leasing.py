"""Handing a participant their next sheet."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from random import Random, SystemRandom

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from crowd.expiry import expire_sheets
from crowd.kinds import kind_of
from crowd.locking import locked
from crowd.models import Campaign, Item, Lease, Participant, Sheet
from crowd.pace import require_time_for
from crowd.pay import can_afford, price_for
from crowd.prepared import Prepared, save_fields

Ending = Participant.Ending
NO_LIMIT = 2**62
PRIME = 2**31 - 1


@dataclass(frozen=True)
class Turn:
    """What a participant has to do now. Without a sheet they are done, or the campaign is paused."""

    campaign: Campaign
    participant: Participant
    sheet: Sheet | None = None
    leases: tuple[Lease, ...] = ()


def next_turn(participant: Participant, now: datetime | None = None, resume: int | None = None) -> Turn:
    """The sheet that the participant already holds, or else a new one.

    `resume` names a lease that they have half answered. It is handed back even if it has expired.
    """
    now = now or timezone.now()
    with locked(participant.campaign_id) as campaign:
        expire_sheets(campaign, now)
        participant.refresh_from_db()
        if participant.barred or participant.ending:
            return Turn(campaign, participant)
        if sheet := participant.sheets.order_by("pk").last():
            # An expired quiz is handed back too, so that waiting brings no fresh questions.
            whole = sheet.live or participant.status == Participant.Status.QUIZ
            unanswered = sheet.leases.filter(judgment=None).select_related("item").order_by("pk")
            if leases := tuple(lease for lease in unanswered if whole or (lease.pk == resume and not sheet.given_up)):
                return Turn(campaign, participant, sheet, leases)
            if sheet.given_up:  # or leaving before the last item would be a way round the minimum time
                require_time_for(sheet.answered, campaign, sheet, now)
        return open_sheet(campaign, participant, now)


def open_sheet(campaign: Campaign, participant: Participant, now: datetime) -> Turn:
    """Under the campaign's lock, for a participant in good standing who holds no sheet."""
    if campaign.state == Campaign.State.PAUSED:
        return Turn(campaign, participant)
    is_quiz = participant.status == Participant.Status.QUIZ
    # A person must not be able to predict a test question's place. A rehearsal should come out the same each time.
    random = (
        Random(f"{campaign.begun} {participant.handed} {participant.pk}") if participant.simulated else SystemRandom()
    )
    items = _choose_items(campaign, participant, is_quiz, random)
    if isinstance(items, Ending):
        participant.ending = items
        save_fields(participant, "ending")
        return Turn(campaign, participant)

    random.shuffle(items)
    sheet = Sheet.objects.create(
        campaign=campaign,
        participant=participant,
        is_quiz=is_quiz,
        size=len(items),
        price=price_for(campaign, participant),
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
    for item in items:
        if item.role == Item.Role.WORK:
            campaign.begun += item.taken == 0
            item.taken += 1
            save_fields(item, "taken")
    campaign.committed += sheet.price
    save_fields(campaign, "committed", "begun")
    participant.handed += len(items)
    save_fields(participant, "handed")
    return Turn(campaign, participant, sheet, tuple(leases))


def _choose_items(campaign: Campaign, participant: Participant, is_quiz: bool, random: Random) -> list[Item] | Ending:
    room = campaign.max_per_participant - participant.handed
    if campaign.state != Campaign.State.RUNNING:
        return Ending.CLOSED
    if room < 2:
        return Ending.CAP
    if not can_afford(campaign, price_for(campaign, participant)):
        return Ending.BUDGET

    count = min(campaign.sheet_size, participant.agreed_sheet_size or room, room) - 1
    work = _unseen_work(count)(campaign.pk, participant.pk, campaign.pilot_last_item or NO_LIMIT)
    if not work:  # nor is anyone put through a quiz that leads to nothing
        return Ending.NO_WORK
    role, count = (Item.Role.QUIZ, campaign.quiz_size) if is_quiz else (Item.Role.HIDDEN, 1)
    tests = _unseen_tests(role, count)(campaign.pk, participant.pk, random.randrange(PRIME))
    if not tests:
        return Ending.NO_TESTS
    # Two items may share a subject, as a test question and the real item that it was made from do.
    return tests if is_quiz else list({item.subject: item for item in [*work, *tests]}.values())


def items_with_room(campaign: Campaign) -> QuerySet[Item]:
    return _with_room(campaign.pk, campaign.pilot_last_item or NO_LIMIT)


def _with_room(campaign: int, last: int) -> QuerySet[Item]:
    return Item.objects.filter(campaign=campaign, taken__lt=F("needed"), pk__lte=last)


def _unseen(items: QuerySet[Item], participant: int) -> QuerySet[Item]:
    return items.filter(~Exists(Lease.objects.filter(participant=participant, subject=OuterRef("subject"))))


@cache
def _unseen_work(count: int) -> Prepared[Item]:
    """In order of creation, so that started items are finished first."""
    return Prepared(lambda campaign, person, last: _unseen(_with_room(campaign, last), person).order_by("pk")[:count])


@cache
def _unseen_tests(role: str, count: int) -> Prepared[Item]:
    def shuffled(campaign: int, person: int, seed: int) -> QuerySet[Item]:
        pool = Item.objects.filter(campaign=campaign, role=role, state=Item.State.OPEN)
        scrambled = F("pk") % PRIME * seed % PRIME
        return _unseen(pool, person).order_by(scrambled * scrambled % PRIME)[:count]

    return Prepared(shuffled)
