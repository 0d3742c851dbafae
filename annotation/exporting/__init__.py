"""The formats that a project can be written out in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from annotation.exporting import tables
from annotation.exporting.destination import written_whole
from annotation.exporting.records import page_records, sign_records
from annotation.formats import coco, folders, ink_masks, label_studio, page_xml, plain_text, web_annotations
from annotation.formats.exports import Export
from annotation.formats.records import Json, PageRecord
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.models import Project
from glyphlab.progress import Progress, part

Writer = Callable[[Project, Export, Path], None]
LOCAL_ADDRESS = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    write: Writer


def _plain(write: Callable[[Export, Path], None]) -> Writer:
    return lambda project, export, folder: write(export, folder)


def _predictions(project: Project, export: Export, folder: Path) -> None:
    import_string(settings.PREDICTION_TABLES)(project, folder)


FORMATS = {
    "coco": Format("COCO", "Images and outlines. The most complete, and the best to import again.", _plain(coco.write)),
    "folders": Format("Class folders", "A picture of each glyph, in its sign's folder.", _plain(folders.write)),
    "masked-folders": Format(
        "Masked class folders", "The same, white outside the outline.", _plain(partial(folders.write, masked=True))
    ),
    "label-studio": Format("Label Studio", "Tasks, images and a labelling set-up.", _plain(label_studio.write)),
    "page": Format("PAGE XML", "Text regions, lines with their text, and glyphs.", _plain(page_xml.write)),
    "text": Format("Plain text", "The transcribed lines of each page, in reading order.", _plain(plain_text.write)),
    "masks": Format("Ink masks", "A black and white PNG for each glyph.", _plain(ink_masks.write)),
    "web-annotations": Format(
        "Web Annotations", "W3C annotations on IIIF canvases, with a manifest.", _plain(web_annotations.write)
    ),
    "glyphs": Format("Glyphs", "A table of all glyphs, with all that one cites.", tables.glyphs),
    "catalogs": Format("Catalogs", "Signs, their drawings, and the mapping between catalogs.", tables.catalogs),
    "judgments": Format("Judgments", "A table of answers for each campaign.", tables.judgments),
    "ratings": Format("Ratings", "Those of the rating campaigns alone.", partial(tables.judgments, kind="rating")),
    "participants": Format("Participants", "Accuracy, work done and pay, under pseudonyms.", tables.participants),
    "predictions": Format("Predictions", "A table for each run that has predicted the glyphs.", _predictions),
}


def export_project(
    project: Project, format: str, out: Path, progress: Progress, site: str = "", published_at: str = ""
) -> Json:
    export = export_of(project, part(progress, 0, 0.95 if out.suffix.lower() == ".zip" else 1), site, published_at)
    with written_whole(export, out) as folder:
        FORMATS[format].write(project, export, folder)
        if not any(folder.iterdir()):
            raise Refusal(f"This project has nothing to export as {FORMATS[format].title.lower()} yet.")
        progress(0.95, "Packing")
    notes = [f"Left out: {count:,} {what}." for what, count in export.left_out.items()]
    return {"format": format, "glyphs": export.glyphs, "notes": notes}


def export_of(project: Project, progress: Progress, site: str = "", published_at: str = "") -> Export:
    signs, total = sign_records(project), project.pages.count()

    def records() -> Iterator[PageRecord]:
        for done, record in enumerate(page_records(project, signs)):
            progress(done / max(total, 1), "Writing pages")
            yield record

    warnings = {
        "Synthetic pages, drawn by a program.": project.synthetic,
        "A rehearsal: its results include simulated participants.": project.rehearsal,
    }
    description = " ".join([f"{project.name}, from Glyphlab.", *(words for words, holds in warnings.items() if holds)])
    links = f"{settings.PUBLIC_URL or site or LOCAL_ADDRESS}/glyphs/"
    everything = list(signs.values()), records(), files.read
    return Export(description, project.synthetic, links, *everything, published_at or LOCAL_ADDRESS)
