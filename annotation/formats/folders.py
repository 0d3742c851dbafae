"""Class folders: `SIGN/image`, with or without `train/` and `test/` above. Each image is one glyph."""

from annotation.formats.records import Collection, GlyphRecord, PageRecord
from annotation.formats.sources import Source
from annotation.formats.splits import side_named, side_of
from annotation.images import SUFFIXES


def read(source: Source) -> Collection:
    folders_of = {name: name.split("/")[:-1] for name in source.with_suffix(*SUFFIXES)}
    parents = {folders[-1] for folders in folders_of.values() if folders}
    # One folder of scans, or only train/ and test/, names no signs.
    labelled = len(parents) > 1 and not all(map(side_named, parents))
    collection = Collection("class folders" if labelled else "images")
    for name, folders in folders_of.items():
        if labelled and folders:
            glyph = GlyphRecord(folders[-1].strip(), None, "box")
            collection.pages.append(PageRecord(name, side_of(folders[:-1]), glyphs=[glyph]))
        else:
            collection.pages.append(PageRecord(name, side_of(folders)))
    return collection
