"""Who may work. A participant's trust is their running accuracy on test questions, the quiz included."""

from django.db.models import Count, Q

from crowd.locking import locked
from crowd.models import Campaign, Item, Judgment, Participant
from crowd.prepared import save_fields
from crowd.redundancy import recount
from crowd.sheets import close_sheet_in_hand
from glyphlab.errors import Refusal

Status = Participant.Status


def deserved_status(campaign: Campaign, participant: Participant) -> str:
    above_bar = participant.trust is None or participant.trust >= campaign.min_accuracy
    if participant.status in (Status.QUIZ, Status.SCREENED_OUT):
        if participant.trust is None:  # all their questions were withdrawn, so they get another quiz
            return Status.QUIZ
        return Status.WORKING if above_bar else Status.SCREENED_OUT
    return Status.WORKING if above_bar or participant.tests_answered < campaign.min_test_answers else Status.STOPPED


def review_status(campaign: Campaign, participant: Participant) -> None:
    """Under the campaign's lock, for a participant who has finished the quiz."""
    if not participant.overruled:
        _set_status(campaign, participant, deserved_status(campaign, participant))


def recount_grades(campaign: Campaign) -> None:
    """Under the campaign's lock, after grades have changed."""
    tests = campaign.items.filter(role__in=[Item.Role.QUIZ, Item.Role.HIDDEN]).values_list("pk", flat=True)
    graded = Judgment.objects.filter(item__in=list(tests), passed__isnull=False).values_list("participant")
    counts = {key: rest for key, *rest in graded.annotate(all=Count("*"), good=Count("passed", filter=Q(passed=True)))}
    for key, *old in list(campaign.participants.values_list("pk", "tests_answered", "tests_passed")):
        if (new := counts.get(key, [0, 0])) != old:
            participant = Participant(pk=key, tests_answered=new[0], tests_passed=new[1])
            save_fields(participant, "tests_answered", "tests_passed")
    review_everyone(campaign)


def review_everyone(campaign: Campaign) -> None:
    """Under the campaign's lock, after their counts or the bar have changed."""
    people = campaign.participants.exclude(status=Status.QUIZ).order_by("pk")
    for participant in people.only("campaign", "status", "overruled", "tests_answered", "tests_passed"):
        review_status(campaign, participant)


def overrule(participant: Participant, *, admit: bool) -> None:
    """A researcher stops or reinstates a participant, whatever their accuracy."""
    with locked(participant.campaign_id) as campaign:
        participant.refresh_from_db()
        if admit and not participant.barred:
            raise Refusal("Only a participant who was stopped, or who failed the quiz, can be reinstated.")
        participant.overruled = True
        save_fields(participant, "overruled")
        _set_status(campaign, participant, Status.WORKING if admit else Status.STOPPED)


def _set_status(campaign: Campaign, participant: Participant, status: str) -> None:
    if status == participant.status:
        return
    was_stopped = participant.status == Status.STOPPED
    participant.status = status
    save_fields(participant, "status")
    if status == Status.STOPPED:
        close_sheet_in_hand(campaign, participant)
        _move_judgments(campaign, participant, Judgment.Standing.COUNTED, Judgment.Standing.EXCLUDED, -1)
    elif was_stopped:
        _move_judgments(campaign, participant, Judgment.Standing.EXCLUDED, Judgment.Standing.COUNTED, +1)


def _move_judgments(campaign: Campaign, participant: Participant, old: str, new: str, change: int) -> None:
    judgments = participant.judgments.filter(standing=old)
    items = list(Item.objects.filter(pk__in=judgments.values("item")))
    judgments.update(standing=new)
    for item in items:
        recount(campaign, item, change)
    save_fields(campaign, "begun")
