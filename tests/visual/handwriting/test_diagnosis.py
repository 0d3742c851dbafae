"""Faults are planted in synthetic writing, and the guided page must name each one's source first."""

import math
import re

import numpy as np
import pytest

from annotation.models import TextLine
from glyphlab.jobs.queueing import cancel
from tests.support import material, writing
from tests.support.writing import Study
from visual.handwriting.characters import compare
from visual.handwriting.differences import mended
from visual.handwriting.sources import SOURCES

LONG_WORDS = (5, 7)  # one of three letters can escape the diagnosis


def sources(page):
    return [finding.code for finding in page.context["walk"].findings]


def remedied(study, run, source):
    study.client.post(f"{run.get_absolute_url()}diagnosis/remedy/", {"source": source})
    assert material.run_queued().done
    return study.dataset.runs.latest("pk")


@pytest.fixture
def study(researcher, project):
    return Study(researcher, project, writing.letters())


@pytest.mark.once
def test_stopped_too_early(study):
    run = study.train(epochs=3)
    assert sources(study.diagnose(run))[0] == "5a"
    longer = remedied(study, run, "5a")
    assert longer.earlier == run and sources(study.diagnose(longer)) == []


@pytest.mark.once
def test_overfitted(researcher, project):
    study = Study(researcher, project, writing.letters(pages=3, lines=4, unsteady=60))
    run = study.train(epochs=40, weight_decay=0)
    page = study.diagnose(run)
    assert sources(page)[0] == "5b" and page.context["walk"].findings[0].changes == ["Dropout: 0.1", "Distortion: 1"]


@pytest.mark.once
def test_subsampling_too_large(study):
    run = study.train(epochs=8, cell_width=8, line_height=14)
    assert sources(study.diagnose(run))[0] == "3c"
    assert remedied(study, run, "3c").scores["cer"] < run.scores["cer"] / 2


@pytest.mark.once
def test_too_few_iterations_of_belief_propagation(study):
    run = study.train(loss="mdcc", pretraining_epochs=0, epochs=8, iterations=1)
    page = study.diagnose(run)
    assert sources(page)[0] == "4a"
    assert (
        "had not converged"
        in study.client.get(f"{page.wsgi_request.path}samples/{page.context['walk'].of_samples[0][0].pk}/").text
    )
    assert remedied(study, run, "4a").scores["cer"] < 0.1 < run.scores["cer"]


def without_a_word(number, texts):
    return [" ".join(text.split()[::2]) if (number, row) == (2, 3) else text for row, text in enumerate(texts)]


@pytest.mark.parametrize("loss", ["ctc", "mdcc"])
def test_a_word_missing_from_one_transcription(researcher, project, loss):
    study = Study(researcher, project, writing.letters(lengths=LONG_WORDS, miswritten=without_a_word))
    # So small a network can stay unable to read. From this start it learns, however the processor rounds.
    steady = {"seed": 1, "learning_rate": 0.003, "muon_rate": 0.01, "distortion": 0.5, "dropout": 0.1}
    run = study.train(loss=loss, epochs=18 if loss == "ctc" else 3, pretraining_epochs=14, **steady)
    page = study.diagnose(run)
    assert sources(page)[0] == "1d"
    doubted = page.context["findings"][0][1][0]
    line = TextLine.objects.filter(region__page__name="letter-2.png")[3]
    assert line.pk in doubted["inspection"].sample.lines

    url = f"{page.wsgi_request.path}samples/{doubted['inspection'].pk}/"
    whole = re.findall("<Unicode>(.*?)<", writing.letters(lengths=LONG_WORDS)["letter-2.xml"].decode())[3]
    researcher.post(f"{url}correct/", {"text": doubted["inspection"].sample.text.replace(line.text, whole)})
    line.refresh_from_db()
    assert line.text == whole and whole in "\n".join(study.freeze().text_samples.values_list("text", flat=True))
    assert "Already changed" in researcher.get(url).text


def test_the_researchers_answers_overrule_the_proposals(study):
    run = study.train(loss="mdcc", pretraining_epochs=0, epochs=1)
    page = study.diagnose(run)
    url, walk = page.wsgi_request.path, page.context["walk"]
    assert [each.answer for each in walk.of_the_run] == ["no", "yes", "no", "yes", ""]
    study.client.post(f"{url}remedy/", {"source": "E"})
    on_lines = study.dataset.runs.latest("pk")
    assert on_lines.recipe | {"loss": "mdcc", "epochs": 1} == run.recipe != on_lines.recipe
    cancel(on_lines.job)
    study.train(epochs=7)
    page = study.client.post(url, {"B": "no"}, follow=True)
    assert page.context["walk"].of_the_run[4].answer == "yes"
    for inspection, _ in walk.of_samples[:3]:
        page = study.client.post(f"{url}samples/{inspection.pk}/", {"F": "yes", "G": "fine"}, follow=True)
    assert page.context["walk"].tallies["G"] == {"fine": 3, "no": 2} and sources(page)[:2] == ["3d", "2b"]
    assert sources(study.client.post(url, {"E": "no"}, follow=True)) == ["3a", "3b", "1a"]
    assert "Question A takes one of" in study.client.post(url, {"A": "perhaps"}, follow=True).text
    cers = [row.cer for row in study.client.get(f"{url}samples/?side=train").context["page"]]
    assert len(cers) == 18 and cers == sorted(cers, reverse=True)


def test_the_three_orders_by_hand():
    predicted = np.array([[[0.1, 0.9, 0.0], [0.2, 0.0, 0.8], [0.98, 0.01, 0.01], [1, 0, 0]]])
    aligned = np.array([[[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1, 0, 0]]])
    a, b = compare(predicted, aligned, "ab")
    assert a["difference"] == pytest.approx(-math.log(0.9) - math.log(0.01), abs=1e-3)
    assert (a["ghosting"], a["missing"], b["ghosting"], b["missing"]) == (0, 1, 0.81, 0)
    assert (a["predicted"], b["predicted"], b["aligned"]) == ([[0, 0, 0.9]], [[0, 1, 0.8]], [])


def test_only_a_whole_word_in_a_well_read_sample_is_mended():
    assert mended("send a barrel flints", "send a barrel of flimts") == "send a barrel of flints"
    assert mended("to the old fort\nat once", "to the fort\nat once") == "to the fort\nat once"
    assert mended("send a barrel", "sond e borral of flints") == mended("to the fort", "to the fort") == ""
    assert len(SOURCES) == 16


def test_a_remedy_from_scratch_keeps_the_epochs_on_lines_that_came_before(study):
    first = study.train(loss="mdcc", pretraining_epochs=1, epochs=1)
    study.client.post(f"{first.get_absolute_url()}diagnosis/remedy/", {"source": "5a"})
    longer = study.dataset.runs.latest("pk")
    study.dataset.runs.filter(pk=longer.pk).update(recipe=longer.recipe | {"epochs": 1})
    material.run_queued()
    study.client.post(f"{longer.get_absolute_url()}diagnosis/remedy/", {"source": "5b"})
    anew = study.dataset.runs.latest("pk")
    assert (longer.recipe["pretraining_epochs"], anew.recipe["pretraining_epochs"], anew.earlier) == (0, 1, None)
