import re
from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from unittest.mock import Mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowd.alerts import email_new_alerts
from crowd.models import Campaign, Judgment, Participant
from tests.support.study import Visitor, act, change, draft_campaign, running_campaign, true_answer


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"questions": 0}, "The quiz needs 4 test questions, and has 0"),
        ({"questions": 4}, "there are no hidden ones"),
        ({"pay": "0.16"}, "needs a budget"),
        ({"pay": "0.16", "budget": "0.20"}, "does not cover one quiz"),
        ({"platform": "prolific"}, "needs a public address"),
    ],
)
def test_a_launch_is_refused_with_its_cause(researcher, squares, options, cause):
    campaign = draft_campaign(researcher, squares, **options)
    assert cause in act(researcher, campaign, "launch").text
    assert campaign.state == "draft"
    assert Visitor(campaign).landing.status_code == 403


def test_the_expected_cost_is_shown_before_the_launch(researcher, squares):
    campaign = draft_campaign(researcher, squares, questions=18, pay="1", budget="20", max_judgments=2)
    # 30 items twice are 20 sheets. Two people must pass the quiz, so three take it.
    assert "will likely run out: expect to need $23.00" in researcher.get(campaign.get_absolute_url()).text


def test_a_pilot_holds_the_other_items_back(researcher, squares):
    campaign = draft_campaign(researcher, squares, questions=18)
    act(researcher, campaign, "pilot")
    visitors = [Visitor(campaign).do_all() for _ in range(2)]
    assert campaign.items.filter(judged=2).count() == campaign.items.filter(taken__gt=0).count() == 20
    assert "The pilot is finished" in researcher.get(campaign.get_absolute_url()).text

    act(researcher, campaign, "end-pilot")
    visitors[0].client.post(visitors[0].url + "come-back/")
    assert visitors[0].ask()["state"] == "work"


def test_launching_a_pilot_twice_does_not_open_everything(researcher, squares):
    campaign = draft_campaign(researcher, squares, questions=18)
    act(researcher, campaign, "pilot")
    act(researcher, campaign, "pause")
    for _ in range(2):
        act(researcher, campaign, "launch")
    assert campaign.pilot_last_item


def test_a_stale_launch_page_cannot_turn_an_open_campaign_into_a_pilot(researcher, squares):
    campaign = running_campaign(researcher, squares)
    assert "too late for a pilot" in act(researcher, campaign, "pilot").text
    assert not campaign.pilot_last_item


def test_a_clone_has_the_items_and_none_of_the_answers(researcher, squares):
    campaign = running_campaign(researcher, squares, pay="0.16", budget="9", instructions="Mind the edges")
    Visitor(campaign).do_all()
    act(researcher, campaign, "clone")
    copy = Campaign.objects.latest("pk")
    assert (copy.state, copy.committed, copy.instructions) == ("draft", 0, "Mind the edges")
    assert copy.token != campaign.token
    fields = ("role", "subject", "data", "truth")
    assert list(copy.items.order_by("pk").values(*fields)) == list(campaign.items.order_by("pk").values(*fields))
    fresh = set(copy.items.values_list("role", "needed", "taken", "judged", "state"))
    assert fresh == {("work", 2, 0, 0, "open"), ("quiz", 0, 0, 0, "open"), ("hidden", 0, 0, 0, "open")}


def test_the_preview_grades_and_stores_nothing(researcher, squares):
    campaign = draft_campaign(researcher, squares, instructions="Mind <the> edges")
    preview = campaign.get_absolute_url() + "preview/"
    assert "Mind &lt;the&gt; edges" in researcher.get(preview).text
    item = campaign.items.get(pk=researcher.post(preview + "sheet/").json()["items"][0]["id"])
    receipt = researcher.post(f"{preview}answers/{item.pk}/", true_answer(item), content_type="application/json")
    assert receipt.json()["feedback"]["passed"]
    assert not Judgment.objects.exists()
    assert not Participant.objects.exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"max_judgments": 1}, "cannot be less than the judgments an item"),
        ({"max_per_participant": 5}, "room for the quiz"),
        ({"iou": "nan"}, "Enter a number"),
        ({"pay": "0.001"}, "no more than 2 decimal places"),
        ({"pay": "1"}, "needs a budget"),
        ({"currency": "MXN", "quiz_size": 3}, "This is fixed since the launch"),
    ],
)
def test_settings_that_make_no_sense_are_refused(researcher, squares, changes, cause):
    campaign = running_campaign(researcher, squares)
    assert cause in change(researcher, campaign, name="Changed", **changes).text
    assert campaign.name == "Outlines"


def test_a_settings_page_left_open_undoes_nobodys_change(researcher, squares):
    campaign = draft_campaign(researcher, squares)
    change(researcher, campaign, pay="0.10", budget="5", instructions="Two\nlines")
    page = researcher.get(url := campaign.get_absolute_url() + "settings/")
    shown = {field.name: field.value() for form in ("form", "options") for field in page.context[form]}
    opened_with = re.findall(r'name="(initial-\w+)"(?: value="([^"]*)")?', page.text)
    change(researcher, campaign, pay="0.20", budget="9", instructions="Other", iou=0.33)
    researcher.post(url, shown | dict(opened_with) | {"name": "Renamed", "budget": "7"})
    campaign.refresh_from_db()
    assert (campaign.name, campaign.pay, campaign.budget) == ("Renamed", 20, 700)
    assert (campaign.instructions, campaign.options["iou"]) == ("Other", 0.33)


def test_the_owner_is_told_once_when_work_stalls(researcher, squares, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    campaign = running_campaign(researcher, squares)
    email_new_alerts()
    assert not mailoutbox
    long_ago = timezone.now() - timedelta(hours=3)
    Campaign.objects.update(opened_at=long_ago, created_at=long_ago)
    email_new_alerts()
    email_new_alerts()
    assert [(mail.to, "Work has stalled" in mail.body) for mail in mailoutbox] == [(["owner@example.org"], True)]
    assert "Work has stalled" in researcher.get(campaign.get_absolute_url()).text
    assert "Work has stalled" in researcher.get(squares.get_absolute_url()).text


def test_a_warning_that_cannot_be_sent_holds_back_no_other_and_is_tried_again(
    researcher, squares, settings, monkeypatch
):
    settings.SENDS_EMAIL = True
    act(researcher, running_campaign(researcher, squares), "clone")
    long_ago = timezone.now() - timedelta(hours=3)
    Campaign.objects.update(state="running", opened_at=long_ago, created_at=long_ago)
    monkeypatch.setattr("crowd.alerts.send_mail", send := Mock(side_effect=[SMTPRecipientsRefused({}), 1, 1]))
    for calls in (2, 3, 3):
        email_new_alerts()
        assert send.call_count == calls


def test_the_page_shows_median_time_and_hourly_rate(researcher, squares):
    campaign = running_campaign(researcher, squares, pay="0.20", budget="9", max_per_participant=16)
    Visitor(campaign).do_all()
    for sheet, seconds in zip(campaign.sheets.filter(is_quiz=False), (30, 60, 600), strict=True):
        sheet.seconds = seconds
        sheet.save()
    page = researcher.get(campaign.get_absolute_url()).text
    assert "60 s" in page
    assert "$12.00 an hour" in page


def test_pages_make_no_more_queries_as_judgments_grow(researcher, squares):
    campaign = running_campaign(researcher, squares, max_per_participant=12, pay="0.16", budget="50")
    tabs = ("", "questions/", "review/", "participants/", "settings/", "judgments.csv")
    urls = [squares.get_absolute_url(), *(campaign.get_absolute_url() + tab for tab in tabs)]

    def queries_after(participants):
        for _ in range(participants):
            Visitor(campaign).do_all()
        with CaptureQueriesContext(connection) as captured:
            assert {researcher.get(url).status_code for url in urls} == {200}
        return len(captured)

    assert queries_after(2) == queries_after(6)
