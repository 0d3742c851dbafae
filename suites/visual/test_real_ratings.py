"""`compare` on published rating data. GLYPHLAB_TEST_DATA names the folder that holds ratings/."""

import os
from pathlib import Path

import pytest

from tests.support.installation import Installation

RATINGS = Path(os.environ["GLYPHLAB_TEST_DATA"]) / "ratings"


def test_ks_statistics_are_scipys(tmp_path):
    report = Installation(tmp_path).report("compare", RATINGS / "seven-point.csv")
    assert {(each["a"], each["b"]): each["ks_statistic"] for each in report["comparisons"]} == {
        ("bars", "saliency"): pytest.approx(0.05633, abs=1e-5),
        ("bars", "saliency-corrected"): pytest.approx(0.26267, abs=1e-5),
        ("saliency", "saliency-corrected"): pytest.approx(0.22833, abs=1e-5),
    }


def test_forced_choices_are_ranked(tmp_path):
    ranking = Installation(tmp_path).report("compare", RATINGS / "pairwise.csv")["ranking"]
    assert [len(ranking), ranking[0]["condition"], ranking[-1]["condition"]] == [7, "irawan05", "hateren06"]
