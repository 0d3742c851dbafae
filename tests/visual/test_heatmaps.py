"""The gallery, its figure, the `explain` command, and scores against diagnostic parts."""

import io
import json

import numpy as np
import pytest
import shapely
import torch
from django.core.management import CommandError, call_command
from django.test import Client
from PIL import Image

from annotation.models import Glyph, Variant
from glyphlab.models import User
from tests.support.material import run_queued
from training.models import Run
from training.stored import classifier_of, samples_of
from visual.explain import METHODS
from visual.explain.methods import heatmaps
from visual.explain.scores import part_score
from visual.heatmaps import tested_samples as samples_tested
from visual.models import Heatmap
from visual.scoring import mask_on_crop

GALLERY = "/projects/codex/heatmaps/"


def render(researcher, query=""):
    researcher.post(GALLERY + query)
    assert run_queued().done
    return researcher.get(GALLERY + query)


def test_the_gallery_filters_by_sign_outcome_and_confidence(researcher, runs):
    keen, hasty = runs

    def shown(**filters):
        page = researcher.get(GALLERY, filters)
        return page.context["rows"], page.context["rendered"]

    total = render(researcher).context["rendered"]
    assert total == keen.dataset.sizes["test"] and "Render more" not in researcher.get(GALLERY).text
    (right, rights), (wrong, wrongs) = (shown(runs=hasty.pk, outcome=outcome) for outcome in ("right", "wrong"))
    assert (rights, wrongs) == (round(hasty.scores["top1"] * total), total - rights) and right and wrong
    assert all(row.cells[0].guess == row.sign for row in right) and all(r.cells[0].guess != r.sign for r in wrong)
    middle = round(100 * np.median([each.confidence for each in keen.predictions.all()])) - 1
    unsure, count = shown(runs=keen.pk, most=middle)
    assert 0 < count < total and all(row.cells[0].confidence <= middle / 100 for row in unsure)
    assert {row.sign for row in shown(sign=right[0].sign)[0]} == {right[0].sign}
    assert "has no sign “?”" in researcher.get(GALLERY, {"sign": "?"}).text


def test_heatmaps_are_of_the_true_the_predicted_or_a_chosen_sign(researcher, runs):
    query = f"?runs={runs[1].pk}&outcome=wrong&method=saliency"
    true, predicted = (render(researcher, f"{query}&target={t}").context["rows"][0] for t in ("true", "predicted"))
    chosen = render(researcher, f"{query}&target=chosen&chosen={true.cells[0].guess}").context["rows"][0]
    true, predicted, chosen = (row.cells[0].heatmap.heat for row in (true, predicted, chosen))
    assert np.abs(chosen - predicted).mean() < 0.01 < np.abs(true - predicted).mean()


def test_a_selection_downloads_as_a_figure(researcher, runs):
    rows = render(researcher).context["rows"][:5]
    ticked = {"glyphs": [row.sample.pk for row in rows], "style": "continuous", "opacity": 70}

    def figure(file_format):
        return researcher.get(GALLERY + "figure/", ticked | {"format": file_format})

    assert figure("pdf").content.startswith(b"%PDF")
    assert figure("svg").text.count("<image") == 5 * 3 + 1 and "Synthetic" in figure("svg").text
    assert Image.open(io.BytesIO(figure("png").content)).info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert "Tick between 1 and 40" in researcher.get(GALLERY + "figure/?format=pdf", follow=True).text


def test_only_members_see_heatmaps_and_only_editors_render(researcher, runs, project):
    url = f"{render(researcher).context['rows'][0].cells[0].heatmap.pk}/two-colour.jpg"
    assert researcher.get(GALLERY + url)["Content-Type"] == "image/jpeg"
    assert researcher.get(f"/projects/{project.slug}/heatmaps/{url}").status_code == 404
    (other := Client()).force_login(user := User.objects.create_user("other"))
    assert other.get(GALLERY + url).status_code == 404
    runs[0].dataset.project.memberships.create(user=user, role="viewer")
    assert (other.get(GALLERY + url).status_code, other.post(GALLERY).status_code) == (200, 403)


@pytest.mark.parametrize("page", ["", "parts/", "find/", "check/", "../maps/", "../rating-campaigns/"])
def test_an_empty_project_says_what_is_missing(researcher, project, page):
    url = f"/projects/{project.slug}/" + f"heatmaps/{page}".replace("heatmaps/../", "")
    assert any(mark in researcher.get(url).text for mark in ('class="empty"', "No sign"))


def test_residual_nets_show_layer_cam_unless_another_method_is_asked_for(researcher, runs, tmp_path):
    call_command("explain", runs[0].pk, "--out", tmp_path, "--limit", 2, stdout=io.StringIO())
    assert set(Heatmap.objects.values_list("method", flat=True)) == {"layer-cam"}
    assert "LayerCAM for the true sign" in researcher.get(GALLERY, {"runs": runs[0].pk}).text
    assert researcher.get(GALLERY, {"method": "grad-cam"}).context["kind"].startswith("Grad-CAM")
    Run.objects.filter(pk=runs[1].pk).update(recipe=runs[1].recipe | {"model": "lenet"})
    assert researcher.get(GALLERY).context["kind"].startswith("Grad-CAM")


def test_explain_writes_overlays_in_the_crops_proportions(runs, tmp_path):
    options = ["--out", tmp_path, "--limit", 12, "--method", "guided-grad-cam", "--colours", "continuous", "--json"]
    call_command("explain", runs[0].pk, *options, stdout=(output := io.StringIO()))
    assert json.loads(output.getvalue())["heatmaps"] == len({p.stem.rsplit("-")[0] for p in tmp_path.iterdir()}) == 12
    for path in tmp_path.iterdir():
        sample = runs[0].dataset.samples.get(outline__glyph=path.stem.rsplit("-")[-1])
        assert np.divide(*Image.open(path).size) == pytest.approx(sample.width / sample.height, rel=0.02)
    with pytest.raises(CommandError, match="has no sign"):
        call_command("explain", runs[0].pk, "--out", tmp_path / "none", "--sign", "?")
    assert not (tmp_path / "none").exists()


def test_heatmaps_hit_the_diagnostic_parts_more_often_than_a_centred_blob(researcher, runs):
    assert "Score the runs" in researcher.get(GALLERY + "parts/").text
    researcher.post(GALLERY + "parts/")
    assert run_queued().done
    keen = next(row for row in researcher.get(GALLERY + "parts/").context["scores"] if row["run"] == runs[0].pk)
    assert keen["glyphs"] == runs[0].dataset.sizes["test"]
    assert keen["own"]["overlap_rate"] >= keen["blob"]["overlap_rate"]  # a blob, too, nearly always grazes a part
    assert all(keen["own"][name] > keen["blob"][name] + 0.1 for name in ("precision", "recall", "hit_rate"))


def test_random_weights_destroy_the_heatmaps(runs):
    samples, classifier = list(samples_tested(runs[0].dataset)), classifier_of(runs[0])
    crops = [samples_of(runs[0].dataset).crops[sample.index] for sample in samples]
    masks = [mask_on_crop(s.outline.glyph.parts, s, (s.width, s.height)) for s in samples]

    def maps():
        return {method: heatmaps(classifier, crops, [sample.label for sample in samples], method) for method in METHODS}

    trained = maps()
    torch.manual_seed(0)
    for weights in classifier.network.parameters():
        weights.data = weights.data.flatten()[torch.randperm(weights.numel())].view_as(weights)
    random = maps()

    def peak_rate(heats):
        return np.mean([part_score(heat, mask).peak_inside for heat, mask in zip(heats, masks, strict=True)])

    pairs = [(a.ravel(), b.ravel()) for a, b in zip(trained["grad-cam"], random["grad-cam"], strict=True)]
    assert np.mean([np.corrcoef(a, b)[0, 1] if b.any() else 0 for a, b in pairs]) < 0.25
    for method in METHODS:
        assert peak_rate(random[method]) < 0.65 * peak_rate(trained[method]), method


def square(left, top, edge):
    points = [[left, top], [left + edge, top], [left + edge, top + edge], [left, top + edge]]
    return json.dumps([[{"points": points, "hole": False}]])


def test_marking_a_glyph_scores_its_heatmaps_anew(researcher, runs):
    row = render(researcher).context["rows"][0]
    heatmap, url = Heatmap.objects.filter(pk=row.cells[0].heatmap.pk), f"parts/glyphs/{row.sample.outline.glyph_id}/"
    assert heatmap.get().precision < 1 and researcher.get(GALLERY + url).context["editor"]["drawings"][0]
    researcher.post(GALLERY + url, {"drawings": square(-5, -5, 900), "description": "All of it"})
    assert heatmap.get().precision == 1
    assert "All of it" in researcher.get(GALLERY + "parts/").text
    assert "encloses nothing" in researcher.post(GALLERY + url, {"drawings": square(3, 3, 0)}).text
    researcher.post(GALLERY + url, {"drawings": "[[]]", "description": ""})
    assert heatmap.get().precision is None and Glyph.objects.get(pk=row.sample.outline.glyph_id).parts == ""


def test_variants_can_be_chosen_and_marked_one_after_another(researcher, codex):
    sign = Variant.objects.first().sign
    sign.variants.all().delete()
    researcher.post(f"{GALLERY}parts/signs/{sign.pk}/", {"variants": ""})
    first, second = researcher.get(run_queued().result["url"]).context["variants"][:2]
    page = researcher.post(f"{GALLERY}parts/variants/{first.pk}/", {"drawings": square(10, 20, 30), "next": ""})
    assert page.url == f"../{second.pk}/"
    first.refresh_from_db()
    assert shapely.from_wkt(first.parts).bounds == (10, 20, 40, 50)
