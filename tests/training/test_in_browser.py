"""The training pages in Chromium with real workers, and a real kill on both databases."""

import os
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support import material
from tests.support.browsers import inspect, press
from tests.support.installation import wait_for


def imported(installation, tmp_path, files):
    (path := tmp_path / "set.zip").write_bytes(material.zipped(files))
    installation.report("import", path, "--project", "study")


def test_from_an_edited_recipe_to_a_named_image(installation, tmp_path, new_page):
    imported(installation, tmp_path, material.codex())
    material.noise(0).save(tmp_path / "glyph.png")
    with installation.serving() as address:
        page = new_page()
        page.goto(installation.sign_in_link)
        page.goto(f"{address}/projects/study/datasets/")
        press(page, "Freeze dataset")
        press(page, "Any recipe")
        page.select_option("#preset", "thuon-2022")
        expect(page.get_by_label("Model", exact=True)).to_have_value("efficientnet-b0")
        page.select_option("#preset", "default")
        expect(page.get_by_label("Model", exact=True)).to_have_value("residual")
        page.get_by_label("Image size").fill("33")
        page.get_by_label("Epochs", exact=True).fill("3")
        expect(page.locator("#estimate")).to_contain_text("in steps of 8")
        page.get_by_label("Image size").fill("32")
        page.get_by_label("Effort").focus()
        expect(page.locator("#estimate")).to_contain_text("About")
        inspect(page, "training-recipe")
        press(page, "Launch")
        expect(page.get_by_text("95 % interval").first).to_be_visible(timeout=120_000)
        press(page, "Confusions")
        inspect(page, "training-confusions")
        cell = page.locator(".matrix a").first
        count = int(cell.inner_text())
        cell.click()
        expect(page.locator("form.gallery figure")).to_have_count(count)
        press(page, "Use it")
        page.set_input_files("#images", tmp_path / "glyph.png")
        press(page, "Name them")
        expect(page.locator(".guesses tr")).to_have_count(5, timeout=120_000)
        inspect(page, "training-predict")
        press(page, "Jobs")
        expect(page.get_by_role("cell", name="CPU").first).to_be_visible()


@pytest.mark.once
def test_a_training_killed_outright_resumes(installation, tmp_path):
    imported(installation, tmp_path, material.squares())
    (recipe := tmp_path / "long.toml").write_text("epochs = 60\nsize = 32")
    command = [*installation.command, "train", "--project", "study", "--recipe", str(recipe)]
    with subprocess.Popen(command, env=installation.environment) as process:
        # Two different checkpoints: so the first was recorded in the database.
        seen = set()
        wait_for(lambda: seen.update(installation.home.glob("media/*/checkpoints/*/*")) or len(seen) > 1, 120)
        os.kill(process.pid, signal.SIGKILL)
    kept = installation.evaluate("""
from datetime import timedelta
from django.db.models import F
from glyphlab.models import Job, Project
from training.durations import Forecast
from training.runs import runs_of, trained_networks
Job.objects.update(touched_at=F("touched_at") - timedelta(minutes=1))
project = Project.objects.get()
print(json.dumps([bool(runs_of(project).get().checkpoint), trained_networks(project).count(), Forecast().gpu]))""")
    assert kept == [True, 0, False]
    assert installation.report("train", "--resume", 1)["top1"] == 1
