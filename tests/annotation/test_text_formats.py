"""PAGE XML and ALTO as transcription tools and libraries write them."""

import pytest

from annotation.models import Outline, TextRegion
from tests.support.material import image_bytes, noise

PAGE = {"p.png": image_bytes(noise(0, (200, 100)))}


@pytest.fixture
def texts():
    """Of each region in reading order, its own and its lines'."""
    return lambda: [[r.text, *(line.text for line in r.lines.all())] for r in TextRegion.objects.order_by("order")]


def coords(top, height=10):
    return f'<Coords points="0,{top} 80,{top} 80,{top + height} 0,{top + height}"/>'


def reading(words, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{words}</Unicode></TextEquiv>"


def element(tag, *content, custom=""):
    return f'<{tag} custom="{custom}">{"".join(content)}</{tag}>'


def line(top, words):
    return element("TextLine", coords(top), reading(words))


def page(*regions):
    return f'<PcGts><Page imageFilename="p.png">{"".join(regions)}</Page></PcGts>'


def test_page_lines_in_any_region_and_in_the_order_of_transkribus(bring, texts):
    second = element("ImageRegion", line(20, "two"), custom="readingOrder {index:1;}")
    first = element("TableRegion", line(0, "one"), custom=r"readingOrder {index:0;} structure {type:Main\u0020zone;}")
    assert bring(PAGE | {"p.xml": page(second, first)}).result["problems"] == []
    assert (texts(), TextRegion.objects.earliest("order").kind) == ([["", "one"], ["", "two"]], "Main zone")


def test_page_text_of_a_nested_region_comes_once(bring, texts):
    inner = element("TextRegion", line(0, "one"), reading("one"))
    bring(PAGE | {"p.xml": page(element("TextRegion", coords(0, 50), inner, reading("one")))})
    assert texts() == [[""], ["", "one"]]


def test_page_line_outlives_a_missing_outline_and_a_bad_baseline(bring, texts):
    word = element("Word", coords(0), element("Glyph", coords(0), reading("a", 'conf="93"')))
    readings = reading("guess", 'index="1"'), reading("truth", 'index="0"')
    broken = element("TextLine", '<Baseline points="0,5 80"/>', word, *readings, custom="abbrev {offset:0; length:2;}")
    report = bring(PAGE | {"p.xml": page(element("TextRegion", broken))}).result
    assert (texts(), Outline.objects.get().certainty) == ([["", "truth"]], None)
    said = " ".join(report["problems"] + report["notes"])
    assert all(words in said for words in ("1 baselines", "“abbrev”", "further readings", "confidence"))


def test_of_a_pages_stages_the_fullest_is_kept(bring, texts):
    stages = {"1-blocks": [reading("one two")], "2-lines": [line(0, "")], "3-text": [line(0, "one"), line(20, "two")]}
    files = {f"{name}/1.xml": page(element("TextRegion", coords(0, 30), *inner)) for name, inner in stages.items()}
    bring(PAGE | files)
    assert texts() == [["", "one", "two"]]
    assert bring(PAGE | files).result["regions"] == 0


def box(top):
    return f'HPOS="0" VPOS="{top}" WIDTH="80" HEIGHT="10"'


def alto_line(top, attributes="", inner=""):
    return f'<TextLine ID="l{top}" {box(top)} {attributes}><String CONTENT="{top}"/>{inner}</TextLine>'


def alto(blocks, *order):
    references = "".join(f'<ElementRef REF="{name}"/>' for name in order)
    return f"<alto><ReadingOrder>{references}</ReadingOrder><Layout><Page>{blocks}</Page></Layout></alto>"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (alto_line(0, inner='<HYP CONTENT="172"/>'), "0¬"),
        (alto_line(0, inner='<Shape><Polygon POINTS=""/></Shape>'), "0"),
        (alto_line(0, 'BASELINE="None"'), "0"),
        (f'<TextLine><String CONTENT="one" {box(0)}/></TextLine>', "one"),
    ],
)
def test_alto_lines(bring, texts, given, words):
    bring(PAGE | {"p.xml": alto(f"<TextBlock>{given}</TextBlock>")})
    assert texts() == [["", words]]


def test_alto_reading_order_of_lines_and_composed_blocks(bring, texts):
    composed = f'<ComposedBlock ID="c"><TextBlock>{alto_line(40)}</TextBlock></ComposedBlock>'
    blocks = f"<TextBlock>{alto_line(60)}</TextBlock>{composed}<TextBlock>{alto_line(20)}{alto_line(0)}</TextBlock>"
    assert bring(PAGE | {"p.xml": alto(f"{blocks}<TextBlock/>", "l0 l20", "c")}).result["problems"] == []
    assert texts() == [["", "0", "20"], ["", "40"], ["", "60"]]


@pytest.mark.parametrize("name", ["p.png.xml", "p.alto.xml", "p_ALTO.xml"])
def test_alto_that_names_no_image_goes_by_its_own_name(bring, name):
    assert bring(PAGE | {name: alto(f"<TextBlock>{alto_line(0)}</TextBlock>")}).result["lines"] == 1
