import io
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import CommandParser
from PIL import Image

from annotation.images import SUFFIXES, named_image
from glyphlab.command import ReportingCommand
from glyphlab.errors import Refusal
from training.engine.enhancement import METHODS


class Command(ReportingCommand):
    help = "Raise an image's contrast, or turn it black and white."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("image", metavar="IMAGE", type=Path)
        parser.add_argument("--method", required=True, choices=METHODS)
        parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="its ending sets the format")

    def run(self, **options: Any) -> None:
        source, out = options["image"], options["out"]
        if not source.is_file():
            raise Refusal(f"There is no file {source}.")
        if out.suffix.lower() not in SUFFIXES:
            raise Refusal(f"{out.name} must end in one of: {', '.join(SUFFIXES)}.")
        if out.exists() and out.samefile(source):
            raise Refusal("That would overwrite the original. Choose another --out.")
        image = named_image(str(source), source.read_bytes())
        encoded, enhanced = io.BytesIO(), Image.fromarray(METHODS[options["method"]](np.asarray(image)))
        try:
            enhanced.save(encoded, Image.registered_extensions()[out.suffix.lower()])
        except ValueError as error:
            raise Refusal(f"{out.name} cannot hold this image: {error}") from error
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(encoded.getvalue())
        report = {"out": str(out), "method": options["method"], "width": image.width, "height": image.height}
        self.report(options, report, f"Wrote {out}.")
