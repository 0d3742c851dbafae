import json
import re

import pytest

from crowd.models import Item, Judgment
from tests.support.study import Visitor, change, running_campaign, true_answer, wrong_answer


@pytest.fixture
def campaign(researcher, squares):
    return running_campaign(researcher, squares, questions=16)


def test_real_items_come_only_after_the_quiz(campaign):
    visitor = Visitor(campaign)
    assert visitor.ask()["state"] == "quiz"
    assert {lease.item.role for lease in visitor.do_sheet()} == {"quiz"}
    assert visitor.sheet["state"] == "work"
    assert sorted(lease.item.role for lease in visitor.leases()) == ["hidden", "work", "work", "work"]


@pytest.mark.parametrize(("misses", "status"), [(1, "working"), (2, "screened_out")])
def test_the_bar_decides_the_quiz(campaign, misses, status):
    visitor = Visitor(campaign)
    for index, lease in enumerate(visitor.leases()):
        visitor.send(lease, (wrong_answer if index < misses else true_answer)(lease.item))
    assert visitor.row.status == status


def test_a_miss_shows_the_right_outline_and_why(campaign):
    visitor = Visitor(campaign)
    lease = visitor.leases()[0]
    feedback = visitor.send(lease, wrong_answer(lease.item)).json()["feedback"]
    assert not feedback["passed"]
    assert "another glyph" in feedback["message"]
    assert feedback["truths"] == [true_answer(lease.item)["marks"][0]["rings"]]


def test_an_answer_cannot_be_improved_after_seeing_the_truth(campaign):
    visitor = Visitor(campaign)
    lease = visitor.leases()[0]
    visitor.send(lease, wrong_answer(lease.item))
    assert not visitor.send(lease, true_answer(lease.item)).json()["feedback"]["passed"]
    assert (Judgment.objects.count(), visitor.row.tests_passed) == (1, 0)


def test_reloading_brings_no_fresh_quiz(campaign):
    visitor = Visitor(campaign)
    first, *rest = visitor.leases()
    visitor.send(first, wrong_answer(first.item))
    campaign.sheets.update(expires_at="2000-01-01T00:00Z")
    assert [item["id"] for item in visitor.ask()["items"]] == [lease.pk for lease in rest]


def test_nothing_sent_to_the_browser_gives_the_hidden_question_away(campaign):
    places = set()
    for _ in range(4):
        visitor = Visitor(campaign).qualify()
        for _ in range(3):
            shapes = {re.sub(r'"data:[^"]+"|\d+', "", json.dumps(item)) for item in visitor.sheet["items"]}
            assert len(shapes) == 1
            assert set(visitor.sheet["items"][0]) == {"id", "picture", "width", "height", "targets"}
            leases = visitor.leases()
            assert [lease.pk for lease in leases] == sorted(lease.pk for lease in leases)
            places.add([lease.item.role for lease in leases].index("hidden"))
            receipts = [visitor.send(lease, true_answer(lease.item)).json() for lease in leases]
            assert receipts[:3] == [{"feedback": None, "next": None}] * 3
            assert receipts[3]["feedback"] is None
    assert len(places) > 1


def test_nobody_meets_a_glyph_twice_or_passes_their_limit(researcher, campaign):
    change(researcher, campaign, max_per_participant=14)
    visitor = Visitor(campaign).do_all()
    subjects = list(visitor.row.judgments.values_list("item__subject", flat=True))
    assert len(subjects) == len(set(subjects)) == 14
    assert "as many items as one person may" in visitor.page()


def test_an_answer_is_only_its_holders_to_give(campaign):
    lease = Visitor(campaign).leases()[0]
    assert Visitor(campaign).send(lease, true_answer(lease.item)).status_code == 410
    assert not Judgment.objects.exists()


def test_a_sheet_cannot_be_finished_before_its_minimum_time(researcher, campaign):
    change(researcher, campaign, min_seconds=300)
    visitor = Visitor(campaign)
    *early, last = visitor.leases()
    assert [visitor.send(lease, true_answer(lease.item)).status_code for lease in early] == [200] * 3
    refused = visitor.send(last, true_answer(last.item))
    assert refused.status_code == 429
    assert 200 < refused.json()["wait"] <= 300
    campaign.sheets.update(opened_at="2000-01-01T00:00Z")
    assert visitor.send(last, true_answer(last.item)).status_code == 200


def test_nobody_takes_a_quiz_that_leads_to_no_work(campaign):
    visitor = Visitor(campaign)
    campaign.items.filter(role=Item.Role.WORK).update(needed=0)
    assert visitor.ask()["state"] == "over"
    assert "no more items" in visitor.page()


def test_the_threshold_rises_halfway_and_fails_nobody_in_hindsight(campaign):
    early = Visitor(campaign).leases()[0]
    type(campaign).objects.update(begun=campaign.size // 2)
    late = Visitor(campaign).leases()[0]
    assert (early.secret["iou"], late.secret["iou"]) == (0.7, 0.8)


def test_people_get_different_hidden_questions(campaign):
    hidden = [lease.item for _ in range(10) for lease in Visitor(campaign).qualify().leases() if lease.item.truth]
    assert len(hidden) == 10
    assert len(set(hidden)) > 2
