"""A change that is large goes to a job, and ends just as a small one does."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from annotation.models import Outline
from crowd.models import Campaign, Item, Judgment, Participant
from glyphlab.jobs.running import claim, execute
from glyphlab.jobs.sweeping import repeat_failed
from glyphlab.members import issue_token
from glyphlab.models import AuditEntry, Job, Project
from tests.support.material import run_queued
from tests.support.study import Visitor, act, change, running_campaign, true_answer, wrong_answer

THRESHOLDS = {
    "crowd.catching_up.BATCHES_AT_ONCE": 0,
    "crowd.campaigns.ITEMS_TO_CLONE_AT_ONCE": 0,
    "glyphlab.bulk.ROWS_AT_ONCE": 0,
    "annotation.outlining.review.BATCH": 1,
}


@pytest.fixture
def campaign(researcher, squares):
    """Three of its five participants have missed the same quiz question, and some items are half judged."""
    campaign = running_campaign(researcher, squares, questions=8, quiz_size=4, min_test_answers=4)
    campaign.items.filter(role="quiz").exclude(pk__in=campaign.items.filter(role="quiz")[:4]).update(role="hidden")
    campaign.hard = campaign.items.filter(role="quiz").first()
    for number in range(5):
        visitor = Visitor(campaign)
        visitor.do_sheet(
            lambda item, n=number: (wrong_answer if n < 3 and item == campaign.hard else true_answer)(item)
        )
        visitor.do_sheet()
        visitor.finish()
    return campaign


def all_is_large(monkeypatch):
    for name, value in THRESHOLDS.items():
        monkeypatch.setattr(name, value)


def state():
    return [
        sorted(Campaign.objects.values_list("name", "state", "size", "begun")),
        sorted(Item.objects.values_list("campaign__name", "subject", "role", "state", "needed", "taken", "judged")),
        sorted(Judgment.objects.values_list("pk", "standing", "passed", "score")),
        sorted(Participant.objects.values_list("pk", "status", "tests_answered", "tests_passed")),
        sorted(Outline.objects.filter(current=True).values_list("glyph", "source", "created_by")),
        sorted(Item.objects.values_list("campaign__name", "subject", "role", "answers", "misses")),
        Project.objects.count(),
    ]


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def post(researcher, campaign, place, **fields):
    return researcher.post(campaign.get_absolute_url() + place, {"confirm": "true", **fields})


def allow_the_miss(researcher, campaign):
    post(
        researcher, campaign, f"questions/{campaign.hard.pk}/", allow=campaign.hard.judgments.filter(passed=False)[0].pk
    )


CHANGES = {
    "edit a question": allow_the_miss,
    "withdraw it": lambda who, campaign: post(who, campaign, f"withdraw/{campaign.hard.pk}/"),
    "raise the bar": lambda who, campaign: change(who, campaign, min_accuracy=0.9),
    "close": lambda who, campaign: post(who, campaign, "act/", action="close"),
    "clone": lambda who, campaign: post(who, campaign, "act/", action="clone"),
    "accept": lambda who, campaign: post(who, campaign, "review/", least=0.5),
    "delete": lambda who, campaign: post(who, campaign, "act/", action="delete"),
    "delete the project": lambda who, _: who.post("/projects/study/settings/", {"delete": "", "confirm": "true"}),
}


def test_each_ends_the_same_by_a_job(researcher, campaign, monkeypatch):
    for name, make in CHANGES.items():
        if name == "delete":
            act(researcher, campaign, "close")
        before = state()
        with undone():
            make(researcher, campaign)
            assert not Job.objects.filter(state="queued").exists(), name
            at_once = state()
        with undone(), monkeypatch.context() as patch:
            all_is_large(patch)
            make(researcher, campaign)
            assert before != at_once != state(), name
            execute(claim(Job.objects.get(state="queued").pk))
            assert state() == at_once, name


def test_grading_again_cannot_be_cancelled_and_goes_by_the_latest_truth(researcher, campaign, monkeypatch):
    before = state()
    all_is_large(monkeypatch)
    allow_the_miss(researcher, campaign)
    job = Job.objects.get(state="queued")
    assert "cannot be cancelled" in researcher.post(job.get_absolute_url() + "cancel/", follow=True).text
    post(researcher, campaign, f"questions/{campaign.hard.pk}/", remove=1)
    run_queued()
    assert state() == before


@pytest.mark.parametrize("what", ["delete", "delete the project"])
def test_a_queued_deletion_spares_work_that_came_after_its_question_and_heeds_a_cancel(
    researcher, campaign, monkeypatch, what
):
    act(researcher, campaign, "close")
    all_is_large(monkeypatch)
    CHANGES[what](researcher, campaign)
    with undone():
        job = claim(Job.objects.get(state="queued").pk)
        researcher.post(job.get_absolute_url() + "cancel/")
        execute(job)
        assert (Job.objects.get(pk=job.pk).state, Judgment.objects.count()) == ("cancelled", 40)
    act(researcher, campaign, "launch")
    Visitor(campaign).qualify().finish()
    act(researcher, campaign, "close")
    for job in Job.objects.filter(state="queued").order_by("-pk"):
        execute(claim(job.pk))
    assert "has changed since you were asked" in Job.objects.get(state="failed").message
    assert Judgment.objects.count() == 44


@pytest.mark.parametrize(
    ("what", "said"),
    [
        ("accept", "Accepted 6 items"),
        ("delete", "Deleted campaign “Outlines”"),
        ("delete the project", "Deleted project “Study”"),
    ],
)
def test_the_trail_names_who_asked_for_what_a_job_did(researcher, campaign, monkeypatch, what, said):
    act(researcher, campaign, "close")
    all_is_large(monkeypatch)
    CHANGES[what](researcher, campaign)
    execute(claim(Job.objects.get(state="queued").pk))
    entry = AuditEntry.objects.latest("pk")
    assert (entry.who, entry.way) == ("owner", "dashboard") and said in entry.what


def test_grading_that_failed_is_tried_again_and_shown_meanwhile(researcher, campaign, monkeypatch):
    all_is_large(monkeypatch)
    CHANGES["withdraw it"](researcher, campaign)
    Job.objects.filter(state="queued").update(
        state="failed", attempt=3, touched_at=timezone.now() - timedelta(minutes=1)
    )
    assert "still being applied" in researcher.get(campaign.get_absolute_url()).text
    repeat_failed()
    run_queued()
    assert not campaign.hard.judgments.exclude(passed=None).exists()
    assert "still being applied" not in researcher.get(campaign.get_absolute_url()).text


def test_a_script_gets_a_job_only_if_it_asks(researcher, owner, campaign, monkeypatch):
    all_is_large(monkeypatch)
    script = Client(headers={"Authorization": f"Bearer {issue_token(campaign.project, owner, 'Test')}"})
    script.patch(f"/api/v1{campaign.get_absolute_url()}", {"min_accuracy": 0.9}, "application/json")
    assert campaign.participants.filter(status="stopped").count() == 3
    url = f"/api/v1{campaign.get_absolute_url()}actions/"
    assert script.post(url, {"action": "clone"}).json()["name"] == "Outlines (copy)"
    reply = script.post(url, {"action": "clone"}, headers={"Prefer": "respond-async"})
    assert (reply.status_code, reply.json()["id"]) == (202, (job := run_queued()).pk)
    assert "This is the copy" in researcher.get(job.get_absolute_url(), follow=True).text
