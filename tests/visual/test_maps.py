import io
import json

import numpy as np
import pytest
from PIL import Image

from annotation.collecting import KIND as COLLECTING
from crowd.models import Campaign
from glyphlab.errors import Refusal
from tests.support.material import run_queued
from training.stored import samples_of
from visual.mapping.embedding import condensed, nearest, sprite_sheets

MAPS = "/projects/codex/maps/"


def make(researcher, **form):
    assert researcher.post(MAPS, form).status_code == 302
    url = run_queued().result["url"]
    return url, json.loads(b"".join(researcher.get(url + "layout.json").streaming_content))


@pytest.mark.parametrize(("source", "alike"), [("run", 0.8), ("hog", 0.15)])
def test_glyphs_of_a_sign_lie_together(researcher, runs, source, alike):
    dataset = runs[0].dataset
    url, layout = make(researcher, source=f"{source}-{runs[0].pk if source == 'run' else dataset.pk}")
    groups, places = np.array(layout["groups"]), np.array([layout["x"], layout["y"]]).T
    assert sorted(zip(layout["glyphs"], groups, strict=True)) == sorted(
        dataset.samples.values_list("outline__glyph", "label")
    )
    assert (places.min(), places.max()) == (0, 1)
    assert (groups[nearest(places, count=1)[:, 0]] == groups).mean() > alike  # chance is one in twelve
    assert (groups[np.array(layout["neighbours"])[:, 0]] == groups).mean() > alike

    sheet = Image.open(io.BytesIO(b"".join(researcher.get(url + "0.jpg").streaming_content)))
    crop = Image.fromarray(samples_of(dataset).crops[layout["samples"][33]])
    middle = np.asarray(sheet.crop((64 + 24, 64 + 24, 64 + 40, 64 + 40))).mean()
    reach = max(crop.size) / 8
    box = (crop.width / 2 - reach, crop.height / 2 - reach, crop.width / 2 + reach, crop.height / 2 + reach)
    assert middle == pytest.approx(np.asarray(crop.crop(box)).mean(), abs=8)
    assert researcher.get(url + "1.jpg").status_code == 404


def test_one_sign_is_coloured_by_variant_and_a_crowds_choice_comes_first(researcher, codex, runs):
    samples = list(runs[0].dataset.samples.filter(label=0))
    variants = list(samples[0].outline.glyph.sign.variants.order_by("pk"))
    campaign = Campaign.objects.create(project=codex, name="Outlines", kind="outline")
    for sample, vote in zip(samples, (variants[-1].pk, None), strict=False):
        data = {"targets": [{"glyph": sample.outline.glyph_id}]}
        sample.outline.item = campaign.items.create(subject=1, data=data, result={"marks": [{"variant": vote}]})
        sample.outline.save()
    collecting = Campaign.objects.create(project=codex, name="Collect", kind=COLLECTING)
    samples[2].outline.item = collecting.items.create(subject=1, data={"page": 1}, result={"cuts": []})
    samples[2].outline.save()
    url, layout = make(researcher, source=f"run-{runs[0].pk}", sign=runs[0].dataset.signs[0]["code"])
    group_of = dict(zip(layout["samples"], layout["groups"], strict=True))
    assert len(group_of) == len(samples)
    assert [layout["legend"][group_of[each.index]].get("variant") for each in samples[:2]] == [variants[-1].pk, None]
    assert "chose the variant of 2 glyphs" in researcher.get(url).text


def test_many_glyphs_take_several_sheets():
    sheets = list(sprite_sheets([np.zeros((3, 90, 3), np.uint8)] * 4100))
    assert [sheet.size for sheet in sheets] == [(2048, 2048), (2048, 32)]


def test_glyphs_that_all_look_the_same_are_refused():
    with pytest.raises(Refusal, match="all look the same"):
        condensed(np.ones((5, 100), np.float32))
