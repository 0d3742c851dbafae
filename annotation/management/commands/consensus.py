from pathlib import Path
from statistics import fmean
from typing import Any

from django.core.management import CommandParser

from annotation.consensus import fuse
from annotation.geometry import overlap, to_wkt
from annotation.polygon_tables import read_judgments, read_truth
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.downloads import write_csv
from glyphlab.errors import Refusal
from glyphlab.progress import tracked


class Command(ReportingCommand):
    help = "Fuse polygons collected anywhere into one outline for each item."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("judgments", type=Path, help="a table with the columns item, participant, polygon (WKT)")
        parser.add_argument("--truth", type=Path, help="a table with the columns item, polygon, to score against")
        parser.add_argument("--out", type=Path, help="write the fused outlines to this CSV file")

    def run(self, **options: Any) -> None:
        judgments = read_judgments(options["judgments"])
        truth = read_truth(options["truth"]) if options["truth"] else {}
        if options["truth"] and truth.keys().isdisjoint(judgments):
            raise Refusal(f"{options['truth'].name} names none of the items that were judged.")
        with progress_bar("Fusing outlines") as progress:
            fused = {
                item: fuse([region for region in judgments[item].values() if region.area])
                for item in tracked(list(judgments), progress, "")
            }
        scores = {item: overlap(region, truth[item]).iou for item, region in fused.items() if item in truth}
        if options["out"]:
            rows = [(item, len(judgments[item]), scores.get(item), to_wkt(region)) for item, region in fused.items()]
            with options["out"].open("w", newline="", encoding="utf-8") as file:
                write_csv(file, ["item", "judgments", "iou", "polygon"], rows)

        count, empty = sum(map(len, judgments.values())), sum(region.is_empty for region in fused.values())
        mean_iou = fmean(scores.values()) if scores else None
        report = {"items": len(fused), "judgments": count, "mean_iou": mean_iou, "scored": len(scores), "empty": empty}
        sentences = [f"Fused {count:,} judgments of {len(fused):,} items."]
        if empty:
            sentences.append(f"Items with no region that half of their participants marked: {empty:,}.")
        if scores:
            sentences.append(f"Mean IoU with the truth, on {len(scores):,} items: {mean_iou:.3f}.")
        sentences.append(f"Wrote {options['out']}." if options["out"] else "Add --out FILE.csv to keep the outlines.")
        self.report(options, report, *sentences)
