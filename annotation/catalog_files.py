"""A catalog from a folder of drawings or a spreadsheet, and a mapping between catalogs from a spreadsheet."""

import re
from pathlib import Path

from django.db import transaction

from annotation.catalogs import catalog_named, checked_code, find_sign, map_signs, new_variant
from annotation.formats.records import Collection, Json
from annotation.formats.sources import Source, stem
from annotation.images import SUFFIXES, admit
from annotation.models import Catalog, Sign, Variant
from glyphlab import files, tables
from glyphlab.errors import Refusal
from glyphlab.models import Project
from glyphlab.progress import Progress, tracked

NUMBERED = re.compile(r"(?<=.)(_\d{1,2}| \(\d{1,2}\))$")


def import_catalog(project: Project, name: str, source: Source, progress: Progress) -> Json:
    """Drawings are `SIGN/any.png`, or `SIGN.png` and `SIGN_2.png`. The same drawing is never added twice."""
    report = Collection("catalog", problems=list(source.problems))
    entries: dict[str, dict[str, str]] = {}
    codes: dict[str, str] = {}  # by the folder or file that stands for the sign
    for table in source.with_suffix(*tables.SUFFIXES):
        for number, row in _rows(table, source.read(table)):
            with report.attempt(f"{table}, row {number}"):
                code = checked_code(row.get("sign") or row.get("code", ""))
                words = {"name": row.get("name", "")[:200], "diagnostic_parts": row.get("diagnostic_parts", "")}
                entries.setdefault(code, {}).update({key: value for key, value in words.items() if value})
                codes[row.get("folder") or code] = code
                if row.get("image"):
                    codes[source.find_image([row["image"]], table)] = code
    images, drawings = source.with_suffix(*SUFFIXES), []
    folders = {image.split("/")[-2] for image in images if "/" in image}
    unsaved = Catalog(project=project)
    for image in tracked(images, progress, "Reading drawings"):
        with report.attempt(image):
            by_folder = "/" in image and (len(folders) > 1 or bool(folders & codes.keys()))
            named = image.split("/")[-2] if by_folder else stem(image)
            code = codes.get(image) or codes.get(named) or checked_code(named if by_folder else NUMBERED.sub("", named))
            drawings.append((code, new_variant(Sign(catalog=unsaved), admit(source.read(image)).image)))
            entries.setdefault(code, {})
    if not entries:
        raise Refusal(" ".join(["No sign could be read.", *report.problems[:3]]))

    with transaction.atomic():
        catalog = catalog_named(project, name)
        before = catalog.signs.count()
        signs = {code: catalog.signs.update_or_create(code=code, defaults=words)[0] for code, words in entries.items()}
        there = Variant.objects.filter(sign__catalog=catalog).values_list("sign__code", "image")
        seen, added = {(code, hash(files.read(image))) for code, image in there if code in signs}, 0
        for code, variant in drawings:
            if (identity := (code, hash(files.read(variant.image)))) not in seen:
                seen.add(identity)
                variant.sign, added = signs[code], added + 1
                variant.save()
    return {
        "catalog": catalog.name,
        "signs": catalog.signs.count() - before,
        "variants": added,
        "problems": report.problems,
    }


def _rows(name: str, data: bytes) -> tables.Rows:
    try:
        return tables.parse_table(name, data, ["sign"])
    except tables.NoHeader:
        try:
            return tables.parse_table(name, data, ["code"])
        except tables.NoHeader:
            raise Refusal(f"{Path(name).name} has no header row with a column named sign or code.") from None


@transaction.atomic
def import_mapping(project: Project, name: str, data: bytes) -> int:
    """All of the table or none of it. Returns the number of pairs."""
    catalogs = {catalog.name: catalog for catalog in project.catalogs.all()}
    rows = tables.parse_table(name, data, ("catalog", "sign", "other_catalog", "other_sign"))
    for number, row in rows:
        try:
            if unknown := [row[key] for key in ("catalog", "other_catalog") if row[key] not in catalogs]:
                raise Refusal(f"There is no catalog “{unknown[0]}”.")
            map_signs(*(find_sign(catalogs[row[f"{side}catalog"]], row[f"{side}sign"]) for side in ("", "other_")))
        except Refusal as refusal:
            raise Refusal(f"{name}, row {number}: {refusal} Nothing was changed.") from None
    return len(rows)
