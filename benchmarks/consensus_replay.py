"""Real crowd polygons, replayed through Glyphlab's quiz grading and adaptive redundancy.

FOLDER holds judgments.csv (item, participant, polygon) and truth.csv (item, polygon). In each seeded draw a quarter of
the items are test questions. A participant's quiz is one of those that they drew, and only those who pass it count.
Each other item then gets judgments in random order until they agree or reach the cap, and is scored against its truth.
"""

import argparse
import json
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import shapely
from crowd_staging import throwaway_home

TEST_SHARE = 0.25
RATED = {"variant": 1, "similarity": 5, "damage": 1, "difficulty": 1}  # the data has outlines alone


class Replay:
    def __init__(self, folder: Path) -> None:
        from annotation.geometry import to_wkt
        from annotation.polygon_tables import read_judgments, read_truth

        self.truth = read_truth(folder / "truth.csv")
        self.answers = {
            item: {
                who: {"marks": [{"outline": to_wkt(drawn) if drawn.area else None, **RATED}]}
                for who, drawn in given.items()
            }
            for item, given in read_judgments(folder / "judgments.csv").items()
        }
        self.passes = cache(self._passes)

    def _passes(self, item: str, participant: str, iou: float, band: float) -> bool:
        from annotation.geometry import to_wkt
        from annotation.outlining.kind import OutlineTask
        from crowd.models import Item

        question = Item(truth=[{"target": 0, "outline": to_wkt(self.truth[item]), "shape": "polygon"}])
        return OutlineTask().grade(question, {"iou": iou, "band": band}, self.answers[item][participant]).passed

    def draw(self, seed: int, campaign: Any) -> list[tuple[float, int]]:
        """The IoU and the number of judgments of each item that was no test question."""
        from annotation.geometry import overlap
        from crowd.kinds import kind_of
        from crowd.models import Item
        from crowd.redundancy import wants_another

        random, options = Random(seed), campaign.options
        tests = random.sample(sorted(self.answers), round(TEST_SHARE * len(self.answers)))
        quiz_of = {participant: item for item in tests for participant in self.answers[item]}
        admitted = {who for who, item in quiz_of.items() if self.passes(item, who, options["iou"], options["band"])}
        outcomes = []
        for item in sorted(set(self.answers) - set(tests)):
            crowd = [answer for who, answer in self.answers[item].items() if who in admitted or not options["iou"]]
            random.shuffle(crowd)
            if not crowd:
                outcomes.append((0.0, 0))
                continue
            needed = campaign.min_judgments
            while True:
                conclusion = kind_of(campaign).conclude(campaign, Item(), crowd[:needed])
                if needed >= len(crowd) or not wants_another(campaign, needed, agreed=conclusion.agreed):
                    break
                needed += 1
            fused = shapely.from_wkt(conclusion.result["marks"][0]["outline"] or "POLYGON EMPTY")
            outcomes.append((overlap(fused, self.truth[item]).iou, min(needed, len(crowd))))
        return outcomes

    def measure(self, draws: int, least: int = 2, most: int = 5, **options: float) -> dict[str, Any]:
        from annotation.outlining.presets import PRESETS
        from crowd.models import Campaign

        options = PRESETS["large"].options | options
        campaign = Campaign(kind="outline", min_judgments=least, max_judgments=most, options=options)
        ious, counts = zip(*(outcome for seed in range(draws) for outcome in self.draw(seed, campaign)), strict=True)
        settings = {"iou": options["iou"], "agreement": options["agreement"], "cap": most}
        return settings | {"mean_iou": round(fmean(ious), 4), "judgments_an_item": round(fmean(counts), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    options = parser.parse_args()
    with throwaway_home():
        replay = Replay(options.folder)
        report = {
            "large preset": replay.measure(options.draws),
            "stricter agreement": replay.measure(options.draws, most=3, agreement=0.93),
            "three each": replay.measure(options.draws, least=3, most=3),
            "plain vote of five, no quiz": replay.measure(options.draws, least=5, iou=0),
        }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
