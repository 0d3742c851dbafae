"""`backup` and `restore`, through the real command."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.core.management import CommandError, call_command

from tests.support import servers, stored
from tests.support.installation import Installation
from tests.support.peeking import query
from tests.support.study import FAR_CORNER, marked
from tests.support.waiting import wait_for

# Every value of every row, as today's models read it.
DUMP = """
import hashlib
from django.apps import apps
def digest(model):
    rows = list(model.objects.order_by("pk").values_list())
    return hashlib.sha256(json.dumps(rows, default=repr, sort_keys=True).encode()).hexdigest()
print(json.dumps({model._meta.label: digest(model) for model in apps.get_models(include_auto_created=True)}))
"""
AWKWARD = r"""
from annotation.models import Page
from crowd.models import Item
from glyphlab.models import Project
Project.objects.update(description="𓂀 \\u0000 \t\n\\N \\ \"null\" %s")
Item.objects.update(certainty=float("inf"), result={"text": "\\u0000 é", "large": 2**62, "small": 0.1, "none": None})
Project.objects.create(pk=40, name="Deleted", slug="deleted").delete()
"""
NEXT_PROJECT = "from glyphlab.models import Project\nprint(Project.objects.create(name='New', slug='new').pk)"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rewritten(backup, out, change):
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(out, "w") as target:
        entries = {name: source.read(name) for name in source.namelist()}
        change(entries)
        for name, content in entries.items():
            target.writestr(name, content)
    return out


def in_project_row(old, new):
    table = "tables/glyphlab_project.jsonl"
    return lambda entries: entries.update({table: entries[table].replace(old, new)})


def test_a_backup_taken_while_a_crowd_works_is_of_one_moment(installation, old_backup, tmp_path):
    installation.environment["GLYPHLAB_JOINS_PER_HOUR"] = "0"
    installation.report("restore", old_backup)
    query(installation, "UPDATE crowd_campaign SET min_seconds = 0, pay = 1")
    acknowledged, enough = [], Event()

    def take_part(link):
        """Everyone fails the quiz, so the work never runs out."""
        while not enough.is_set():
            browser = stored.new_browser()
            browser.get(link)
            browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
            browser.post(link, {"consent": "yes"}).raise_for_status()
            for item in browser.post(link + "sheet/").json()["items"]:
                browser.post(f"{link}answers/{item['id']}/", json={"marks": [marked(FAR_CORNER)]}).raise_for_status()
                acknowledged.append(item["id"])

    with installation.serving("--no-workers") as address, ThreadPoolExecutor() as pool:
        link = f"{address}/study/{stored.facts()['participant']['study']}/"
        crowd = [pool.submit(take_part, link) for _ in range(2)]
        try:
            wait_for(lambda: acknowledged or crowd[0].done())
            before = set(acknowledged)
            installation.report("backup", tmp_path / "backup.zip")
        finally:
            enough.set()
        assert [person.result() for person in crowd] == [None, None]
        assert "Glyphlab is running" in installation.refusal("restore", "--replace", old_backup)
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0

    copy = Installation(tmp_path / "copy")
    copy.report("restore", tmp_path / "backup.zip")
    kept = {lease for (lease,) in query(copy, "SELECT lease_id FROM crowd_judgment")}
    assert before < kept
    assert set(acknowledged) - kept, "the crowd stopped before the backup began"
    counted = "SELECT COUNT(*) FROM crowd_judgment JOIN crowd_lease ON id = lease_id WHERE sheet_id = sheet.id"
    assert query(copy, f"SELECT id FROM crowd_sheet sheet WHERE answered <> ({counted})") == []
    earned = [query(copy, f"SELECT SUM(earned) FROM crowd_{table}") for table in ("sheet", "participant")]
    assert earned[0] == earned[1]


@pytest.mark.once
def test_every_value_survives_a_move_to_postgresql_and_back(tmp_path):
    first = Installation(tmp_path / "first", DATABASE_URL="")
    stored.unpack(first.home)
    (first.home / "weights/mine").mkdir(parents=True)
    (first.home / "weights/mine/model.safetensors").write_text("weights")
    first.report("backup", tmp_path / "before-the-upgrade.zip")
    (weights := first.home / "weights/mine/model.safetensors").write_text("newer")
    broken = rewritten(tmp_path / "before-the-upgrade.zip", tmp_path / "broken.zip", in_project_row(b"[1,", b"[2,"))
    first.refusal("restore", "--replace", broken)
    assert weights.read_text() == "newer"
    first.report("restore", "--replace", tmp_path / "before-the-upgrade.zip")
    assert weights.read_text() == "weights"
    rows = first.evaluate(AWKWARD + DUMP)

    source = first
    for number, target in enumerate(
        [Installation(tmp_path / "second", **servers.production_services()), Installation(tmp_path / "third")]
    ):
        source.report("backup", tmp_path / f"{number}.zip")
        assert target.report("restore", tmp_path / f"{number}.zip")["notes"] == []
        assert target.evaluate(DUMP) == rows
        for folder in ("media", "weights"):
            assert contents(target.home / folder) == contents(first.home / folder)
        source = target
    assert source.evaluate(NEXT_PROJECT) == 41


def test_nothing_is_overwritten_by_accident_or_by_a_restore_that_fails(installation, old_backup, tmp_path):
    installation.evaluate(
        "from glyphlab.migrating import migrate\nmigrate()\nfrom glyphlab import files\n"
        f"files.store(1, 'pages', '.jpg', b'ours')\n{NEXT_PROJECT}"
    )
    ours = contents(installation.home / "media")
    assert "add --replace" in installation.refusal("restore", old_backup)

    broken = rewritten(old_backup, tmp_path / "broken.zip", in_project_row(b"[1,", b"[2,"))  # its pages have no project
    assert "nothing was changed" in installation.refusal("restore", "--replace", broken)
    assert query(installation, "SELECT slug FROM glyphlab_project") == [("new",)]
    assert contents(installation.home / "media") == ours

    with_nul = rewritten(old_backup, tmp_path / "nul.zip", in_project_row(b"d c", rb"d\u0000c"))
    report = installation.report("restore", "--replace", with_nul)
    name = "Stored\N{REPLACEMENT CHARACTER}codex" if servers.PRODUCTION else "Stored\0codex"
    assert query(installation, "SELECT name FROM glyphlab_project") == [(name,)]
    assert len(report["notes"]) == servers.PRODUCTION
    assert not ours.keys() & contents(installation.home / "media").keys()


def test_another_programs_database_is_left_alone(installation, old_backup):
    query(installation, "CREATE TABLE auth_user (name text)")
    assert "another program's" in installation.refusal("restore", "--replace", old_backup)


def in_manifest(**changes):
    return lambda entries: entries.update({"manifest.json": json.dumps(json.loads(entries["manifest.json"]) | changes)})


def without(ending):
    return lambda entries: entries.pop(next(name for name in entries if name.endswith(ending)))


def escape(entries):
    entries["files/../secret-key"] = without(".jpg")(entries)


@pytest.mark.once
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (without("manifest.json"), "is not a Glyphlab backup"),
        (in_manifest(tables=3), "is not a Glyphlab backup"),
        (in_manifest(format=99), "a newer Glyphlab"),
        (in_manifest(migrations=[["crowd", "0999_future"]]), "a newer Glyphlab"),
        (in_manifest(migrations=[["glyphlab", "0001_initial"]]), "does not fit its migrations"),
        (without("crowd_judgment.jsonl"), "crowd_judgment has 0 of its"),
        (without(".safetensors"), r"it has \d+ of its \d+ files"),
        (escape, "is no name for a stored file"),
    ],
)
def test_a_backup_is_checked_before_the_database_is_touched(change, message, old_backup, tmp_path):
    with pytest.raises(CommandError, match=message):
        call_command("restore", "--replace", rewritten(old_backup, tmp_path / "changed.zip", change))


@pytest.mark.once
def test_a_flipped_bit_or_a_missing_end_is_found(old_backup, tmp_path, capsys):
    call_command("restore", "--check", old_backup)
    assert "is whole (projects: 1," in capsys.readouterr().out
    whole, path = old_backup.read_bytes(), tmp_path / "damaged.zip"
    flipped = whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]
    for content, message in ((flipped, "is not as it was written"), (whole[:-1000], "its end is missing")):
        path.write_bytes(content)
        with pytest.raises(CommandError, match=message):
            call_command("restore", path)


@pytest.mark.once
def test_an_empty_home_can_be_backed_up_but_not_over_a_file(installation, tmp_path):
    assert installation.report("backup", tmp_path / "backup.zip")["projects"] == 0
    assert "is there already" in installation.refusal("backup", tmp_path / "backup.zip")


@pytest.mark.once
def test_no_backup_is_taken_without_the_files_or_of_a_ruined_database(tmp_path):
    installation = Installation(tmp_path / "home", DATABASE_URL="")
    stored.unpack(installation.home)
    (installation.home / "media").rename(tmp_path / "elsewhere")
    assert "a backup would lack them" in installation.refusal("backup", tmp_path / "backup.zip")
    (installation.home / "glyphlab.sqlite3").write_bytes(b"ruined" * 1000)
    assert "file is not a database" in installation.refusal("backup", tmp_path / "backup.zip")
    assert not list(tmp_path.glob("*backup*"))
