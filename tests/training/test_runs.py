import csv
import io
import json
from datetime import timedelta
from statistics import mean, stdev

import huggingface_hub
import pytest
import timm
import torch
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone
from PIL import Image
from safetensors.torch import save_file

from annotation.models import Sign
from glyphlab import files
from glyphlab.jobs.queueing import route
from glyphlab.jobs.running import claim, execute, run_here
from glyphlab.jobs.sweeping import sweep_jobs
from glyphlab.models import Job, Worker
from glyphlab.projects import create_project
from tests.support import material
from training import fitting
from training.engine.classifier import Classifier
from training.engine.recipes import Recipe
from training.models import Grid, Run
from training.stored import samples_of

TABS = ["", "signs/", "confusions/", "confusions/?all", "confusions/0/0/", "doubts/", "compare/", "predict/"]
FILES = ["model.safetensors", "recipe.toml", "predictions.csv"]


def command(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


@pytest.fixture
def no_hub(monkeypatch):
    def unreachable(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", unreachable)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *args: None)


def test_a_run_has_its_pages_and_they_belong_to_its_project(researcher, owner, run):
    assert run.scores["top1"] == 1 and run.scores["intervals"]["top1"] == pytest.approx([0.722, 1], abs=0.001)
    assert {"device", "torch", "glyphlab"} <= run.environment.keys() and not run.checkpoint
    other = create_project("Other", owner)
    for tab in TABS + FILES:
        assert researcher.get(run.get_absolute_url() + tab).status_code == 200, tab
        assert researcher.get(f"/projects/{other.slug}/runs/{run.pk}/{tab}").status_code == 404, tab
    downloaded = researcher.get(f"{run.get_absolute_url()}model.safetensors").getvalue()
    assert Classifier.load(downloaded).signs == ("frame", "slab")


def test_a_wrong_label_is_found_and_fixed_in_one_click(researcher, run):
    glyph = run.dataset.samples.filter(side=0, label=0).first().outline.glyph
    glyph.sign = Sign.objects.get(code="slab")
    glyph.save()
    researcher.post(f"{run.get_absolute_url()}predict/project/")
    url = material.run_queued().result["url"]
    ((prediction, guessed),) = researcher.get(url).context["predictions"]
    assert (prediction.outline.glyph, guessed["code"]) == (glyph, "frame")
    researcher.post(url, {"prediction": prediction.pk})
    glyph.refresh_from_db()
    assert glyph.sign.code == "frame" and "It doubts no label" in researcher.get(url).text
    assert len(researcher.get(f"{run.get_absolute_url()}predictions.csv").getvalue().splitlines()) == 49


def test_a_confused_cell_opens_its_glyphs_and_shows_in_a_comparison(researcher, run, launch):
    launch(run.dataset, seed=1, rotation=3)
    second = Run.objects.get(pk=material.run_queued().result["run"])
    del run.recipe["recall"]  # as in a run that is older than the setting
    run.save()
    run.predictions.filter(sample__label=0).update(label=1)
    url = run.get_absolute_url()
    assert f'{url}confusions/0/1/">5</a>' in researcher.get(f"{url}confusions/").text
    assert "frame, taken for slab: 5 glyphs" in researcher.get(f"{url}confusions/0/1/").text
    shown = researcher.get(f"{url}compare/", {"with": second.pk}).context
    assert (shown["comparison"].only_second, shown["comparison"].p) == (5, pytest.approx(1 / 16))
    assert shown["differences"] == [("rotation", 7, 3)]


def test_images_are_named_on_the_page_and_by_the_command(researcher, run, tmp_path):
    image, url = Image.fromarray(samples_of(run.dataset).crops[0]), f"{run.get_absolute_url()}predict/"
    good = SimpleUploadedFile("slab.png", material.image_bytes(image))
    refused = researcher.post(url, {"images": [SimpleUploadedFile("notes.png", b"text")]}, follow=True)
    assert "notes.png cannot be used" in refused.text
    researcher.post(url, {"images": [good]})
    job = material.run_queued()
    assert "slab.png" in researcher.get(url).text and researcher.get(f"{url}{job.pk}/0.png").status_code == 200
    image.save(tmp_path / "slab.tif")
    (named,) = command("predict", run.pk, tmp_path / "slab.tif")["predictions"]
    assert named["signs"] == job.result["predictions"][0]["signs"] and named["signs"][0]["sign"] == "slab"
    assert len(command("predict", run.pk, "--all")["predictions"]) == 48
    with pytest.raises(CommandError, match="no file"):
        command("predict", run.pk, tmp_path / "absent.png")


def test_a_downloaded_recipe_repeats_its_run_from_the_command(researcher, run, tmp_path):
    text = researcher.get(f"{run.get_absolute_url()}recipe.toml").text
    (path := tmp_path / "recipe.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    report = command("train", "--project", "study", "--recipe", path)
    assert report["dataset"] == run.dataset_id
    assert files.read(Run.objects.get(pk=report["run"]).file) == files.read(run.file)
    upload = {"toml": SimpleUploadedFile("r.toml", text.encode("utf-8-sig"))}
    assert researcher.post(f"{run.dataset.get_absolute_url()}recipe/", upload).context["form"].initial == run.recipe


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch = 3", "no setting “epoch”"),
        ("epochs = 0", "epochs: Ensure"),
        ("learning_rate = nan", "learning_rate: Enter a number"),
        ("epochs: 3", "not a TOML file"),
        ("a = " + "[" * 5000, "not a TOML file"),
        ('preset = "worst"', "no preset"),
        ('model = "vit-s"\nsize = 100', "112 to 512, in steps of 16"),
        ('strategy = "frozen"', "no published weights"),
        ('preset = "thuon-2022"', "cannot be had: the hub cannot be reached"),
        ('preset = "thuon-2022"\nweights = "/no/such/folder"', "no folder"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_recipe_is_refused_before_anything_is_made(project, tmp_path, no_hub, text, message):
    (path := tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(CommandError, match=message):
        command("train", "--project", "study", "--recipe", path)
    assert not project.jobs.exists()


def test_the_form_refuses_weights_that_cannot_be_had_or_lie_elsewhere(dataset, launch, no_hub, tmp_path):
    tuned = {"model": "resnet-18", "strategy": "tuned"}
    assert "cannot be had" in launch(dataset, **tuned).text
    for folder in (str(tmp_path), "../media"):
        assert "lies in the installation" in launch(dataset, **tuned, weights=folder).text
    assert not dataset.runs.exists()


def test_weights_of_another_model_are_refused_before_a_run_is_queued(dataset, launch, settings, tmp_path):
    settings.HOME = tmp_path
    (folder := tmp_path / "weights" / "mine").mkdir(parents=True)
    save_file(timm.create_model("resnet18").state_dict(), folder / "model.safetensors")
    assert "they fit ResNet-18" in launch(dataset, model="resnet-50", strategy="tuned", weights="mine").text
    assert not dataset.runs.exists()
    assert launch(dataset, model="resnet-18", strategy="tuned", weights="mine").status_code == 302


def test_own_weights_reach_a_worker_that_lacks_their_folder(dataset, launch, settings, tmp_path):
    settings.HOME, settings.REDIS_URL = tmp_path, settings.REDIS_URL or "redis://unused"
    (folder := tmp_path / "weights" / "mine").mkdir(parents=True)
    save_file(timm.create_model("resnet18").state_dict(), folder / "model.safetensors")
    for seed in (0, 1):
        launch(dataset, model="resnet-18", strategy="frozen", weights="mine", epochs=1, seed=seed)
    first, second = dataset.runs.order_by("pk")
    assert first.job.arguments["weights"] == second.job.arguments["weights"]
    (folder / "model.safetensors").unlink()
    assert run_here(first.job)["run"] == first.pk


def test_a_run_whose_checkpoint_a_backup_missed_starts_again(dataset, launch):
    launch(dataset)
    dataset.runs.update(checkpoint="0/checkpoints/gone.safetensors", epochs=[{}])
    assert material.run_queued().done
    assert len(dataset.runs.get().epochs) == 4


def test_the_estimate_grows_with_the_work_and_launches_nothing(dataset, launch):
    short, long = (launch(dataset, launch=None, epochs=epochs).context["seconds"] for epochs in (10, 5000))
    assert long > 5 * short and not dataset.runs.exists()


def test_a_run_starts_from_an_earlier_one_unless_that_learnt_its_test(researcher, run, launch, freeze):
    form = researcher.get(f"{run.dataset.get_absolute_url()}recipe/", {"after": run.pk}).context["form"]
    assert form.initial["weights"] == f"run:{run.pk}"
    onward = {"strategy": "last-block", "weights": f"run:{run.pk}", "size": None, "test_samples_a_sign": 9}
    launch(run.dataset, **onward)
    assert material.run_queued().result["oversampled_top1"] > 0.5
    assert "of the glyphs that “Set” tests on" in launch(freeze(seed=5), **onward).text


class Killed(BaseException):
    pass


@pytest.mark.parametrize("by", ["sweep", "command"])
def test_a_killed_run_resumes_from_its_last_epoch(run, launch, by):
    def progress(fraction, message):
        seen.append(message)
        if message == "Epoch 2":
            raise Killed

    launch(run.dataset)
    killed, seen = run.dataset.runs.latest("pk"), []
    with pytest.raises(Killed):
        execute(claim(killed.job_id), progress)
    with pytest.raises(CommandError, match="still under way"):
        command("train", "--resume", killed.pk)
    Job.objects.update(touched_at=timezone.now() - timedelta(minutes=1))
    if by == "sweep":
        sweep_jobs()
        execute(claim(killed.job_id), lambda fraction, message: seen.append(message))
        assert "Epoch 1" not in seen[seen.index("Epoch 2") :]
    else:
        command("train", "--resume", killed.pk)
    killed.refresh_from_db()
    assert killed.epochs == run.epochs and files.read(killed.file) == files.read(run.file)


def test_divergence_and_lack_of_memory_end_the_job_with_advice(researcher, dataset, launch, monkeypatch):
    dataset.runs.filter(pk=launch(dataset).url.split("/")[-2]).update(recipe=vars(Recipe(learning_rate=1e30)))
    assert "lower learning rate" in material.run_queued().message
    monkeypatch.setattr(fitting, "train", lambda *args, **kwargs: torch.empty(2**50))
    url = launch(dataset).url
    assert "smaller batch size" in material.run_queued().message
    monkeypatch.undo()
    researcher.post(f"{url}resume/")
    assert material.run_queued().done


def test_training_goes_to_a_gpu_worker_while_one_lives(researcher, dataset, launch):
    launch(dataset)
    job = dataset.runs.get().job
    Worker.objects.create(name="big", queue="training", device="NVIDIA H100", gpu=True, seen_at=timezone.now())
    assert route(job) == "training-gpu" and "NVIDIA H100" in researcher.get("/projects/study/jobs/").text
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert route(job) == "training"


def test_a_grid_fills_one_table_with_mean_and_spread(researcher, dataset):
    # The residual net has no published weights to freeze, and HOG learns alike under both strategies.
    fields = {"models": ["hog", "residual"], "strategies": "frozen", "settings": "quick", "tops": "svm", "seeds": 1}
    fields |= {"sign_counts": "2", "folds": "on"}
    url = f"{dataset.get_absolute_url()}grid/"
    assert "5 runs, about" in researcher.post(url, fields).text
    assert "has only 2 signs" in researcher.post(url, fields | {"sign_counts": "2, 9", "launch": ""}).text
    table = researcher.post(url, fields | {"launch": ""}).url
    material.run_queued()
    assert "5 of 5 runs still to finish" in researcher.get(table).text
    material.run_queued()
    runs = list(Grid.objects.get().runs.order_by("pk"))
    assert [run.dataset.fold for run in runs] == [1, 2, 3, 4, 5]
    Run.objects.filter(pk=runs[0].pk).update(scores=runs[0].scores | {"top1": 0.5})
    scores = [0.5, *(run.scores["top1"] for run in runs[1:])]
    (row,) = csv.DictReader(io.StringIO(researcher.get(f"{table}table.csv").content.decode("utf-8-sig")))
    assert (row["model"], float(row["top1_mean"]), float(row["top1_sd"])) == (
        "HOG, linear SVM",
        mean(scores),
        stdev(scores),
    )
    assert " ± " in researcher.get(table).text


def test_a_grid_starts_from_an_earlier_run_unless_that_learnt_its_test(researcher, run, freeze):
    url = f"{run.dataset.get_absolute_url()}grid/"
    assert f"{run}, on Set" in researcher.get(url).text
    fields = {"models": "residual", "strategies": ["scratch", "frozen"], "settings": "quick", "seeds": 1}
    fields |= {"earlier": run.pk, "launch": ""}
    assert "no run 999" in researcher.post(url, fields | {"earlier": 999}).text
    assert "tick Small residual net" in researcher.post(url, fields | {"models": "hog"}).text
    assert "tests on" in researcher.post(f"{freeze(seed=5).get_absolute_url()}grid/", fields).text
    researcher.post(url, fields | {"folds": "on"})
    assert "tests on" in material.run_queued().message and Run.objects.count() == 1
    table = researcher.post(url, fields).url
    material.run_queued()
    assert [each.earlier for each in Grid.objects.latest("pk").runs.order_by("pk")] == [None, run]
    assert f"frozen features, from run {run.pk}</th>" in researcher.get(table).text


def test_enhance_writes_an_image_and_spares_the_original(tmp_path):
    material.noise(0).save(source := tmp_path / "leaf.jpg")
    command("enhance", source, "--method", "iepalm", "--out", tmp_path / "out.png")
    assert {level for _, level in Image.open(tmp_path / "out.png").getcolors()} == {0, 255}
    for out, message in ((source, "overwrite"), (tmp_path / "out.doc", "must end in")):
        with pytest.raises(CommandError, match=message):
            command("enhance", source, "--method", "wan", "--out", out)
