"""The second half of the loop by script: runs, predictions, heatmaps, and a rating study to its report."""

import tomllib
from random import Random

import pytest
from django.core.management import call_command

from crowd.simulating import simulate_crowd
from tests.support import material


def test_from_a_dataset_to_the_rating_report(squares, api, tmp_path):
    squares.rehearsal = True
    squares.save()
    dataset = api("post", "datasets/", {})["dataset"]
    runs = [api("post", f"datasets/{dataset}/runs/", {"recipe": {"epochs": n}})["id"] for n in (1, 6)]
    material.run_queued()
    assert api("get", f"datasets/enhanced.png?method=otsu&page={squares.pages.get().pk}").startswith(b"\x89PNG")

    api("post", f"runs/{runs[1]}/predictions/")
    assert api("get", f"runs/{runs[1]}/predictions/")["count"] == 48
    assert len(api("get", f"runs/{runs[1]}/predictions.csv").splitlines()) == 49
    assert tomllib.loads(api("get", f"runs/{runs[1]}/recipe.toml").decode())["epochs"] == 6
    api("post", "heatmaps/", {"runs": runs})
    heatmaps = api("get", f"runs/{runs[0]}/heatmaps/")
    assert heatmaps["count"] == 10
    assert api("get", f"heatmaps/{heatmaps['results'][0]['id']}/continuous.jpg").startswith(b"\xff\xd8")

    study = {"name": "By script", "runs": runs, "raters": 5}
    assert api("post", "rating-campaigns/outlook/", study)["judgments"] == 50
    number = api("post", "rating-campaigns/", study)["campaign"]
    api("post", f"campaigns/{number}/actions/", {"action": "launch"})
    assert "no ratings" in api("get", f"rating-campaigns/{number}/report/", status=400)["detail"]
    simulate_crowd(squares.campaigns.get(), Random(0))
    (comparison,) = api("get", f"rating-campaigns/{number}/report/")["comparisons"]
    assert 0 <= comparison["ks_statistic"] <= 1
    assert b"Simulated raters" in api("get", f"rating-campaigns/{number}/report/report.html")

    for table, at_least in (("ratings", 50), ("predictions", 48)):
        call_command("export", project="study", format=table, out=tmp_path / table)
        assert max(len(path.read_text().splitlines()) for path in (tmp_path / table).glob("*.csv")) > at_least


@pytest.mark.parametrize("prepared", [False, True])
def test_a_cancelled_grid_leaves_no_job_waiting(squares, api, prepared):
    dataset = api("post", "datasets/", {})["dataset"]
    grid = api("post", f"datasets/{dataset}/grids/", {})["id"]
    if prepared:
        material.run_queued()
    (waiting,) = squares.jobs.filter(state="queued")
    api("post", f"grids/{grid}/cancel/")
    assert api("get", f"jobs/{waiting.pk}/")["state"] == "cancelled"
