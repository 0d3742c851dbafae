"""Which glyphs go into a dataset, and why the others do not."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from django.db.models import Count

from annotation.formats.records import UNLABELLED
from annotation.models import Glyph, Outline, Page
from annotation.outlines import current_outlines
from glyphlab.models import Project
from training.engine.samples import TEST, TRAIN, VALIDATION
from training.models import Dataset
from training.splitting import UNSET

SIDES: dict[str, int] = {Page.Split.TRAIN: TRAIN, Page.Split.VALIDATION: VALIDATION, Page.Split.TEST: TEST}


@dataclass(frozen=True)
class Selection:
    min_count: int = 5
    most_signs: int | None = None
    accepted_only: bool = False  # only outlines that came through a campaign's review
    seed: int = 0
    crops: Literal["boxes", "masked"] = "boxes"
    split: Literal["own", "random", "folds"] = "own"  # own: the data's, where it brought one, and else random
    extends: int | None = None  # a dataset whose signs, validation and test sides stay, while all else trains


@dataclass(frozen=True)
class Candidate:
    outline: Outline
    sign: tuple[str, int]  # code and id
    side: int  # where it must stand, or UNSET


@dataclass
class Chosen:
    candidates: list[Candidate] = field(default_factory=list)
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # glyphs, by sign's code and reason


def choose(project: Project, selection: Selection) -> Chosen:
    rows = current_outlines(project).select_related("glyph__page", "glyph__block").order_by("glyph__page", "glyph")
    outlines = list(rows.filter(item__isnull=False) if selection.accepted_only else rows)
    codes = dict(project.catalogs.values_list("signs__pk", "signs__code"))
    candidates = [
        Candidate(outline, (codes[glyph.sign_id], glyph.sign_id), SIDES.get(glyph.page.split, UNSET))
        for outline in outlines
        for glyph in [outline.glyph]
        if codes[glyph.sign_id] != UNLABELLED
    ]
    if selection.extends:
        return _extend(project.datasets.get(pk=selection.extends), candidates)
    counts = Counter(candidate.sign for candidate in candidates)
    ranked = sorted((sign for sign in counts if counts[sign] >= selection.min_count), key=lambda s: (-counts[s], s))
    wanted, chosen = set(ranked[: selection.most_signs]), Chosen()
    has_test = any(candidate.side == TEST and candidate.sign in wanted for candidate in candidates)
    for candidate in candidates:
        if candidate.sign in wanted:
            if selection.split != "own":
                candidate = replace(candidate, side=UNSET)
            elif has_test and candidate.side == UNSET:  # marking the test pages is enough: the others train
                candidate = replace(candidate, side=TRAIN)
            chosen.candidates.append(candidate)
        elif counts[candidate.sign] < selection.min_count:
            chosen.left_out[candidate.sign[0], f"fewer than {selection.min_count} glyphs"] += 1
        else:
            chosen.left_out[candidate.sign[0], "a rarer sign than those chosen"] += 1
    reason = "no accepted outline" if selection.accepted_only else "no outline"
    for sign, glyphs in Glyph.objects.filter(page__project=project).values_list("sign").annotate(Count("pk")):
        if (codes[sign], sign) not in counts:
            chosen.left_out[codes[sign], "no label" if codes[sign] == UNLABELLED else reason] += glyphs
    return chosen


def _extend(base: Dataset, candidates: list[Candidate]) -> Chosen:
    """thuon-2022's TrackMix: new glyphs join the training side, and the test stays as it was."""
    signs = {sign["id"]: (sign["code"], sign["id"]) for sign in base.signs}
    by_label = list(signs.values())
    held = base.samples.exclude(side=TRAIN).select_related("outline__glyph__page", "outline__glyph__block")
    chosen = Chosen([Candidate(row.outline, by_label[row.label], row.side) for row in held.order_by("index")])
    held_glyphs = {candidate.outline.glyph_id for candidate in chosen.candidates}
    held_pages = {candidate.outline.glyph.page_id for candidate in chosen.candidates}
    if held_pages & set(base.samples.filter(side=TRAIN).values_list("outline__glyph__page", flat=True)):
        held_pages = set()  # the base did not keep pages whole
    for candidate in candidates:
        if candidate.outline.glyph_id in held_glyphs:
            continue
        marked = base.options["split"] == "own" and candidate.side in (VALIDATION, TEST)
        if candidate.sign[1] not in signs:
            chosen.left_out[candidate.sign[0], f"a sign that “{base}” lacks"] += 1
        elif marked or candidate.outline.glyph.page_id in held_pages:
            chosen.left_out[candidate.sign[0], "a page that is kept for validation or testing"] += 1
        else:
            chosen.candidates.append(Candidate(candidate.outline, signs[candidate.sign[1]], TRAIN))
    return chosen
