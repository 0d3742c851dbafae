"""The job that makes a rating campaign from runs' heatmaps. Only workers and commands import this."""

from itertools import combinations
from random import Random
from typing import Any

from django.db import transaction

from annotation.variants import derive_variants
from crowd.campaigns import add_items
from crowd.kinds import Json
from crowd.questions import add_questions, hidden_wanted
from glyphlab.jobs.running import finished
from glyphlab.models import Project
from glyphlab.progress import Progress, part, tracked
from visual.explaining import explain
from visual.heatmaps import Kind, tested_samples
from visual.rating.painting import Painter
from visual.rating.planning import Plan, candidates, conditions_of
from visual.rating.questions import generated_questions


def build_campaign(progress: Progress, project: int, plan: dict[str, Any]) -> Json:
    owner, wishes, random = Project.objects.get(pk=project), Plan(**plan), Random(0)
    conditions = conditions_of(owner, wishes)
    dataset, by_label = conditions[0].run.dataset, candidates(conditions, wishes)
    drawn = [pk for keys in by_label.values() for pk in random.sample(keys, min(len(keys), wishes.glyphs))]
    studied = list(tested_samples(dataset).in_bulk(drawn).values())
    heatmaps = {
        name: explain(
            run, studied, Kind(method), part(progress, n / len(conditions) / 2, (n + 1) / len(conditions) / 2)
        )
        for n, (name, run, method) in enumerate(conditions)
    }
    for catalog in owner.catalogs.all():
        derive_variants(catalog, part(progress, 0.5, 0.7))

    painter, items = Painter(dataset), list[tuple[int, Json]]()
    for sample in tracked(studied, part(progress, 0.7, 0.95), "Painting heatmaps"):
        data = painter.item_data(sample, {name: stored[sample.pk].heat for name, stored in heatmaps.items()})
        for name, shown in data["heatmaps"].items():
            shown["heatmap"] = heatmaps[name][sample.pk].pk
        for pair in combinations(heatmaps, 2):
            items.append((data["glyph"], data | {"heatmaps": {name: data["heatmaps"][name] for name in pair}}))
    random.shuffle(items)

    labels = sorted(by_label)
    first_references = {data["sign"]: data["references"][0]["picture"] for _, data in items if data["references"]}
    campaign = wishes.unsaved_campaign()
    campaign.project = owner
    campaign.options = {
        "dataset": dataset.pk,
        "runs": wishes.runs,
        "methods": wishes.methods,
        "conditions": list(heatmaps),
        "labels": labels,
        "only_right": wishes.only_right,
        "parts": wishes.parts,
        "sign_pictures": list(first_references.values()),
    }
    wanted = campaign.quiz_size * 3 // 2 + hidden_wanted(campaign)
    questions = generated_questions(dataset, labels, {glyph for glyph, _ in items}, wanted)
    campaign.quiz_size = max(1, min(campaign.quiz_size, len(questions) // 2))
    with transaction.atomic():
        campaign.save()
        add_items(campaign, items)
        add_questions(campaign, questions)
        return finished({"campaign": campaign.pk, "url": campaign.get_absolute_url()})
