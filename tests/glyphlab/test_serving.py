"""The server and its workers as real processes."""

import os
import signal
import socket

import pytest
import requests

from tests.support import material
from tests.support.installation import Installation, wait_for
from tests.support.peeking import query

LAST_JOB = "SELECT state, message, attempt FROM glyphlab_job ORDER BY id DESC"


def job_process(installation):
    return next((pid for pid, command in installation.processes().items() if "glyphlab.jobs" in command), None)


def ended_job(installation):
    return wait_for(lambda: (job := query(installation, LAST_JOB)[0])[0] not in ("queued", "running") and job, 180)


@pytest.mark.once
def test_a_real_worker_trains_and_reports_a_killed_process_and_ctrl_c_stops_everything(installation, tmp_path):
    (tmp_path / "set.zip").write_bytes(material.zipped(material.squares()))
    installation.report("import", tmp_path / "set.zip", "--project", "squares")
    (installation.home / "training.py").write_text("raise SystemExit('the working directory shadowed the app')")

    def queue(recipe):
        return installation.report("train", "--project", "squares", "--recipe", recipe, "--queue")

    assert queue("sketch-a-net")["top1"] is None  # before any worker is there
    with installation.serving():
        os.kill(wait_for(lambda: job_process(installation)), signal.SIGKILL)
        assert "was killed" in ended_job(installation)[1]
        queue("sketch-a-net-small")
        assert ended_job(installation) == ("done", "", 1)
        queue("sketch-a-net")
        wait_for(lambda: job_process(installation))
    assert installation.server.returncode == 0
    wait_for(lambda: not installation.processes(), 10)


def test_defaults_are_safe_and_nothing_outlives_a_killed_server(installation, tmp_path):
    with installation.serving() as address:
        browser = requests.Session()
        browser.trust_env = False
        assert "URLconf" not in browser.get(address + "/nowhere/").text
        assert browser.get(address, headers={"Host": "elsewhere.example"}).status_code == 400
        assert "Projects" in browser.get(installation.sign_in_link).text
        port = int(address.rpartition(":")[2])
        with socket.create_server(("127.0.0.2", port)):  # free, so the server took 127.0.0.1 alone
            assert "Choose another --host or --port" in installation.run("serve", "--port", port).stderr
        installation.server.kill()
        wait_for(lambda: not installation.processes(), 10)

    other = Installation(tmp_path / "other")
    other.report("signin")
    keys = [each.home / "secret-key" for each in (installation, other)]
    assert keys[0].read_text() != keys[1].read_text()
    assert keys[0].stat().st_mode & 0o077 == 0


@pytest.mark.once
def test_the_web_process_never_imports_torch(installation):
    serving = "import sys, glyphlab.wsgi, glyphlab.celery\nglyphlab.warming.warm_up()"
    assert installation.evaluate(f"{serving}\nprint(json.dumps('torch' in sys.modules))") is False


def test_commands_refuse_bad_input_in_one_message_and_leave_nothing(installation, tmp_path):
    (tmp_path / "broken.zip").write_text("not a zip")
    assert "not a zip file" in installation.refusal("import", tmp_path / "broken.zip", "--project", "new")
    assert "There is no project “new”" in installation.refusal("train", "--project", "new")
    assert "There is no project “new”" in installation.refusal("rehearse", "--project", "new")
    assert "There is no run 7" in installation.refusal("explain", "7", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
