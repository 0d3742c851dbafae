"""Who may work. A participant's trust is their running accuracy on test questions, the quiz included."""

from functools import cache

from crowd.catching_up import catch_up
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


def review_everyone(campaign: Campaign) -> None:
    """Under the campaign's lock, after the bar has changed."""

    @cache
    def is_due(status: str, answered: int, passed: int) -> bool:
        return (
            deserved_status(campaign, Participant(status=status, tests_answered=answered, tests_passed=passed))
            != status
        )

    people = campaign.participants.filter(overruled=False).exclude(status=Status.QUIZ).order_by("pk")
    keys = [
        key for key, *record in people.values_list("pk", "status", "tests_answered", "tests_passed") if is_due(*record)
    ]
    catch_up(campaign, review_people, keys, 2, f"Hold {len(keys):,} participants to the new accuracy bar")


def review_people(campaign: Campaign, keys: list[int]) -> None:
    for participant in Participant.objects.filter(pk__in=keys).exclude(status=Status.QUIZ).order_by("pk"):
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
