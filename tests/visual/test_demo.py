"""`demo`, `explain` and `rehearse` through the real command, installed from a wheel and outside the checkout."""

import re
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import requests
from PIL import Image

from tests.support import material
from tests.support.installation import Installation, wait_for

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Our wheel in a venv of its own, which borrows the dependencies of this one."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    venv.create(folder / "venv")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    packages = next(folder.glob("venv/lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    installation = Installation(folder / "home", folder / "venv/bin/glyphlab", PYTHONPATH="", HF_HUB_OFFLINE="1")
    assert installation.evaluate("import crowd\nprint(json.dumps(crowd.__file__))").startswith(str(packages))
    return installation


@pytest.fixture(scope="module")
def demo(installed):
    return installed.report("demo", "--no-serve")


@pytest.mark.once
def test_the_demo_runs_the_whole_loop(demo):
    assert demo["judgments"] > 1500
    assert demo["runs"] == 2
    assert demo["heatmaps"] > 100
    assert 0 <= demo["ks_p"] <= 1
    assert demo["consensus_iou"] > 0.85
    assert all(run["top1"] > 0.8 for run in demo["scores"])
    assert demo["simulated"] and demo["synthetic"]


@pytest.mark.once
def test_a_second_demo_keeps_the_data_and_serves_both_campaigns_open(installed, demo):
    assert installed.report("demo", "--no-serve") == demo
    with installed.serving(command="demo") as address:
        browser = requests.Session()
        browser.trust_env = False
        browser.get(installed.sign_in_link)
        home = browser.get(f"{address}/projects/sample-codex/").text
        for path in set(re.findall(r'(?:href|src)="(/[^"]+)"', home)) - {"/admin/", "/password/"}:
            page = browser.get(address + path)
            assert page.status_code == 200, path
            assert not path.startswith("/projects/") or "simulated participants" in page.text, path

        for number in (1, 2):
            link = re.search(
                r"http\S+/study/[\w-]+/", browser.get(f"{address}/projects/sample-codex/campaigns/{number}/").text
            )[0]
            browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
            assert "Empezar la prueba" in browser.post(link, {"consent": "yes"}, headers={"Accept-Language": "es"}).text
            assert browser.post(link + "sheet/").json()["state"] == "quiz"
    wait_for(lambda: not installed.processes(), 10)


@pytest.mark.once
def test_explain_writes_overlays(installed, demo, tmp_path):
    report = installed.report("explain", demo["scores"][0]["run"], "--out", tmp_path, "--limit", 12)
    pictures = [Image.open(path) for path in tmp_path.glob("*.png")]
    assert report["heatmaps"] == len(pictures) == 12
    assert report["seconds"] > 0


def test_a_rehearsal_works_on_a_copy_and_lists_what_it_left_out(installation, tmp_path):
    files = material.squares()
    document = files["annotations.json"]
    rare = [entry | {"category_id": 9} if entry["id"] < 3 else entry for entry in document["annotations"]]
    document = document | {"annotations": rare, "categories": [*document["categories"], {"id": 9, "name": "rare"}]}
    (tmp_path / "set.zip").write_bytes(material.zipped(files | {"annotations.json": document}))
    installation.report("import", tmp_path / "set.zip", "--project", "mine")

    report = installation.report("rehearse", "--project", "mine")
    assert (report["project"], report["runs"]) == ("mine-rehearsal", 2)
    assert report["consensus_iou"] > 0.8
    assert [entry["sign"] for entry in report["left_out"]] == ["rare"]
    original = "from glyphlab.models import Project\nprint(Project.objects.get(slug='mine').campaigns.count())"
    assert installation.evaluate(original) == 0
