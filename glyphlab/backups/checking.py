"""Reading a backup from end to end, before anything is changed on the strength of it."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import orjson

from glyphlab import migrating
from glyphlab.backups import FILES, FORMAT, MANIFEST, WEIGHTS, Manifest, TableEntry, table_name
from glyphlab.backups.tables import tables_after
from glyphlab.errors import Refusal
from glyphlab.progress import Progress, tracked

_MOST_MANIFEST_BYTES = 10_000_000


class Damage(Refusal):
    def __init__(self, what: str) -> None:
        super().__init__(f"The backup is damaged: {what}. Nothing was changed.")


@contextmanager
def checked_backup(path: Path, progress: Progress) -> Iterator[tuple[ZipFile, Manifest]]:
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    try:
        archive = ZipFile(path)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise Refusal(f"{path} is not a Glyphlab backup, or its end is missing.") from error
    with archive:
        if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > _MOST_MANIFEST_BYTES:
            raise Refusal(f"{path} is not a Glyphlab backup. An export comes in by `glyphlab import`.")
        lines = {entry.filename: _read(archive, entry) for entry in tracked(archive.infolist(), progress, "Checking")}
        manifest = _manifest(archive, path)
        _check_tables(manifest, lines)
        _check_files(archive, manifest)
        yield archive, manifest


def entries_in(archive: ZipFile, folder: str) -> dict[str, ZipInfo]:
    """By their names within it."""
    inside = (entry for entry in archive.infolist() if entry.filename.startswith(folder) and not entry.is_dir())
    return {entry.filename.removeprefix(folder): entry for entry in inside}


def _read(archive: ZipFile, entry: ZipInfo) -> int:
    """Returns its number of lines. Reading to the end compares its checksum."""
    try:
        with archive.open(entry) as file:
            return sum(chunk.count(b"\n") for chunk in iter(lambda: file.read(1 << 20), b""))
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise Damage(f"{entry.filename} is not as it was written") from error


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    try:
        stated = orjson.loads(archive.read(MANIFEST))
        migrations = [(app, name) for app, name in stated["migrations"]]
        if stated["format"] > FORMAT or migrating.unknown(migrations):
            raise Refusal(f"{path} was made by a newer Glyphlab than this one. Upgrade, and then restore it.")
        tables = {name: TableEntry(**entry) for name, entry in stated["tables"].items()}
        return Manifest(**stated | {"migrations": migrations, "tables": tables})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Refusal(f"{path} is not a Glyphlab backup: its manifest is not one of ours.") from error


def _check_tables(manifest: Manifest, lines: dict[str, int]) -> None:
    tables = tables_after(manifest.migrations)
    for name, entry in manifest.tables.items():
        if name not in tables or set(entry.columns) != tables[name].fields.keys():
            raise Damage(f"the table {name} does not fit its migrations")
        if (found := lines.get(table_name(name))) != entry.rows:
            raise Damage(f"the table {name} has {found or 0:,} of its {entry.rows:,} rows")


def _check_files(archive: ZipFile, manifest: Manifest) -> None:
    names = [*entries_in(archive, FILES), *entries_in(archive, WEIGHTS)]
    if len(names) != manifest.files:
        raise Damage(f"it has {len(names):,} of its {manifest.files:,} files")
    for name in names:
        if {"", ".", ".."} & set(name.split("/")):
            raise Damage(f"“{name}” is no name for a stored file")
