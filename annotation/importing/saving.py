"""The quick half of an import: one transaction that writes all the rows."""

from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Max
from django.utils import timezone

from annotation.catalogs import catalog_named
from annotation.formats.records import CITATION, SignRecord, one_line
from annotation.geometry import Box, to_wkt
from annotation.importing.intake import MAX_CODE, Intake
from annotation.models import Block, Glyph, Outline, Page, Sign, TextLine, TextRegion
from glyphlab.bulk import insert_rows
from glyphlab.errors import Refusal
from glyphlab.models import Project

GLYPH_FACTS = ("reading_order", "quality", "infix", "phonetic", "uncertain", "alternative")


def new_signs(intake: Intake, catalog: str) -> list[SignRecord]:
    """Those that the project lacks. One without a catalog of its own goes to the one named here."""
    default = catalog or intake.project.catalogs.order_by("pk").values_list("name", flat=True).first()
    known = set(Sign.objects.filter(catalog__project=intake.project).values_list("catalog__name", "code"))
    used = sorted({(new.record.catalog, new.record.sign) for new in intake.new_glyphs})
    signs: dict[tuple[Any, str], SignRecord] = {}
    for sign in [*intake.collection.signs, *(SignRecord(code, name) for name, code in used)]:
        signs.setdefault((sign.catalog[:100] or default, sign.code), sign)
    return [sign for key, sign in signs.items() if key not in known and 0 < len(sign.code) <= MAX_CODE]


def save(intake: Intake, catalog: str) -> None:
    try:
        with transaction.atomic():
            Project.objects.select_for_update().get(pk=intake.project.pk)  # one import at a time
            _save_pages(intake)
            _save_glyphs(intake, _save_signs(intake, catalog), _save_blocks(intake))
            _save_texts(intake)
            if intake.collection.synthetic:
                Project.objects.filter(pk=intake.project.pk).update(synthetic=True)
    except IntegrityError as error:
        raise Refusal("Another import added some of the same pages meanwhile. Import this again.") from error


def _save_pages(intake: Intake) -> None:
    plain = [field.attname for field in Page._meta.concrete_fields if field.name not in ("id", "canvas")]
    insert_rows(Page, plain, ([getattr(page, name) for name in plain] for page in intake.new_pages))
    for digest, pk in intake.project.pages.values_list("digest", "pk"):
        if page := intake.pages.get(digest):
            page.pk = pk
    Page.objects.bulk_update([page for page in intake.new_pages if page.canvas], ["canvas"], 100)
    Page.objects.bulk_update(intake.filled_in.values(), [*CITATION, "ink"], 100)


def _save_signs(intake: Intake, default: str) -> dict[tuple[str, str], int]:
    """Returns the keys of signs, by catalog and code as the records name them."""
    new = new_signs(intake, default)
    names = sorted({sign.catalog for sign in new} | {glyph.record.catalog for glyph in intake.new_glyphs})
    catalogs = {name: catalog_named(intake.project, name[:100] or default) for name in names}
    Sign.objects.bulk_create(
        Sign(catalog=catalogs[s.catalog], code=s.code, name=s.name[:200], diagnostic_parts=s.diagnostic_parts)
        for s in new
    )
    return {(name, code): pk for name in names for code, pk in catalogs[name].signs.values_list("code", "pk")}


def _save_blocks(intake: Intake) -> dict[tuple[int, Box | None], int]:
    def saved() -> dict[tuple[int, Box | None], int]:
        rows = Block.objects.filter(page__project=intake.project).values_list("page", "pk", *Box._fields)
        return {(page, Box(*box)): pk for page, pk, *box in rows} if intake.blocks else {}

    there = saved()
    places = ((intake.pages[digest].pk, box, position) for (digest, box), position in intake.blocks.items())
    rows = ((page, *box, position) for page, box, position in places if (page, box) not in there)
    insert_rows(Block, ["page_id", *Box._fields, "position"], rows)
    return saved()


def _save_glyphs(intake: Intake, signs: dict[tuple[str, str], int], blocks: dict[tuple[int, Box | None], int]) -> None:
    last = Glyph.objects.aggregate(last=Max("pk", default=0))["last"]
    insert_rows(
        Glyph,
        ["page_id", "block_id", "sign_id", "fingerprint", "parts", *GLYPH_FACTS],
        (
            (
                page.pk,
                blocks.get((page.pk, record.block)),
                signs[record.catalog, record.sign],
                fingerprint,
                to_wkt(record.parts) if record.parts else "",
                *[getattr(record, name) for name in GLYPH_FACTS],
            )
            for page, fingerprint, _, record in intake.new_glyphs
        ),
    )
    keys = dict(Glyph.objects.filter(pk__gt=last, page__project=intake.project).values_list("fingerprint", "pk"))
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    insert_rows(
        Outline,
        ["glyph_id", "current", "geometry", "shape", "source", "maker", "certainty", "created_at"],
        (
            # What a simulated crowd drew stays marked so, wherever it is taken.
            (
                keys[key],
                True,
                wkt,
                r.shape,
                r.source if r.source == "simulated" else "import",
                r.maker,
                r.certainty,
                now,
            )
            for _, key, wkt, r in intake.new_glyphs
            if wkt
        ),
    )


def _save_texts(intake: Intake) -> None:
    regions = TextRegion.objects.filter(page__project=intake.project).order_by()
    last_order = dict(regions.values_list("page").annotate(Max("order")))
    for page, fingerprint, record in intake.new_texts:
        last_order[page.pk] = last_order.get(page.pk, 0) + 1
        words = {"name": record.name, "kind": record.kind, "text": record.text, "fingerprint": fingerprint}
        region = regions.create(page_id=page.pk, order=last_order[page.pk], geometry=to_wkt(record.region), **words)
        insert_rows(
            TextLine,
            ["region_id", "order", "name", "geometry", "baseline", "text"],
            (
                (
                    region.pk,
                    order,
                    line.name,
                    to_wkt(line.region),
                    line.baseline.wkt if line.baseline else "",
                    one_line(line.text),
                )
                for order, line in enumerate(record.lines, start=1)
            ),
        )
