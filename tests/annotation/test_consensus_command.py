import csv
import io
import json

import pytest
import shapely
from django.core.management import CommandError, call_command

ROWS = [
    ["item", "participant", "polygon"],
    ["007", "a", "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"],
    ["007", "b", "POLYGON ((2 0, 12 0, 12 10, 2 10))"],  # left open
    ["ñ", "a", "POLYGON ((0 0, 10 10, 10 0, 0 10, 0 0))"],  # a bow-tie
]
TRUTH = 'item,polygon\n007,"POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"\nñ,"POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"\n'


def saved(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def consensus(tmp_path, content, *arguments):
    (tmp_path / "judgments.csv").write_bytes(content)
    (tmp_path / "truth.csv").write_text(TRUTH)
    out = io.StringIO()
    call_command(
        "consensus", tmp_path / "judgments.csv", "--truth", tmp_path / "truth.csv", "--json", *arguments, stdout=out
    )
    return json.loads(out.getvalue())


@pytest.mark.parametrize(
    "content",
    [
        saved(ROWS),
        saved(ROWS, ";", "utf-8-sig"),
        saved(ROWS, "\t", "utf-16"),
        saved([["My study"], [], ["Item", " PARTICIPANT", "Polygon"], *ROWS[1:3], ["", "", ""], ROWS[3]]),
    ],
)
def test_a_table_gives_the_same_result_however_it_was_saved(tmp_path, content):
    report = consensus(tmp_path, content)
    assert (report["items"], report["judgments"], report["mean_iou"]) == (2, 3, pytest.approx((0.8 + 0.5) / 2))


def test_the_outlines_can_be_kept(tmp_path):
    consensus(tmp_path, saved(ROWS), "--out", tmp_path / "fused.csv")
    first, _ = csv.DictReader(io.StringIO((tmp_path / "fused.csv").read_text()))
    assert first["item"] == "007"
    assert shapely.from_wkt(first["polygon"]).equals(shapely.box(2, 0, 10, 10))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["item", "polygon"]], "no header row with the columns item, participant, polygon"),
        (ROWS[:1], "has no judgments"),
        ([*ROWS, ["8", "a", "a circle"]], "row 5: “a circle” is not a polygon"),
        ([*ROWS, ["8", "", ROWS[1][2]]], "row 5: the participant is missing"),
        ([*ROWS, ["8", "a", "POLYGON ((0 0, inf 0, 1 1, 0 0))"]], "row 5: a coordinate is not a usable number"),
        ([ROWS[0], ["8", *ROWS[1][1:]]], "names none of the items"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, rows, cause):
    with pytest.raises(CommandError, match=cause):
        consensus(tmp_path, saved(rows))
