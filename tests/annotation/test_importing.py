"""Images, archives and their limits, through the dashboard and the command."""

import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from PIL import Image

from annotation import tiles
from annotation.copying import copy_material
from annotation.crops import stored_image
from annotation.formats import sources
from annotation.models import Glyph, Sign
from glyphlab.jobs.running import claim, execute
from glyphlab.projects import create_project
from tests.support.material import coco, image_bytes, noise, run_queued, squares, zipped

PAGE = image_bytes(noise(0, (100, 80)))
BOX = {"bbox": [10, 10, 20, 30]}


def one_page(*annotations, reference="p.png"):
    return {"p.png": PAGE, "a.json": coco({reference: (100, 80)}, [(reference, "A", fields) for fields in annotations])}


def test_a_second_import_adds_nothing(bring, project):
    first, second = bring(squares()).result, bring(squares()).result
    assert [first[key] for key in ("pages", "signs", "glyphs", "problems")] == [1, 2, 48, []]
    assert [second[key] for key in ("pages", "signs", "glyphs", "already_there")] == [0, 0, 0, 48]


@pytest.mark.parametrize("sides", [("", ""), ("set/train/", "set/test/")])
def test_class_folders_keep_case_script_and_split(bring, project, sides):
    codes = ["ka", "KA", "0017", "1E2", "NA", "ក", "𓀀"]
    files = {f"{sides[i % 2]}{code}/{i}.png": image_bytes(noise(i)) for i, code in enumerate(codes)}
    clutter = {"__MACOSX/ka/._0.png": b"x", "ka/Thumbs.db": b"x", ".DS_Store": b"x"}
    report = bring(files | clutter).result
    assert (report["problems"], report["notes"]) == ([], [])
    assert set(Sign.objects.values_list("code", flat=True)) == set(codes)
    assert set(project.pages.values_list("split", flat=True)) == ({"train", "test"} if sides[0] else {""})


def test_names_survive_a_zip_that_does_not_declare_utf8(bring):
    packed = zipped({"xxx/1.png": image_bytes(noise(1)), "b/2.png": image_bytes(noise(2))})
    bring(packed.replace(b"xxx/", "ក/".encode()))
    assert set(Sign.objects.values_list("code", flat=True)) == {"ក", "b"}


def test_what_is_broken_is_named_and_the_rest_imported(bring, areas):
    broken = {"torn.png": PAGE[:200], "notes.json": b"{", "inner.zip": b"PK", "empty.jpg": b""}
    problems = " ".join(bring(one_page(BOX, {"bbox": "x"}, {"bbox": [500, 500, 5, 5]}) | broken).result["problems"])
    assert areas() == [("A", 600)]
    assert all(words in problems for words in [*broken, "entry 2 of annotations", "no area inside"])


@pytest.mark.parametrize(
    "reference", ["C:\\scans\\P.PNG", "https://example.org/a/p.png?size=2", "../../p.png", "p.tif", "0a1b2c3d-p.png"]
)
def test_images_that_moved_are_found(bring, reference):
    assert bring(one_page(BOX, reference=reference)).result["glyphs"] == 1


def test_a_reference_or_link_never_leaves_the_folder(installation, tmp_path):
    (folder := tmp_path / "set").mkdir()
    (tmp_path / "outside.png").write_bytes(image_bytes(noise(5)))
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    files = one_page(BOX) | {"b.json": coco({"../outside.png": (24, 20), str(tmp_path / "outside.png"): (24, 20)}, [])}
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(folder)
    report = installation.report("import", folder, "--project", "p")
    assert (report["pages"], report["glyphs"], len(report["problems"])) == (1, 1, 3)
    assert "no file or folder" in installation.refusal("import", tmp_path / "absent", "--project", "q")
    out = tmp_path / "out"
    assert installation.report("export", "--project", "p", "--format", "coco", "--out", out)["glyphs"] == 1
    assert "there already" in installation.refusal("export", "--project", "p", "--format", "coco", "--out", out)


def test_the_check_writes_nothing_until_it_is_confirmed(researcher, project):
    url = f"/projects/{project.slug}/import/"
    uploads = [SimpleUploadedFile("1.png", image_bytes(noise(seed))) for seed in (1, 2)]
    researcher.post(url, {"file": uploads, "path": ["a/1.png", "b/1.png"], "check": "true", "credit": "A library"})
    check = run_queued()
    assert "2 pages, 2 signs and 2 glyphs" in researcher.get(url).text
    assert not project.pages.exists()
    researcher.post(f"{url}{check.pk}/", {"as_pages": "on"})
    assert "not waiting" in researcher.post(f"{url}{check.pk}/", follow=True).text
    assert (run_queued().result["pages"], Glyph.objects.count(), project.pages.first().credit) == (2, 0, "A library")


def test_every_kind_of_image_comes_in_upright_and_in_eight_bits(bring, project):
    turned = Image.Exif()
    turned[0x112] = 6
    sheets = [Image.new("L", (30, 20), tone) for tone in (10, 200)]
    files = {
        "turned.jpg": image_bytes(Image.new("RGB", (30, 20), "red"), "JPEG", exif=turned),
        "deep.tif": image_bytes(Image.fromarray(np.full((20, 30), 32896, np.uint16)), "TIFF"),
        "print.tif": image_bytes(Image.new("CMYK", (30, 20), (255, 0, 0, 0)), "TIFF"),
        "clear.webp": image_bytes(Image.new("RGBA", (30, 20)), "WEBP", lossless=True),
        "two.tif": image_bytes(sheets[0], "TIFF", save_all=True, append_images=sheets[1:]),
        "two.pdf": image_bytes(sheets[0], "PDF", save_all=True, append_images=sheets[1:], resolution=200),
    }
    assert bring(files).result["problems"] == []
    seen = {
        page.name: (page.width, page.height, *stored_image(page.image).getpixel((5, 5))) for page in project.pages.all()
    }
    expected = {
        "turned.jpg": (20, 30, 255, 0, 0),
        "deep.tif": (30, 20, 128, 128, 128),
        "print.tif": (30, 20, 0, 255, 255),
    }
    expected["clear.webp"] = (30, 20, 255, 255, 255)
    for name in ("two.tif", "two.pdf"):
        expected |= {f"{name}, page 1": (30, 20, 10, 10, 10), f"{name}, page 2": (30, 20, 200, 200, 200)}
    assert seen == {name: pytest.approx(values, abs=1) for name, values in expected.items()}
    assert bring(files).result["pages"] == 0


@pytest.mark.parametrize("stored_from", [1, 10**9])
def test_tiles_and_crops_show_the_page(bring, researcher, project, monkeypatch, stored_from):
    monkeypatch.setattr(tiles, "STORED_FROM_PIXELS", stored_from)
    image = Image.new("RGB", (1300, 700), "white")
    image.paste("blue", (1024, 512, 1300, 700))
    bring({"big.png": image_bytes(image)})
    url = f"/projects/{project.slug}/pages/{project.pages.get().pk}/"
    corner, whole, crop = (
        Image.open(io.BytesIO(researcher.get(url + name).content))
        for name in ("tiles/0-2-1.jpg", "tiles/2-0-0.jpg", "1000,500,200,100.jpg")
    )
    assert (corner.size, whole.size, crop.size) == ((276, 188), (325, 175), (200, 100))
    assert [picture.getpixel((100, 50))[0] < 20 for picture in (corner, whole, crop)] == [True, False, True]
    assert researcher.get(url + "tiles/0-3-0.jpg").status_code == 404


def vast_png():
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + PAGE[24:29]
    return PAGE[:12] + header + struct.pack(">I", zlib.crc32(header)) + PAGE[33:]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"vast.png": vast_png()}, "limit is 250 megapixels"),
        ({"deep.json": b"[" * 100_000}, "nested too deeply"),
        ({"deep.xml": b"<a>" * 100_000}, "more than 100 levels"),
        ({"e.xml": b'<!DOCTYPE a [<!ENTITY e "text">]><alto>&e;</alto>'}, "never expanded"),
        (one_page({"segmentation": [[1, 2] * 100_001]}), "more than 100,000 vertices"),
        (one_page({"segmentation": [np.random.default_rng(0).random(4000).tolist()]}), "crosses itself"),
        (one_page({"segmentation": {"size": [10**6, 10**6], "counts": [0, 5]}}), "megapixels"),
        (one_page({"segmentation": {"size": [80, 100], "counts": [7000, 7000]}}), "more pixels than"),
    ],
)
def test_limits_are_named(bring, files, cause):
    assert cause in " ".join(bring({"p.png": PAGE} | files).result["problems"])


def test_archives_past_their_limits_leave_nothing(bring, project, monkeypatch):
    monkeypatch.setattr(sources, "LARGE", 10**6)
    before = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.png", bytes(2 * 10**6))
    assert "more than 200 times its size" in bring(packed.getvalue()).message
    monkeypatch.setattr(sources, "MAX_FILES", 1)
    assert "more than 1 files" in bring(squares()).message
    assert "not a zip file" in bring(b"nothing").message
    assert {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()} == before


def test_removing_a_page_deletes_the_files_that_no_other_has(
    bring, researcher, project, owner, monkeypatch, django_capture_on_commit_callbacks
):
    def stored():
        return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}

    def remove(page):
        with django_capture_on_commit_callbacks(execute=True):
            researcher.post(f"/projects/{page.project.slug}/pages/{page.pk}/", {"delete": ""})

    monkeypatch.setattr(tiles, "STORED_FROM_PIXELS", 1)
    before, sheets = stored(), [noise(seed, (600, 20)) for seed in (1, 2)]
    bring({"two.tif": image_bytes(sheets[0], "TIFF", save_all=True, append_images=sheets[1:])})
    copy_material(project, copy := create_project("Copy", owner))
    everything = stored()
    for page in project.pages.all():
        remove(page)
    assert stored() == everything
    remove(copy.pages.earliest("pk"))
    assert before < stored() < everything
    assert settings.MEDIA_ROOT / copy.pages.get().original in stored()
    remove(copy.pages.get())
    assert stored() == before


def test_an_import_that_loses_the_database_keeps_its_upload_for_the_next_attempt(researcher, project, monkeypatch):
    def lost(*arguments):
        raise OperationalError("the server closed the connection")

    researcher.post(f"/projects/{project.slug}/import/", {"file": SimpleUploadedFile("set.zip", zipped(squares()))})
    with monkeypatch.context() as patch:
        patch.setattr("annotation.importing.jobs.import_collection", lost)
        execute(claim(project.jobs.get().pk), may_repeat=True)
    assert run_queued().result["glyphs"] == 48
