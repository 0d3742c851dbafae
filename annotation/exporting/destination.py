"""Where an export goes. It appears there whole, or not at all."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from annotation.formats.exports import Export
from glyphlab.errors import Refusal


@contextmanager
def written_whole(export: Export, out: Path) -> Iterator[Path]:
    """A folder to fill. It becomes `out`: a new or empty folder, a new zip or, for a single table, a `.csv`."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} is there already. Name a new file or an empty folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch:
        (folder := Path(scratch) / "files").mkdir()
        if out.suffix.lower() == ".zip":
            with ZipFile(archive := Path(scratch) / "zip", "w", compresslevel=1) as packing:
                now = time.localtime()[:6]
                export.pack = lambda name, picture: packing.writestr(ZipInfo(name, now), picture)
                yield folder
                _pack(folder, packing)
            archive.rename(out)
        else:
            yield folder
            _move(folder, out)


def _pack(folder: Path, packing: ZipFile) -> None:
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        packed_already = path.suffix in (".jpg", ".png")
        packing.write(path, path.relative_to(folder), None if packed_already else ZIP_DEFLATED)


def _move(folder: Path, out: Path) -> None:
    written = list(folder.iterdir())
    if out.suffix.lower() == ".csv":
        if [path.suffix for path in written] != [".csv"]:
            raise Refusal("This export is more than one table. Name a folder or a zip.")
        written[0].rename(out)
    elif out.exists():
        for path in written:
            shutil.move(path, out)
    else:
        folder.rename(out)
