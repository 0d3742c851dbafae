"""Many participants at once against `glyphlab serve`, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier

import requests

from tests.support import material
from tests.support.study import FAR_CORNER, marked

SET_UP = """
from annotation.outlining.building import Plan, plan_campaign
from annotation.outlining.questions import questions_from_outlines
from crowd.campaigns import change_settings, launch
from glyphlab.jobs.running import run_here
from glyphlab.models import Project
project = Project.objects.get()
run_here(plan_campaign(project.catalogs.get(), Plan("Race", paid=True)))
campaign = project.campaigns.get()
questions_from_outlines(campaign, 12)
rules = {"min_seconds": 0, "min_accuracy": 0, "quiz_size": 1, "max_judgments": 3, "budget": 800, "platform": "other"}
change_settings(campaign, rules, {})
launch(campaign)
print(json.dumps(campaign.token))
"""
AUDIT = """
from django.db.models import Sum
from crowd.models import *
campaign = Campaign.objects.get()
live = lambda item: item.leases.filter(judgment=None, sheet__expires_at__isnull=False).count()
print(json.dumps({
    "items": [
        (item.judgments.filter(standing="counted").count() + live(item), item.taken, item.needed)
        for item in campaign.items.filter(role="work")
    ],
    "judgments": sorted(Judgment.objects.values_list("pk", flat=True)),
    "participants": Participant.objects.count(),
    "quizzes": Sheet.objects.filter(is_quiz=True).count(),
    "money": [campaign.committed, *(rows.objects.aggregate(n=Sum("earned"))["n"] for rows in (Sheet, Participant))],
}))
"""
PEOPLE = 12


def take_part(url, number, everyone_in):
    """Two browsers share each ID, so every request races with its twin. Returns the acknowledged leases."""
    browser, random, acknowledged = requests.Session(), Random(number), set()
    browser.trust_env = False
    link = f"{url}?id=person{number // 2}"
    browser.get(link).raise_for_status()
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
    browser.post(link, {"consent": "yes"}).raise_for_status()
    everyone_in.wait()
    while items := browser.post(url + "sheet/").json().get("items"):
        for item in items:
            rings = FAR_CORNER if random.random() < 0.7 else [{"points": [[9, 9], [30, 9], [30, 30]]}]
            browser.post(f"{url}answers/{item['id']}/", json={"marks": [marked(rings)]}).raise_for_status()
            acknowledged.add(item["id"])
    return acknowledged


def test_no_race_over_assigns_counts_twice_or_overspends(installation, tmp_path):
    installation.environment["GLYPHLAB_PUBLIC_URL"] = "http://127.0.0.1"
    (tmp_path / "set.zip").write_bytes(material.zipped(material.squares()))
    installation.report("import", tmp_path / "set.zip", "--project", "race")
    token, gate = installation.evaluate(SET_UP), Barrier(2 * PEOPLE, timeout=60)
    with installation.serving("--no-workers") as address, ThreadPoolExecutor(2 * PEOPLE) as pool:
        acknowledged = set().union(
            *pool.map(lambda n: take_part(f"{address}/study/{token}/", n, gate), range(2 * PEOPLE))
        )

    audit = installation.evaluate(AUDIT)
    assert len(acknowledged) > 80
    assert audit["judgments"] == sorted(acknowledged)
    assert all(held == taken <= needed <= 3 for held, taken, needed in audit["items"])
    assert audit["quizzes"] <= audit["participants"] == PEOPLE
    committed, on_sheets, earned = audit["money"]
    assert committed == on_sheets == earned <= 800 - 40
