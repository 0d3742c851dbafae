"""Bringing a collection into a project: all that can be read, in one transaction, and nothing twice."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.core.files.storage import default_storage

from annotation.formats.records import Collection
from annotation.formats.sources import Source
from annotation.importing.intake import Intake
from annotation.importing.saving import new_signs, save
from glyphlab.errors import Refusal
from glyphlab.models import Project
from glyphlab.progress import Progress, part, tracked

MAX_REMARKS = 10_000


@dataclass(frozen=True)
class Wishes:
    check: bool = False  # say what would be added, and write nothing
    catalog: str = ""  # the name of the one that takes the signs, made if new. Empty for the project's first
    canvases: str = ""  # of a manifest, as in "1-4, 9". Empty for all
    folders_are_signs: bool = True
    shelfmark: str = ""  # these three are for pages that state none
    rights: str = ""
    credit: str = ""


def import_collection(
    project: Project, source: Source, collection: Collection, progress: Progress, wishes: Wishes | None = None
) -> dict[str, Any]:
    """Returns how much was added, and names each thing that was not."""
    wishes = wishes or Wishes()
    citation = {key: value for key in ("shelfmark", "rights", "credit") if (value := getattr(wishes, key))}
    intake = Intake(project, source, collection, citation, writes=not wishes.check)
    try:
        for record in tracked(collection.pages, part(progress, 0, 0.85), "Reading images"):
            try:
                intake.take(record)
            except Refusal as refusal:
                collection.fault(record.file, refusal)
        if not intake.seen:
            causes = " ".join(collection.problems[:3]) or "It holds no images."
            raise Refusal(f"Nothing could be imported. {causes}")
        progress(0.85, "Saving")
        signs = new_signs(intake, wishes.catalog)
        if not wishes.check:
            save(intake, wishes.catalog)
    except BaseException:
        for name in intake.stored:
            default_storage.delete(name)
        raise
    return {
        "format": collection.format,
        "pages": len(intake.new_pages),
        "signs": len(signs),
        "glyphs": len(intake.new_glyphs),
        "regions": len(intake.new_texts),
        "lines": sum(len(record.lines) for _, _, record in intake.new_texts),
        "masks": intake.masks,
        "already_there": intake.repeated_glyphs,
        "commonest": Counter(new.record.sign for new in intake.new_glyphs).most_common(12),
        "problems": _at_most(collection.problems),
        "notes": _at_most(collection.notes),
    }


def _at_most(remarks: list[str]) -> list[str]:
    more = len(remarks) - MAX_REMARKS
    return remarks[:MAX_REMARKS] + ([f"And {more:,} more."] if more > 0 else [])
