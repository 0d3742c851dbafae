"""`doctor` and the health endpoint, with one thing wrong at a time."""

import io
import json
import os
import shutil
import socket

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from glyphlab.jobs.queueing import create_job
from glyphlab.models import Worker


def doctor(*arguments):
    """Each part's state, and all that it says."""
    out, status = io.StringIO(), 0
    try:
        call_command("doctor", "--json", *arguments, stdout=out)
    except SystemExit as exit:
        status = exit.code
    report = json.loads(out.getvalue())
    assert report.pop("healthy") == (status == 0)
    return {name: f"{part['state']}: {[each['text'] for each in part['findings']]}" for name, part in report.items()}


@pytest.fixture
def workers(db):
    for queue in ("short", "training"):
        Worker.objects.create(name=f"{queue}@elsewhere", queue=queue, device="CPU, 2 cores", seen_at=timezone.now())


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def fresh_health(monkeypatch):
    monkeypatch.setattr("glyphlab.views.health.REMEMBERED_SECONDS", 0)
    monkeypatch.setattr("glyphlab.views.health._next_look", 0)


def test_a_sound_installation_has_no_problem(workers, squares, client):
    assert not [part for part in doctor().values() if part.startswith("problem")]
    assert client.get("/health/").status_code == 200


def test_it_names_a_queue_that_nobody_serves(workers, project, client):
    create_job(project, "Train", "training.fitting.fit", queue="training")
    assert doctor("--worker", "short")["workers"].startswith("problem: ['No worker on")
    Worker.objects.filter(queue="training").delete()
    found = doctor()["workers"]
    assert found.startswith("problem") and "No worker serves the training queue. Jobs waiting: 1." in found
    assert "short@elsewhere" in found
    health = client.get("/health/")
    assert (health.status_code, health.json()["status"], health.json()["workers"]) == (200, "degraded", "problem")


def test_it_names_a_broker_that_is_down_without_its_password(db, settings, closed_port):
    settings.REDIS_URL = f"redis://:hunter2@127.0.0.1:{closed_port}/0"
    found = doctor()["broker"]
    assert found.startswith(f"problem: ['Redis at 127.0.0.1:{closed_port} cannot be used") and "hunter2" not in found


def test_it_names_a_store_that_is_another_hosts_or_takes_nothing(squares, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    assert "It lacks the images of 1 of the 1 pages" in doctor()["storage"]
    shutil.rmtree(tmp_path / "media")
    (tmp_path / "media").touch()
    assert "takes no files: Not a directory" in doctor()["storage"]


def test_it_names_a_newer_versions_database_and_unsafe_settings(db, settings):
    MigrationRecorder(connection).record_applied("crowd", "0999_future")
    settings.PUBLIC_URL, settings.DEBUG = "http://glyphs.example.org", True
    found = doctor()
    assert "A newer Glyphlab has written to it (crowd.0999_future)" in found["database"]
    with pytest.raises(CommandError, match="Upgrade this host"):
        call_command("signin")
    assert found["settings"].startswith("problem") and "unencrypted" in found["settings"]
    settings.PUBLIC_URL, settings.SECURE_SSL_REDIRECT = "https://glyphs.example.org", True
    assert "No proxy is trusted" in doctor()["settings"]


@pytest.mark.once
@pytest.mark.parametrize(
    ("driver", "expected"),
    [
        ("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18", "version mismatch"),
        ("echo 'GPU 0: a card that torch does not find'", "torch cannot use the GPU"),
    ],
)
def test_it_names_a_gpu_that_cannot_be_used(driver, expected, db, monkeypatch, tmp_path):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    found = doctor()["gpu"]
    assert found.startswith("problem") and expected in found


@pytest.mark.once
def test_the_command_works_on_an_empty_home_and_without_its_services(installation, closed_port):
    assert installation.report("doctor")["healthy"]
    installation.environment |= {
        "DATABASE_URL": f"postgres://glyphlab:hunter2@127.0.0.1:{closed_port}/glyphlab",
        "GLYPHLAB_S3_URL": f"http://127.0.0.1:{closed_port}/scans",
    }
    assert "needs GLYPHLAB_S3_ACCESS_KEY" in installation.refusal("doctor")
    installation.environment |= {"GLYPHLAB_S3_ACCESS_KEY": "tests", "GLYPHLAB_S3_SECRET_KEY": "hunter2"}
    result = installation.run("doctor")
    assert (result.returncode, result.stderr) == (1, "")
    assert f"database  problem  PostgreSQL at 127.0.0.1:{closed_port}/glyphlab cannot be used" in result.stdout
    assert f"storage   problem  The file store at http://127.0.0.1:{closed_port}/scans cannot be" in result.stdout
    assert "hunter2" not in result.stdout
