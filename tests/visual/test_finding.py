import io

import shapely
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from annotation.codex import draw_codex
from annotation.geometry import Box, overlap
from tests.support.material import image_bytes, run_queued

FIND = "/projects/codex/heatmaps/find/"


def search(researcher, run, sign, **fields):
    assert researcher.post(FIND, {"run": run.pk, "sign": sign, **fields}).status_code == 302
    return run_queued().result


def regions(result, least=0.0):
    return [Box(*each["box"]).region for each in result["finds"] if each["score"] >= least]


def test_a_sign_is_found_in_its_block(researcher, runs):
    found = []
    for sample in runs[0].dataset.samples.filter(side=2).order_by("index")[:8]:
        glyph = sample.outline.glyph
        result = search(researcher, runs[0], glyph.sign.code, where=f"block-{glyph.block_id}")
        found.append(any(overlap(region, sample.box.region).iou > 0.5 for region in regions(result)[:2]))
    assert sum(found) >= 6
    assert "<rect" in researcher.get(result["url"]).text
    layers = [b"".join(researcher.get(f"{result['url']}{name}.jpg").streaming_content) for name in ("plain", "heat")]
    assert layers[0] != layers[1] and len({Image.open(io.BytesIO(layer)).size for layer in layers}) == 1


def test_a_new_scan_of_another_resolution_is_searched(researcher, runs):
    page = draw_codex(7, 1).pages[0]
    glyph = page.blocks[0].glyphs[0]
    left, top, right, bottom = page.blocks[0].box
    scan = page.image.crop((left, top, right, bottom)).resize((3 * (right - left), 3 * (bottom - top)))
    truth = shapely.transform(glyph.outline.envelope, lambda points: 3 * (points - (left, top)))
    size = round(max(truth.bounds[2] - truth.bounds[0], truth.bounds[3] - truth.bounds[1]))
    upload = SimpleUploadedFile("scan.png", image_bytes(scan))
    result = search(researcher, runs[0], glyph.sign, picture=upload, glyph_size=size)
    assert any(overlap(region, truth).iou > 0.5 for region in regions(result))


def test_nothing_is_found_on_bare_paper(researcher, runs):
    upload = SimpleUploadedFile("bare.png", image_bytes(Image.new("RGB", (200, 200), (215, 195, 160))))
    result = search(researcher, runs[0], runs[0].dataset.signs[0]["code"], picture=upload)
    assert result["finds"] == [] and "Nothing here looks like it" in researcher.get(result["url"]).text


def test_bad_searches_are_refused(researcher, runs):
    form = {"run": runs[0].pk, "sign": runs[0].dataset.signs[0]["code"]}
    assert "Choose a page or a block" in researcher.post(FIND, form | {"where": "page-999"}).text
    torn = SimpleUploadedFile("torn.png", b"not a picture")
    assert "it is not a JPEG" in researcher.post(FIND, form | {"picture": torn}, follow=True).text
    vast = SimpleUploadedFile("vast.png", image_bytes(Image.new("L", (2000, 2000))))
    researcher.post(FIND, form | {"picture": vast, "glyph_size": 8})
    assert "the limit is 50,000" in run_queued().message
