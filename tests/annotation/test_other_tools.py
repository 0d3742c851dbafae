"""Files as other tools write them, beyond what their formats' own descriptions show."""

import json
import math
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as run_lengths

from annotation.models import Outline, Sign
from tests.support.material import coco, image_bytes, noise

PICTURES = [image_bytes(noise(seed, (200, 100))) for seed in range(3)]
PAGE = {"p.png": PICTURES[0]}
BOX = {"bbox": [10, 10, 20, 10]}
RING = np.zeros((100, 200), np.uint8)
RING[50:70, 100:120], RING[54:64, 104:114] = 1, 0


@pytest.fixture
def placed():
    """Each glyph's page, sign and bounds."""
    return lambda: sorted(
        (o.glyph.page.name, o.glyph.sign.code, *(round(side) for side in o.region.bounds))
        for o in Outline.objects.all()
    )


def said(job):
    return " ".join(job.result["problems"] + job.result["notes"])


def one_coco(*annotations, name="p.png", size=(200, 100)):
    return coco({name: size}, [(name, "A", fields) for fields in annotations])


def runs(pixels):
    return {"size": pixels.shape, "counts": run_lengths.encode(np.asfortranarray(pixels))["counts"].decode()}


@pytest.mark.parametrize(
    ("fields", "area", "shape"),
    [
        (BOX | {"image_id": 0.0, "category_id": 0.0}, 200, "box"),
        (BOX | {"segmentation": math.nan, "score": math.nan}, 200, "box"),
        (BOX | {"segmentation": {}}, 200, "box"),
        (BOX | {"bbox_mode": 1}, 200, "box"),
        ({"bbox": [10, 10, 30, 20], "bbox_mode": 0}, 200, "box"),
        ({"segmentation": [[30, 10, 30, 20, 10, 20, 10, 10]], "isbbox": True}, 200, "box"),
        ({"segmentation": [runs(RING)]}, 300, "polygon"),
        ({"segmentation": runs(RING[::2, ::2])}, 300, "polygon"),
    ],
)
def test_coco_annotations(bring, areas, fields, area, shape):
    assert said(bring(PAGE | {"a.json": one_coco(fields)})) == ""
    assert (areas(), Outline.objects.get().shape) == ([("A", area)], shape)


@pytest.mark.parametrize(("score", "certainty"), [("0.9", 0.9), (0, 0), (93, None)])
def test_a_score_never_costs_its_glyph(bring, score, certainty):
    report = said(bring(PAGE | {"a.json": one_coco(BOX | {"score": score})}))
    assert (Outline.objects.get().certainty, "not between 0 and 1" in report) == (certainty, certainty is None)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"bbox": [50, 50, 20, 10, 30]}, "has 5 numbers"),
        ({"bbox": [0.1, 0.1, 0.2, 0.3]}, "not as shares"),
        ({"segmentation": runs(RING.T)}, "drawn on 100 × 200"),
        ({"segments_info": [BOX, BOX]}, "2 panoptic segments"),
    ],
)
def test_coco_that_cannot_be_placed_is_named(bring, areas, fields, cause):
    assert cause in said(bring(PAGE | {"a.json": one_coco(fields)}))
    assert areas() == []


def test_coco_files_that_were_joined(bring, areas):
    content = one_coco(BOX | {"tags": {"quality": ["good"]}}, size=(math.nan, math.nan))
    content["images"] *= 2
    content["categories"].append({"id": 0, "name": "B"})
    report = said(bring(PAGE | {"a.json": content}))
    assert areas() == [("unlabelled", 200)]
    assert "“A” has the same id as “B”" in report and "1 values of “tags”" in report


def test_a_missing_images_glyphs_do_not_go_to_its_namesake(bring, placed):
    names = ["madrid/1.png", "dresden/1.png"]
    files = {"dresden/1.png": PICTURES[0], "train/2.png": PICTURES[1]}
    files["a.json"] = coco(dict.fromkeys(names, (200, 100)), [(name, name[:-6], BOX) for name in names])
    files |= {f"{side}/a.json": coco({"2.png": (200, 100)}, [("2.png", side, BOX)]) for side in ("test", "train")}
    assert len(bring(files).result["problems"]) == 2
    assert [glyph[:2] for glyph in placed()] == [("dresden/1.png", "dresden"), ("train/2.png", "train")]


def test_two_files_on_one_image_are_both_kept_and_noted(bring, areas):
    files = {"ann/a.json": one_coco(BOX), "bob/a.json": one_coco({"bbox": [0, 0, 5, 5]})}
    assert "by bob/a.json" in bring(PAGE | files).result["notes"][0]
    assert areas() == [("A", 25), ("A", 200)]


def cvat(*images):
    return f"<annotations>{''.join(images)}</annotations>"


@pytest.mark.parametrize("format", ["coco", "cvat"])
def test_subsets_may_repeat_names(bring, placed, format):
    subsets = {"dresden": PICTURES[0], "madrid": PICTURES[1]}
    files = {f"images/{subset}/1.png": picture for subset, picture in subsets.items()}
    if format == "coco":
        files |= {f"annotations/instances_{s}.json": coco({"1.png": (200, 100)}, [("1.png", s, BOX)]) for s in subsets}
    else:
        image = '<image name="1.png" subset="{0}"><box label="{0}" xtl="1" ytl="1" xbr="5" ybr="5"/></image>'
        files["annotations.xml"] = cvat(*map(image.format, subsets))
    assert said(bring(files)) == ""
    assert [glyph[:2] for glyph in placed()] == [(f"images/{subset}/1.png", subset) for subset in subsets]


def test_cvat_early_masks_and_a_box_round_its_outline(bring, areas):
    xml = cvat("""<image name="p.png"><mask label="mask" rle="1, 4, 1" left="5" top="7" width="2" height="1"/>
      <box label="A" xtl="10" ytl="10" xbr="30" ybr="20" group_id="1"/>
      <polygon label="A" points="10,10;30,10;30,20" group_id="1"/></image>""")
    assert "1 boxes that only enclose" in said(bring(PAGE | {"a.xml": xml}))
    assert areas() == [("A", 100), ("mask", 4)]


def test_anylabeling(bring, areas):
    corners = [[50, 0], [60, 0], [60, 10], [50, 10]]
    drawn = [
        {"label": "A", "shape_type": "quadrilateral", "points": corners, "group_id": "", "score": 0.8, "text": "ka"},
        {"label": "A", "shape_type": "rectangle", "points": [[0, 0], [5, 5]], "group_id": ""},
        {"label": "B", "shape_type": "cuboid", "points": corners},
        {"points": corners[:3]},
    ]
    report = said(bring(PAGE | {"p.json": {"shapes": drawn, "flags": {"torn": True}, "imageWidth": -1}}))
    assert areas() == [("A", 25), ("A", 100), ("unlabelled", 50)]
    assert Outline.objects.earliest("pk").certainty == 0.8
    assert all(f"“{name}”" in report for name in ("cuboid", "text", "torn"))


def voc(inner, name="p.png"):
    box = "<bndbox><xmin>10</xmin><ymin>10</ymin><xmax>30</xmax><ymax>20</ymax></bndbox>"
    return f"<annotation><filename>{name}</filename><object><name>A</name>{box}{inner}</object></annotation>"


@pytest.mark.parametrize(
    ("inner", "area", "bounds"),
    [
        (
            "<polygon><x1>10</x1><y1>10</y1><x2>30</x2><y2>10</y2><x3>30</x3><y3>20</y3></polygon>",
            100,
            (10, 10, 30, 20),
        ),
        (
            "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>",
            200,
            (15, 5, 25, 25),
        ),
        ("<robndbox><cx>20</cx><cy>15</cy><w>20</w><h>10</h><angle>1.5708</angle></robndbox>", 200, (15, 5, 25, 25)),
    ],
)
def test_pascal_voc_with_outlines_and_turned_boxes(bring, areas, placed, inner, area, bounds):
    bring(PAGE | {"p.xml": voc(inner)})
    assert (areas(), placed()) == ([("A", area)], [("p.png", "A", *bounds)])


STALE_LABELME = {"imagePath": "p.png", "shapes": [{"label": "A", "points": [[10, 10], [30, 10], [30, 20]]}]}


@pytest.mark.parametrize("stale", [{"q.xml": voc("")}, {"q.json": STALE_LABELME}])
def test_a_file_that_was_renamed_with_its_image_stays_with_it(bring, placed, stale):
    bring(PAGE | {"q.png": PICTURES[1]} | stale)
    assert placed() == [("q.png", "A", 10, 10, 30, 20)]


def test_via_with_an_embedded_image_and_default_attributes(bring, areas):
    shape = {"name": "rect", "x": 1, "y": 1, "width": 5, "height": 5}
    region = {"shape_attributes": shape, "region_attributes": {"name": "not_defined", "type": {"A": True, "B": False}}}
    data = f"data:image/png;base64,{b64encode(PICTURES[0]).decode()}"
    bring({"a.json": {"p": {"filename": "p.png", "base64_img_data": data, "regions": {"0": region}}}})
    assert areas() == [("A", 25)]


def test_the_description_of_a_via_option_names_its_sign(bring):
    region = {"shape_attributes": {"name": "circle", "cx": 9, "cy": 9, "r": 5}, "region_attributes": {"letter": "1"}}
    project = {"_via_img_metadata": {"p": {"filename": "p.png", "regions": [region]}}}
    project["_via_attributes"] = {"region": {"letter": {"type": "dropdown", "options": {"1": "aleph", "2": "beth"}}}}
    bring(PAGE | {"a.json": project})
    assert list(Sign.objects.values_list("code", "name")) == [("1", "aleph")]


VIA3_ATTRIBUTES = {"1": {"aname": "sign", "type": 4, "options": {str(kind): f"T{kind}" for kind in range(1, 10)}}}
VIA3_SHAPES = [
    [1, 5, 5],
    [2, 10, 10, 20, 10],
    [3, 50, 50, 10],
    [4, 50, 50, 20, 5],
    [7, 0, 0, 10, 0, 10, 10],
    [8, 0, 5, 5, 0, 10, 5, 5, 8],
    [9, 90, 50, 100, 40, 110, 50],
]


def via3_table(attributes):
    rows = (f'"1_{xy[0]}","[""p.png""]",0,"[]","{xy}","{{""1"":""{xy[0]}""}}"' for xy in VIA3_SHAPES)
    header = "# CSV_HEADER = metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates,metadata"
    return "\n".join(["# Exported using VGG Image Annotator", attributes, header, *rows])


@pytest.mark.parametrize("form", ["a.json", "a.csv"])
def test_via_3(bring, areas, placed, form):
    project = {
        "attribute": VIA3_ATTRIBUTES,
        "file": {"7": {"fname": "p.png", "src": ""}},
        "view": {"1": {"fid_list": [7]}},
        "metadata": {f"1_{xy[0]}": {"vid": "1", "xy": xy, "av": {"1": str(xy[0])}} for xy in VIA3_SHAPES},
    }
    forms = {"a.json": project, "a.csv": via3_table(f"# ATTRIBUTE = {json.dumps(VIA3_ATTRIBUTES)}")}
    assert "1 of the shape “point”" in said(bring(PAGE | {form: forms[form]}))
    assert areas() == [("T2", 200), ("T3", 314.2), ("T4", 314.2), ("T7", 50), ("T8", 80), ("T9", 314.2)]
    assert placed()[-1][2:] == (90, 40, 110, 60)


@pytest.mark.parametrize("comment", ["", '# ATTRIBUTE = {"1":{"aname":"sign",type:4}}'])
def test_via_3_without_its_options_is_refused(bring, areas, comment):
    assert "“# ATTRIBUTE”" in said(bring(PAGE | {"a.csv": via3_table(comment)}))
    assert areas() == []


def rectangle(x=5, **values):
    return {"x": x, "y": 10, "width": 10, "height": 10, "original_width": 200, "original_height": 100} | values


def tasks(results, **data):
    return {"a.json": json.dumps([{"data": data or {"image": "p.png"}, "annotations": [{"result": results}]}])}


@pytest.mark.parametrize("id", ["same", None])
def test_label_studio_regions_without_ids_of_their_own(bring, areas, id):
    bring(PAGE | tasks([{"id": id, "value": rectangle(x, labels=[f"T{x}"])} for x in (5, 50)]))
    assert areas() == [("T5", 200), ("T50", 200)]


@pytest.mark.parametrize(
    ("values", "alternative"),
    [
        ([{"text": "T24"}], ""),
        ([{"taxonomy": [["Birds", "T24"]]}], ""),
        ([{"labels": ["T24"]}, {"labels": ["T1"]}], "T1"),
    ],
)
def test_label_studio_readings(bring, values, alternative):
    bring(PAGE | tasks([{"id": "a", "value": rectangle(**value)} for value in [{}, *values]]))
    glyph = Outline.objects.get().glyph
    assert (glyph.sign.code, glyph.alternative) == ("T24", alternative)


@pytest.mark.parametrize(
    ("data", "key", "values"),
    [({"images": ["p.png", "q.png"]}, "item_index", (0, 1)), ({"r": "p.png", "v": "q.png"}, "to_name", "rv")],
)
def test_label_studio_tasks_of_several_images(bring, placed, data, key, values):
    results = [{key: value, "value": rectangle(labels=[sign])} for value, sign in zip(values, "PQ", strict=True)]
    bring(PAGE | {"q.png": PICTURES[1]} | tasks(results, **data))
    assert [glyph[:2] for glyph in placed()] == [("p.png", "P"), ("q.png", "Q")]


def test_label_studio_regions_of_an_unknown_image_are_named(bring, areas):
    files = tasks([{"to_name": tag, "value": rectangle()} for tag in ("left", "right")], r="p.png", v="q.png")
    assert "1 regions of “right”" in said(bring(PAGE | files))
    assert areas() == []


@pytest.mark.parametrize(("words", "signs"), [(["T1", "T24"], ["T1", "T24"]), ("T1", ["unlabelled"] * 2)])
def test_json_min_gives_texts_apart_from_their_regions(bring, placed, words, signs):
    task = {"ocr": f"/data/upload/{'0a' * 16}-p.png", "id": 1, "bbox": [rectangle(5), rectangle(50)], "reading": words}
    report = said(bring(PAGE | {"a.json": json.dumps([task])}))
    assert [glyph[1] for glyph in placed()] == signs
    assert ("1 values of “reading”" in report) == (words == "T1")


def folders(*names):
    return {f"{name}/{seed}.png": image_bytes(noise(seed)) for seed, name in enumerate(names)}


def test_loose_test_images_have_no_sign(bring, areas, project):
    bring(folders("training_set/A", "training_set/test", "test_images"))
    assert areas() == [("A", 480), ("test", 480)]
    assert sorted(project.pages.values_list("split", flat=True)) == ["test", "train", "train"]


def test_folders_of_one_name_in_different_places_are_noted(bring):
    [note] = bring(folders("train/Greek/01", "test/Greek/01", "train/Greek/02", "train/Latin/02")).result["notes"]
    assert note.startswith("1 signs") and "train/Greek/02 and train/Latin/02" in note


@pytest.mark.parametrize(
    "colours", [[0, 1, 2], [0, 85, 255], [(0, 0, 0), (128, 0, 0), (0, 0, 64)], [(255,) * 3, (255, 255, 0), (0, 0, 0)]]
)
def test_every_label_of_a_mask_is_ink(bring, areas, colours):
    labels = RING.copy()
    labels[5:15, 5:15] = 2
    bring(PAGE | {"masks/A/p.png": image_bytes(Image.fromarray(np.array(colours, np.uint8)[labels]))})
    assert areas() == [("A", 400)]


@pytest.mark.parametrize("paint", [(255, 255, 255), (0, 0, 0), (255, 0, 0)])
def test_a_mask_on_a_transparent_layer(bring, areas, paint):
    layer = np.array([(*paint, 0), (*paint, 255)], np.uint8)[RING]
    bring(PAGE | {"labels/A/p.png": image_bytes(Image.fromarray(layer))})
    assert areas() == [("A", 300)]


def test_the_noise_of_a_jpeg_mask_is_not_ink(bring, areas):
    bring(PAGE | {"masks/A/p.jpg": image_bytes(Image.fromarray(RING * 255), "JPEG")})
    assert areas() == [("A", 300)]


def test_masks_of_binarisation_contests_and_a_second_mask(bring):
    mask, blank = (image_bytes(Image.fromarray(RING * tone)) for tone in (255, 0))
    job = bring(PAGE | {"q.png": PICTURES[1], "p_GT1.png": mask, "p_GT2.png": mask, "q_estGT.png": blank})
    assert (job.result["pages"], job.result["masks"]) == (2, 2)
    assert "p_GT2.png: it is left out" in said(job) and "q_estGT.png shows no ink" in said(job)
