"""docker-compose.yml and the Dockerfile, and the proxy that docs/deployment.md puts in front of them."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import psycopg
import pytest

from tests.support import material, stored
from tests.support.compose import CHECKOUT, SECRETS, Stack, compose_config, dockerfile
from tests.support.waiting import free_port, listening, wait_for

PUBLIC = {"GLYPHLAB_PUBLIC_URL": "https://glyphs.example.org"}


def test_the_file_is_valid_and_has_no_default_secret():
    services = json.loads(compose_config(SECRETS | PUBLIC, "--profile", "gpu").stdout)["services"]
    assert services.keys() == {"web", "worker", "trainer", "gpu-trainer", "postgres", "redis"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("web", "127.0.0.1")]

    gpu = services["gpu-trainer"]
    assert gpu.pop("deploy")["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert gpu.pop("profiles") == ["gpu"]
    assert gpu == services["trainer"]

    for secret in SECRETS:
        refused = compose_config(SECRETS | PUBLIC | {secret: ""})
        assert refused.returncode and secret in refused.stderr


def test_the_image_copies_all_that_the_package_needs_and_is_not_root(tmp_path):
    for *sources, target in dockerfile("COPY"):
        for source in sources:
            copy = shutil.copytree if (CHECKOUT / source).is_dir() else shutil.copy
            copy(CHECKOUT / source, tmp_path / target)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist())
    needed = {str(path.relative_to(CHECKOUT)) for path in CHECKOUT.glob("*/__init__.py")}
    assert packed >= needed | {"glyphlab/templates/500.html", "glyphlab/static/glyphlab/base.css"}
    assert dockerfile("USER") == [["glyphlab"]]


@contextmanager
def nginx(folder, port, upstream):
    """On the manual's configuration, with a certificate of its own. Yields that."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not installed")
    key, certificate = folder / "privkey.pem", folder / "fullchain.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    site = re.search(r"```nginx\n(.+?)```", (CHECKOUT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    for theirs, ours in {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": upstream,
        "/etc/letsencrypt/live/glyphs.example.org": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert theirs in site
        site = site.replace(theirs, ours)
    scratch = "".join(f"{kind}_temp_path .; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    outer = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {scratch}\n{site} }}"
    (folder / "nginx.conf").write_text(outer)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as server:
        try:
            wait_for(lambda: listening(port))
            yield certificate
        finally:
            server.terminate()


def test_its_commands_serve_a_study_over_https_and_log_nobodys_id(old_backup, tmp_path):
    facts, port, person = stored.facts(), free_port(), "5f3c9a1b7e2d4c6a8b0d1e2f"
    site = f"https://127.0.0.1:{port}"
    variables = {"GLYPHLAB_PUBLIC_URL": site, "GLYPHLAB_TRUSTED_PROXIES": "127.0.0.1", "GLYPHLAB_WEB_PROCESSES": "1"}
    with Stack(variables) as stack, nginx(tmp_path, port, stack.address) as certificate:
        stack.up("postgres", "redis")
        stack.report("web", "restore", old_backup)
        stack.up()
        assert "Glyphlab is running" in stack.run("web", "glyphlab", "restore", "--replace", old_backup).stderr
        check = stack.run("web", "glyphlab", "check", "--deploy", "--fail-level", "WARNING")
        assert "no issues (0 silenced)" in check.stdout, check.stderr

        researcher, participant = stored.new_browser(), stored.new_browser()
        researcher.verify = participant.verify = str(certificate)
        health = researcher.get(f"{site}/health/")
        assert health.json() == dict.fromkeys(["status", "database", "broker", "storage", "workers"], "ok")
        assert "max-age=2592000" in health.headers["Strict-Transport-Security"]
        plain = researcher.get(stack.address, headers={"X-Forwarded-Proto": "http"}, allow_redirects=False)
        assert plain.headers["Location"] == f"{site}/"

        sign_in_link = re.search(r"https\S+/sign-in/\S+", stack.log("web"))[0]
        researcher.get(sign_in_link)
        assert all(cookie.secure for cookie in researcher.cookies)
        form = {"X-CSRFToken": researcher.cookies["csrftoken"], "Origin": site}
        pages = f"{site}/projects/{facts['project']}/pages/"
        upload = {"file": ("through-the-volume.png", material.image_bytes(material.noise(1)))}
        researcher.post(pages.replace("/pages/", "/import/"), files=upload, headers=form).raise_for_status()
        wait_for(lambda: "through-the-volume" in researcher.get(pages).text, 180)

        study = f"{site}/study/{facts['participant']['study']}/"

        def join(external_id):
            participant.get(link := f"{study}?PROLIFIC_PID={external_id}")
            headers = {"X-CSRFToken": participant.cookies["csrftoken"], "Origin": site}
            return participant.post(link, {"consent": "yes"}, headers=headers).status_code

        with psycopg.connect(stack.environment("web")["DATABASE_URL"], autocommit=True) as database:
            database.execute("UPDATE crowd_campaign SET platform = 'prolific'")
            assert join(person) == 200
            assert database.execute("SELECT 1 FROM crowd_participant WHERE external_id = %s", [person]).fetchone()
            database.execute("ALTER TABLE crowd_participant ADD CONSTRAINT nobody CHECK (false) NOT VALID")
            assert join(person + "0") == 500  # PostgreSQL's error quotes the row

        assert stack.stop("redis") == 0
        wait_for(lambda: researcher.get(f"{site}/health/").json()["broker"] == "problem")
        assert stack.healthy("web") and not stack.healthy("worker")
        stack.stop("postgres")
        assert researcher.get(f"{site}/health/").status_code == 503
        assert stack.stop("web") == 0
        assert participant.get(f"{study}?PROLIFIC_PID={person}").status_code == 502
        logs = {name: stack.log(name) for name in stack.services}

    logs |= {path.name: path.read_text() for path in tmp_path.glob("*.log")}
    assert "nobody" in logs["postgres"]
    for private in (person, participant.cookies["participant"], facts["participant"]["study"], *SECRETS.values()):
        assert [name for name, log in logs.items() if private in log] == []
    entries = [json.loads(line) for line in logs["web"].partition("Ctrl-C to stop.\n")[2].splitlines()]
    assert sign_in_link.split("/")[-2] not in str(entries)
    assert {"/study/<slug:token>/", "/projects/<str:project>/import/"} <= {entry.get("route") for entry in entries}
    failure = next(entry for entry in entries if "errors" in entry)
    assert (failure["status"], failure["errors"][0]["error"]) == (500, "IntegrityError")
    assert any("crowd/joining.py" in place for place in failure["errors"][0]["at"])
    assert all(json.loads(line)["level"] for line in logs["worker"].splitlines())
