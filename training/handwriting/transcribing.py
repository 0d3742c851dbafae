"""Transcribing with a trained run: loose images, or all of a project. Only the jobs import torch.

A model's reading is exported, and never stored as a line's text, where the next dataset would take it for the truth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotation.crops import stored_image
from annotation.exporting import export_of
from annotation.exporting.destination import written_whole
from annotation.exporting.jobs import keep_latest_zips, stored_zip
from annotation.formats import page_xml, plain_text
from annotation.formats.exports import Export, Names
from annotation.formats.records import PageRecord, TextRecord
from annotation.images import named_image, to_png
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from glyphlab.progress import Progress, tracked
from training.models import Run

WRITERS = {"text": plain_text.write, "page": page_xml.write}
OF_IMAGES, OF_PROJECT = f"{__name__}.transcribe_images", f"{__name__}.transcribe_for_download"


def text_of(record: TextRecord) -> str:
    return "\n".join(line.text for line in record.lines)


def transcribe_images(progress: Progress, run: int, images: list[list[str]]) -> dict[str, Any]:
    from training.handwriting.reading import read_image
    from training.handwriting.stored import recogniser_of

    recogniser = recogniser_of(row := Run.objects.get(pk=run))
    predictions = [
        {"image": name, "text": text_of(read_image(recogniser, stored_image(stored)))}
        for name, stored in tracked(images, progress, "Reading")
    ]
    return {"predictions": predictions, "url": f"{row.get_absolute_url()}use/"}


def plan_project_transcription(run: Run, format: str) -> Job:
    keep_latest_zips(run.dataset.project.jobs.filter(function=OF_PROJECT))
    title, queue = f"Transcribe every page with {run}", Job.Queue.TRAINING
    return create_job(run.dataset.project, title, OF_PROJECT, queue=queue, run=run.pk, format=format)


def transcribe_for_download(progress: Progress, run: int, format: str) -> dict[str, Any]:
    row = Run.objects.select_related("dataset__project").get(pk=run)
    url = f"{row.get_absolute_url()}use/"
    return stored_zip(
        row.dataset.project_id,
        lambda archive: {"pages": len(transcribe_project(row, format, archive, progress)), "url": url},
    )


def transcribe_project(run: Run, format: str, out: Path, progress: Progress) -> list[tuple[str, str]]:
    """Each text region, or the whole of a page that has none. Returns each page's name and text."""
    from training.handwriting.reading import read_image, read_region
    from training.handwriting.stored import recogniser_of

    export, told = export_of(run.dataset.project, progress), []

    def transcribed() -> Iterator[PageRecord]:
        recogniser = recogniser_of(run)
        for page in export.records:
            image = stored_image(page.stored)
            texts = [read_region(recogniser, image, each) for each in page.texts] or [read_image(recogniser, image)]
            told.append((page.file, "\n\n".join(map(text_of, texts))))
            yield replace(page, texts=texts, glyphs=[])

    _write(run, replace(export, signs=[], records=transcribed()), format, out)
    return told


def transcribe_files(run: Run, paths: Sequence[Path], format: str, out: Path | None, progress: Progress) -> list[str]:
    from training.handwriting.reading import read_image
    from training.handwriting.stored import recogniser_of

    recogniser, names, pages = recogniser_of(run), Names(), []
    for path in tracked(paths, progress, "Reading"):
        image = named_image(str(path), path.read_bytes())
        texts = [read_image(recogniser, image)]
        pages.append(PageRecord(f"{names.new(path.stem)}.png", size=image.size, texts=texts, stored=str(path)))
    if out:
        upright = Export("", run.dataset.project.synthetic, "", [], pages, _upright_png)
        _write(run, upright, format, out)
    return [text_of(page.texts[0]) for page in pages]


def _upright_png(path: str) -> bytes:
    return to_png(named_image(path, Path(path).read_bytes()))


def _write(run: Run, export: Export, format: str, out: Path) -> None:
    export.description = f"{export.description} Transcribed by a model, {run}, and not checked by anyone.".strip()
    with written_whole(export, out) as folder:
        WRITERS[format](export, folder)
        (folder / "ABOUT").write_bytes(export.description.encode())
