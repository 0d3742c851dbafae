"""The API as a script meets it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from crowd.models import Item
from tests.support import material
from tests.support.study import Visitor, true_answer, wrong_answer

SIMULATED_RATERS = """
import random
from crowd.simulating import simulate_crowd
Project.objects.update(rehearsal=True)
simulate_crowd(Campaign.objects.get(), random.Random(0))
"""


def test_an_outline_campaign_from_start_to_review(squares, api):
    number = api("post", "outline-campaigns/", {"name": "By script"})["campaign"]
    changed = api(
        "patch", f"campaigns/{number}/", {"min_seconds": 0, "pay": 0.16, "budget": 20, "options": {"iou": 0.6}}
    )
    assert (changed["name"], changed["pay"], changed["options"]["iou"]) == ("By script", 0.16, 0.6)
    assert "quiz needs" in api("post", f"campaigns/{number}/actions/", {"action": "launch"}, 400)["detail"]
    api("post", f"outline-campaigns/{number}/questions/", {"count": 12})
    shown = api("get", f"campaigns/{number}/preview/")["items"]
    assert len(shown) == 4
    for answer, passed in ((true_answer, True), (wrong_answer, False)):
        trial = {"item": shown[0]["id"], "answer": answer(Item.objects.get(pk=shown[0]["id"]))}
        assert api("post", f"campaigns/{number}/preview/", trial)["feedback"]["passed"] == passed
    assert api("post", f"campaigns/{number}/actions/", {"action": "launch"})["state"] == "running"
    assert "fixed since" in api("patch", f"campaigns/{number}/", {"quiz_size": 3}, 400)["detail"]
    for _ in range(2):
        Visitor(squares.campaigns.get()).qualify().do_sheet()
    assert api("get", f"campaigns/{number}/judgments/")["count"] == 16
    assert api("post", f"outline-campaigns/{number}/review/agreed/", {})["accepted"] == 3


def test_lists_are_paged_and_a_patch_keeps_the_rest(squares, api):
    listed = api("get", "glyphs/?page_size=20&page=2&search=sign:slab")
    assert (listed["count"], len(listed["results"]), listed["next"]) == (24, 4, None)
    place = f"glyphs/{listed['results'][0]['id']}/"
    api("patch", place, {"phonetic": "ka", "quality": 0, "uncertain": True})
    glyph = api("patch", place, {"code": "0017"})
    assert [glyph[key] for key in ("code", "phonetic", "quality", "uncertain")] == ["0017", "ka", 0, True]
    assert "no field" in api("patch", place, {"phonetik": "ka"}, 400)["detail"]


def test_lines_are_drawn_and_corrected_and_a_page_gets_a_split(squares, api):
    page = f"pages/{squares.pages.get().pk}/"
    region = api("post", page + "text/", {"box": [0, 0, 300, 100], "kind": "heading"})
    line = api("post", page + "lines/", {"box": [5, 5, 200, 30], "text": "n\N{COMBINING TILDE}"})
    assert (line["region"], line["text"]) == (region["id"], "ñ")
    assert api("patch", f"lines/{line['id']}/", {"text": "m"}) == line | {"text": "m"}
    assert api("patch", f"regions/{region['id']}/", {"box": [0, 0, 400, 100]})["kind"] == "heading"
    api("delete", f"regions/{region['id']}/")
    assert api("get", "lines/")["count"] == 0
    api("patch", page, {"split": "test"})
    assert api("patch", page, {"folio": "1r"})["split"] == "test"


@pytest.mark.once
def test_the_example_in_the_docs_and_then_the_runs_guesses(installation, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.S)
    (tmp_path / "set.zip").write_bytes(material.zipped(material.squares()))
    (tmp_path / "blank.png").write_bytes(material.image_bytes(material.noise(0)))
    installation.report("import", tmp_path / "blank.png", "--project", "p")
    token = installation.report("token", "--project", "p")["token"]
    with installation.serving() as address:
        url, headers = f"{address}/api/v1/projects/p/", {"Authorization": f"Bearer {token}"}
        command = [sys.executable, "-c", example, url, token, tmp_path / "set.zip"]
        script = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        try:
            said = "".join(script.stdout.readline() for _ in range(4))
            assert re.match(r"48 glyphs imported.\n(Top-1: [01]\.\d+\n){2}Send raters to http", said), said
            installation.evaluate(SIMULATED_RATERS)
            verdict = script.communicate(timeout=200)[0]
        finally:
            script.kill()
        report = requests.get(url + "rating-campaigns/1/report/", headers=headers, timeout=100).json()
        assert (verdict, report["simulated"]) == (f"{report['verdict']}\n", True)
        guessed = requests.post(url + "pages/2/guesses/", json={"box": [60, 60, 40, 40]}, headers=headers, timeout=100)
        assert sorted(guessed.json()["signs"]) == [1, 2]
