"""Drawing and typing running text through the editor's requests, and taking it out again."""

import pytest
import shapely

from annotation.models import Page, TextLine
from glyphlab.projects import create_project
from tests.support import material


@pytest.fixture
def page(bring):
    bring({"folio.png": material.image_bytes(material.noise(1, (400, 300)))})
    return Page.objects.get()


@pytest.fixture
def edit(researcher, project, page):
    def send(what="line", action="save", **fields):
        sent = {name: str(value) for name, value in fields.items()} | {"what": what, "action": action}
        return researcher.post(f"/projects/{project.slug}/pages/{page.pk}/text/", sent).json()

    return send


def reading(reply):
    return [cut["text"] if cut["what"] == "line" else "¶" for cut in reply["cuts"]]


def test_lines_find_their_region_and_their_place_in_it(edit):
    edit(box=[10, 10, 150, 20], text="one")
    edit(box=[10, 35, 150, 20], text="two")
    edit(box=[10, 60, 150, 20], text="three")
    note = edit(box=[250, 10, 100, 20], text="note")
    assert reading(note) == ["¶", "one", "two", "three", "¶", "note"]
    edit(action="delete", id=note["cuts"][2]["id"])
    again = edit(box=[10, 35, 150, 20], text="2")
    assert reading(again) == ["¶", "one", "2", "three", "¶", "note"]
    assert again["cuts"][0]["box"] == [10, 10, 150, 70]
    assert reading(edit(id=again["id"], order=1)) == ["¶", "2", "one", "three", "¶", "note"]
    parted = edit("region", box=[0, 58, 200, 30], order=1)
    assert reading(parted) == ["¶", "three", "¶", "2", "one", "¶", "note"]
    assert reading(edit(id=note["id"], region=parted["id"])) == ["¶", "three", "note", "¶", "2", "one"]
    assert reading(edit("region", "delete", id=parted["id"])) == ["¶", "2", "one"]


def test_a_box_stretches_an_outline_and_keeps_the_text(edit):
    line = edit(geometry="POLYGON ((10 10, 110 20, 110 40, 10 30, 10 10))", text="slant")["id"]
    cut = edit(id=line, box=[20, 50, 300, 33])["cuts"][1]
    assert (cut["box"], cut["text"], len(cut["ring"])) == ([20, 50, 300, 33], "slant", 4)
    assert shapely.from_wkt(TextLine.objects.get().geometry).area == pytest.approx(300 * 22)


def test_bad_changes_are_refused_whole(edit):
    assert "inside the picture" in edit(box=[390, 0, 50, 20])["error"]
    assert "may have 2,000" in edit(box=[0, 0, 50, 20], text="a" * 2001)["error"]
    assert "removed meanwhile" in edit(id=10**30, text="a")["error"]
    assert not TextLine.objects.exists()


def test_text_is_normalised_and_leaves_as_text_and_page(edit, take, bring, owner):
    edit(box=[10, 10, 150, 20], text=" cafe\N{COMBINING ACUTE ACCENT}\nnoir ")
    edit(box=[10, 35, 150, 20], text="שלום")
    edit(box=[10, 60, 150, 20])
    edit("region", box=[200, 200, 150, 80], text="a\N{COMBINING TILDE}\r\nb", kind="marginalia")
    assert take("text") == {"folio.txt": "café noir\nשלום\n\nã\nb\n".encode()}
    files = take("page")
    assert files["folio.xml"].count(b'readingDirection="right-to-left"') == 1
    other = create_project("Other", owner)
    assert bring(files, to=other).result["lines"] == 3
    regions = other.pages.get().text_regions.all()
    assert [(r.kind, r.text, [line.text for line in r.lines.all()]) for r in regions] == [
        ("", "", ["café noir", "שלום", ""]),
        ("marginalia", "ã\nb", []),
    ]


def test_the_home_of_a_project_of_lines(edit, researcher, project):
    edit(box=[10, 10, 150, 20], text="one")
    edit(box=[10, 35, 150, 20])
    home = researcher.get(project.get_absolute_url()).text
    assert "1 page, with 1 transcribed line. 1 line still to type." in home
    assert "Review the outlines" not in home


def test_ticked_pages_get_a_split(page, researcher, project):
    researcher.post(f"/projects/{project.slug}/pages/", {"page": [page.pk], "split": "validation"})
    assert Page.objects.get().split == "validation"
    assert "0 glyphs · validation" in researcher.get(f"/projects/{project.slug}/pages/").text
