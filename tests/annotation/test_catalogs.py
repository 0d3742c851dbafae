"""Catalogs, transcriptions and searching, through the dashboard."""

import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation.models import Block, Glyph, Sign
from crowd.models import Campaign
from glyphlab.models import User
from tests.support.material import image_bytes, noise, run_queued, zipped
from tests.support.study import draft_campaign

ROWS = [["sign", "name"], ["0017", "señor"], ["1E2", "año"], ["NA", "œil"], ["na", "=cœur"]]


def as_text(rows, separator=","):
    return "\r\n".join(separator.join(row) for row in rows)


def as_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for row in workbook.active.iter_rows():
        for cell in row:
            cell.data_type = "s"
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def post(researcher, project):
    return lambda path, **fields: researcher.post(f"/projects/{project.slug}/{path}", fields, follow=True)


@pytest.fixture
def add_catalog(post):
    def add(name, content, catalog="Signs"):
        post("catalogs/", action="import", catalog=catalog, file=SimpleUploadedFile(name, content))
        return run_queued()

    return add


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", as_text(ROWS).encode()),
        ("a.csv", as_text(ROWS, ";").encode("utf-8-sig")),
        ("a.csv", as_text(ROWS, "\t").encode("utf-16")),
        ("a.csv", as_text(ROWS, ";").encode("cp1252")),
        ("a.csv", as_text([["My signs, 2027"], [], [" SIGN", "Name "], ["", ""], *ROWS[1:], []], ";").encode()),
        ("a.csv", f"```csv\n{as_text(ROWS)}\n```\n".encode()),
        ("a.xlsx", as_xlsx([["My signs"], [], *ROWS])),
    ],
    ids=["clean", "bom", "utf-16", "windows", "title", "fenced", "xlsx"],
)
def test_spreadsheets_as_people_save_them(add_catalog, name, content):
    add_catalog(name, content)
    assert sorted(map(list, Sign.objects.values_list("code", "name"))) == sorted(ROWS[1:])


def test_a_cell_merged_downwards_holds_for_each_row(add_catalog):
    book = openpyxl.Workbook()
    for row in (["sign", "name"], ["T1", "bird"], ["T2"], ["T3"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(saved := io.BytesIO())
    add_catalog("a.xlsx", saved.getvalue())
    assert dict(Sign.objects.values_list("code", "name")) == {"T1": "bird", "T2": "bird", "T3": ""}


def test_a_table_without_its_column_says_so(add_catalog):
    assert "column named sign or code" in add_catalog("a.csv", b"glyph,name\nT1,x").message


def test_a_catalog_of_drawings_goes_out_and_comes_back(add_catalog, take):
    drawings = zipped(
        {name: image_bytes(noise(i)) for i, name in enumerate(["all/T1.png", "all/T1_2.png", "all/T2.png"])}
    )
    assert [add_catalog("a.zip", drawings).result["variants"] for _ in range(2)] == [3, 0]
    files = {name: content for name, content in take("catalogs").items() if name.startswith("Signs/")}
    add_catalog("a.zip", zipped(files), "Copy")
    assert [(s.code, s.variants.count()) for s in Sign.objects.filter(catalog__name="Copy").order_by("code")] == [
        ("T1", 2),
        ("T2", 1),
    ]


def test_rename_split_and_merge(squares, post):
    slab = Sign.objects.get(code="slab")
    assert "has a sign frame already" in post(f"signs/{slab.pk}/", action="save", code="frame").text
    post(f"signs/{slab.pk}/", action="save", code="tile")
    moved = list(slab.glyphs.values_list("pk", flat=True)[:3])
    post(f"signs/{slab.pk}/", action="split", code="chip", glyph=moved)
    post(f"signs/{Sign.objects.get(code='chip').pk}/", action="merge", code="frame")
    assert {sign.code: sign.glyphs.count() for sign in Sign.objects.all()} == {"tile": 21, "frame": 27}
    history = Glyph.objects.get(pk=moved[0]).relabellings.order_by("pk")
    assert [change.after for change in history] == ["chip", "frame"]


def test_a_mapping_lets_a_campaign_show_the_other_catalog(squares, post, add_catalog):
    add_catalog("X1.png", image_bytes(noise(1)), "Other")
    table = b"catalog,sign,other catalog,other sign\nSigns,slab,Other,X1\n"
    refused = post("catalogs/", action="map", file=SimpleUploadedFile("m.csv", table + b"Signs,slab,Other,X2"))
    assert ("row 3" in refused.text, Sign.counterparts.through.objects.count()) == (True, 0)
    post("catalogs/", action="map", file=SimpleUploadedFile("m.csv", table))
    other = Sign.objects.get(code="X1")
    post("outline-campaigns/new/", name="C", catalog=other.catalog_id, preset="large", min_quality=0)
    items = Campaign.objects.get(pk=run_queued().result["campaign"]).items.all()
    assert [item.data["targets"][0]["variants"][0][0] for item in items] == [other.variants.get().pk] * 24


def test_retyping_a_transcription_keeps_the_glyphs(bring, project, post):
    bring({"p.png": image_bytes(noise(0, (200, 100)))})
    url, box = f"pages/{project.pages.get().pk}/blocks/", "[0, 0, 50, 50]"
    block = post(url, action="save", box=box, position="A1", text='T1 T2?/T3 "two words"').json()
    assert block["text"] == 'T1 T2?/T3 "two words"'
    first, second, _ = Glyph.objects.order_by("reading_order")
    post(url, action="save", id=block["id"], box=box, text="T2 T1")
    assert list(Glyph.objects.order_by("reading_order")) == [second, first]
    assert post(url, action="save", box="[190, 0, 50, 50]").status_code == 400
    post(url.replace("blocks", "glyphs"), action="save", box="[5, 5, 20, 20]", text="T1")
    assert (Glyph.objects.count(), first.outlines.get().source) == (2, "researcher")


def test_transcriptions_from_a_spreadsheet_are_searchable_and_cited(bring, project, post, researcher):
    bring({"scans/folio-3.png": image_bytes(noise(0, (200, 100)))})
    post(f"pages/{project.pages.get().pk}/", shelfmark="Mscr. R 310", folio="3r")
    table = "Page;Block;Signs;Phonetic;Quality;left;top;width;height\nfolio-3;A1;0017 NA?;ka-wa;3;0;0;50;50\n"
    assert (
        "row 3: No page is named" in post("pages/", file=SimpleUploadedFile("t.csv", f"{table}9v;A1;x".encode())).text
    )
    assert not Block.objects.exists()
    post("pages/", file=SimpleUploadedFile("t.csv", table.encode()))

    def found(search):
        return [
            g.sign.code for g in researcher.get(f"/projects/{project.slug}/glyphs/", {"search": search}).context["rows"]
        ]

    searches = ["mscr block:A1 quality:3", "phonetic:ka", "uncertain", "order:2 page:3r", "block:A2"]
    assert list(map(found, searches)) == [["0017", "NA"], ["0017"], ["NA"], ["NA"], []]
    link = f"/glyphs/{Glyph.objects.get(sign__code='NA').pk}/"
    assert f"Mscr. R 310, 3r, block A1, glyph 2: NA?. http://testserver{link}" in researcher.get(link, follow=True).text
    (stranger := Client()).force_login(User.objects.create_user("stranger"))
    assert stranger.get(link).status_code == 404


def test_a_glyph_in_a_campaign_cannot_be_removed(squares, researcher, post):
    first, second = Glyph.objects.all()[:2]
    post(f"glyphs/{first.pk}/", action="delete")
    draft_campaign(researcher, squares, questions=0)
    assert "cannot be removed" in post(f"glyphs/{second.pk}/", action="delete").text
    assert "cannot be removed" in post(f"pages/{second.page_id}/", delete="").text
    assert Glyph.objects.count() == 47


def test_an_empty_side_of_a_new_block_is_not_taken_for_zero(squares, post):
    table = SimpleUploadedFile("t.csv", b"page,block,signs,left,top,width,height\npage.jpg,A1,T1,,10,50,50")
    assert "give its left, top, width and height" in post("pages/", file=table).text
    assert not Block.objects.exists()
