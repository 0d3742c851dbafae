"""The workflow on real handwriting. GLYPHLAB_TEST_DATA names the folder that holds `washington`."""

import os
from pathlib import Path

import pytest
from django.core.management import call_command

from annotation.models import Page, TextLine
from glyphlab.jobs.running import run_here
from training.models import Run
from visual.handwriting import workflow
from visual.models import Diagnosis

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def washington():
    call_command("import", Path(os.environ["GLYPHLAB_TEST_DATA"]) / "washington", "--project", "gw")


def findings(*settings):
    call_command("train", "--project", "gw", *(f"--set={setting}" for setting in settings))
    run_here(workflow.plan_diagnosis(Run.objects.get()))
    walk = workflow.walk(Diagnosis.objects.get())
    print(
        *(f"{each.letter} {each.answer}: {each.proposal.evidence}" for each in walk.of_the_run), walk.tallies, sep="\n"
    )
    return walk.findings


@pytest.mark.parametrize(
    ("settings", "source"),
    [
        ("epochs=5", "5a"),
        ("epochs=8 cell_width=8 line_height=22", "3c"),
        ("epochs=8 loss=mdcc pretraining_epochs=0 iterations=1", "4a"),
    ],
    ids=["stopped too early", "subsampling too large", "too few iterations"],
)
def test_a_faulty_recipe(settings, source):
    assert findings(*settings.split())[0].code == source


def test_overfitted():
    TextLine.objects.filter(region__page__name__regex="27[2-7]").delete()
    Page.objects.filter(name__regex="27[89]").update(split="validation")
    assert findings("epochs=25", "distortion=0", "dropout=0", "weight_decay=0")[0].code == "5b"


def test_a_missing_word():
    line = TextLine.objects.filter(region__page__split="train", text__regex=r"^(\w{2,} ){6}").earliest("pk")
    words = line.text.split()
    words.remove(max(words, key=len))
    TextLine.objects.filter(pk=line.pk).update(text=" ".join(words))
    first = findings()[0]
    assert first.code == "1d" and [line.pk] in [each.sample.lines for each in first.samples]
