"""How well the default model's heatmaps hit diagnostic parts, find signs on pages, and catch wrong glyphs.

On the synthetic sample codex, or on a COCO set (which has no diagnostic parts). Finding is judged on the glyphs that
the run never learnt from.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random
from typing import Any

from crowd_staging import throwaway_home
from django.core.management import call_command

SEARCHES = 12
FOUND_AT_IOU = 0.5
CONVINCING = 0.5


def finding(run: Any, tested: list[Any]) -> dict[str, float]:
    from annotation.geometry import Box, overlap
    from annotation.outlines import current_outlines
    from glyphlab.jobs.running import run_here
    from visual.finding import plan_search

    places = sorted({(each.outline.glyph.page_id, each.label) for each in tested})
    found, right, began = [], [], time.monotonic()
    for page, label in (searches := Random(0).sample(places, min(SEARCHES, len(places)))):
        sign, project = run.dataset.signs[label], run.dataset.project
        finds = run_here(plan_search(run, sign["code"], project.pages.get(pk=page)))["finds"]
        boxes = [Box(*each["box"]).region for each in finds if each["score"] >= CONVINCING]
        for outline in (outlines := list(current_outlines(project).filter(glyph__page=page, glyph__sign=sign["id"]))):
            if any(each.outline_id == outline.pk for each in tested):
                found.append(any(overlap(box, outline.region.envelope).iou >= FOUND_AT_IOU for box in boxes))
        right += [any(overlap(box, o.region.envelope).iou >= FOUND_AT_IOU for o in outlines) for box in boxes]
    return {
        "unseen glyphs": len(found),
        "of them found": sum(found),
        "boxes": len(right),
        "of them right": sum(right),
        "seconds a page": round((time.monotonic() - began) / len(searches), 1),
    }


def flagging(run: Any, tested: list[Any]) -> dict[str, int]:
    """Each test glyph's outline is offered once for its own glyph, and once for a glyph of another sign."""
    from glyphlab.jobs.running import run_here
    from visual.checking import plan_check

    report, random = {"outlines": len(tested)}, Random(0)
    for kind in ("right", "wrong"):
        campaign = run.dataset.project.campaigns.create(name=kind, kind="outline")
        for sample in tested:
            page = sample.outline.glyph.page_id
            others = [each for each in tested if each.label != sample.label and each.outline.glyph.page_id == page]
            asked = (random.choice(others) if kind == "wrong" else sample).outline.glyph_id
            marks = {"marks": [{"outline": sample.outline.geometry}]}
            campaign.items.create(subject=asked, data={"targets": [{"glyph": asked}]}, result=marks, state="agreed")
        report[f"{kind} ones flagged"] = len(run_here(plan_check(campaign, [run]))["flagged"])
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a set to import, in place of the sample codex")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    with throwaway_home():
        from annotation.sample_codex import add_sample_codex
        from glyphlab.accounts import administrator
        from glyphlab.jobs.running import run_here
        from glyphlab.projects import create_project
        from training.runs import runs_of
        from visual.explain import METHODS
        from visual.heatmaps import Kind, plan_heatmaps, tested_samples
        from visual.scoring import score_table

        project = create_project("Benchmark", administrator())
        if arguments.data:
            call_command("import", arguments.data, project=project.slug)
        else:
            add_sample_codex(project, seed=arguments.seed)
        call_command("train", project=project.slug, seed=arguments.seed)
        run = runs_of(project).get()
        for method in [] if arguments.data else METHODS:
            run_here(plan_heatmaps([run], None, Kind(method)))
        tested = list(tested_samples(run.dataset))
        report = {"parts": score_table(project), "finding": finding(run, tested), "flagging": flagging(run, tested)}
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
