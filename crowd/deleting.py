"""The steps that lose participants' paid work. Each says what would go, and asks first."""

from collections.abc import Sequence

from django.db.models import F, Sum
from django.urls import reverse
from django.utils import timezone

from crowd import privacy
from crowd.catching_up import unfinished_jobs
from crowd.kinds import Json, kind_of
from crowd.locking import locked
from crowd.models import Bonus, Campaign, Item, Participant
from crowd.pay import money
from crowd.questions import withdraw_question
from glyphlab.bulk import is_large, purge
from glyphlab.confirming import ask_first, require_unchanged
from glyphlab.errors import Refusal
from glyphlab.jobs.running import finished
from glyphlab.jobs.steps import Step
from glyphlab.members import require_owner
from glyphlab.models import Job, Project, User
from glyphlab.progress import Progress
from glyphlab.templatetags.dashboard import counted


def deletion(campaign: Campaign, by: User) -> Step:
    """Asks first."""
    if campaign.participants.exists():
        require_owner(by, campaign.project, "delete a campaign that people have worked on")
    title, goes = f"Delete the campaign “{campaign}”", _what_goes(campaign)
    ask_first(title, goes, "Outlines and glyphs that you accepted from it stay.")
    return Step(campaign.project, title, delete_campaign, {"campaign": campaign.pk, "goes": goes}, is_large(campaign))


def _what_goes(campaign: Campaign) -> list[str]:
    return [f"its {counted(campaign.size, 'item')}, test questions and settings", *_work_in(campaign)]


def delete_campaign(progress: Progress, campaign: int, goes: list[str]) -> Json:
    with locked(campaign) as row:
        require_unchanged(goes, _what_goes(row))
        purge(row)
        url = reverse(kind_of(row).list_url, args=[row.project.slug])
        return finished({"url": url, "message": f"“{row}” is deleted."})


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
    if job := unfinished_jobs(campaign).filter(state__in=Job.ACTIVE).first():
        raise Refusal(f"“{job.title}” is under way. Try again when it is done.")
    if not (people := campaign.participants.count()):
        return []
    done = campaign.sheets.aggregate(
        judgments=Sum("answered", default=0), earned=Sum(F("earned") + F("owed"), default=0)
    )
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
    if unpaid := unfiled_earnings(participant) + participant.sheets.aggregate(all=Sum("owed", default=0))["all"]:
        goes.append(f"the means to pay the {money(unpaid, participant.campaign.currency)} that is in no bonus file yet")
    ask_first(f"Erase the participant {participant.pseudonym}", goes, "Their anonymous answers stay.")
    privacy.erase(participant)
