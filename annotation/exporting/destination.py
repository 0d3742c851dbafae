"""Where an export goes. It appears there whole, or not at all."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glyphlab.errors import Refusal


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


def _zip(folder: Path, archive: Path) -> Path:
    with zipfile.ZipFile(archive, "w", compresslevel=1) as packing:
        for path in sorted(folder.rglob("*")):
            packed_already = path.suffix in (".jpg", ".png")
            if path.is_file():
                packing.write(path, path.relative_to(folder), None if packed_already else zipfile.ZIP_DEFLATED)
    return archive
