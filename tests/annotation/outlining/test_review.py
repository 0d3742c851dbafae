import csv
import io
import json

import pytest

from annotation.models import Outline
from annotation.outlining.review import correct, flag_for_review
from crowd.models import Campaign, Item
from tests.support.material import EDGE, run_queued
from tests.support.study import FAR_CORNER, Visitor, act, marked, running_campaign, true_answer


def trimmed(item, pixels, **fields):
    """The true square, without a strip on its right."""
    (ring,) = true_answer(item)["marks"][0]["rings"]
    right = max(x for x, _ in ring["points"]) - pixels
    return {"marks": [marked([{"points": [[min(x, right), y] for x, y in ring["points"]]}], **fields)]}


def two_people(campaign, sheets=1, **fields):
    for pixels in (0, 4):
        visitor = Visitor(campaign).qualify()
        for _ in range(sheets):
            visitor.do_sheet(lambda item, pixels=pixels: trimmed(item, pixels, **fields))
        visitor.finish()


@pytest.fixture
def campaign(researcher, squares):
    campaign = running_campaign(researcher, squares)
    two_people(campaign, sheets=2)
    return campaign


@pytest.fixture
def item(campaign):
    return (
        campaign.items.filter(state="agreed")
        .exclude(subject__in=campaign.project.catalogs.values("signs__variants__glyph"))
        .first()
    )


def decide(researcher, item, **form):
    response = researcher.post(f"{item.campaign.get_absolute_url()}review/{item.pk}/", form, follow=True)
    item.refresh_from_db()
    return response


def current(item):
    outline = Outline.objects.get(glyph=item.subject, current=True)
    return outline.source, pytest.approx(outline.region.area)


def test_accepting_makes_a_new_version_and_rejecting_goes_back(researcher, item):
    decide(researcher, item, action="accept")
    assert (item.state, current(item)) == ("accepted", ("crowd", EDGE * (EDGE - 4)))
    decide(researcher, item, action="reject")
    assert (item.state, current(item)) == ("rejected", ("import", EDGE * EDGE))
    assert Outline.objects.filter(glyph=item.subject).count() == 2


def test_picking_one_and_correcting(researcher, item):
    decide(researcher, item, pick=item.judgments.earliest("pk").pk)
    assert current(item) == ("crowd", EDGE * EDGE)
    decide(researcher, item, drawings=json.dumps([FAR_CORNER]))
    assert current(item) == ("researcher", 4.5)
    assert "Draw an outline first" in decide(researcher, item, drawings="[[]]").text


def test_asking_for_more_reopens_the_item(researcher, campaign, item):
    decide(researcher, item, action="more")
    assert item in [lease.item for lease in Visitor(campaign).qualify().do_sheet()]
    item.refresh_from_db()
    assert (item.state, item.judged) == ("agreed", 3)


def test_deciding_in_bulk(researcher, campaign):
    queue, ids = (
        campaign.get_absolute_url() + "review/",
        list(campaign.items.filter(state="agreed").values_list("pk", flat=True)),
    )
    researcher.post(queue, {"action": "reject", "item": ids[:2]})
    researcher.post(queue, {"least": 0.99})
    assert not campaign.items.filter(state="accepted").exists()
    researcher.post(queue, {"least": 0.9})
    assert set(campaign.items.filter(state="accepted").values_list("pk", flat=True)) == set(ids[2:])


def test_an_accepted_outline_can_become_a_test_question(researcher, campaign, item):
    assert "Accept this outline first" in decide(researcher, item, promote="hidden").text
    decide(researcher, item, action="accept")
    decide(researcher, item, promote="hidden")
    assert campaign.items.get(subject=item.subject, role="hidden").truth[0]["outline"] == item.outlines.get().geometry


def test_rejecting_an_outline_withdraws_the_questions_made_from_it(researcher, campaign, item):
    decide(researcher, item, action="accept")
    decide(researcher, item, promote="hidden")
    act(researcher, campaign, "clone")
    questions = Item.objects.exclude(role="work")
    assert "Withdrew 2 test questions" in decide(researcher, item, action="reject").text
    assert set(questions.filter(state="withdrawn")) == set(questions.filter(subject=item.subject))


def test_replacing_an_outline_withdraws_the_question_made_from_it(researcher, campaign, item, owner):
    decide(researcher, item, action="accept")
    decide(researcher, item, promote="hidden")
    question, accepted = campaign.items.get(subject=item.subject, role="hidden"), item.outlines.get()
    for outline, withdrawn in ((accepted.geometry, False), (accepted.region.buffer(-3).wkt, True)):
        correct(item, [outline], owner)
        question.refresh_from_db()
        assert (question.state == "withdrawn") == withdrawn


def test_a_flag_brings_an_accepted_outline_back_to_the_head_of_the_queue(researcher, campaign, item):
    decide(researcher, item, action="accept")
    flag_for_review(campaign, {item.pk: "It looks like another sign."})
    assert researcher.get(campaign.get_absolute_url() + "review/").context["items"][0] == item
    assert current(item)[0] == "crowd"


def table(researcher, campaign, key, query=""):
    text = researcher.get(f"{campaign.get_absolute_url()}analysis/{key}.csv{query}").content.decode("utf-8-sig")
    return {row[0]: row[1:] for row in csv.reader(io.StringIO(text))}


def test_the_analysis_measures_against_the_known_outlines_even_after_accepting(researcher, campaign):
    researcher.post(campaign.get_absolute_url() + "review/", {"least": 0})
    researcher.post(campaign.get_absolute_url() + "analysis/")
    assert run_queued().result["mean_iou"] == pytest.approx(0.9)
    assert researcher.get(campaign.get_absolute_url() + "analysis/").text.count('class="chart"') == 8
    accuracy = table(researcher, campaign, "accuracy")
    assert [float(accuracy[name][0]) for name in ("precision", "recall", "f")] == pytest.approx([1, 0.9, 18 / 19])
    assert float(table(researcher, campaign, "by-judgments")["1"][0]) == pytest.approx((1 + 18 / 19) / 2)
    assert table(researcher, campaign, "ratings")["4"] == ["6", "0", "0", "no"]
    assert table(researcher, campaign, "agreement")["0.9"] == ["6", "no"]


def test_two_campaigns_are_compared_by_ks(researcher, campaign):
    act(researcher, campaign, "clone")
    other = Campaign.objects.latest("pk")
    act(researcher, other, "launch")
    two_people(other, sheets=2, difficulty=5)
    researcher.post(f"{campaign.get_absolute_url()}analysis/?with={other.pk}")
    run_queued()
    rows = table(researcher, campaign, "comparison", f"?with={other.pk}")
    assert [float(cell) for cell in rows["difficulty"][:6]] == pytest.approx([6, 6, 1, 5, 1, 2 / 924])
    assert float(rows["similarity"][4]) == 0
    assert "p = 0.002" in researcher.get(f"{campaign.get_absolute_url()}analysis/?with={other.pk}").text
