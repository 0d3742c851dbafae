import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotation.images import to_png
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.cores import allow_all_cores
from glyphlab.errors import Refusal
from glyphlab.progress import tracked
from training.models import Sample
from training.runs import trained_run
from visual.explain import METHODS
from visual.explain.overlays import DEFAULT_STYLE, STYLES
from visual.forms import TARGETS
from visual.heatmaps import Kind, label_of, require_network, spread_over_signs, tested_samples, usual_method
from visual.pictures import glyph_picture, overlay


class Command(ReportingCommand):
    help = "Write heatmaps of a run's test glyphs, as PNG."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", help="the run's number")
        parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
        parser.add_argument("--limit", type=int, help="at most this many, spread over the signs")
        parser.add_argument("--method", choices=METHODS, help="default: layer-cam for residual nets, else grad-cam")
        parser.add_argument("--colours", choices=STYLES, default=DEFAULT_STYLE)
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--target", choices=TARGETS, default="true", help="the sign to explain (default: true)")
        which.add_argument("--sign", help="explain the sign with this code in every glyph")

    def run(self, **options: Any) -> None:
        began, run, limit, out = time.monotonic(), trained_run(options["run"]), options["limit"], options["out"]
        require_network(run)
        if limit is not None and limit < 1:
            raise Refusal("--limit must be 1 or more.")
        target = label_of(run.dataset, options["sign"]) if options["sign"] else TARGETS[options["target"]]
        out.mkdir(parents=True, exist_ok=True)
        tested = tested_samples(run.dataset)
        samples = list(tested.in_bulk(spread_over_signs(tested, limit)).values())
        with progress_bar("Computing heatmaps") as progress:
            from visual.explaining import explain  # brings torch, which `--help` can do without

            heatmaps = explain(run, samples, Kind(options["method"] or usual_method([run]), target), progress)

        def write(sample: Sample) -> None:
            sign = re.sub(r"[^\w-]", "_", run.dataset.signs[sample.label]["code"])[:50]
            picture = overlay(glyph_picture(run.dataset, sample), heatmaps[sample.pk].heat, options["colours"])
            (out / f"{sign}-{sample.outline.glyph_id}.png").write_bytes(to_png(picture))

        with progress_bar("Writing overlays") as progress, ThreadPoolExecutor(4, "", allow_all_cores, (0,)) as pool:
            for _ in zip(tracked(samples, progress, ""), pool.map(write, samples), strict=True):
                pass
        report = {"heatmaps": len(samples), "seconds": round(time.monotonic() - began, 1)}
        self.report(options, report, f"Wrote {len(samples):,} heatmaps to {out}.")
