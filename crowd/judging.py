"""Taking an answer."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from crowd.expiry import expire_sheets
from crowd.kinds import Grade, Json, kind_of
from crowd.leasing import Turn, open_sheet
from crowd.locking import locked
from crowd.models import Campaign, Item, Judgment, Lease, Participant, Sheet
from crowd.pace import require_time_for
from crowd.prepared import by_key, save_fields, together
from crowd.redundancy import reassess
from crowd.sheets import close_sheet
from crowd.trust import review_status
from glyphlab.errors import Refusal

MAX_TEXT = 2000

_campaigns, _items, _judgments = by_key(Campaign), by_key(Item), by_key(Judgment)
_leases, _participants, _sheets = by_key(Lease), by_key(Participant), by_key(Sheet)


class NotYours(Refusal):
    def __init__(self) -> None:
        super().__init__(_("This item is no longer yours to answer."))


@dataclass(frozen=True)
class Receipt:
    feedback: Json | None = None  # for quiz answers alone
    turn: Turn | None = None  # the next sheet, when this answer finished one on time


def submit(token: str, lease_id: int, raw: Json, now: datetime | None = None) -> Receipt:
    """Record the answer of the participant with this token. Sent again, it is counted once."""
    now = now or timezone.now()
    lease = next(iter(_leases(lease_id) if lease_id < 2**63 else []), None)
    if not lease:
        raise NotYours
    (holder,), (lease.item,) = together((_participants, lease.participant_id), (_items, lease.item_id))
    if not constant_time_compare(holder.token, token):
        raise NotYours
    (lease.item.campaign,) = _campaigns(lease.item.campaign_id)
    # The geometry is the slow part, and needs no lock.
    answer, comment = check_answer(lease.item, lease.secret, raw)
    truth, grade = lease.item.truth, grade_answer(lease.item, lease.secret, answer)

    with locked(lease.item.campaign_id) as campaign:
        (lease.item,), (lease.sheet,), (lease.participant,), earlier = together(
            (_items, lease.item_id),
            (_sheets, lease.sheet_id),
            (_participants, lease.participant_id),
            (_judgments, lease_id),
        )
        lease.item.campaign = campaign
        turn = None
        if earlier:
            answer = earlier[0].answer
        elif lease.participant.barred or lease.sheet.given_up:
            raise NotYours
        else:
            if lease.item.truth != truth or lease.item.state == Item.State.WITHDRAWN:  # edited a moment ago
                grade = grade_answer(lease.item, lease.secret, answer)
            if lease.sheet.answered == lease.sheet.size - 1:
                require_time_for(lease.sheet.size, campaign, lease.sheet, now)
            _record(campaign, lease, answer, comment, grade, now)
            turn = _advance(campaign, lease.participant, lease.sheet, now)
    return Receipt(quiz_feedback(lease.item, lease.secret, answer) if lease.sheet.is_quiz else None, turn)


def check_answer(item: Item, secret: Json, raw: Json) -> tuple[Json, str]:
    return kind_of(item.campaign).validate(item, secret, raw), clean_text(raw.get("comment", ""))


def clean_text(text: Any) -> str:
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise Refusal(_("Please keep your text under %(limit)s characters.") % {"limit": MAX_TEXT})
    return text.replace("\0", "").strip()


def grade_answer(item: Item, secret: Json, answer: Json) -> Grade | None:
    is_test = item.role != Item.Role.WORK and item.state != Item.State.WITHDRAWN
    return kind_of(item.campaign).grade(item, secret, answer) if is_test else None


def quiz_feedback(item: Item, secret: Json, answer: Json) -> Json | None:
    if item.role == Item.Role.QUIZ and (grade := grade_answer(item, secret, answer)):
        return {"passed": grade.passed, **kind_of(item.campaign).feedback(item, secret, answer)}
    return None


def _record(campaign: Campaign, lease: Lease, answer: Json, comment: str, grade: Grade | None, now: datetime) -> None:
    item, participant = lease.item, lease.participant
    if item.role != Item.Role.WORK:
        standing = Judgment.Standing.TEST
    else:
        standing = Judgment.Standing.COUNTED if lease.sheet.live else Judgment.Standing.SURPLUS
    Judgment.objects.create(
        lease=lease,
        campaign=campaign,
        item=item,
        participant=participant,
        answer=answer,
        comment=comment,
        created_at=now,
        standing=standing,
        passed=grade.passed if grade else None,
        score=grade.score if grade else None,
    )
    if grade:
        participant.tests_answered += 1
        participant.tests_passed += grade.passed
        save_fields(participant, "tests_answered", "tests_passed")
        item.answers += 1
        item.misses += not grade.passed
        save_fields(item, "answers", "misses")
    elif standing == Judgment.Standing.COUNTED:
        item.judged += 1
        reassess(campaign, item)


def _advance(campaign: Campaign, participant: Participant, sheet: Sheet, now: datetime) -> Turn | None:
    sheet.answered += 1
    finished, on_time = sheet.answered == sheet.size, sheet.live
    if on_time and not finished:
        save_fields(sheet, "answered")
        return None
    if on_time:
        sheet.seconds = (now - sheet.opened_at).total_seconds()
    close_sheet(campaign, participant, sheet)
    if not finished and participant.status == Participant.Status.QUIZ:
        return None
    # Only once the sheet is over: being stopped in the middle of one would tell which item was the test.
    review_status(campaign, participant)
    if not on_time:  # they may hold a newer sheet by now
        return None
    if participant.barred:
        return Turn(campaign, participant)
    expire_sheets(campaign, now)
    return open_sheet(campaign, participant, now)
