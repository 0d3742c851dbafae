"""Other people's files. GLYPHLAB_TEST_DATA names their folder. Nothing is fetched: manifests are only parsed."""

import io
import json
import math
import os
import shutil
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image
from pycocotools import mask as run_lengths

from annotation.exporting import export_project
from annotation.formats.reading import read_collection
from annotation.formats.sources import open_path
from annotation.geometry import overlap
from annotation.importing import import_collection
from annotation.models import TextLine
from annotation.outlines import current_outlines
from glyphlab.models import User
from glyphlab.progress import silent
from glyphlab.projects import create_project

DATA = Path(os.environ["GLYPHLAB_TEST_DATA"])
pytestmark = pytest.mark.django_db


def bring(path):
    project = create_project("Real", User.objects.get_or_create(username="owner")[0])
    with open_path(path) as source:
        return project, import_collection(project, source, read_collection(source), silent)


def areas(project):
    return sorted(outline.region.area for outline in current_outlines(project))


def with_stand_ins(file, sizes, folder):
    shutil.copy(file, folder)
    for tone, (name, size) in enumerate(sizes.items()):
        Image.new("L", size, tone).save(folder / name)
    return folder


def filled(points):
    return shapely.make_valid(shapely.Polygon(np.reshape(points, (-1, 2))), method="structure")


COCO_FILES = [
    "westcar/annotations.json",
    "unas/annotations.json",
    "formats/coco-rle/panoptic_coco_detection_format.json",
]
COCO_FILES += ["formats/cvat/coco1.0/annotations/instances_default.json"]
COCO_FILES += ["formats/labelme/instance_segmentation/data_dataset_coco/annotations.json"]


@pytest.mark.parametrize("name", COCO_FILES)
def test_coco(name, tmp_path):
    content = json.loads((DATA / name).read_text())
    sizes = {image["id"]: (image["width"], image["height"]) for image in content["images"]}
    expected = []
    for entry in content["annotations"]:
        drawn, (left, top, width, height) = entry.get("segmentation"), entry["bbox"]
        if isinstance(drawn, dict):
            plain = isinstance(drawn["counts"], list)
            expected.append(run_lengths.area(run_lengths.frPyObjects(drawn, *drawn["size"]) if plain else drawn))
        else:
            region = (
                shapely.union_all(list(map(filled, drawn)))
                if drawn
                else shapely.box(left, top, left + width, top + height)
            )
            expected.append(region.intersection(shapely.box(0, 0, *sizes[entry["image_id"]])).area)
    stand_ins = {image["file_name"]: sizes[image["id"]] for image in content["images"]}
    project, report = bring(with_stand_ins(DATA / name, stand_ins, tmp_path) if "cvat" in name else DATA / name)
    assert report["problems"] == []
    assert areas(project) == pytest.approx(sorted(expected), rel=1e-3)


def test_cvat():
    root = ElementTree.parse(DATA / "formats/cvat/cvat1.1/annotations.xml")
    expected = [
        filled(np.array(s.get("points").replace(";", ",").split(","), float)).area for s in root.iter("polygon")
    ]
    expected += [math.pi * float(s.get("rx")) * float(s.get("ry")) for s in root.iter("ellipse")]
    expected += [math.prod(float(s.get(f"{a}br")) - float(s.get(f"{a}tl")) for a in "xy") for s in root.iter("box")]
    assert areas(bring(DATA / "formats/cvat/cvat1.1")[0]) == pytest.approx(sorted(expected), rel=1e-3)


@pytest.mark.parametrize("name", ["data.json", "data_polygons.json"])
def test_label_studio(name, tmp_path):
    sizes, expected = {}, []
    for task in json.loads((file := DATA / "formats/label-studio" / name).read_text()):
        for result in (result for annotation in task["annotations"] for result in annotation["result"]):
            size = sizes[f"{task['data']['image'][1:]}.jpg"] = result["original_width"], result["original_height"]
            value = result["value"]
            share = filled(value["points"]).area if "points" in value else value["width"] * value["height"]
            expected.append(share * math.prod(size) / 100**2)
    assert areas(bring(with_stand_ins(file, sizes, tmp_path))[0]) == pytest.approx(sorted(expected), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "count"), [("instance_segmentation/data_annotated", 12), ("primitives", 5), ("tutorial", 4)]
)
def test_labelme(name, count):
    found, total = areas(bring(folder := DATA / "formats/labelme" / name)[0]), 0
    shapes = [
        s
        for file in folder.glob("*.json")
        for s in json.loads(file.read_text())["shapes"]
        if s["label"] != "__ignore__"
    ]
    for shape in shapes:
        points = np.array(shape["points"])
        if shape["shape_type"] == "polygon":
            total += filled(points).area
        elif shape["shape_type"] in ("rectangle", "circle"):
            sides = np.ptp(points, axis=0)
            total += sides.prod() if shape["shape_type"] == "rectangle" else math.pi * (sides**2).sum()
        elif shape["shape_type"] == "mask":
            total += np.count_nonzero(Image.open(io.BytesIO(b64decode(shape["mask"]))))
    assert (len(found), sum(found)) == (count, pytest.approx(total, rel=5e-3))


@pytest.mark.parametrize("name", ["unit_test_annotation1.csv", "unit_test_annotation2.json"])
def test_via(name):
    swan = json.loads((DATA / "formats/via/unit_test_annotation2.json").read_text())["sinus_test_pattern.jpg27894"]
    shape = swan["regions"]["0"]["shape_attributes"]
    expected = [math.pi * a * b for a, b in ((27, 26), (43, 43), (33, 57), (93, 56))] + [127 * 113, 66 * 62]
    expected.append(filled(np.transpose([shape["all_points_x"], shape["all_points_y"]])).area)
    assert areas(bring(DATA / "formats/via" / name)[0]) == pytest.approx(sorted(expected), rel=1e-3)


@pytest.mark.parametrize(("name", "count"), [("formats/alto", 44), ("washington", 493)])
def test_lines(name, count):
    expected = []
    for line in (
        line for f in (DATA / name).rglob("*.xml") for line in ElementTree.parse(f).iterfind(".//{*}TextLine")
    ):
        shape = line.find("{*}Coords") if name == "washington" else line.find(".//{*}Polygon")
        expected.append(
            filled(np.array((shape.get("points") or shape.get("POINTS")).replace(",", " ").split(), float)).area
        )
    assert (bring(DATA / name)[1]["problems"], len(expected)) == ([], count)
    found = sorted(shapely.from_wkt(line.geometry).area for line in TextLine.objects.exclude(text=""))
    assert found == pytest.approx(sorted(expected), rel=5e-3)


@pytest.mark.parametrize("file", sorted(DATA.glob("formats/iiif/*/*.json")), ids=lambda file: file.stem)
def test_manifests_parse(file):
    content = json.loads(file.read_text())
    with open_path(file) as source:
        collection = read_collection(source)
    if "manifests" in content:
        assert "it is a collection" in collection.problems[0]
    else:
        canvases = content.get("items") or content["sequences"][0]["canvases"]
        assert len([page for page in collection.pages if page.addresses]) == len(canvases), collection.problems


@pytest.mark.parametrize("format", ["coco", "label-studio", "page", "masks"])
@pytest.mark.parametrize("name", ["westcar", "formats/coco-rle"])
def test_export_and_import_again(name, format, tmp_path):
    first, _ = bring(DATA / name)
    export_project(first, format, tmp_path, silent)
    copies = list(current_outlines(bring(tmp_path)[0]).select_related("glyph__sign"))
    assert len(copies) == current_outlines(first).count()
    for outline in current_outlines(first).select_related("glyph__sign"):
        namesakes = [copy.region for copy in copies if copy.glyph.sign.code == outline.glyph.sign.code]
        assert max(overlap(copy, outline.region).iou for copy in namesakes) >= 0.99
