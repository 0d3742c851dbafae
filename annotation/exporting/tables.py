"""A project's work as CSV tables. Participants appear only under their pseudonyms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import Count, Q

from annotation.formats.details import KEYS, details_of
from annotation.formats.exports import Export, Names, save_csv
from annotation.formats.records import CITATION
from annotation.geometry import to_wkt
from annotation.models import Sign
from crowd.exports import judgment_table
from crowd.models import Judgment, Participant
from glyphlab.models import Project


def glyphs(project: Project, export: Export, folder: Path) -> None:
    columns = ("page", *CITATION, "position", *KEYS, "link")

    def rows() -> Iterator[list[Any]]:
        for page in export.pages(keeps_text=True):
            for glyph in page.glyphs:
                export.glyphs += 1
                details = details_of(glyph, page, export.links) | page.citation | {"page": page.file}
                outline = to_wkt(glyph.region) if glyph.region is not None else ""
                yield [glyph.number, glyph.sign, *map(details.get, columns), export.synthetic, outline]

    save_csv(folder / "glyphs.csv", ["glyph", "sign", *columns, "synthetic", "outline"], rows())


def catalogs(project: Project, export: Export, folder: Path) -> None:
    """Laid out as a catalog is imported: a table, and a folder of drawings for each sign."""
    catalog_names = Names()
    for catalog in project.catalogs.order_by("pk"):
        (within := folder / catalog_names.new(catalog.name)).mkdir()
        names, rows = Names(), []
        for sign in catalog.signs.order_by("code").prefetch_related("variants"):
            name = names.new(sign.code)
            rows.append((sign.code, sign.name, sign.diagnostic_parts, name))
            for number, variant in enumerate(sign.variants.all(), start=1):
                (within / name).mkdir(exist_ok=True)
                (within / name / f"{number}.jpg").write_bytes(export.read(variant.image))
        save_csv(within / "signs.csv", ["sign", "name", "diagnostic_parts", "folder"], rows)
    pairs = Sign.objects.filter(catalog__project=project, counterparts__isnull=False).order_by("catalog", "code")
    columns = ("catalog__name", "code", "counterparts__catalog__name", "counterparts__code")
    save_csv(folder / "mapping.csv", ["catalog", "sign", "other_catalog", "other_sign"], pairs.values_list(*columns))


def judgments(project: Project, export: Export, folder: Path, kind: str = "") -> None:
    for campaign in project.campaigns.filter(kind__startswith=kind).order_by("pk"):
        save_csv(folder / f"{campaign.kind}-campaign-{campaign.pk}.csv", *judgment_table(campaign))


def participants(project: Project, export: Export, folder: Path) -> None:
    people = Participant.objects.filter(campaign__project=project).order_by("pk")
    counted = Count("judgments", filter=Q(judgments__standing=Judgment.Standing.COUNTED))
    columns = {
        "campaign": "campaign",
        "participant": "pseudonym",
        **{name: name for name in ("status", "ending", "tests_answered", "tests_passed", "counted", "simulated")},
        "earned_in_hundredths": "earned",
        "currency": "campaign__currency",
    }
    save_csv(
        folder / "participants.csv", list(columns), people.annotate(counted=counted).values_list(*columns.values())
    )
