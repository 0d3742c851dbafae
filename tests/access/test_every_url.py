"""Every URL: as each kind of visitor, with another project's IDs, and with hostile text in all that people type."""

import csv
import io
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import PurePosixPath

import pytest
from defusedxml import ElementTree
from django.core.files.storage import default_storage
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.test import Client

from annotation.exporting import FORMATS
from crowd.models import Item
from glyphlab.members import issue_token
from glyphlab.models import User
from tests.access import world as planted
from tests.access.fuzzing import fuzz
from tests.access.walking import LINES, all_routes, attempt
from tests.access.world import World, account
from tests.support.study import Visitor

pytestmark = pytest.mark.django_db

OWNERS = {"owner", "administrator"}
EDITORS = OWNERS | {"editor"}
MEMBERS = EDITORS | {"viewer"}
ACCOUNTS = MEMBERS | {"stranger"}
EVERYONE = ACCOUNTS | {"anonymous", "participant", "stopped"}
RULES = {  # who may read, and who may write
    "members": (MEMBERS, EDITORS),
    "editors": (EDITORS, EDITORS),
    "owners": (MEMBERS, OWNERS),
    "viewers": (MEMBERS, MEMBERS),
    "accounts": (ACCOUNTS, ACCOUNTS),
    "tokens": (ACCOUNTS, ACCOUNTS - {"viewer"}),
    "public": (EVERYONE, EVERYONE),
    "participants": ({"participant", "stopped"},) * 2,
    "holder": ({"participant"},) * 2,
    "admin": ({"administrator"},) * 2,
    "nobody": (set(), set()),
}
FOR_EDITORS = [
    planted.PLATFORM_ID,
    planted.MESSAGE,
    planted.TEST_ANSWER,
    planted.LESSON,
    planted.CODE,
    planted.FAR_POINT,
]
OURS, THEIRS, MISSING = "Ours-x", "Theirs-x", 987654


@pytest.fixture(scope="module")
def worlds(django_db_setup, django_db_blocker):
    """Built once, in a transaction that every test's own lies within."""
    with django_db_blocker.unblock(), transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr("glyphlab.jobs.running.HEARTBEAT_SECONDS", 3600)  # its connection would not see the jobs
        patch.setattr(default_storage, "delete", lambda name: None)  # rows come back after a test, so files must stay
        ours, theirs = World(OURS), World(THEIRS)
        administrator = account("administrator", ours.project, is_superuser=True, is_staff=True)
        ours.visitors |= {"anonymous": Client(), "stranger": theirs.owner, "administrator": administrator}
        yield ours, theirs
        transaction.set_rollback(True)


@pytest.fixture
def world(worlds):
    return worlds[0]


def test_no_url_is_unknown(world):
    known = {match.route for line in LINES if (match := line.match(world))}
    assert set(all_routes()) - known == set(), "Add a line for each to tests/access/urls.txt"


@pytest.mark.parametrize(  # a second database adds only its queries, and three visitors reach those
    "name",
    [
        pytest.param(name, marks=[] if name in ("administrator", "viewer", "participant") else pytest.mark.once)
        for name in sorted(EVERYONE)
    ],
)
def test_every_url_admits_whom_it_should_and_tells_no_secret(world, name):
    faults, seen = [], set()
    for line in LINES:
        url, client = line.url(world), world.visitors[name]
        if name == "participant" and "collection_lease" in line.address:
            client = world.collector.client
        secrets = [] if name in EDITORS else [*FOR_EDITORS, world.ids["study"]]
        if line.address.startswith("/study/"):  # their own link, and their own words and code
            secrets = [planted.LESSON, planted.FAR_POINT, planted.PLATFORM_ID]
        elif name not in MEMBERS and not line.address.startswith("/invitation/"):
            secrets.append(OURS)
        for method in line.methods(world):
            reply = attempt(client, method, url, line.sends)
            if name in RULES[line.rule][method != "GET"]:
                # A dashboard form that is posted empty may be "not found", and a study's link wants an ID.
                excused = (reply.status == 404 and method == "POST" and "/api/" not in url) or line.rule == "public"
                right = reply.status < 500 and (excused or not reply.refused)
            else:
                right = (reply.refused or reply.status == 405) and not reply.wrote
            if not right or (reply.wrote and method == "GET") or reply.holds(secrets):
                faults.append((method, line.address, reply.status, reply.wrote, reply.holds(secrets)))
            assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
            seen.update(reply.holds(FOR_EDITORS) if name == "editor" else [])
    assert not faults, "\n".join(map(str, faults))
    assert name != "editor" or seen == set(FOR_EDITORS)  # or their absence elsewhere would prove nothing


def test_every_write_needs_a_csrf_token_or_an_api_token_that_may_write(world):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = world.visitors["administrator"].cookies
    browser.cookies["participant"] = world.visitors["participant"].cookies["participant"].value
    secret = issue_token(world.project, User.objects.get(username=f"{OURS}-owner"), "Reads", read_only=True)
    reader = Client(headers={"Authorization": f"Bearer {secret}"})
    for line in LINES:
        for method in set(line.methods(world)) - {"GET"}:
            scripted = "/api/" in line.address and line.rule != "public" and "exports/" not in line.address
            for client in [browser, reader] if scripted else [browser]:
                reply = attempt(client, method, line.url(world), line.sends)
                assert (reply.status in (401, 403, 404), reply.wrote) == (True, False), (method, line.address)


def test_in_an_address_another_projects_id_is_as_good_as_none(worlds):
    ours, theirs = worlds
    tried = 0
    for line in (line for line in LINES if line.rule not in ("admin", "public", "nobody")):
        client = ours.visitors["participant" if line.address.startswith("/study/") else "owner"]
        numbers = [name for name in re.findall(r"{(\w+)}", line.address) if isinstance(ours.ids[name], int)]
        for names in [[name] for name in numbers] + [numbers] * (len(numbers) > 1):
            for method in line.methods(ours):
                foreign = attempt(client, method, line.url(ours, **{n: theirs.ids[n] for n in names}), line.sends)
                tried += 1
                assert not foreign.holds([THEIRS]), (method, line.address)
                if foreign.status != 404:
                    missing = attempt(client, method, line.url(ours, **dict.fromkeys(names, MISSING)), line.sends)
                    assert (foreign.status, foreign.wrote) == (missing.status, missing.wrote), (method, line.address)
    assert tried > 300


BOX = {"box": "[0, 0, 30, 30]"}
FORMS = [  # each changes something when it is sent with the project's own IDs
    ("~members/", {"action": "role", "id": "{member}", "role": "viewer"}),
    ("~members/", {"action": "remove", "id": "{member}"}),
    ("~members/", {"action": "withdraw", "id": "{invitation}"}),
    ("~members/", {"action": "revoke", "id": "{token}"}),
    ("~pages/", {"split": "test", "page": "{page}"}),
    ("~pages/{page}/blocks/", {"action": "save", "id": "{block}", **BOX}),
    ("~pages/{page}/blocks/", {"action": "delete", "id": "{block}"}),
    ("~pages/{page}/glyphs/", {"action": "save", "id": "{glyph}", "text": "new", **BOX}),
    ("~pages/{page}/text/", {"id": "{line}", "text": "new"}),
    ("~pages/{page}/text/", {"region": "{region}", **BOX}),
    ("~pages/{page}/text/", {"action": "delete", "what": "region", "id": "{region}"}),
    ("~signs/{sign}/", {"action": "split", "code": "new", "variant": "{variant}"}),
    ("~signs/{sign}/", {"action": "remove-variants", "variant": "{variant}"}),
    ("~signs/{sign}/", {"action": "unmap", "counterpart": "{counterpart}"}),
    ("~outline-campaigns/new/", {"name": "New", "catalog": "{catalog}", "preset": "large", "min_quality": "0"}),
    ("~collection-campaigns/", {"name": "New", "catalog": "{catalog}", "unit": "pages"}),
    ("~campaigns/{campaign}/review/", {"action": "accept", "item": "{item}"}),
    ("~campaigns/{campaign}/review/", {"action": "reject", "item": "{item}"}),
    ("~campaigns/{campaign}/review/", {"action": "more", "item": "{item}"}),
    ("~campaigns/{campaign}/review/{item}/", {"pick": "{judgment}"}),
    ("~campaigns/{collection}/collecting/review/", {"action": "reject", "item": "{collection_item}"}),
    (
        "~campaigns/{collection}/collecting/review/{collection_item}/",
        {"cuts": '[{"sign": {sign}, "box": [0, 0, 9, 9]}]'},
    ),
    ("~datasets/", {"name": "New", "extends": "{dataset}"}),
    ("~heatmaps/check/", {"campaign": "{campaign}", "runs": "{run}", "sure": "90"}),
    ("~maps/", {"source": "run-{run}"}),
    ("~maps/", {"source": "hog-{dataset}"}),
    ("/api/v1~heatmaps/", {"runs": ["{run}"], "target": "predicted"}),
    ("/api/v1~heatmaps/searches/", {"run": "{run}", "where": "page-{page}", "sign": "{code}"}),
    ("/api/v1~heatmaps/searches/", {"run": "{run}", "where": "block-{block}", "sign": "{code}"}),
    ("/api/v1~rating-campaigns/", {"runs": ["{run}", "{second_run}"]}),
    ("/api/v1~datasets/{dataset}/runs/", {"recipe": {"weights": "run:{run}", "strategy": "tuned"}}),
    ("/api/v1~outline-campaigns/{campaign}/review/", {"decision": "accept", "items": "[{item}]"}),
    ("/api/v1~signs/{sign}/split/", {"code": "new", "variants": "[{variant}]"}),
]


def filled(value, ids):
    if isinstance(value, dict):
        return {key: filled(each, ids) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(each, ids) for each in value]
    return re.sub(r"{(\w+)}", lambda found: str(ids[found[1]]), value)


def test_in_a_form_another_projects_id_changes_nothing(worlds):
    ours, theirs = worlds
    ids, faults = ours.ids | {"code": ours.code}, []
    for address, fields in FORMS:
        url = filled(address, ids).replace("~", ours.project.get_absolute_url())
        if not attempt(ours.owner, "POST", url, filled(fields, ids)).recorded:
            faults.append(("does nothing", address, fields))
        for name in set(re.findall(r"{(\w+)}", str(fields))) - {"code"}:
            reply = attempt(ours.owner, "POST", url, filled(fields, ids | {name: theirs.ids[name]}))
            if reply.recorded or reply.status >= 500 or reply.holds([THEIRS]):
                faults.append((name, address, fields))
    assert not faults, "\n".join(map(str, faults))


class Markup(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert "planted" not in tag
        assert not [name for name, _ in attributes if name.startswith("on") or "planted" in name]


def require_text_stays_text(reply):
    assert "X-Planted" not in reply.headers
    assert not re.search("[\r\n]", "".join(reply.headers.values()))
    for name, content in reply.files().items():
        assert not re.search(r"^/|[\r\n\\]", name) and ".." not in PurePosixPath(name).parts
        if name.endswith("html"):
            Markup().feed(content.decode())
            assert b"<x-planted" not in content and b">49$" not in content
        elif name.endswith("xml") or name.endswith(".svg"):
            assert not [element for element in ElementTree.fromstring(content).iter() if "planted" in element.tag]
        elif name.endswith("csv"):
            cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")) for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "X-Planted"))]
        elif b"<x-planted" in content and "/" in name and "." not in name:  # a browser would not show it as a page
            assert name == "application/json" or reply.headers["Content-Disposition"].startswith("attachment")


def test_planted_text_stays_text_on_every_page_and_in_every_download(world):
    home, ids, administrator = world.project.get_absolute_url(), world.ids, world.visitors["administrator"]
    replies = {line.address: attempt(administrator, "GET", line.url(world)) for line in LINES}
    for name in ("collection", "rating"):
        for tab in ("", "settings/", "preview/"):
            replies[name, tab] = attempt(world.owner, "GET", f"{home}campaigns/{ids[name]}/{tab}")
    for name in ("", "message/"):
        replies["study", name] = attempt(world.visitors["participant"], "GET", f"/study/{ids['study']}/{name}")
    replies["consent"] = attempt(Client(), "GET", f"/study/{ids['study']}/?id=new")
    replies["report"] = attempt(world.owner, "GET", f"{home}campaigns/{ids['rating']}/report/report.zip")
    erasing = {"action": "erase", world.text: world.text}
    person = f"{home}campaigns/{ids['campaign']}/participants/{ids['participant']}/"
    replies["question"] = attempt(world.owner, "POST", person, erasing)
    for format in FORMATS:
        job = world.api("post", "exports/", {"format": format})
        replies[format] = attempt(world.owner, "GET", f"{home}export/{job.pk}.zip")
    for place, reply in replies.items():
        try:
            assert reply.status < 500 and (reply.status == 200 or "/" in place)
            require_text_stays_text(reply)
        except AssertionError as error:
            raise AssertionError(place) from error
    assert sum(bool(reply.holds(["x-planted"])) for reply in replies.values()) > 130


def test_nothing_that_a_rater_gets_tells_which_model_made_a_heatmap(world):
    campaign = world.project.campaigns.get(pk=world.ids["rating"])
    campaign.items.filter(role=Item.Role.WORK).update(needed=50)
    names = [f"run {world.ids[run]}" for run in ("run", "second_run")] + ["target", "heatmaps/", ".jpg"]
    firsts, shapes, headers = set(), set(), set()
    for _ in range(10):
        rater = Visitor(campaign)
        campaign.participants.filter(pk=rater.row.pk).update(status="working")
        response = rater.client.post(rater.url + "sheet/")
        assert [name for name in names if name in re.sub(r"base64,[^\"]*", "", response.text)] == []
        headers.add(tuple((name, value) for name, value in response.items() if name != "Content-Length"))
        for shown, lease in zip(response.json()["items"], rater.leases(), strict=True):
            first, second = shown["heatmaps"]
            assert (len(first), first[:200]) == (len(second), second[:200])  # the JPEG's own header too
            shapes.add(tuple(shown))
            firsts |= set() if lease.item.truth else {lease.secret["sides"][0]}
    assert (len(firsts), len(shapes), len(headers)) == (2, 1, 1)


def test_schemathesis_finds_no_server_error(world, monkeypatch):
    for signal in (request_started, request_finished):  # they would close the test's connection
        monkeypatch.setattr(signal, "receivers", [r for r in signal.receivers if r[1]() is not close_old_connections])
        signal.sender_receivers_cache.clear()
    statuses = fuzz(world, issue_token(world.project, User.objects.get(username=f"{OURS}-owner"), "Fuzz"))
    total = sum(statuses.values(), Counter())
    print(len(statuses), "operations:", total)
    assert min(total[200], total[202], total[204], total[400]) > 10 and total[401] < total.total() / 4
    never_found = {label.rpartition("}/")[2] for label, got in statuses.items() if set(got) == {404}}
    assert never_found <= {"datasets/enhanced.png"}  # whose page is named in the query
