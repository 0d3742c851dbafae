"""Freezing a project's transcribed lines and paragraphs into a dataset."""

import hashlib
from collections import Counter, defaultdict
from typing import Any

from django.db import transaction

from annotation.crops import stored_image
from annotation.images import resize_to, to_jpeg
from glyphlab import files
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import finished
from glyphlab.models import Job, Project
from glyphlab.progress import Progress, tracked
from training.engine.samples import TRAIN
from training.handwriting.cutting import box_within, cut
from training.handwriting.selecting import Text, choose_text
from training.models import Dataset, TextSample
from training.selecting import SIDES

PARAGRAPH_LINES = 3
_MOST_LINE_HEIGHT = 128  # pixels; no recipe looks closer
_MOST_NAMED = 5


def plan_text_dataset(project: Project, name: str, paragraph_lines: int, *, reuse: bool = False) -> Job:
    """With `reuse`, an equal dataset that was frozen before stands in for a new one."""
    arguments: dict[str, Any] = {
        "project": project.pk,
        "name": name,
        "paragraph_lines": paragraph_lines,
        "reuse": reuse,
    }
    return create_job(project, f"Freeze the dataset “{name}”", f"{__name__}.freeze", **arguments)


def freeze(progress: Progress, project: int, name: str, paragraph_lines: int, reuse: bool) -> dict[str, Any]:
    owner = Project.objects.get(pk=project)
    chosen = choose_text(owner, paragraph_lines)
    texts = [(False, text) for text in chosen.lines] + [(True, text) for text in chosen.paragraphs]
    contents = [(text.region.pk, text.shape.wkt, text.text, text.side) for _, text in texts]
    fingerprint = hashlib.sha256(repr((paragraph_lines, contents, chosen.left_out)).encode()).hexdigest()
    dataset = owner.datasets.filter(fingerprint=fingerprint).order_by("pk").first() if reuse else None
    if not dataset:
        dataset = Dataset(project=owner, name=name, of_text=True, fingerprint=fingerprint, split_rule=chosen.split_rule)
        dataset.left_out, samples = chosen.left_out, []
        for paragraph, text in tracked(sorted(texts, key=lambda pair: pair[1].region.page_id), progress, "Cutting"):
            if sample := _sample(dataset, text, paragraph):
                samples.append(sample)
            else:
                dataset.left_out.append({"sample": text.name, "reason": "an outline that covers none of its page"})
        counts = Counter((sample.paragraph, sample.side) for sample in samples)
        dataset.options = {"paragraph_lines": paragraph_lines} | {
            kind: {name: counts[paragraph, side] for name, side in SIDES.items()}
            for kind, paragraph in (("lines", False), ("paragraphs", True))
        }
        dataset.signs = _alphabet([sample for sample in samples if not (sample.paragraph and sample.lines)])
        with transaction.atomic():
            dataset.save()
            TextSample.objects.bulk_create(samples, 500)
            return finished(_result(dataset))
    return _result(dataset)


def _result(dataset: Dataset) -> dict[str, Any]:
    return {"dataset": dataset.pk, "url": dataset.get_absolute_url()}


def _sample(dataset: Dataset, text: Text, paragraph: bool) -> TextSample | None:
    page = stored_image(text.region.page.image)
    if not text.shape.area or not (box := box_within(page.size, text.shape)):
        return None
    image, scale = cut(page, text.shape, box), min(_MOST_LINE_HEIGHT / text.line_height, 1)
    image = resize_to(image, round(max(image.size) * scale)) if scale < 1 else image
    return TextSample(
        dataset=dataset,
        region=text.region,
        lines=[line.pk for line in text.lines],
        paragraph=paragraph,
        side=text.side,
        name=text.name,
        text=text.text,
        image=files.store(dataset.project_id, "datasets", ".jpg", to_jpeg(image, quality=92)),
        width=image.width,
        height=image.height,
        line_height=max(text.line_height * scale, 4),
    )


def _alphabet(samples: list[TextSample]) -> list[dict[str, Any]]:
    """Most frequent first. A character that no training sample has names the samples that do."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    holders: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        for character, count in Counter(sample.text.replace("\n", "")).items():
            counts[character][sample.side] += count
            holders[character].append(sample.name)
    return [
        {"code": character, **{name: tally[side] for name, side in SIDES.items()}}
        | ({} if tally[TRAIN] else {"samples": holders[character][:_MOST_NAMED]})
        for character, tally in sorted(counts.items(), key=lambda pair: (-pair[1][TRAIN], pair[0]))
    ]
