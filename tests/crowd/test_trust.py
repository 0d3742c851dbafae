import pytest

from crowd.models import Item, Judgment
from tests.support.study import Visitor, change, running_campaign, true_answer, wrong_answer


@pytest.fixture
def campaign(researcher, squares):
    return running_campaign(researcher, squares, questions=16)


def careless(item):
    """Right on real items, and wrong on tests."""
    return true_answer(item) if item.role == "work" else wrong_answer(item)


def manage(researcher, visitor, action):
    row = visitor.row
    return researcher.post(f"{row.campaign.get_absolute_url()}participants/{row.pk}/", {"action": action})


def standings(visitor):
    return set(visitor.row.judgments.filter(item__role="work").values_list("standing", flat=True))


def test_one_who_falls_under_the_bar_is_stopped_and_their_items_reopen(researcher, campaign):
    honest = Visitor(campaign).qualify()
    honest.do_sheet()
    honest.finish()
    slipping = Visitor(campaign).qualify()
    shared = [lease.item for lease in slipping.do_sheet(careless) if lease.item.role == "work"]
    assert slipping.row.status == "working"  # 4 of 5
    assert campaign.items.filter(state="agreed").count() == 3

    slipping.do_sheet(careless)  # 4 of 6
    assert (slipping.row.status, slipping.sheet["state"]) == ("stopped", "over")
    assert standings(slipping) == {"excluded"}
    assert slipping.row.judgments.count() == 12
    assert not campaign.items.filter(state="agreed").exists()
    assert {lease.item for lease in Visitor(campaign).qualify().leases()} >= set(shared)

    manage(researcher, slipping, "reinstate")
    assert (slipping.row.status, standings(slipping)) == ("working", {"counted"})
    slipping.ask()
    slipping.do_sheet(careless)
    assert slipping.row.status == "working"


def test_nobody_is_stopped_before_the_minimum_of_test_answers(researcher, campaign):
    change(researcher, campaign, min_test_answers=8)
    visitor = Visitor(campaign).qualify().do_all(careless)
    assert (visitor.row.status, visitor.row.tests_answered) == ("stopped", 8)


def test_leaving_in_mid_sheet_does_not_escape_the_bar(researcher, campaign):
    change(researcher, campaign, min_test_answers=5, min_accuracy=0.9)
    visitor = Visitor(campaign).qualify()
    hidden = next(lease for lease in visitor.leases() if lease.item.role == "hidden")
    visitor.send(hidden, wrong_answer(hidden.item))
    assert visitor.row.status == "working"
    visitor.finish()
    assert visitor.row.status == "stopped"


def test_walking_away_in_mid_sheet_does_not_either(researcher, campaign):
    change(researcher, campaign, min_test_answers=5, min_accuracy=0.9)
    visitor = Visitor(campaign).qualify()
    hidden = next(lease for lease in visitor.leases() if lease.item.role == "hidden")
    visitor.send(hidden, wrong_answer(hidden.item))
    campaign.sheets.filter(expires_at__isnull=False).update(expires_at="2000-01-01T00:00Z")
    assert visitor.ask()["state"] == "over"
    assert visitor.row.status == "stopped"


def test_a_researcher_can_stop_someone_in_mid_sheet(researcher, campaign):
    visitor = Visitor(campaign).qualify()
    first, second, *_ = visitor.leases()
    visitor.send(first, true_answer(first.item))
    manage(researcher, visitor, "stop")
    assert visitor.send(second, true_answer(second.item)).status_code == 410
    assert not campaign.items.filter(taken__gt=0).exists()


def test_an_accepted_outline_is_only_flagged_when_its_author_is_stopped(researcher, campaign):
    visitors = [Visitor(campaign).qualify() for _ in range(2)]
    for visitor in visitors:
        visitor.do_sheet()
    researcher.post(campaign.get_absolute_url() + "review/", {"least": 0.8})
    manage(researcher, visitors[0], "stop")
    flagged = campaign.items.filter(state=Item.State.RECHECK)
    assert len(flagged) == 3
    assert all(item.outlines.get().current and "was stopped" in item.flag for item in flagged)


def test_a_question_that_most_miss_is_flagged_and_withdrawing_it_grades_everyone_again(researcher, squares):
    campaign = running_campaign(researcher, squares, questions=4, quiz_size=2)
    unfair = campaign.items.filter(role="quiz").first()
    visitors = [Visitor(campaign) for _ in range(5)]
    for visitor in visitors:
        visitor.do_sheet(lambda item: wrong_answer(item) if item == unfair else true_answer(item))
    assert {visitor.row.status for visitor in visitors} == {"screened_out"}
    assert researcher.get(campaign.get_absolute_url() + "questions/").text.count(">flagged<") == 1
    assert "Most people fail the quiz: 5 of 5" in researcher.get(campaign.get_absolute_url()).text

    researcher.post(f"{campaign.get_absolute_url()}withdraw/{unfair.pk}/", {"confirm": "true"})
    assert {(visitor.row.status, visitor.row.trust) for visitor in visitors} == {("working", 1)}
    assert visitors[0].ask()["state"] == "work"


def test_counting_a_miss_as_a_further_right_answer_grades_everyone_again(researcher, campaign):
    visitor = Visitor(campaign).qualify().do_all(careless)
    assert visitor.row.status == "stopped"
    miss = Judgment.objects.filter(passed=False).first()
    researcher.post(f"{campaign.get_absolute_url()}questions/{miss.item_id}/", {"allow": miss.pk})
    assert len(Item.objects.get(pk=miss.item_id).truth) == 2
    assert (visitor.row.status, standings(visitor)) == ("working", {"counted"})

    researcher.post(f"{campaign.get_absolute_url()}questions/{miss.item_id}/", {"remove": 1})
    assert (visitor.row.status, standings(visitor)) == ("stopped", {"excluded"})


def test_late_answers_count_towards_being_stopped(researcher, campaign):
    change(researcher, campaign, min_test_answers=5, min_accuracy=0.9)
    visitor = Visitor(campaign).qualify()
    hidden = next(lease for lease in visitor.leases() if lease.item.role == "hidden")
    campaign.sheets.filter(expires_at__isnull=False).update(expires_at="2000-01-01T00:00Z")
    visitor.ask()
    visitor.send(hidden, wrong_answer(hidden.item))
    assert visitor.row.status == "stopped"


def test_someone_whose_whole_quiz_was_withdrawn_takes_another(researcher, squares):
    campaign = running_campaign(researcher, squares, questions=3, quiz_size=1)
    visitor, url = Visitor(campaign), campaign.get_absolute_url()
    (lease,) = visitor.do_sheet(wrong_answer)
    assert (
        "last question"
        in researcher.post(f"{url}withdraw/{lease.item_id}/", {"confirm": "true"}, follow=True, HTTP_REFERER=url).text
    )
    researcher.post(url + "questions/", {"count": 1, "role": "quiz"})
    researcher.post(f"{url}withdraw/{lease.item_id}/", {"confirm": "true"})
    assert visitor.ask()["state"] == "quiz"
    assert campaign.items.filter(role="work", subject=lease.subject).exists()
