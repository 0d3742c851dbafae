"""Small synthetic sets, as users would upload them."""

import io
import json
import zipfile
from functools import cache

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image, ImageDraw

from annotation.codex import draw_codex
from glyphlab.errors import Refusal
from glyphlab.jobs.running import run_here
from glyphlab.models import Job

EDGE, PITCH = 40, 160


def image_bytes(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def noise(seed, size=(24, 20)):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (size[1], size[0], 3), np.uint8))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return buffer.getvalue()


def coco(images, annotations):
    """`images` maps names to sizes, and each annotation is (image name, sign, further fields)."""
    names, signs = list(images), sorted({sign for _, sign, _ in annotations})
    return {
        "images": [
            {"id": i, "file_name": n, "width": images[n][0], "height": images[n][1]} for i, n in enumerate(names)
        ],
        "categories": [{"id": index, "name": sign} for index, sign in enumerate(signs)],
        "annotations": [
            {"id": index, "image_id": names.index(name), "category_id": signs.index(sign), **fields}
            for index, (name, sign, fields) in enumerate(annotations)
        ],
    }


@cache
def squares(columns=8, rows=6):
    """One page of square glyphs of two signs, each EDGE wide and far from the next."""
    page = noise(0, (columns * PITCH, rows * PITCH)).point(lambda value: 200 + value // 8)
    annotations = []
    for index in range(columns * rows):
        left, top = index % columns * PITCH + 60, index // columns * PITCH + 60
        right, bottom = left + EDGE, top + EDGE
        ImageDraw.Draw(page).rectangle((left, top, right, bottom), None if index % 2 else "black", "black", 4)
        ring = [left, top, right, top, right, bottom, left, bottom]
        annotations.append(("page.jpg", "frame" if index % 2 else "slab", {"segmentation": [ring]}))
    return {"page.jpg": image_bytes(page, "JPEG"), "annotations.json": coco({"page.jpg": page.size}, annotations)}


@cache
def codex(pages=2):
    """The sample codex as a plain COCO set: no blocks, variants or diagnostic parts."""
    drawn = {f"folio-{number}.jpg": page for number, page in enumerate(draw_codex(1, pages).pages, start=1)}
    annotations = [
        (name, glyph.sign, {"segmentation": [np.array(glyph.outline.exterior.coords[:-1]).ravel().tolist()]})
        for name, page in drawn.items()
        for block in page.blocks
        for glyph in block.glyphs
    ]
    files = {name: image_bytes(page.image, "JPEG", quality=90) for name, page in drawn.items()}
    return files | {"annotations.json": coco({name: page.image.size for name, page in drawn.items()}, annotations)}


def run_queued():
    """Stands in for a worker, which could not see a test's transaction. Returns the last job."""
    job = None
    for job in Job.objects.filter(state=Job.State.QUEUED).order_by("pk"):
        try:
            run_here(job)
        except Refusal:
            assert not job.message.startswith("Unexpected"), job.message
    return job


def upload(client, project, files, name="set.zip"):
    content = zipped(files) if isinstance(files, dict) else files
    assert (
        client.post(f"/projects/{project.slug}/import/", {"file": SimpleUploadedFile(name, content)}).status_code == 302
    )
    return run_queued()
