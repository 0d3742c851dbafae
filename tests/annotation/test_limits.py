"""Files at their true limits, given to the command in a process that may have 1 GB and a minute of CPU."""

import io
import json
import struct
import sys
import zipfile

import openpyxl
import pytest

from annotation.formats.sources import MAX_FILES
from tests.annotation.test_importing import PAGE, one_page, vast_png
from tests.support.material import zipped

CAPPED = """import resource, runpy
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
runpy.run_module("glyphlab", run_name="__main__")"""
pytestmark = pytest.mark.once


@pytest.fixture
def capped(installation):
    installation.command = [sys.executable, "-c", CAPPED]
    installation.environment["OPENBLAS_NUM_THREADS"] = "1"  # its buffers for each core count against the cap
    return installation


def sheet_with_a_stray_cell():
    openpyxl.Workbook().save(saved := io.BytesIO())
    stray, plain = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>', zipfile.ZipFile(saved)
    return zipped({name: plain.read(name).replace(b"</sheetData>", stray) for name in plain.namelist()})


def test_files_past_the_limits_are_named_and_the_rest_imported(capped, tmp_path):
    def coco_with(segmentation):
        return json.dumps(one_page({"segmentation": segmentation})["a.json"])

    files = {
        "vast.png": (vast_png(), "limit is 250 megapixels"),
        "deep.json": (b"[" * 10**7, "nested too deeply"),
        "deep.xml": (b"<a>" * 10**7, "more than 100 levels"),
        "vertices.json": (coco_with([[1, 2] * 2_000_000]), "more than 100,000 vertices"),
        "mask.json": (coco_with({"size": [10**5, 10**5], "counts": [0, 10**10]}), "250 megapixels"),
        "stray.xlsx": (sheet_with_a_stray_cell(), "limit is 20,000,000 cells"),
        "zeros.png": (bytes(60 * 10**6), "more than 200 times its size"),
    }
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, (content, _) in (files | {"p.png": (PAGE, "")}).items():
            archive.writestr(name, content)
    report = capped.report("import", tmp_path / "set.zip", "--project", "p")
    assert (report["pages"], report["glyphs"]) == (1, 0)
    for name, (_, cause) in files.items():
        assert any(problem.startswith(name) and cause in problem for problem in report["problems"]), name


def claiming(size, entries):
    """A zip whose list says that each entry unpacks to this size."""
    packed = zipped({f"{number}.png": b"" for number in range(entries)})
    first, *listed = packed.split(b"PK\1\2")
    return b"PK\1\2".join([first, *(entry[:20] + struct.pack("<I", size) + entry[24:] for entry in listed)])


def of_many_entries():
    """A zip whose list is its one entry over and over."""
    packed, count = zipped({"a.png": b""}), MAX_FILES + 1
    start = packed.index(b"PK\1\2")
    listing = packed[start:-22] * count
    end = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, 45, 45, 0, 0, count, count, len(listing), start)
    locator = struct.pack("<4sLQL", b"PK\6\7", 0, start + len(listing), 1)
    return packed[:start] + listing + end + locator + b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: claiming(4 * 10**9, 26), "unpacks to more than 100 GB"),
        (of_many_entries, "holds more than 1,200,000 files"),
    ],
    ids=["size", "entries"],
)
def test_archives_past_the_limits_are_refused(capped, tmp_path, make, cause):
    (tmp_path / "set.zip").write_bytes(make())
    assert cause in capped.refusal("import", tmp_path / "set.zip", "--project", "p")
