"""What a released version stored, today's code opens whole. Never make these files again: add a new version's."""

import re
from html import unescape

import pytest

from tests.support import servers, stored
from tests.support.installation import Installation

READ = """
import hashlib
from django.apps import apps
from django.core.files.storage import default_storage
from crowd.models import Campaign, Judgment
from visual.models import Heatmap
from visual.rating.reporting import rating_report
judgments = list(Judgment.objects.order_by("pk").values_list("pk", "item", "participant", "answer", "standing"))
print(json.dumps({
    "rows": {model._meta.label: model.objects.count() for model in apps.get_models()},
    "judgments": hashlib.sha256(json.dumps(judgments, sort_keys=True).encode()).hexdigest(),
    "ks_p": rating_report(Campaign.objects.get(kind="rating"), commented=[]).findings.comparisons[0].ks_p,
    "counted": [sum(Item.objects.values_list(name, flat=True)) for name in ("answers", "misses")],
    "graded": [Judgment.objects.filter(passed__in=grades).count() for grades in ([True, False], [False])],
    "hottest": min(float(heatmap.heat.max()) for heatmap in Heatmap.objects.all()),
}))
"""
PAGES_OF_A_KIND = 2


def assert_same_rows(installation, facts):
    now = installation.evaluate(READ)
    assert {label: now["rows"][label] for label in facts["rows"]} == facts["rows"]
    assert now["judgments"] == facts["judgments"]
    assert now["ks_p"] == pytest.approx(facts["ks_p"])
    assert now["hottest"] > 0
    assert now["counted"] == now["graded"] != [0, 0]


def walk(browser, address, start):
    """Follows the links and pictures below `start`. Returns the kinds of address that it loaded."""
    waiting, seen = [start], {}
    while waiting:
        path = waiting.pop(0)
        visited = seen.setdefault(re.sub(r"\d+", "N", path.partition("?")[0]), set())
        if path not in visited and (len(visited) < PAGES_OF_A_KIND or re.search(r"/campaigns/\d+/[a-z/]*$", path)):
            visited.add(path)
            reply = browser.get(address + path)
            assert reply.status_code == 200 and reply.content, path
            if reply.headers["Content-Type"].startswith("text/html"):
                waiting += map(unescape, re.findall(rf'(?:href|src)="({start}[^"#]*)', reply.text))
    return {kind.removeprefix(start) for kind in seen}


@pytest.mark.parametrize("version", stored.VERSIONS)
def test_todays_code_opens_it_whole(version, tmp_path):
    """In place on SQLite. On PostgreSQL, after the move that the manual describes."""
    facts, installation = stored.facts(version), Installation(tmp_path / "home")
    stored.unpack(installation.home, version)
    if servers.PRODUCTION:
        Installation(installation.home, DATABASE_URL="").report("backup", tmp_path / "backup.zip")
        installation.report("restore", tmp_path / "backup.zip")
        (installation.home / "glyphlab.sqlite3").unlink()

    guesses = installation.report("predict", facts["run"], stored.STORED / version / "glyph.png")["predictions"][0]
    assert {guess["sign"]: guess["probability"] for guess in guesses["signs"]} == pytest.approx(
        {guess["sign"]: guess["probability"] for guess in facts["guesses"]}, abs=0.02
    )
    assert_same_rows(installation, facts)

    with installation.serving("--no-workers") as address:
        browser, home = stored.new_browser(), f"/projects/{facts['project']}/"
        browser.get(installation.sign_in_link)
        assert walk(browser, address, home) >= {
            "pages/N/thumbnail/", "variants/N.jpg", "campaigns/N/review/N/", "campaigns/N/analysis/",
            "campaigns/N/report/", "campaigns/N/participants/N/", "datasets/N/samples/N.jpg",
            "runs/N/model.safetensors", "heatmaps/", "maps/N/", "export/N.zip",
        }  # fmt: skip

        script = {"Authorization": f"Bearer {facts['token']}"}
        assert stored.new_browser().get(f"{address}/api/v1{home}runs/", headers=script).json()["count"] == 1

        midway, participant = facts["participant"], stored.new_browser()
        participant.cookies["participant"], link = midway["cookie"], f"{address}/study/{midway['study']}/"
        participant.get(link)
        sheet = participant.post(link + "sheet/", headers={"X-CSRFToken": participant.cookies["csrftoken"]}).json()
        assert sheet["state"] == "quiz"
        assert sheet["items"][0]["picture"].startswith("data:image/jpeg")


@pytest.mark.parametrize("version", stored.VERSIONS)
def test_a_backup_in_the_first_format_restores(version, installation):
    installation.report("restore", stored.STORED / version / "backup.zip")
    assert_same_rows(installation, stored.facts(version))
