"""On real glyphs and published weights. GLYPHLAB_TEST_DATA names the folder that holds `westcar`."""

import io
import json
import os
from pathlib import Path

import pytest
from django.core.management import call_command

pytestmark = pytest.mark.django_db


def command(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


@pytest.mark.parametrize(
    ("recipe", "least"),
    [
        ("", 0.85),
        ('model = "vgg-16"\nstrategy = "frozen"\ntop = "svm"\nsize = 64', 0.7),
        ('model = "efficientnet-b0"\nstrategy = "frozen"\ntop = "svm"\nsize = 64', 0.6),
        ('model = "deit-s"\nstrategy = "frozen"\ntop = "svm"', 0.6),
    ],
    ids=["default", "vgg", "efficientnet", "deit"],
)
def test_hieratic_signs_are_learnt(recipe, least, tmp_path):
    command("import", Path(os.environ["GLYPHLAB_TEST_DATA"]) / "westcar", "--project", "westcar")
    (path := tmp_path / "recipe.toml").write_text(recipe)
    assert command("train", "--project", "westcar", "--recipe", path)["top1"] >= least
