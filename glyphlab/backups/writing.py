"""Taking a backup while people work. Nobody waits for it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from glyphlab import files, migrating
from glyphlab.backups import FILES, FORMAT, MANIFEST, WEIGHTS, Manifest, TableEntry, table_name
from glyphlab.backups.tables import Table, tables_after
from glyphlab.errors import Refusal
from glyphlab.progress import Progress, part, tracked

# Sessions are of no use without the secret key, which stays out of a backup. The others describe the present moment.
LEFT_OUT = {"django_session", "glyphlab_worker", "glyphlab_tally"}


def write_backup(out: Path, progress: Progress) -> Manifest:
    if out.exists():
        raise Refusal(f"{out} is there already. Name a new file.")
    if not out.parent.is_dir():
        raise Refusal(f"There is no folder {out.parent}.")
    if set(files.sample_is_present()) == {False}:
        raise Refusal(f"The pages' images are not in {default_storage}, so a backup would lack them. {files.ONE_STORE}")
    with tempfile.NamedTemporaryFile(dir=out.parent, prefix=".backup-", delete=False) as draft:  # for its owner alone
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                manifest = _fill(archive, progress)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).rename(out)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    return manifest


def _fill(archive: ZipFile, progress: Progress) -> Manifest:
    # A file is stored before the row that names it, and never changes. So the files that are there once the rows are
    # frozen are enough. Most are copied beforehand, which leaves the rest little time in which to be deleted.
    copied: set[str] = set()
    _add_new_files(archive, copied, part(progress, 0, 0.5))
    weights = _add_weights(archive)
    with _frozen_rows():
        made_at, migrations = timezone.now().isoformat(timespec="seconds"), migrating.applied()
        if newer := migrating.unknown(migrations):
            raise Refusal(f"A newer Glyphlab wrote this database (it has {newer[0]}). Back it up with that one.")
        _add_new_files(archive, copied, part(progress, 0.5, 0.52))
        tables = [table for name, table in tables_after(migrations).items() if name not in LEFT_OUT]
        entries = {
            table.name: _add_table(archive, table) for table in tracked(tables, part(progress, 0.52, 1), "Copying rows")
        }
    manifest = Manifest(FORMAT, version("glyphlab"), made_at, migrations, entries, len(copied) + weights)
    archive.writestr(MANIFEST, orjson.dumps(manifest))
    return manifest


@contextmanager
def _frozen_rows() -> Iterator[None]:
    """Every query inside sees the database as the first one did."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
            return
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock, and keep participants out
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _add_new_files(archive: ZipFile, copied: set[str], progress: Progress) -> None:
    for name in tracked([name for name in files.every_name() if name not in copied], progress, "Copying files"):
        try:
            source = default_storage.open(name)
        except FileNotFoundError:  # deleted since it was listed
            continue
        entry = ZipInfo(FILES + name, timezone.now().timetuple()[:6])  # not deflated: most are pictures
        entry.file_size = source.size
        with source, archive.open(entry, "w") as target:
            shutil.copyfileobj(source, target)
        copied.add(name)


def _add_weights(archive: ZipFile) -> int:
    shelf = settings.HOME / "weights"
    paths = [path for path in shelf.rglob("*") if path.is_file()]
    for path in paths:
        archive.write(path, WEIGHTS + path.relative_to(shelf).as_posix(), compresslevel=0)
    return len(paths)


def _add_table(archive: ZipFile, table: Table) -> TableEntry:
    lines, count = table.lines(), 0
    with archive.open(table_name(table.name), "w", force_zip64=True) as target:
        while batch := list(islice(lines, 500)):
            target.write(b"".join(batch))
            count += len(batch)
    return TableEntry(list(table.fields), count, table.last_id())
