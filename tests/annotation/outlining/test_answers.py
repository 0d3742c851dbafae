import json

import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowd.models import Judgment
from tests.support.material import EDGE
from tests.support.study import Visitor, marked, running_campaign, true_answer


@pytest.fixture
def visitor(researcher, squares):
    return Visitor(running_campaign(researcher, squares))


def drawing(*points, **fields):
    return {"marks": [marked([{"points": list(points), "hole": False}], **fields)]}


TRIANGLE = ([0, 0], [20, 0], [20, 20])
TANGLE = np.random.default_rng(0).uniform(0, 60, (1500, 2)).tolist()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"marks": [marked([])]}, "Please draw an outline"),
        (drawing([0, 0], [9, 9]), "encloses nothing"),
        (drawing([0, 0], [5, 5], [9, 9]), "encloses nothing"),
        (drawing([900, 900], [950, 900], [950, 950]), "outside the picture"),
        (drawing([0, 0], [None, 5], [9, 9]), "could not be read"),
        (drawing([0, 0], [1e300, 5], [9, 9]), "could not be read"),
        (json.dumps(drawing([0, 0], [float("nan"), 5], [9, 9])), "could not be read"),
        (drawing(*TANGLE), "crosses itself too often"),
        (drawing(*TANGLE * 2), "too many points"),
        (drawing(*TANGLE * 60), "too large to send"),
        (drawing(*TRIANGLE, variant=6), "choose the closest variant"),
        (drawing(*TRIANGLE, damage=True), "all three ratings"),
        (drawing(*TRIANGLE) | {"comment": "x" * 2001}, "under 2000 characters"),
        ("[]", "could not be read"),
    ],
)
def test_a_bad_answer_is_refused_in_plain_words_and_can_be_tried_again(visitor, answer, cause):
    lease = visitor.leases()[0]
    refused = visitor.send(lease, answer)
    assert (refused.status_code, Judgment.objects.count()) == (400, 0)
    assert cause in refused.json()["error"]
    assert visitor.send(lease, true_answer(lease.item)).json()["feedback"]["passed"]


@pytest.mark.parametrize(
    ("points", "area"),
    [([[0, 0], [20, 20], [20, 0], [0, 20]], 200), ([[-500, -500], [10, -500], [10, 10], [-500, 10]], 100)],
)
def test_a_crossed_or_overhanging_outline_is_repaired(visitor, points, area):
    lease = visitor.leases()[0]
    visitor.send(lease, drawing(*points))
    stored = shapely.from_wkt(Judgment.objects.get().answer["marks"][0]["outline"])
    assert stored.is_valid
    assert stored.area == pytest.approx(area)
    assert list(stored.bounds[:2]) == lease.item.data["box"][:2]


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 70)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["points", "hole"]), inner),
    max_leaves=20,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rings=anything | st.lists(st.fixed_dictionaries({"points": anything}), max_size=2), variant=anything)
def test_no_payload_breaks_the_server(visitor, rings, variant):
    assert visitor.send(visitor.leases()[0], {"marks": [marked(rings, variant=variant)]}).status_code in (200, 400)


@pytest.mark.parametrize(("shift", "passed"), [(8, True), (14, False)])
def test_grading_forgives_a_band_and_reports_plain_iou(visitor, shift, passed):
    lease = visitor.leases()[0]
    left, _, width, _ = lease.item.data["box"]
    towards_the_middle = 1 if shapely.from_wkt(lease.item.truth[0]["outline"]).centroid.x < left + width / 2 else -1
    visitor.send(lease, true_answer(lease.item, shift * towards_the_middle))
    judgment = Judgment.objects.get()
    assert (judgment.passed, judgment.score) == (passed, pytest.approx((EDGE - shift) / (EDGE + shift)))


def test_not_finding_the_glyph_is_an_answer_that_goes_to_review(visitor):
    campaign = visitor.row.campaign
    for each in (visitor.qualify(), Visitor(campaign).qualify()):
        each.do_sheet(lambda item: {"marks": [{"missing": True}]} if item.role == "work" else true_answer(item))
    flags = campaign.items.filter(state="agreed").values_list("flag", flat=True)
    assert ["could not find" in flag for flag in flags] == [True] * 3


def test_votes_for_no_variant_go_to_review_first(researcher, visitor):
    campaign = visitor.row.campaign
    for each in (visitor.qualify(), Visitor(campaign).qualify()):
        each.do_sheet()
        doubtful = each.do_sheet(lambda item: true_answer(item, variant="none"))
    queue = researcher.get(campaign.get_absolute_url() + "review/").context["items"]
    assert set(queue[:3]) == {lease.item for lease in doubtful if lease.item.role == "work"}
    researcher.post(campaign.get_absolute_url() + "review/", {"least": 0})
    assert campaign.items.filter(state="accepted").count() == 3


def test_a_large_hole_trims_the_outline_drawn_before_it(visitor):
    piece, hole = [[0, 0], [10, 0], [10, 10], [0, 10]], [[5, 0], [50, 0], [50, 50], [5, 50]]
    visitor.send(visitor.leases()[0], {"marks": [marked([{"points": piece}, {"points": hole, "hole": True}])]})
    assert shapely.from_wkt(Judgment.objects.get().answer["marks"][0]["outline"]).area == 50
