"""Writing a project out: whole or not at all."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.files.base import File
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from annotation.exporting import tables
from annotation.exporting.records import page_records, sign_records
from annotation.formats import coco, folders, ink_masks, label_studio, page_xml, plain_text, web_annotations
from annotation.formats.exports import Export
from annotation.formats.records import Json, PageRecord
from glyphlab import files
from glyphlab.access import require_editor
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.results import drop_downloads, with_downloads
from glyphlab.models import Job, Project, User
from glyphlab.progress import Progress, part

Writer = Callable[[Project, Export, Path], None]
LOCAL_ADDRESS = "http://127.0.0.1:8000"
EXPORTS_KEPT = 10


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


def exports_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(function=f"{__name__}.export_for_download")


def require_sight(user: User, project: Project, format: str) -> None:
    if format in ("judgments", "ratings"):
        require_editor(user, project, "answers to test questions. A campaign's page offers its judgments without them")


def plan_export(project: Project, format: str, site: str, published_at: str = "") -> Job:
    keep_latest_zips(exports_of(project))
    arguments: Json = {"project": project.pk, "format": format, "site": site, "published_at": published_at}
    return create_job(project, f"Export: {FORMATS[format].title}", f"{__name__}.export_for_download", **arguments)


def keep_latest_zips(jobs: QuerySet[Job]) -> None:
    """Before another is made, as each may hold all the images."""
    drop_downloads(with_downloads(jobs)[EXPORTS_KEPT - 1 :])


def stored_zip(project: int, write: Callable[[Path], Json]) -> Json:
    """A job's result: what `write` reports, and the zip that it wrote, for download."""
    with tempfile.TemporaryDirectory(dir=settings.HOME) as scratch:
        report = write(archive := Path(scratch) / "export.zip")
        with archive.open("rb") as file:
            return report | {"file": files.store(project, "exports", ".zip", File(file)), "bytes": file.tell()}


def export_for_download(progress: Progress, project: int, format: str, site: str, published_at: str) -> Json:
    owner = Project.objects.get(pk=project)
    return stored_zip(project, lambda archive: export_project(owner, format, archive, progress, site, published_at))


def export_project(
    project: Project, format: str, out: Path, progress: Progress, site: str = "", published_at: str = ""
) -> Json:
    export = export_of(project, part(progress, 0, 0.8 if out.suffix.lower() == ".zip" else 1), site, published_at)
    with written_whole(out) as folder:
        FORMATS[format].write(project, export, folder)
        if not any(folder.iterdir()):
            raise Refusal(f"This project has nothing to export as {FORMATS[format].title.lower()} yet.")
        progress(0.8, "Packing")
    notes = [f"Left out: {count:,} {what}." for what, count in export.left_out.items()]
    return {"format": format, "glyphs": export.glyphs, "notes": notes}


@contextmanager
def written_whole(out: Path) -> Iterator[Path]:
    """A folder to fill. It becomes `out`: a new or empty folder, a new zip or, for a single table, a `.csv`."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} is there already. Name a new file or an empty folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch:
        (folder := Path(scratch) / "files").mkdir()
        yield folder
        written = list(folder.iterdir())
        if out.suffix.lower() == ".zip":
            _zip(folder, Path(scratch) / "zip").rename(out)
        elif out.suffix.lower() == ".csv":
            if [path.suffix for path in written] != [".csv"]:
                raise Refusal("This export is more than one table. Name a folder or a zip.")
            written[0].rename(out)
        elif out.exists():
            for path in written:
                shutil.move(path, out)
        else:
            folder.rename(out)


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


def _zip(folder: Path, archive: Path) -> Path:
    with zipfile.ZipFile(archive, "w", compresslevel=1) as packing:
        for path in sorted(folder.rglob("*")):
            packed_already = path.suffix in (".jpg", ".png")
            if path.is_file():
                packing.write(path, path.relative_to(folder), None if packed_already else zipfile.ZIP_DEFLATED)
    return archive
