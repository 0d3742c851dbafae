"""Trouble in a running campaign that its owner should hear of."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Count, Q
from django.utils import timezone

from crowd.leasing import items_with_room
from crowd.models import Campaign, Item, Participant
from crowd.pay import can_afford
from crowd.questions import hidden_questions, questions_of, with_flags
from glyphlab.models import Membership

logger = logging.getLogger(__name__)

STALL = timedelta(hours=2)
QUIZZES_TO_JUDGE = 5


def alerts(campaign: Campaign) -> dict[str, str]:
    """Messages by a key that stays the same while the trouble lasts."""
    found = {}
    if campaign.sheets.filter(owed__gt=0).exists():
        found["owed"] = "Late answers have used up the reserve, and some are unpaid. Raise the budget to pay them."
    if campaign.state != Campaign.State.RUNNING:
        return found

    people = campaign.participants.aggregate(
        all=Count("pk", filter=~Q(status=Participant.Status.QUIZ)),
        failed=Count("pk", filter=Q(status=Participant.Status.SCREENED_OUT)),
        starved=Count("pk", filter=Q(ending=Participant.Ending.NO_TESTS)),
    )
    if people["all"] >= QUIZZES_TO_JUDGE and people["failed"] * 2 > people["all"]:
        found["quiz"] = (
            f"Most people fail the quiz: {people['failed']} of {people['all']}. "
            "Check the test questions, the instructions and the threshold."
        )
    if with_flags(questions_of(campaign)).filter(flagged=True).exists():
        found["questions"] = "Most people miss some test questions. They are flagged under Test questions."

    if items_with_room(campaign).exists():
        last_sheet = campaign.sheets.order_by("-pk").values_list("opened_at", flat=True).first()
        last_activity = max(time for time in (last_sheet, campaign.opened_at, campaign.created_at) if time)
        if not can_afford(campaign, campaign.pay):
            found["budget"] = "Work has stopped, as the budget is used up. Raise it under Settings to go on."
        elif not hidden_questions(campaign).exists():
            found["no_tests"] = "Work has stopped, as no hidden test question is left. Add some to go on."
        elif timezone.now() - last_activity > STALL and not campaign.project.rehearsal:
            found["stalled"] = "Work has stalled: nobody has taken a sheet for two hours. Recruit more participants."
        if people["starved"]:
            found["starved"] = "Some participants ended early, having seen every hidden test question. Add more."
    elif campaign.pilot_last_item and not _pilot_is_unfinished(campaign):
        found["pilot"] = "The pilot is finished. Look at its answers and pay rate, then open the whole campaign."
    return found


def _pilot_is_unfinished(campaign: Campaign) -> bool:
    unfinished = campaign.items.filter(role=Item.Role.WORK, state=Item.State.OPEN)
    return unfinished.filter(pk__lte=campaign.pilot_last_item).exists()


def email_new_alerts() -> None:
    if not settings.SENDS_EMAIL:
        return
    for campaign in Campaign.objects.filter(state=Campaign.State.RUNNING).select_related("project"):
        current = alerts(campaign)
        if list(current) == campaign.alerts_sent:
            continue
        # Conditional, so that of several workers one sends it.
        row = Campaign.objects.filter(pk=campaign.pk)
        if not row.filter(alerts_sent=campaign.alerts_sent).update(alerts_sent=list(current)):
            continue
        if new := [text for key, text in current.items() if key not in campaign.alerts_sent]:
            owners = campaign.project.memberships.filter(role=Membership.Role.OWNER).exclude(user__email="")
            body = "\n\n".join([f"Campaign: {campaign.name}", *new, settings.PUBLIC_URL + campaign.get_absolute_url()])
            try:
                send_mail("A campaign needs you", body, None, list(owners.values_list("user__email", flat=True)))
            except OSError:  # one owner's bad address must not keep the later campaigns' warnings back
                row.update(alerts_sent=campaign.alerts_sent)  # so that the next sweep tries again
                logger.exception("The warnings of campaign %s could not be sent", campaign.pk)
