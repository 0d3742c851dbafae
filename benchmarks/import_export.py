"""Time and peak memory of `glyphlab import` and `export` on synthetic COCO sets of growing size.

    python benchmarks/import_export.py 100000 1000000 [--formats coco page] [--class-folders]

The peer is pycocotools, which only loads the same file into memory. With --class-folders the set is a zip of one small
JPEG for each glyph, and the peer only unpacks it.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

COLUMNS, PITCH, VERTICES, SIGNS = 25, 40, 24, 200
ON_A_PAGE = COLUMNS * 20


def write_set(folder: Path, glyphs: int) -> None:
    random, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    size, images = (COLUMNS * PITCH, ON_A_PAGE // COLUMNS * PITCH), []
    places = np.stack(np.divmod(np.arange(ON_A_PAGE), COLUMNS)[::-1], axis=1)[:, None] * PITCH + PITCH / 2
    with (folder / "annotations.json").open("w") as file:
        file.write('{"annotations": [')
        for page in range(glyphs // ON_A_PAGE):
            Image.fromarray(random.integers(0, 255, (20, 25, 3), np.uint8)).resize(size).save(folder / f"{page}.jpg")
            images.append({"id": page, "file_name": f"{page}.jpg", "width": size[0], "height": size[1]})
            radii = random.uniform(10, 18, (ON_A_PAGE, VERTICES, 1))
            rings = (places + radii * np.stack([np.cos(angles), np.sin(angles)], axis=1)).round(2)
            entries = [
                {"id": page * ON_A_PAGE + index, "image_id": page, "category_id": index % SIGNS, "segmentation": [ring]}
                for index, ring in enumerate(rings.reshape(ON_A_PAGE, -1).tolist())
            ]
            file.write("," * bool(page) + json.dumps(entries)[1:-1])
        categories = [{"id": sign, "name": f"S{sign}"} for sign in range(SIGNS)]
        file.write("], " + json.dumps({"images": images, "categories": categories})[1:])


def write_class_folders(archive: Path, glyphs: int) -> None:
    random = np.random.default_rng(0)
    with zipfile.ZipFile(archive, "w") as packing:
        for number in range(glyphs):
            Image.fromarray(random.integers(0, 255, (32, 32, 3), np.uint8)).save(picture := io.BytesIO(), "JPEG")
            packing.writestr(f"S{number % SIGNS}/{number}.jpg", picture.getvalue())


def measure(title: str, home: Path, *arguments: object) -> None:
    start, environment = time.perf_counter(), os.environ | {"GLYPHLAB_HOME": str(home)}
    child = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    print(f"  {title:<24}{time.perf_counter() - start:7.1f} s{usage.ru_maxrss / 1024:7.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--formats", nargs="+", default=["coco"])
    parser.add_argument("--class-folders", action="store_true")
    options = parser.parse_args()
    for count in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            home, source = Path(scratch) / "home", Path(scratch) / "set"
            if options.class_folders:
                write_class_folders(source := source.with_suffix(".zip"), count)
                print(f"{count:,} images in class folders")
                measure("zipfile unpacks it", home, "-m", "zipfile", "--extract", source, Path(scratch) / "unpacked")
            else:
                source.mkdir()
                write_set(source, count)
                print(f"{count:,} glyphs of {VERTICES} vertices")
                load = "import sys; from pycocotools.coco import COCO; COCO(sys.argv[1])"
                measure("pycocotools loads it", home, "-c", load, source / "annotations.json")
            measure("import", home, "-m", "glyphlab", "import", source, "--project", "p")
            for name in options.formats:
                out = ["--format", name, "--out", Path(scratch) / name]
                measure(f"export {name}", home, "-m", "glyphlab", "export", "--project", "p", *out)
