"""Making a collection campaign from a project's lines, blocks or pages, and its test questions."""

import hashlib
from collections.abc import Iterator
from random import Random
from typing import Any

import shapely
from django import forms
from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.catalogs import main_catalog
from annotation.collecting import KIND
from annotation.crops import stored_image
from annotation.geometry import Box, box_round
from annotation.images import to_jpeg
from annotation.models import Catalog, Glyph, Outline, Page, TextLine
from annotation.tiles import view_of
from annotation.variants import derive_variants
from crowd.campaigns import add_items
from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.questions import add_questions, edit_question, questions_of
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import finished
from glyphlab.models import Job, Project
from glyphlab.progress import Progress, part, tracked

PICTURE_EDGE = 2400
PALETTE_EDGE = 96
SETTINGS = {"min_judgments": 1, "max_judgments": 3, "sheet_size": 4, "quiz_size": 2, "min_test_answers": 4}


class CollectionForm(forms.Form):
    name = forms.CharField(max_length=100, initial="Collect the glyphs", help_text="Participants see this name.")
    unit = forms.ChoiceField(
        label="One item is",
        initial="blocks",
        choices=[
            ("blocks", "A block or word that you have cut"),
            ("lines", "A text line, drawn or imported"),
            ("pages", "A whole image: a word, a line or a small page"),
        ],
        widget=forms.RadioSelect,
    )
    catalog = forms.ModelChoiceField(
        Catalog.objects.none(), required=False, empty_label=None, help_text="Whose signs make the palette."
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.project = project
        self.fields["catalog"].queryset = project.catalogs.order_by("pk")  # type: ignore[attr-defined]

    def plan(self) -> Job:
        values: Json = self.cleaned_data | {"catalog": (self.cleaned_data["catalog"] or main_catalog(self.project)).pk}
        return create_job(
            self.project, f"Prepare the campaign “{values['name']}”", f"{__name__}.build_campaign", **values
        )


def build_campaign(progress: Progress, catalog: int, name: str, unit: str) -> Json:
    signs = Catalog.objects.get(pk=catalog)
    if not signs.signs.exists():
        raise Refusal("The palette would be empty. Add signs to the catalog first, under Signs.")
    derive_variants(signs, part(progress, 0, 0.2))
    options = {"iou": 0.5, "pass_mark": 0.7, "unit": unit, "catalog": catalog, "signs": _palette(signs)}
    campaign = Campaign(project=signs.project, name=name, kind=KIND, options=options, **SETTINGS)
    items, done = [], 0
    for page in tracked(list(signs.project.pages.order_by("pk")), part(progress, 0.2, 0.95), "Cutting pictures"):
        for box, known in _areas(campaign, page):
            done += bool(known)
            items += [] if known else [(_subject(page, box), _data(page, box))]
    if not items:
        raise Refusal(f"There are no {unit} to collect from{', as all have outlined glyphs already' if done else ''}.")
    campaign.options["left_out"] = [f"{done:,} {unit} that have outlined glyphs already"] if done else []
    Random(0).shuffle(items)
    with transaction.atomic():
        campaign.save()
        add_items(campaign, items)
        return finished({"campaign": campaign.pk, "url": campaign.get_absolute_url()})


def _palette(catalog: Catalog) -> list[Json]:
    """Fixed for the campaign, and small enough to go to each participant whole."""
    palette = []
    for sign in catalog.signs.order_by("code").prefetch_related("variants"):
        variant = min(sign.variants.all(), key=lambda variant: variant.pk, default=None)
        small = variant and to_jpeg(stored_image(variant.image), PALETTE_EDGE, quality=75)
        picture = small and files.store(catalog.project_id, "palettes", ".jpg", small)
        palette.append({"id": sign.pk, "code": sign.code, "name": sign.name, "picture": picture})
    return palette


def _subject(page: Page, box: Box) -> int:
    return int.from_bytes(hashlib.blake2b(f"{page.pk} {box}".encode(), digest_size=6).digest())


def _data(page: Page, box: Box) -> Json:
    picture = to_jpeg(view_of(page, box, PICTURE_EDGE), PICTURE_EDGE)
    return {"page": page.pk, "box": box, "picture": files.store(page.project_id, "blocks", ".jpg", picture)}


def _areas(campaign: Campaign, page: Page) -> Iterator[tuple[Box, list[Json]]]:
    """Each with the glyphs that are known in it."""
    if campaign.options["unit"] == "lines":
        lines = TextLine.objects.filter(region__page=page).values_list("geometry", flat=True)
        boxes = [box_round(shapely.from_wkt(line), page.box) for line in lines]
    else:
        boxes = [b.box for b in page.blocks.order_by("pk")] if campaign.options["unit"] == "blocks" else [page.box]
    on_page = known_cuts(campaign, page.pk, page.box) if boxes else []
    for box in dict.fromkeys(boxes):
        yield box, _within(on_page, box)


def known_cuts(campaign: Campaign, page: int, area: Any) -> list[Json]:
    palette = {sign["id"] for sign in campaign.options["signs"]}
    outlines = Outline.objects.filter(glyph__page=page, current=True).select_related("glyph__sign", "glyph__page")
    cuts = [
        {"box": list(box_round(o.region, o.glyph.page.box)), "sign": o.glyph.sign_id, "code": o.glyph.sign.code}
        for o in outlines.order_by("glyph")
        if o.glyph.sign_id in palette
    ]
    return _within(cuts, Box(*area))


def _within(cuts: list[Json], area: Box) -> list[Json]:
    """Those that lie mostly in the area, trimmed to it."""
    inside = []
    for cut in cuts:
        corners = Box(*cut["box"]).corners
        left, top = map(max, corners[:2], area.corners[:2])
        right, bottom = map(min, corners[2:], area.corners[2:])
        if min(right - left, bottom - top) > 1 and (right - left) * (bottom - top) > cut["box"][2] * cut["box"][3] / 2:
            inside.append(cut | {"box": [left, top, right - left, bottom - top]})
    return inside


def make_questions(campaign: Campaign, count: int) -> int:
    """From areas whose glyphs are known, picked at random. Returns how many there were."""
    used = set(campaign.items.values_list("subject", flat=True))
    with_glyphs = campaign.project.pages.filter(Exists(Glyph.objects.filter(page=OuterRef("pk"))))
    pages, random = list(with_glyphs.order_by("pk")), Random(0)
    questions: list[Item] = []
    for page in random.sample(pages, len(pages)):
        known = [(box, cuts) for box, cuts in _areas(campaign, page) if cuts and _subject(page, box) not in used]
        for box, cuts in random.sample(known, min(len(known), count - len(questions))):
            questions.append(Item(subject=_subject(page, box), data=_data(page, box), truth=[{"cuts": cuts}]))
        if len(questions) == count:
            break
    if not questions:
        raise Refusal("No further item has known glyphs. Give the right answer to some items yourself.")
    add_questions(campaign, questions)
    return len(questions)


def set_right_answer(item: Item, cuts: list[Json]) -> None:
    """Of a test question, or of a real item, which then becomes one."""
    if not cuts:
        raise Refusal("A test question needs at least one glyph.")
    if questions_of(item.campaign).filter(pk=item.pk).exists():
        edit_question(item, [{"cuts": cuts}])
    else:
        add_questions(item.campaign, [Item(subject=item.subject, data=item.data, truth=[{"cuts": cuts}])])
