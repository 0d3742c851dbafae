import csv
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from scipy import stats

from tests.support.material import zipped

random = np.random.default_rng(0)
HEADER = ["item", "participant", "condition", "rating"]
ROWS = [
    [f"glyph {item}", f"p{rater}", condition, int(np.clip(round(random.normal(mean, 1.2)), 1, 7))]
    for item in range(12)
    for rater in range(8)
    for condition, mean in (("=plain", 3), ("niño <b>", 5))
]


def text(rows, **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


def workbook(rows):
    def cell(value):
        if isinstance(value, int):
            return f"<c><v>{value}</v></c>"
        return f'<c t="inlineStr"><is><t><![CDATA[{value}]]></t></is></c>'

    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r1" Type="{relations}/%s" Target="%s"/></Relationships>'
    sheets = '<sheets><sheet name="Ratings" sheetId="1" r:id="r1"/></sheets>'
    parts = {
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{relations}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
    }
    return zipped(parts)


@pytest.fixture
def compare(tmp_path):
    def run(content, *options, name="ratings.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command("compare", tmp_path / name, "--json", *options, stdout=(output := io.StringIO()))
        return json.loads(output.getvalue())

    return run


@pytest.mark.once
def test_the_real_command_reports_ks_and_a_verdict(installation, tmp_path):
    (tmp_path / "ratings.csv").write_text(text([HEADER, *ROWS]), "utf-8")
    report = installation.report("compare", tmp_path / "ratings.csv")
    (only,) = report["comparisons"]
    ks = stats.ks_2samp(*([row[3] for row in ROWS if row[2] == only[side]] for side in "ab"))
    assert (only["ks_statistic"], only["ks_p"]) == (ks.statistic, ks.pvalue)
    assert only["paired_p"] < 0.001
    assert report["verdict"].startswith("Raters found niño <b> better than =plain")


SAVED = {
    "semicolons.csv": text([HEADER, *ROWS], delimiter=";"),
    "marked.csv": text([HEADER, *ROWS]).encode("utf-8-sig"),
    "unicode.txt": text([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "capitals.csv": text([["Item", "PARTICIPANT", " Condition", "Rating "], *ROWS]),
    "gaps.csv": text([[], HEADER, [], *ROWS[:9], [""] * 4, *ROWS[9:], []]),
    "titled.csv": text([["Ratings, spring study"], [], HEADER, *ROWS]),
    "decimals.csv": text([HEADER, *([*row[:3], f"{row[3]},0"] for row in ROWS)], delimiter=";"),
    "accents.csv": text([HEADER, *ROWS]).replace("ñ", "n\N{COMBINING TILDE}", 3),
    "reordered.csv": text(row[::-1] for row in [HEADER, *ROWS]),
    "sheet.xlsx": workbook([["Ratings"], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(compare, name):
    assert compare(SAVED[name], name=name) == compare(text([HEADER, *ROWS]))


PAIRS = "item,participant,a,b,preference\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            text([["Title"], HEADER, [], ROWS[0], [*ROWS[1][:3], 8]]),
            "row 5: the rating “8” is not a whole number from 1",
        ),
        (text([HEADER, [*ROWS[1][:3], 3.5]]), "row 2: the rating “3.5”"),
        (text([HEADER, [*ROWS[1][:3], ""]]), "row 2: the column rating is empty"),
        (text([HEADER, ["", "p", "a", 1]]), "row 2: the column item is empty"),
        (text([HEADER, ROWS[0]]), "takes 2 to 30 conditions"),
        (text([HEADER, ["g", "p", "Net", 1], ["g", "p", "net", 1]]), "Spell each condition one way"),
        (text([HEADER]), "no rows"),
        ("item,participant,score\n1,2,3", "needs one of these sets of columns"),
        (PAIRS + "g,p,x,y,3", "row 2: the preference “3” is not a whole number from -2 to 2"),
        (PAIRS + "g,p,x,x,1", "row 2: a and b are both"),
    ],
    ids=range(10),
)
def test_bad_tables_are_refused_with_the_cause(compare, tmp_path, content, message):
    with pytest.raises(CommandError, match=message):
        compare(content, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_another_scale(compare):
    report = compare(text([HEADER, ["g", "p", "a", 0], ["g", "p", "b", 10]]), "--scale", "0", "10")
    assert [(each["mean"], each["positive"]) for each in report["conditions"]] == [(0, 0), (10, 1)]
    assert report["verdict"].startswith("Too few") and report["comparisons"][0]["paired_p"] is None


def test_pairs_are_ranked(compare):
    rows = [
        (g, p, *pair) for g in range(9) for p in range(9) for pair in (("x", "y", "−1"), ("x", "z", 2), ("z", "y", -1))
    ]
    report = compare(PAIRS + text(rows))
    assert [rank["condition"] for rank in report["ranking"]] == ["y", "x", "z"]
    assert "y better than x and z; x better than z" in report["verdict"]


def test_the_files_stand_alone_and_keep_text_as_text(compare, tmp_path):
    compare(text([[*HEADER, "simulated"], *([*row, "yes"] for row in ROWS)]), "--out", out := tmp_path / "out")
    html = (out / "report.html").read_text("utf-8")
    assert "niño &lt;b&gt;" in html and "<b>" not in html and "simulated raters" in html
    assert not re.search(r"<(script|link)|(src|href)=", html)
    (row,) = csv.DictReader(io.StringIO((out / "comparisons.csv").read_text("utf-8-sig")))
    assert (row["a"], row["simulated"]) == ("'=plain", "yes")
    figures = [" ".join(ElementTree.parse(path).getroot().itertext()) for path in out.glob("*.svg")]
    assert len(figures) == 3 and all("niño <b>" in each and "simulated" in each for each in figures)
