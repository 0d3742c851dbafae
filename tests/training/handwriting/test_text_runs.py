import io
import json
import math
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from PIL import ImageOps

from annotation.models import TextLine
from glyphlab import files
from glyphlab.jobs.running import Cancelled, claim, execute
from glyphlab.models import Job
from tests.support import material, writing
from tests.support.writing import Study
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import character_error_rate

SETTINGS = [f"--set={name}={value}" for name, value in writing.SMALL.items()]


def report(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


@pytest.fixture
def study(researcher, project):
    return Study(researcher, project, writing.letters())


def test_a_dataset_keeps_pages_whole_and_its_text_frozen(study):
    dataset = study.dataset
    assert dataset.options["lines"] == {"train": 36, "validation": 12, "test": 12}
    assert dataset.options["paragraphs"] == {"train": 18, "validation": 6, "test": 6}
    tested = dataset.text_samples.filter(side=2, paragraph=True).order_by("pk")
    assert {sample.name.partition(".")[0] for sample in tested} == {"letter-9", "letter-10"}
    first = tested.get(name="letter-9.png, line 1 to 2")
    assert first.text == "\n".join(TextLine.objects.get(pk=pk).text for pk in first.lines)
    TextLine.objects.filter(pk__in=first.lines).update(text="changed")
    assert first.text in study.client.get(f"{dataset.get_absolute_url()}?paragraphs&page=2").text
    assert study.client.get(f"/projects/{study.project.slug}/datasets/{dataset.pk}/").status_code == 404


def test_a_project_of_lines_trains_a_line_recogniser_that_reads_any_resolution(study, tmp_path):
    trained = report("train", "--project", study.project.slug, *SETTINGS, "--set", "epochs=8")
    assert trained["cer"] < 0.05 and trained["wer"] < 0.2 and trained["top1"] is None
    assert trained["epochs"][0]["validation_cer"] > 0.5 > trained["epochs"][-1]["train_wer"]
    random, text = np.random.default_rng(5), "oats stove take"
    line = writing.written([text], random)
    for scale in (1, 3):
        line.resize((line.width * scale, line.height * scale)).save(tmp_path / f"{scale}.png")
    images = tmp_path / "1.png", tmp_path / "3.png"
    read = report("predict", trained["run"], *images, "--out", tmp_path / "page", "--format", "page")["predictions"]
    assert [each["text"] for each in read] == [text, text]
    assert report("import", tmp_path / "page", "--project", "again")["lines"] == 2
    assert (
        list(TextLine.objects.filter(region__page__project__slug="again").values_list("text", flat=True)) == [text] * 2
    )

    before = list(TextLine.objects.order_by("pk").values_list("text", flat=True))
    report("predict", trained["run"], "--all", "--out", tmp_path / "text")
    truth = "".join(f"{line.text}\n" for line in TextLine.objects.filter(region__page__name="letter-10.png"))
    assert character_error_rate([next(tmp_path.glob("text/*letter-10*")).read_text()], [truth]) < 0.05
    assert "by a model" in (tmp_path / "text/ABOUT").read_text()
    assert list(TextLine.objects.order_by("pk").values_list("text", flat=True)) == before
    with pytest.raises(CommandError, match="no trained network"):
        report("explain", trained["run"], "--out", tmp_path / "heat")


@pytest.mark.once
def test_mdcc_learns_two_line_images_from_their_text_alone(researcher, project):
    study = Study(researcher, project, writing.letters(pages=40, lines=2, with_lines=False))
    assert not TextLine.objects.exists()
    run = study.train(loss="mdcc", epochs=8)
    assert run.recipe["pretraining_epochs"] == 0 and run.scores["cer"] < 0.05
    assert run.epochs[-1]["converged"] == 1

    texts = ["toast oak", "vase kettos", "ask", "stake veto"]  # more lines than it ever saw
    image = writing.written(texts, np.random.default_rng(1), top=25)
    image = ImageOps.expand(image, (0, 0, 100, 600), fill=225)  # and most of the page is blank
    assert character_error_rate([Recogniser.load(files.read(run.file)).transcribe(image)], ["\n".join(texts)]) < 0.15
    use = f"{run.get_absolute_url()}use/"
    researcher.post(use, {"images": SimpleUploadedFile("new.png", material.image_bytes(image))})
    assert material.run_queued().done and "toast oak\n" in researcher.get(use).text
    researcher.post(f"{use}project/", {"format": "page"})
    archive = zipfile.ZipFile(io.BytesIO(researcher.get(f"{use}{material.run_queued().pk}.zip").getvalue()))
    assert archive.read(next(name for name in archive.namelist() if name.endswith(".xml"))).count(b"<TextLine") == 2


def pause_in(run, epoch):
    def stop(fraction, message):
        if message.startswith(f"Epoch {epoch} "):
            raise Cancelled

    execute(claim(run.job_id), stop)
    run.refresh_from_db()
    assert run.job.state == Job.State.CANCELLED and len(run.epochs) == epoch - 1


def test_a_paused_run_goes_on_as_if_unbroken_or_with_other_settings(study):
    recipe = {"loss": "mdcc", "distortion": 1, "dropout": 0.1, "batch_size": 8, "pretraining_epochs": 1, "epochs": 2}
    unbroken, paused = study.train(**recipe), study.launch(**recipe)
    pause_in(paused, 3)
    report("train", "--resume", paused.pk)
    paused.refresh_from_db()
    assert files.read(paused.file) == files.read(unbroken.file) and not paused.checkpoint

    pause_in(changed := study.launch(**recipe), 3)
    with pytest.raises(CommandError, match="“channels” cannot change"):
        report("train", "--resume", changed.pk, "--set", "channels=64")
    form = study.client.get(changed.get_absolute_url()).context["form"]
    fields = {name: form.initial[name] for name in form.fields} | {"optimiser": "sgd", "iterations": 1, "epochs": 3}
    study.client.post(changed.get_absolute_url(), fields)
    assert material.run_queued().done
    changed.refresh_from_db()
    assert [epoch["trained_with"] for epoch in changed.epochs] == ["ctc", "mdcc", "mdcc", "mdcc"]
    assert changed.epochs[1]["loss"] == unbroken.epochs[1]["loss"] and changed.epochs[1]["converged"] > 0
    assert changed.epochs[2]["converged"] == 0
    assert "Changed after epoch 2" in study.client.get(changed.get_absolute_url()).text


@pytest.mark.parametrize("loss", ["ctc", "mdcc"])
@pytest.mark.once
def test_the_papers_network_trains_with_either_loss(researcher, project, loss):
    study = Study(researcher, project, writing.letters(pages=1, lines=6))
    run = study.train(
        network="mdlstm", line_height=45, batch_size=8, loss=loss, epochs=2, pretraining_epochs=0, muon_rate=0
    )
    assert run.job.done, run.job.message
    assert run.epochs[1]["loss"] < run.epochs[0]["loss"]


def with_faults(number, texts):
    return {1: [texts[0] * 5, "", *texts[2:]], 10: [*texts[:5], "ße\N{COMBINING ACUTE ACCENT} oak" * 9]}.get(
        number, texts
    )


def test_samples_that_cannot_be_learnt_are_named(researcher, project):
    study = Study(researcher, project, writing.letters(miswritten=with_faults))
    trained = report("train", "--dataset", study.dataset.pk, "--project", project.slug, *SETTINGS, "--set=epochs=1")
    problems = " ".join(trained["problems"])
    assert "an empty transcription: letter-1.png, line 2." in problems
    assert "too long for the output grid: letter-1.png, line 1 (needs" in problems
    assert "Sure to be misread, as too long for the output grid: letter-10.png, line 6" in problems
    assert "No training sample has “é”, so it will count as an error in letter-10.png, line 6." in problems
    assert math.isfinite(trained["epochs"][0]["loss"])
    run = study.train(cell_width=16, epochs=1)
    assert run.job.state == "failed" and "Most texts are too long for the output grid: letter-1.png" in run.job.message
    run = study.train(optimiser="sgd", learning_rate=10, weight_decay=1, epochs=8)
    assert "diverged" in run.job.message and all(math.isfinite(epoch["loss"]) for epoch in run.epochs)


@pytest.mark.once
def test_writing_that_runs_from_the_right_is_read_in_its_own_order(researcher, project):
    hebrew, random, pages = str.maketrans(writing.LETTERS, "אבגדהוז"), np.random.default_rng(0), {}
    for number in range(8):
        texts = [writing.words(random) for _ in range(6)]
        image = writing.written(texts, random, mirrored=True)
        pages |= writing.page(f"scroll-{number}", image, [text.translate(hebrew) for text in texts])
    assert Study(researcher, project, pages).train(epochs=8).scores["cer"] < 0.1


def test_options_for_the_other_kind_of_run_are_refused(study):
    for arguments, message in [
        (["--signs", 3], "only for training on glyphs"),
        (["--recipe", "best"], "no preset “best”"),
        (["--set", "cell_width=3"], "cell_width"),
        (["--set", "epochs"], "NAME=VALUE"),
    ]:
        with pytest.raises(CommandError, match=message):
            report("train", "--project", study.project.slug, *arguments)
    assert not study.dataset.runs.exists()
