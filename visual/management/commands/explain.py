import re
import time
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotation.images import to_png
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.jobs.running import run_here
from glyphlab.progress import tracked
from training.runs import trained_run
from visual.heatmaps import glyph_picture, overlay, plan_heatmaps, test_samples


class Command(ReportingCommand):
    help = "Write Grad-CAM heatmaps of a run's test glyphs, as PNG."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", help="the run's number")
        parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
        parser.add_argument("--limit", type=int, help="at most this many, spread over the signs")

    def run(self, **options: Any) -> None:
        began, run, limit = time.monotonic(), trained_run(options["run"]), options["limit"]
        if limit is not None and limit < 1:
            raise Refusal("--limit must be 1 or more.")
        options["out"].mkdir(parents=True, exist_ok=True)
        with progress_bar("Computing heatmaps") as progress:
            run_here(plan_heatmaps([run], limit), progress)
        wanted = {sample.pk for sample in test_samples(run.dataset, limit)}
        stored = run.heatmaps.select_related("sample__outline__glyph__page").order_by("sample")
        heatmaps = [heatmap for heatmap in stored if heatmap.sample_id in wanted]
        with progress_bar("Writing overlays") as progress:
            for heatmap in tracked(heatmaps, progress, ""):
                sample = heatmap.sample
                sign = re.sub(r"[^\w-]", "_", run.dataset.signs[sample.label]["code"])[:50]
                picture = overlay(glyph_picture(sample), heatmap.heat)
                (options["out"] / f"{sign}-{sample.outline.glyph_id}.png").write_bytes(to_png(picture))
        report = {"heatmaps": len(heatmaps), "seconds": round(time.monotonic() - began, 1)}
        self.report(options, report, f"Wrote {len(heatmaps):,} heatmaps to {options['out']}.")
