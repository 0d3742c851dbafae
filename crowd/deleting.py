"""The steps that lose participants' paid work. Each says what would go, and asks first."""

from collections.abc import Sequence

from django.db.models import Sum
from django.utils import timezone

from crowd import privacy
from crowd.locking import locked
from crowd.models import Bonus, Campaign, Item, Participant
from crowd.pay import money
from crowd.questions import withdraw_question
from glyphlab.confirming import ask_first
from glyphlab.deleting import purge
from glyphlab.errors import Refusal
from glyphlab.members import require_owner
from glyphlab.models import Project, User
from glyphlab.templatetags.dashboard import counted


def delete_campaign(campaign: Campaign, by: User) -> None:
    with locked(campaign.pk) as campaign:
        if campaign.participants.exists():
            require_owner(by, campaign.project, "delete a campaign that people have worked on")
        goes = [f"its {counted(campaign.size, 'item')}, test questions and settings", *_work_in(campaign)]
        ask_first(f"Delete the campaign “{campaign}”", goes, "Outlines and glyphs that you accepted from it stay.")
        purge(campaign)


def campaigns_lost_with(project: Project) -> list[str]:
    return [
        f"the campaign “{campaign}”" + "".join(f", with {line}" for line in _work_in(campaign))
        for campaign in project.campaigns.order_by("pk")
    ]


def _work_in(campaign: Campaign) -> Sequence[str]:
    """Refuses while more could come in, as then the question would be out of date before it was answered."""
    if campaign.state == Campaign.State.RUNNING:
        raise Refusal(f"“{campaign}” is running. Close it first.")
    if campaign.sheets.filter(expires_at__gt=timezone.now()).exists():
        raise Refusal(f"Participants are still finishing sheets of “{campaign}”. Try again when they are done.")
    if not (people := campaign.participants.count()):
        return []
    done = campaign.sheets.aggregate(judgments=Sum("answered", default=0), earned=Sum("earned", default=0))
    work = f"{counted(done['judgments'], 'judgment')} by {counted(people, 'participant')}"
    if not done["earned"]:
        return [work]
    filed = Bonus.objects.filter(participant__campaign=campaign).aggregate(all=Sum("amount", default=0))["all"]
    pay = f"the record of the {money(done['earned'], campaign.currency)} that they earned"
    if unpaid := done["earned"] - filed:
        pay += f", of which {money(unpaid, campaign.currency)} is in no bonus file yet"
    return [work, pay]


def withdraw(question: Item) -> None:
    if answers := question.judgments.count():
        note = "The answers and their pay are kept. Everyone is graded again, which may stop or reinstate people."
        ask_first("Withdraw this test question", [f"the grades of {counted(answers, 'answer')} to it"], note)
    withdraw_question(question)


def unfiled_earnings(participant: Participant) -> int:
    return participant.earned - participant.bonuses.aggregate(paid=Sum("amount", default=0))["paid"]


def erase(participant: Participant) -> None:
    comments, letters = participant.judgments.exclude(comment="").count(), participant.messages.count()
    goes = ["their ID, and their place in every bonus file"] + [
        counted(count, noun) for count, noun in ((comments, "comment"), (letters, "message")) if count
    ]
    if unpaid := unfiled_earnings(participant):
        goes.append(f"the means to pay the {money(unpaid, participant.campaign.currency)} that is in no bonus file yet")
    ask_first(f"Erase the participant {participant.pseudonym}", goes, "Their anonymous answers stay.")
    privacy.erase(participant)
