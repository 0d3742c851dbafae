"""Each format's reader and writer."""

import io
import json
import math
from base64 import b64encode

import numpy as np
import pytest
import shapely
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as run_lengths
from pycocotools.coco import COCO

from annotation.formats import shapes
from annotation.formats.masks import pixels_in, pixels_in_each, rows_of_runs, trace, unpack_counts
from annotation.formats.pictures import small_png
from annotation.geometry import Box, overlap
from annotation.models import Glyph, Outline, Sign, TextLine
from annotation.outlines import current_outlines
from glyphlab.projects import create_project
from tests.support.material import coco, image_bytes, noise

PAGE = {"p.png": image_bytes(noise(0, (200, 100)))}
CIRCLE = round(math.pi * 100, 1)
MASKS = arrays(bool, (9, 12)).filter(np.any)


@given(MASKS)
def test_run_lengths_and_tracing_are_exact(pixels):
    counts = unpack_counts(run_lengths.encode(np.asfortranarray(pixels))["counts"].decode())
    columns, left = rows_of_runs(counts, 9, 12)
    region = trace(columns.T, left)
    assert region.is_valid
    assert region.area == pixels.sum()
    assert (pixels_in(region, Box(0, 0, 12, 9)) == pixels).all()


@given(MASKS)
def test_one_ring_keeps_holes_and_pieces(pixels):
    region = shapely.transform(trace(pixels), lambda xy: xy @ [[1.1, 0.3], [-0.2, 0.9]])
    if region.is_valid:
        assert overlap(shapes.polygon(shapes.one_ring(region)), region).iou > 0.9999


def test_the_cuts_to_an_ink_masks_specks_do_not_count_as_crossings(monkeypatch):
    monkeypatch.setattr(shapes, "MAX_CROSSINGS", 5)
    region = trace(np.random.default_rng(0).random((20, 20)) > 0.6)
    assert overlap(shapes.polygon(shapes.one_ring(region)), region).iou > 0.9999


def test_coco_shapes(bring, areas):
    fields = {
        "tie": {"segmentation": [[0, 0, 20, 20, 20, 0, 0, 20]]},
        "two": {"segmentation": [[0, 0, 10, 0, 10, 10], [50, 0, 60, 0, 60, 10]]},
        "runs": {"segmentation": {"size": [100, 200], "counts": [110, 5, 95, 5, 19785]}},
        "box": {"segmentation": [], "bbox": [190, 0, 20, 10]},
    }
    bring(PAGE | {"a.json": coco({"p.png": (200, 100)}, [("p.png", *pair) for pair in fields.items()])})
    assert areas() == [("box", 100), ("runs", 10), ("tie", 200), ("two", 100)]


def test_labelme(bring, areas):
    drawn = [
        {"label": "circle", "shape_type": "circle", "points": [[50, 50], [56, 58]]},
        {"label": "two", "shape_type": "rectangle", "points": [[10, 10], [0, 0]], "group_id": 0},
        {"label": "two", "points": [[20, 0], [30, 0], [30, 10]], "group_id": 0},
        {"label": "dot", "shape_type": "point", "points": [[1, 1]]},
    ]
    report = bring(
        {"a.json": {"shapes": drawn, "imagePath": "gone.png", "imageData": b64encode(PAGE["p.png"]).decode()}}
    )
    assert areas() == [("circle", CIRCLE), ("two", 150)]
    assert report.result["problems"] == ["a.json: left out 1 of the shape “point”, which has no area."]


def test_via_json_and_csv_agree(bring, areas):
    shape, label = {"name": "ellipse", "cx": 50, "cy": 50, "rx": 20, "ry": 5, "theta": 1}, {"glyph": "0017"}
    image = {"filename": "p.png", "regions": [{"shape_attributes": shape, "region_attributes": label}]}
    cells = ";".join('"{}"'.format(json.dumps(cell).replace('"', '""')) for cell in (shape, label))
    table = f"#filename;region_shape_attributes;region_attributes\np.png;{cells}\n".encode("utf-16")
    report = bring(PAGE | {"a.json": {"_via_img_metadata": {"p": image}}, "b.csv": table}).result
    assert (areas(), report["already_there"]) == ([("0017", CIRCLE)], 1)


def test_cvat(bring, areas):
    xml = """<annotations><image name="p.png" width="200" height="100">
      <mask label="mask" rle="1, 4, 1" left="5" top="7" width="3" height="2"/>
      <box label="turned" xtl="40" ytl="45" xbr="60" ybr="55" rotation="90"/><tag label="x"/></image></annotations>"""
    assert "“tag”" in bring(PAGE | {"a.xml": xml}).result["problems"][0]
    assert areas() == [("mask", 4), ("turned", 200)]
    assert [o.region.bounds for o in Outline.objects.order_by("pk")] == [(5, 7, 8, 9), (45, 40, 55, 60)]


def test_label_studio(bring, areas):
    # Four values a pixel: a clear row, then ten painted pixels.
    runs = "".join(f"111{count - 1:016b}{value:08b}" for count, value in ((800, 0), (40, 255)))
    bits = f"{840:032b}{7:05b}" + "".join(f"{size - 1:04b}" for size in (3, 4, 8, 16)) + runs
    brush = list(int(bits + "0" * (-len(bits) % 8), 2).to_bytes(math.ceil(len(bits) / 8)))
    values = [
        {"x": 10, "y": 10, "width": 10, "height": 10, "rotation": 90, "rectanglelabels": ["box"]},
        {"x": 50, "y": 50, "radiusX": 5, "radiusY": 10, "ellipselabels": ["round"]},
        {"rle": brush, "brushlabels": ["brush"]},
    ]
    results = [{"id": i, "original_width": 200, "original_height": 100, "value": v} for i, v in enumerate(values)]
    task = {"data": {"image": "/data/upload/1/0a1b2c3d-p.png"}, "annotations": [{"result": results}]}
    bring(PAGE | {"a.json": json.dumps([task])})
    assert areas() == [("box", 200), ("brush", 10), ("round", CIRCLE)]
    assert [o.region.bounds for o in Outline.objects.order_by("pk")][::2] == [(10, 10, 20, 30), (0, 1, 10, 2)]


ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#"><Description><MeasurementUnit>mm10</MeasurementUnit>
</Description><Layout><Page WIDTH="400" HEIGHT="200">
<TextBlock ID="b"><TextLine HPOS="0" VPOS="0" WIDTH="80" HEIGHT="20">
<String CONTENT="cafe\u0301"><Glyph CONTENT="c" HPOS="0" VPOS="0" WIDTH="10" HEIGHT="20" GC="0.5"/></String><SP/>
<String CONTENT="no"/><HYP CONTENT="-"/></TextLine></TextBlock></Page></Layout></alto>"""


def test_alto_in_and_page_out(bring, take, areas, owner):
    bring(PAGE | {"p.xml": ALTO})
    assert (areas(), Outline.objects.get().certainty) == ([("c", 50)], 0.5)
    assert bring(PAGE | {"p.xml": ALTO}).result["lines"] == 0
    assert bring(take("page"), to=create_project("Copy", owner)).result["problems"] == []
    assert [(line.text, shapely.from_wkt(line.geometry).area) for line in TextLine.objects.all()] == [
        ("café no-", 400)
    ] * 2


@pytest.mark.parametrize("ink", [0, 255])
def test_ink_masks_of_either_polarity(bring, areas, project, ink):
    mask = Image.new("L", (200, 100), 255 - ink)
    mask.paste(ink, (10, 10, 30, 30))
    mask.paste(255 - ink, (15, 15, 25, 25))
    report = bring(PAGE | {"masks/p.png": image_bytes(mask), "masks/ring/p.png": image_bytes(mask)}).result
    assert (areas(), report["masks"], report["pages"], Outline.objects.get().shape) == ([("ring", 300)], 1, 1, "ink")


@pytest.fixture
def awkward(bring, project):
    """Small glyphs with holes and pieces, signs that no file system likes, and all that a scholar cites."""
    bring(PAGE)
    page, catalog, other = project.pages.get(), project.catalogs.create(name="A"), project.catalogs.create(name="B")
    project.pages.update(shelfmark="Mscr. R 310", rights="CC0", split="test")
    block = page.blocks.create(left=0, top=0, width=90, height=60, position="A1")
    codes = ["ka", "KA", "=1+1", "'=x", "../x", "CON", "train", "𓀀 <&>", "0017"]
    for index, sign in enumerate([*(catalog.signs.create(code=code) for code in codes), other.signs.create(code="ka")]):
        centre = shapely.Point(10.3 + 20 * index, 20.6)
        region = (
            centre.buffer(6).difference(centre.buffer(2.5)).union(shapely.box(20 * index + 5, 30, 20 * index + 7.5, 33))
        )
        glyph = page.glyphs.create(
            sign=sign, block=block, phonetic="k'a", quality=0, uncertain=True, reading_order=index
        )
        glyph.outlines.create(geometry=region.wkt, source="simulated", certainty=0.75)
    return project


@pytest.mark.parametrize("format", ["coco", "label-studio", "page", "masks", "folders", "masked-folders"])
def test_export_and_import_again(awkward, bring, take, owner, format):
    files, copy = take(format), create_project("Copy", owner)
    assert len({name.casefold() for name in files}) == len(files)
    assert bring(files, to=copy).result["problems"] == []

    def by_sign(project):
        return {(o.glyph.sign.catalog.name == "B", o.glyph.sign.code): o for o in current_outlines(project)}

    before, after = by_sign(awkward), by_sign(copy)
    assert before.keys() == after.keys()
    for key, outline in after.items() if "folders" not in format else ():
        glyph = outline.glyph
        assert overlap(outline.region, before[key].region).iou > 0.999
        assert (outline.source, outline.certainty, glyph.phonetic, glyph.quality) == ("simulated", 0.75, "k'a", 0)
        assert (glyph.uncertain, glyph.block.position) == (True, "A1")


@pytest.mark.parametrize("format", ["coco", "label-studio", "page"])
def test_transcriptions_and_unused_signs_survive(awkward, bring, take, owner, format):
    Outline.objects.filter(glyph__sign__code="CON").delete()
    Glyph.objects.filter(sign__code="0017").delete()
    bring(take(format), to=(copy := create_project("Copy", owner)))
    assert Sign.objects.filter(catalog__project=copy).count() == 10
    assert Glyph.objects.get(page__project=copy, outlines=None).block.position == "A1"
    assert copy.pages.values_list("shelfmark", "rights", "split").get() == ("Mscr. R 310", "CC0", "test")


@pytest.mark.parametrize("format", ["coco", "label-studio", "page", "masks"])
def test_an_export_adds_nothing_to_its_own_project(awkward, bring, take, format):
    Outline.objects.filter(glyph__sign__code="CON").delete()
    scans = {f"{folder}/scan.tif": image_bytes(noise(seed), "TIFF") for seed, folder in enumerate("ab")}
    assert bring(scans).result["pages"] == 2
    files, lost = take(format), Glyph.objects.filter(sign__code="0017").delete()[1]["annotation.Glyph"]
    report = bring(files).result
    assert (report["pages"], report["glyphs"], report["problems"]) == (0, lost, [])


@pytest.mark.parametrize("name", ["test", "val_01", "leaf_gt"])
def test_masks_come_back_whatever_their_page_is_called(awkward, bring, take, owner, name):
    awkward.pages.update(name=name)
    assert bring(take("masks"), to=create_project("Copy", owner)).result["glyphs"] == Outline.objects.count() / 2


def test_a_glyph_with_the_same_code_in_two_catalogs_comes_back_in_both(awkward, bring, take, owner):
    for sign in Sign.objects.filter(code="ka"):
        Glyph.objects.create(page=awkward.pages.get(), sign=sign, reading_order=1)
    files, copy = take("coco"), create_project("Copy", owner)
    assert [bring(files, to=copy).result["glyphs"] for _ in range(2)] == [12, 0]


def test_page_keeps_an_odd_kind_of_region_and_takes_no_split_from_a_pages_name(bring, take, project, owner):
    bring({"test.png": PAGE["p.png"]})
    project.pages.get().text_regions.create(order=1, kind="gloss; {red} \\u0041", geometry=shapely.box(0, 0, 9, 9).wkt)
    bring(take("page"), to=(copy := create_project("Copy", owner)))
    assert copy.pages.values_list("split", "text_regions__kind").get() == ("", "gloss; {red} \\u0041")


def test_web_annotations_give_a_sliver_a_box_and_an_empty_line_no_body(bring, take, project):
    bring(PAGE | {"p.xml": page_xml(f"<TextRegion>{line_xml(0, '')}</TextRegion>")})
    bring(PAGE | {"a.json": coco({"p.png": (200, 100)}, [("p.png", "A", {"bbox": [3.1, 5, 0.3, 9]})])})
    [annotation] = json.loads(take("web-annotations")["annotations/1.json"])["items"]
    assert annotation["target"]["selector"][0]["value"] == "xywh=3,5,1,9"


def test_pycocotools_loads_our_coco_and_sees_the_holes(awkward, take, tmp_path):
    (tmp_path / "a.json").write_bytes(take("coco")["annotations.json"])
    theirs = COCO(tmp_path / "a.json")
    pixels = theirs.annToMask(theirs.dataset["annotations"][0])
    assert (len(theirs.anns), pixels[20, 10], pixels[20, 14], pixels[31, 6]) == (10, 0, 1, 1)


def test_a_formula_leaves_as_text(awkward, take):
    assert b",'=1+1," in take("glyphs")["glyphs.csv"]


def test_coco_as_smaller_tools_write_it(bring, areas):
    content = coco({"p.png": (200, 100)}, [("p.png", "pairs", {"segmentation": [[0, 0], [10, 0], [10, 10]]})])
    content["annotations"].append({"image_id": "0", "segmentation": [20, 0, 40, 0, 40, 10], "attributes": ["a"]})
    assert bring(PAGE | {"a.json": content}).result["problems"] == []
    assert areas() == [("pairs", 50), ("unlabelled", 100)]


def test_labelme_xml_and_pascal_voc(bring, areas):
    points = "".join(f"<pt><x>\n{x}\n</x><y>{y}</y></pt>" for x, y in ((0, 0), (10, 0), (10, 10)))
    xml = f"""<annotation><filename>p.png</filename><object><name>a</name><polygon>{points}</polygon></object>
      <object><name>gone</name><deleted>1</deleted><polygon>{points}</polygon></object>
      <object><name>b</name><bndbox><xmin>5</xmin><ymin>5</ymin><xmax>9</xmax><ymax>7</ymax></bndbox></object>
    </annotation>"""
    assert bring(PAGE | {"a.xml": xml}).result["problems"] == []
    assert areas() == [("a", 50), ("b", 8)]


def test_label_studios_ocr_template_and_its_renamed_upload(bring, areas):
    box = {"x": 10, "y": 10, "width": 10, "height": 10, "original_width": 200, "original_height": 100}
    task = {"ocr": "/data/upload/1/0a1b2c3d-folio_1_r.png", "annotation_id": 1, "bbox": [box]}
    task["label"] = [box | {"labels": ["T1"]}]
    bring({"Folio 1 (r).png": PAGE["p.png"], "a.json": json.dumps([task])})
    assert areas() == [("T1", 200)]


def line_xml(top, words, custom=""):
    coords = f'<Coords points="0,{top} 80,{top} 80,{top + 10} 0,{top + 10}"/>'
    return f'<TextLine custom="{custom}">{coords}<TextEquiv><Unicode>{words}</Unicode></TextEquiv></TextLine>'


def page_xml(content):
    return f'<PcGts><Page imageFilename="p.png" imageWidth="200" imageHeight="100">{content}</Page></PcGts>'


def test_page_with_nested_groups_a_table_and_a_regions_own_text(bring, project):
    xml = page_xml(f"""<ReadingOrder><OrderedGroup><RegionRefIndexed index="0" regionRef="a"/>
      <RegionRefIndexed index="1" regionRef="table"/>
      <OrderedGroupIndexed index="2"><RegionRefIndexed index="0" regionRef="b"/></OrderedGroupIndexed>
      </OrderedGroup></ReadingOrder>
      <TextRegion id="b">{line_xml(60, "")}<TextEquiv><Unicode>whole</Unicode></TextEquiv></TextRegion>
      <TableRegion id="table"><TableCell id="c">{line_xml(40, "cell")}</TableCell></TableRegion>
      <TextRegion id="a">{line_xml(20, "two", "readingOrder {index:1;}")}{line_xml(0, "one", "readingOrder {index:0;}")}
      </TextRegion>""")
    assert bring(PAGE | {"p.xml": xml}).result["problems"] == []
    regions = project.pages.get().text_regions.all()
    assert [[r.text, *(line.text for line in r.lines.all())] for r in regions] == [
        ["", "one", "two"],
        ["", "cell"],
        ["whole", ""],
    ]


def test_a_line_never_comes_in_twice(bring):
    both = {"page/p.xml": page_xml(f"<TextRegion>{line_xml(0, 'first')}</TextRegion>")}
    both["alto/p.xml"] = ALTO.replace('WIDTH="80"', 'WIDTH="150"')
    assert "left out 1 lines" in bring(PAGE | both).result["problems"][0]
    later = page_xml(f"<TextRegion>{line_xml(1, 'corrected')}{line_xml(30, 'new')}</TextRegion>")
    assert "the page has already" in bring(PAGE | {"p.xml": later}).result["problems"][0]
    assert [line.text for line in TextLine.objects.all()] == ["first", "new"]


@given(arrays(np.int16, (7, 2), elements=st.integers(-300, 1500)))
def test_pixels_are_those_whose_centres_lie_inside(points):
    region = shapes.polygon(points / 100 + np.random.default_rng(0).random((7, 2)) / 100)
    rows, columns = np.ogrid[1:10, 2:14]
    assert (pixels_in(region, Box(2, 1, 12, 9)) == shapely.contains_xy(region, columns + 0.5, rows + 0.5)).all()
    boxes = [Box(0, 0, 5, 3), Box(2, 1, 12, 9), Box(0, 0, 1100, 1000), Box(4, 4, 2, 7)]
    for box, inside in zip(boxes, pixels_in_each([region] * 4, boxes), strict=True):
        assert np.array_equal(inside, pixels_in(region, box))


@given(arrays(st.sampled_from([bool, np.uint8]), st.tuples(st.integers(1, 9), st.integers(1, 19))), st.booleans())
def test_pillow_reads_our_small_pngs_back(pixels, in_colour):
    pixels = np.dstack([pixels, ~pixels, pixels // 2]) if in_colour and pixels.dtype != bool else pixels
    image = Image.open(io.BytesIO(small_png(pixels, b"a comment")))
    assert np.array_equal(image, pixels) and image.info["glyphlab"] == "a comment"


@pytest.mark.parametrize("format", ["masks", "masked-folders"])
def test_an_export_is_the_same_from_several_processes_and_as_a_zip(
    awkward, take, format, tmp_path, monkeypatch, settings
):
    def exported(name):
        call_command("export", project="study", format=format, out=tmp_path / name)
        return {
            path.relative_to(tmp_path / name): path.read_bytes()
            for path in (tmp_path / name).rglob("*")
            if path.is_file()
        }

    settings.PUBLIC_URL = "https://example.org"
    alone = exported("alone")
    monkeypatch.setattr("glyphlab.parallel.SECONDS_ALONE", 0)
    monkeypatch.setattr("glyphlab.parallel.core_count", lambda: 2)
    assert exported("together") == alone and any(path.suffix == ".png" for path in alone)
    assert take(format) == {path.as_posix(): content for path, content in alone.items()}
