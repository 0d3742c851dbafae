"""Finding out what a source holds."""

import json

from annotation.formats import coco, folders
from annotation.formats.records import Collection, PageRecord
from annotation.formats.sources import Source
from annotation.formats.splits import side_of
from annotation.images import SUFFIXES
from glyphlab.errors import Refusal


def read_collection(source: Source) -> Collection:
    collection, recognised, unreadable = Collection("COCO"), False, False
    for name in source.with_suffix(".json"):
        try:
            document = json.loads(source.read(name))
        except (Refusal, ValueError, RecursionError) as error:
            collection.problems.append(f"{name}: it is not valid JSON ({error}).")
            unreadable = True
            continue
        if coco.recognises(document):
            coco.read(source, name, document, collection)
            recognised = True
        else:
            collection.problems.append(f"{name}: it is not a COCO file, as it has no list of images.")

    if not recognised:
        loose = folders.read(source)
        loose.problems += collection.problems
        if unreadable and loose.format != "images":
            loose.notes.append("With no readable annotation file, the folders' names were taken as signs.")
        return loose
    named = {page.file for page in collection.pages}
    if others := [name for name in source.with_suffix(*SUFFIXES) if name not in named]:
        collection.pages += [PageRecord(name, side_of(name.split("/")[:-1])) for name in others]
        collection.notes.append(f"{len(others):,} images are in no annotation file, and became pages without glyphs.")
    return collection
