"""Finding out what a source holds."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from annotation.formats import (
    alto,
    coco,
    cvat,
    folders,
    iiif,
    ink_masks,
    label_studio,
    labelme,
    labelme_xml,
    page_xml,
    via,
    via3,
)
from annotation.formats.documents import Document, parse_json, parse_xml
from annotation.formats.namesakes import settle_namesakes
from annotation.formats.records import UNLABELLED, Collection, PageRecord, SignRecord
from annotation.formats.sources import Source, naturally
from annotation.formats.splits import side_of_file
from annotation.images import SUFFIXES
from glyphlab import tables
from glyphlab.errors import Refusal

READERS: tuple[Any, ...] = (coco, labelme, label_studio, via, via3, iiif, cvat, page_xml, alto, labelme_xml)
DOCUMENTS = (".json", ".xml", *tables.SUFFIXES)


def read_collection(source: Source, folders_are_signs: bool = True) -> Collection:
    collection = Collection("", problems=list(source.problems))
    formats: dict[str, None] = {}
    signs: dict[str, SignRecord] = {}  # by folder
    # Transkribus exports each page twice. The first is kept, and PAGE has the better outlines.
    for name in sorted(source.with_suffix(*DOCUMENTS), key=lambda name: "alto/" in name.lower()):
        with collection.attempt(name):
            if found := _read_document(Document(name, None, source, collection), signs):
                formats[found] = None
    collection.signs += signs.values()
    settle_namesakes(collection)

    named = {page.file for page in collection.pages}
    images = sorted((name for name in source.with_suffix(*SUFFIXES) if name not in named), key=naturally)
    if not formats and (masks := ink_masks.masks_among(images)):
        ink_masks.read(source, masks, signs, collection)
        formats[ink_masks.NAME] = None
        named = {*masks, *(page.file for page in collection.pages)}
        images = [name for name in images if name not in named]
    if formats or not folders_are_signs:
        collection.pages += [PageRecord(name, side_of_file(name)) for name in images]
        if formats and images:
            collection.notes.append(f"{len(images):,} images are in no annotation file, and became bare pages.")
    elif folders.read(images, signs, collection):
        formats[folders.NAME] = None
        if collection.problems:
            collection.notes.append("With no readable annotation file, the folders' names were taken as signs.")
    collection.pages += [PageRecord(name, side_of_file(name)) for name in source.with_suffix(".pdf")]
    collection.format = " and ".join(formats) or "images"
    _name_the_rest(source, collection)
    return collection


def _read_document(document: Document, signs: dict[str, SignRecord]) -> str:
    """Returns the name of its format, if it holds annotations."""
    name, read = document.name, document.source.read
    if name.lower().endswith(tables.SUFFIXES):
        return _read_table(document, read(name), signs)
    if name.lower().endswith(".xml"):
        document = replace(document, content=parse_xml(read(name)))
    else:  # its bytes are let go before it is parsed
        document = replace(document, content=parse_json(tables.decode("it", read(name)), coco.packed))
    if getattr(document.content, "tag", "") in ("View", "mets", "trpDoc", "trpDocMetadata"):
        document.collection.notes.append(f"{name} holds a tool's settings, and is not needed.")
        return ""
    if not (reader := next((reader for reader in READERS if reader.recognises(document.content)), None)):
        raise Refusal(f"it is in none of the formats {', '.join(reader.NAME for reader in READERS)}")
    if reader is iiif and not document.source.chosen and len(document.source.files) > 1:
        raise Refusal("it is a IIIF manifest, whose images are fetched only when it is imported by itself")
    with document.collection.attempt(name):
        reader.read(document)
    return reader.NAME


def _read_table(document: Document, data: bytes, signs: dict[str, SignRecord]) -> str:
    with suppress(tables.NoHeader):
        rows = tables.parse_table(document.name, data, via.COLUMNS)
        via.read(replace(document, content=via.from_rows(document, rows)))
        return via.NAME
    with suppress(tables.NoHeader):
        rows = tables.parse_table(document.name, data, via3.COLUMNS)
        via3.read(replace(document, content=via3.from_table(document, data, rows)))
        return via3.NAME
    with suppress(tables.NoHeader):
        for _, row in tables.parse_table(document.name, data, ("folder", "sign")):
            words = (row.get(column, "") for column in ("sign", "catalog", "name", "diagnostic_parts"))
            signs[row["folder"]] = SignRecord(*words)
        return ""
    if b"picture,sign,left" in data[:30]:  # our own list beside class folders
        document.collection.notes.append(f"{document.name} says where the pictures were cut from, and is not read.")
        return ""
    raise Refusal("it is not a VIA table. Catalogs and transcriptions are imported under Signs and Pages")


def _name_the_rest(source: Source, collection: Collection) -> None:
    for (name, what), count in collection.left_out.items():
        remarks = collection.notes if what.startswith("values of") else collection.problems
        remarks.append(f"{name}: left out {count:,} {what}.")
    if unlabelled := sum(glyph.uncertain and glyph.sign == UNLABELLED for p in collection.pages for glyph in p.glyphs):
        collection.notes.append(f"{unlabelled:,} shapes have no label, and are kept under the sign “{UNLABELLED}”.")
    pages = {page.file for page in collection.pages}
    known = (*SUFFIXES, *DOCUMENTS, ".pdf")
    rest = [name for name in source.with_suffix("") if not name.lower().endswith(known) and name not in pages]
    examples = {name.rpartition(".")[2].lower(): name for name in reversed(rest)}
    for suffix, count in Counter(name.rpartition(".")[2].lower() for name in rest).most_common(50):
        which = examples[suffix] + (f" and {count - 1:,} more like it" if count > 1 else "")
        if suffix in ("zip", "tar", "gz", "7z", "rar"):
            collection.problems.append(f"{which}: an archive inside another is not opened. Import it by itself.")
        elif suffix in ("heic", "heif", "jp2", "avif", "psd", "dng", "cr2", "nef", "svg"):
            collection.problems.append(f"{which}: this kind of image is not read. Save it as JPEG, PNG or TIFF.")
        else:
            collection.notes.append(f"{which}: neither an image nor an annotation file, so not read.")
