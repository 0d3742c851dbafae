"""Which lines and paragraphs a dataset of text holds, and on which side."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import Q, QuerySet

from annotation.formats.sources import naturally
from annotation.geometry import Region
from annotation.models import Page, TextLine, TextRegion
from annotation.text_lines import shape_of
from glyphlab.errors import Refusal
from glyphlab.models import Project
from training.engine.handwriting.texts import tidy
from training.engine.samples import TEST, TRAIN, VALIDATION
from training.handwriting.cutting import around, line_height
from training.selecting import SIDES

FEWEST_TEXTS = 5
_PAGES_TO_KEEP_WHOLE = 5


@dataclass
class Text:
    """A line, a few lines, or a region that was transcribed without lines."""

    region: TextRegion
    lines: list[TextLine]
    shape: Region
    text: str
    line_height: float
    name: str
    side: int = TRAIN


@dataclass
class ChosenText:
    lines: list[Text] = field(default_factory=list)
    paragraphs: list[Text] = field(default_factory=list)
    left_out: list[dict[str, str]] = field(default_factory=list)
    split_rule: str = ""


def transcribed_regions(project: Project) -> QuerySet[TextRegion]:
    return TextRegion.objects.filter(Q(text__gt="") | Q(lines__text__gt=""), page__project=project)


def choose_text(project: Project, paragraph_lines: int) -> ChosenText:
    chosen = ChosenText()
    texts: list[Text] = []
    regions = TextRegion.objects.filter(page__project=project).select_related("page").prefetch_related("lines")
    for _, of_page in groupby(sorted(regions, key=_reading_order), lambda region: region.page_id):
        texts += _texts_of(list(of_page))
    chosen.left_out = [{"sample": text.name, "reason": "an empty transcription"} for text in texts if not text.text]
    if len(written := [text for text in texts if text.text]) < FEWEST_TEXTS:
        raise Refusal(f"A dataset of text needs at least {FEWEST_TEXTS} transcribed lines. There are {len(written)}.")
    chosen.split_rule = _split(written)
    chosen.lines = [text for text in written if text.lines]
    chosen.paragraphs = [text for text in written if not text.lines]
    for stack in _stacks(texts):
        for start in range(0, len(stack), paragraph_lines):
            part = stack[start : start + paragraph_lines]
            # A shorter remainder trains, but would make the test easier than it says.
            if len(part) == paragraph_lines or not start or part[0].side == TRAIN:
                chosen.paragraphs.append(_paragraph(part))
    return chosen


def _reading_order(region: TextRegion) -> tuple[str, int, int]:
    return naturally(region.page.name), region.page_id, region.order


def _texts_of(regions: list[TextRegion]) -> Iterator[Text]:
    """Of one page."""
    for number, region in enumerate(regions, start=1):
        name = region.page.name[-150:] + (f", region {number}" if len(regions) > 1 else "")
        lines = list(region.lines.all())
        if region.text and not any(line.text for line in lines):
            shape, text = shape_of(region), tidy(region.text)
            yield Text(region, [], shape, text, line_height([shape]) / (text.count("\n") + 1), name)
        elif lines:
            shapes = [shape_of(line) for line in lines]
            height = line_height(shapes)
            for place, (line, shape) in enumerate(zip(lines, shapes, strict=True), start=1):
                yield Text(region, [line], shape, " ".join(line.text.split()), height, f"{name}, line {place}")


def _split(texts: list[Text]) -> str:
    """Gives each its side. Neighbours stay together, as they share a hand, a pen and a subject."""
    for text in texts:
        text.side = SIDES[text.region.page.split or Page.Split.TRAIN]
    if not any(text.side == TRAIN for text in texts):
        raise Refusal("Every transcribed page is set aside for validation or testing. Some must train.")
    rules = []
    for side, use in ((TEST, "Testing"), (VALIDATION, "Validation")):
        training = [text for text in texts if text.side == TRAIN]
        if any(text.side == side for text in texts):
            rules.append(f"{use} uses the pages marked for it.")
        elif len(pages := list(dict.fromkeys(text.region.page_id for text in training))) >= _PAGES_TO_KEEP_WHOLE:
            last = set(pages[-round(len(pages) / 5) :])
            for text in training:
                text.side = side if text.region.page_id in last else TRAIN
            rules.append(f"{use} uses the last fifth of the {'other ' if rules else ''}pages.")
        else:
            for text in training[len(training) - round(len(training) / 5) :]:
                text.side = side
            rules.append(f"{use} uses the last fifth of the {'other ' if rules else ''}lines.")
    return " ".join(rules)


def _stacks(texts: list[Text]) -> Iterator[list[Text]]:
    """Runs of transcribed lines that lie one below the other, in one region and on one side."""
    stack: list[Text] = []
    for text in texts:
        if stack and not (text.text and _continues(stack[-1], text)):
            yield stack
            stack = []
        if text.text and text.lines:
            stack.append(text)
    if stack:
        yield stack


def _continues(upper: Text, lower: Text) -> bool:
    drop = (lower.shape.centroid.y - upper.shape.centroid.y) / upper.line_height
    return upper.region == lower.region and upper.side == lower.side and drop > 0.4


def _paragraph(texts: list[Text]) -> Text:
    first, last = texts[0], texts[-1]
    name = first.name if first is last else f"{first.name} to {last.name.rpartition(' ')[2]}"
    lines, shape = [text.lines[0] for text in texts], around([text.shape for text in texts])
    return Text(first.region, lines, shape, "\n".join(text.text for text in texts), first.line_height, name, first.side)
