"""Entering a campaign, leaving it, and writing to its researchers."""

import re

from django.utils.translation import gettext as _

from crowd.judging import clean_text
from crowd.leasing import items_with_room
from crowd.locking import locked
from crowd.models import Campaign, Consent, Participant
from crowd.pay import can_afford, money
from crowd.questions import hidden_questions
from crowd.sheets import close_sheet_in_hand
from crowd.trust import review_status
from glyphlab.errors import Refusal

EXTERNAL_ID = re.compile(r"[^\W_][\w.@+=:-]{0,99}")
MAX_MESSAGES = 20


def consent_text(campaign: Campaign) -> str:
    """What a participant agrees to, pay included, in the active language."""
    standard = _(
        "You are invited to help with research on ancient writing. Taking part is voluntary, and you can stop at any "
        "time.\n\nWe record your answers, how long they took, and the ID that your recruiting platform gave us, if "
        "any. A cookie lets you carry on where you left off. Your answers may be published and used to train "
        "computer models, never with your ID. You can write to the researchers from these pages to have your ID and "
        "comments erased.\n\nYou must be 18 or older."
    )
    if campaign.pay:
        pay = _(
            "You earn %(pay)s for each sheet of up to %(size)s items, and the same for the quiz, even if you do not "
            "pass it. If you stop partway through a sheet, you are paid for the part that you did."
        ) % {"pay": money(campaign.pay, campaign.currency), "size": campaign.sheet_size}
    else:
        pay = _("This study pays nothing for each sheet. Thank you for your time.")
    checks = _(
        "A short quiz comes first. Later, some items check your accuracy. If it falls under %(bar)s %%, your part "
        "in the study ends, and you keep what you have earned."
    ) % {"bar": round(campaign.min_accuracy * 100)}
    return "\n\n".join([campaign.consent_text or standard, checks, pay])


def require_room(campaign: Campaign) -> None:
    """Nobody is asked to consent to a study that has nothing for them."""
    running = campaign.state == Campaign.State.RUNNING and can_afford(campaign, campaign.pay)
    if not (running and items_with_room(campaign).exists() and hidden_questions(campaign).exists()):
        raise Refusal(_("This study is not taking new participants at the moment."))


def join(
    campaign: Campaign, external_id: str = "", references: dict[str, str] | None = None, simulated: str = ""
) -> Participant:
    """Enrol someone who has consented. The same ID is the same participant, with the same quiz."""
    if simulated and not campaign.project.rehearsal:
        raise Refusal("Simulated participants can work only in a rehearsal, never in a real campaign.")
    with locked(campaign.pk) as campaign:
        if external_id and (known := campaign.participants.filter(external_id=external_id).first()):
            return known
        require_room(campaign)
        consent, _created = Consent.objects.get_or_create(campaign=campaign, text=consent_text(campaign))
        return campaign.participants.create(
            external_id=external_id,
            references=references or {},
            simulated=simulated,
            consent=consent,
            agreed_pay=campaign.pay,
            agreed_sheet_size=campaign.sheet_size if campaign.pay else None,
        )


def leave(participant: Participant) -> None:
    with locked(participant.campaign_id) as campaign:
        participant.refresh_from_db()
        close_sheet_in_hand(campaign, participant)
        if participant.status == Participant.Status.WORKING:  # a missed test counts even on an unfinished sheet
            review_status(campaign, participant)
        participant.ending = participant.ending or Participant.Ending.LEFT
        participant.save(update_fields=["ending"])


def come_back(participant: Participant) -> None:
    """Ask for work again. If there is still none for them, the next turn ends as the last one did."""
    Participant.objects.filter(pk=participant.pk).update(ending="")


def write_to_researchers(participant: Participant, text: str) -> None:
    if not (text := clean_text(text)):
        raise Refusal(_("The message is empty."))
    if participant.messages.count() >= MAX_MESSAGES:
        raise Refusal(_("You have sent the most messages that this study allows."))
    participant.messages.create(text=text)
