import re

import pytest
from django.db.models import Sum

from crowd.expiry import expire_everywhere
from crowd.models import Judgment
from tests.support.study import Visitor, act, change, running_campaign, true_answer, wrong_answer


@pytest.fixture
def campaign(researcher, squares):
    return running_campaign(researcher, squares, questions=16, pay="0.16", budget="100")


def lapse(campaign):
    campaign.sheets.filter(expires_at__isnull=False).update(expires_at="2000-01-01T00:00Z")


def work_of(leases):
    return {lease.item for lease in leases if lease.item.role == "work"}


def test_a_participant_gets_back_the_sheet_that_they_hold(campaign):
    visitor = Visitor(campaign).qualify()
    assert visitor.sheet == visitor.ask()


def test_started_items_are_finished_first_and_never_over_assigned(campaign):
    first, second, third = (work_of(Visitor(campaign).qualify().leases()) for _ in range(3))
    assert first == second
    assert first.isdisjoint(third)


def test_an_expired_lease_returns_to_the_pool_and_a_late_answer_is_paid_surplus(campaign):
    slow = Visitor(campaign).qualify()
    held = slow.leases()
    lapse(campaign)
    others = [Visitor(campaign).qualify() for _ in range(2)]
    assert [work_of(other.do_sheet()) for other in others] == [work_of(held)] * 2

    slow.do_sheet()
    assert set(slow.row.judgments.filter(item__role="work").values_list("standing", flat=True)) == {"surplus"}
    assert slow.row.earned == 32
    assert {(item.judged, item.needed) for item in campaign.items.filter(state="agreed")} == {(2, 2)}
    assert slow.ask()["state"] == "work"


def test_workers_expire_leases_where_nobody_is_asking(campaign):
    Visitor(campaign).qualify()
    lapse(campaign)
    expire_everywhere()
    campaign.refresh_from_db()
    assert (campaign.committed, campaign.begun, campaign.items.filter(taken__gt=0).count()) == (16, 0, 0)


def test_an_answer_sent_twice_is_counted_and_paid_once(campaign):
    visitor = Visitor(campaign).qualify()
    for lease in visitor.do_sheet():
        assert visitor.send(lease, true_answer(lease.item)).status_code == 200
    assert (Judgment.objects.count(), visitor.row.earned) == (8, 32)


def test_disagreement_asks_for_more_up_to_the_cap(researcher, campaign):
    change(researcher, campaign, max_judgments=3, min_accuracy=0)
    for shift in (0, 25, -25):
        visitor = Visitor(campaign).qualify()
        asked = work_of(visitor.do_sheet(lambda item, shift=shift: true_answer(item, shift)))
        visitor.finish()
    assert set(campaign.items.filter(state="disputed", judged=3, needed=3)) == asked
    assert asked.isdisjoint(work_of(Visitor(campaign).qualify().leases()))


def test_a_third_judgment_settles_a_disagreement(researcher, campaign):
    change(researcher, campaign, min_accuracy=0)
    for answers in (true_answer, wrong_answer, true_answer):
        visitor = Visitor(campaign).qualify()
        visitor.do_sheet(answers)
        visitor.finish()
    assert campaign.items.filter(state="agreed", judged=3, certainty=1).count() == 3


def test_a_failed_quiz_and_an_unfinished_sheet_are_paid(campaign):
    failing = Visitor(campaign).do_all(wrong_answer)
    assert "You have earned $0.16" in failing.page()
    leaving = Visitor(campaign).qualify()
    assert leaving.sheet["earned"] == "$0.16"
    lease = leaving.leases()[0]
    leaving.send(lease, true_answer(lease.item))
    assert "You have earned $0.20" in leaving.finish()


def test_a_short_last_sheet_is_paid_in_full(researcher, campaign):
    change(researcher, campaign, max_per_participant=10)
    row = Visitor(campaign).do_all().row
    assert list(row.sheets.order_by("pk").values_list("size", "earned")) == [(4, 16), (4, 16), (2, 16)]


def test_running_out_of_test_questions_ends_with_pay_and_a_code(researcher, squares):
    campaign = running_campaign(researcher, squares, questions=6, pay="0.10", budget="10")
    visitor = Visitor(campaign).do_all()
    assert (visitor.row.ending, visitor.row.earned) == ("no_tests", 30)
    assert visitor.row.pseudonym in visitor.page()
    assert "seen every hidden test question" in researcher.get(campaign.get_absolute_url()).text


def test_the_budget_is_never_exceeded_and_the_reserve_pays_late_answers(researcher, campaign):
    change(researcher, campaign, budget="0.96")  # six sheets, of which one is the reserve
    slow = [Visitor(campaign).qualify() for _ in range(2)]
    lapse(campaign)
    prompt = Visitor(campaign).do_all()
    assert (prompt.row.ending, prompt.row.earned) == ("budget", 48)

    for visitor in slow:
        visitor.do_sheet()
    assert [visitor.row.earned for visitor in slow] == [32, 16]
    assert campaign.participants.aggregate(all=Sum("earned"))["all"] == 96
    assert "Raise the budget to pay them" in researcher.get(campaign.get_absolute_url()).text

    assert "cannot be less than the $0.96" in change(researcher, campaign, budget="0.50").text
    change(researcher, campaign, budget="2")
    assert (slow[1].row.earned, campaign.committed) == (32, 112)


def test_a_pause_lets_sheets_in_hand_finish_and_closing_gives_the_code(researcher, campaign):
    visitor = Visitor(campaign).qualify()
    act(researcher, campaign, "pause")
    visitor.do_sheet()
    assert (visitor.sheet["state"], visitor.row.earned) == ("paused", 32)
    assert Visitor(campaign).landing.status_code == 403

    act(researcher, campaign, "launch")
    assert visitor.ask()["state"] == "work"
    act(researcher, campaign, "close")
    visitor.do_sheet()
    assert "The study has closed" in visitor.page()
    assert campaign.items.filter(state="disputed").count() == 6  # each has one judgment, for the researcher to see


def test_leaving_early_is_no_way_round_the_minimum_time_or_to_late_pay(researcher, campaign):
    visitor = Visitor(campaign).qualify()
    change(researcher, campaign, min_seconds=600)
    *early, last = visitor.leases()
    for lease in early:
        visitor.send(lease, true_answer(lease.item))
    visitor.finish()
    visitor.client.post(visitor.url + "come-back/")
    assert 400 < visitor.ask()["wait"] <= 450
    assert visitor.send(last, true_answer(last.item)).status_code == 410


def test_a_half_drawn_item_comes_back_after_its_lease_has_expired(campaign):
    visitor = Visitor(campaign).qualify()
    lease = visitor.leases()[1]
    lapse(campaign)
    resumed = visitor.client.post(visitor.url + "sheet/", {"resume": lease.pk}, content_type="application/json")
    assert [item["id"] for item in resumed.json()["items"]] == [lease.pk]
    visitor.send(lease, true_answer(lease.item))
    assert (visitor.row.earned, len(visitor.ask()["items"])) == (20, 4)


def test_a_cut_in_pay_spares_those_who_consented_before_it(researcher, campaign):
    early = Visitor(campaign)
    change(researcher, campaign, pay="0.01")
    assert [visitor.qualify().row.earned for visitor in (early, Visitor(campaign))] == [16, 1]


def test_larger_sheets_spare_those_who_consented_to_pay_for_smaller_ones(researcher, campaign):
    early = Visitor(campaign)
    change(researcher, campaign, sheet_size=8)
    assert [visitor.qualify().sheet["size"] for visitor in (early, Visitor(campaign))] == [4, 8]


def test_the_budget_stays_while_anyone_can_still_earn(researcher, campaign):
    Visitor(campaign)
    assert "still needs a budget" in change(researcher, campaign, pay=0, budget="").text
    assert campaign.budget == 10_000


def test_what_is_owed_is_named_before_it_is_lost(researcher, campaign):
    late = Visitor(campaign).qualify()
    lapse(campaign)
    expire_everywhere()
    change(researcher, campaign, budget="0.16")
    late.do_sheet()
    act(researcher, campaign, "close")
    home = campaign.get_absolute_url()
    researcher.post(home + "participants/bonuses/")
    for place, action in (("act/", "delete"), (f"participants/{late.row.pk}/", "erase")):
        assert re.search(r"\$0\.16 (that )?is in no bonus file", researcher.post(home + place, {"action": action}).text)


def test_nobody_is_paid_for_a_quiz_once_no_hidden_question_is_left(researcher, campaign):
    campaign.items.filter(role="hidden").update(state="withdrawn")
    assert "not taking new participants" in Visitor(campaign).landing.text
    assert "no hidden test question is left" in researcher.get(campaign.get_absolute_url()).text


def test_nobody_is_asked_to_consent_once_the_budget_is_spent(researcher, campaign):
    change(researcher, campaign, budget="0.48")
    Visitor(campaign).do_all()
    assert "not taking new participants" in Visitor(campaign).landing.text


def test_a_higher_cap_reopens_what_was_disputed(researcher, campaign):
    change(researcher, campaign, max_judgments=2, min_accuracy=0)
    for answers in (true_answer, wrong_answer):
        Visitor(campaign).qualify().do_sheet(answers)
    assert campaign.items.filter(state="disputed").count() == 3
    change(researcher, campaign, max_judgments=3)
    assert campaign.items.filter(state="open", judged=2, needed=3).count() == 3
