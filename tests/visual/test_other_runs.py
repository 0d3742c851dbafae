"""Runs on the paper's masked, padded crops, and runs without a network."""

import numpy as np
import pytest
import shapely
from django.core.management import CommandError, call_command

from annotation.crops import mask
from glyphlab.jobs.running import run_here
from tests.support.material import run_queued
from training.datasets import Selection, plan_dataset
from training.engine.presets import compose
from training.engine.recipes import Recipe
from training.runs import plan_run
from visual.finding import plan_search
from visual.rating.planning import Plan, plan_campaign
from visual.scoring import mask_on_crop


def small_run(project, recipe, **selection):
    made = run_here(plan_dataset(project, "Few", Selection(most_signs=2, **selection)))
    run, job = plan_run(project.datasets.get(pk=made["dataset"]), recipe, 0)
    run_here(job)
    run.refresh_from_db()
    return run


def test_masked_crops_are_explained_scored_rated_and_searched(researcher, codex):
    run = small_run(codex, Recipe(epochs=6), crops="masked")
    plan = Plan("Robots", [run.pk], ["grad-cam", "saliency"], glyphs=3)
    assert codex.campaigns.get(pk=run_here(plan_campaign(codex, plan))["campaign"]).size == 6
    assert run.heatmaps.filter(precision__isnull=False).count() == 12
    sample = run.heatmaps.first().sample
    glyph, edge = sample.outline.glyph, sample.width
    assert run.heatmaps.first().heat.shape == (edge, edge)
    assert (
        np.mean(mask_on_crop(glyph.parts, sample, (edge, edge)) != mask(shapely.from_wkt(glyph.parts), sample.box))
        < 0.002
    )
    assert run_here(plan_search(run, glyph.sign.code, glyph.block))["glyph_size"] == pytest.approx(edge, rel=0.4)
    researcher.post("/projects/codex/heatmaps/")
    assert run_queued().done and researcher.get("/projects/codex/heatmaps/").context["runs"] == [run]


def test_a_descriptor_run_is_not_offered_and_not_explained(researcher, codex, runs, tmp_path):
    run = small_run(codex, compose("quick", "hog", "scratch", epochs=1))
    assert researcher.get("/projects/codex/heatmaps/").context["runs"] == runs
    with pytest.raises(CommandError, match="no trained network"):
        call_command("explain", run.pk, "--out", tmp_path)
