import json
from random import Random

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from annotation.blocks import cut_block
from annotation.geometry import Box
from annotation.models import Glyph, Variant
from annotation.sample_codex import add_sample_codex
from crowd.models import Item
from tests.support import material
from tests.support.study import FAR_CORNER, Visitor, draft_campaign, running_campaign, true_answer


@given(st.integers(0, 280), st.integers(0, 180), st.integers(1, 120), st.integers(0, 99))
def test_a_cut_block_holds_its_glyph_and_stays_on_the_page(left, top, edge, seed):
    page, glyph = Box(0, 0, 400, 300), shapely.box(left, top, left + edge, top + edge / 2)
    block, _ = cut_block(glyph, page, np.empty((0, 4)), Random(seed))
    assert page.region.covers(block.region)
    assert block.region.covers(glyph)


def test_derived_blocks_have_the_glyph_off_centre_and_never_as_its_own_variant(researcher, squares):
    campaign = draft_campaign(researcher, squares)
    source_of = dict(Variant.objects.values_list("pk", "glyph"))
    assert len(source_of) == 14
    for item in campaign.items.all():
        region, block = Glyph.objects.get(pk=item.subject).outlines.get().region, Box(*item.data["box"]).region
        assert region.centroid.distance(block.centroid) > 3
        shown = [source_of[pk] for pk, _ in item.data["targets"][0]["variants"]]
        assert len(shown) == 6
        assert item.subject not in shown
        assert item.role == "work" or item.subject not in source_of.values()


def test_what_is_left_out_is_listed(researcher, project):
    boxes = [("page.png", "twin", {"bbox": [x, 50, 20, 20]}) for x in (50, 50.5)]
    boxes += [("page.png", "lone", {"bbox": [200, 50, 20, 20]})]
    boxes += [("page.png", "plain", {"bbox": [x, 200, 20, 20]}) for x in (20, 150, 280)]
    page = material.noise(0, (320, 260))
    material.upload(
        researcher,
        project,
        {"page.png": material.image_bytes(page), "a.json": material.coco({"page.png": page.size}, boxes)},
    )
    campaign = draft_campaign(researcher, project, questions=0, plan={"skip_repeated": "on"})
    assert campaign.size == 3
    text = researcher.get(campaign.get_absolute_url()).text
    assert "2 that are repeated in their block" in text
    assert "1 that have no variant to show" in text


def test_a_whole_block_is_one_item_with_an_outline_for_each_glyph(researcher, project):
    add_sample_codex(project, pages=1)
    campaign = running_campaign(
        researcher, project, preset="whole-block", questions=6, min_judgments=2, max_judgments=2
    )
    assert sum(len(item.data["targets"]) for item in campaign.items.all()) == Glyph.objects.count()
    for visitor in (Visitor(campaign).qualify(), Visitor(campaign).qualify()):
        visitor.do_sheet()
    item = campaign.items.get(state="agreed")
    researcher.post(f"{campaign.get_absolute_url()}review/{item.pk}/", {"action": "accept"})
    assert item.outlines.count() == len(item.data["targets"]) >= 2

    lease = visitor.leases()[0]
    answer = true_answer(lease.item)
    answer["marks"][1]["rings"] = []
    assert visitor.send(lease, answer).json()["error"].startswith("Sign 2: Please draw")


@pytest.mark.parametrize(
    ("preset", "expected"),
    [("pilot", (5, 2, 12, 10, 0.7)), ("large", (2, 4, 48, 16, 0.8)), ("whole-block", (5, 2, 12, 30, 0.7))],
)
def test_the_papers_presets(researcher, squares, preset, expected):
    c = draft_campaign(researcher, squares, questions=0, preset=preset, plan={"paid": "on"})
    assert (c.min_judgments, c.sheet_size, c.max_per_participant, c.pay, c.options["iou"]) == expected


def test_a_drawn_question_replaces_its_real_item_until_it_is_withdrawn(researcher, squares):
    campaign = draft_campaign(researcher, squares, questions=0)
    item, url = campaign.items.first(), campaign.get_absolute_url()
    assert researcher.get(f"{url}questions/draw/{item.pk}/").status_code == 200
    researcher.post(f"{url}questions/draw/{item.pk}/", {"role": "quiz", "drawings": json.dumps([FAR_CORNER])})
    question = campaign.items.get(subject=item.subject)
    assert (question.role, shapely.from_wkt(question.truth[0]["outline"]).area) == ("quiz", 4.5)

    refused = researcher.post(f"{url}questions/{question.pk}/", {"remove": 0}, follow=True)
    assert "needs a right answer" in refused.text
    researcher.post(f"{url}withdraw/{question.pk}/")
    assert Item.objects.filter(role="work", needed=2).count() == 48
