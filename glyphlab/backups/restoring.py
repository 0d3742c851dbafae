"""Putting a checked backup in place: all of it, or nothing."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zipfile import ZipFile

import orjson
from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import Storage, default_storage
from django.db import DataError, IntegrityError, connection, transaction

from glyphlab import files, migrating
from glyphlab.backups import FILES, WEIGHTS, Manifest, table_name
from glyphlab.backups.checking import entries_in
from glyphlab.backups.tables import tables_after
from glyphlab.errors import Refusal
from glyphlab.home import RUNNING, using_home
from glyphlab.progress import Progress, part, silent, tracked
from glyphlab.storage.folder import FolderStorage


def restore_backup(archive: ZipFile, manifest: Manifest, progress: Progress, *, replace: bool) -> list[str]:
    """Returns notes on what could not be kept exactly."""
    with using_home(settings.HOME, alone=True):
        with migrating.schema_lock():
            _refuse_other_connections()
            projects = _projects_to_replace(replace)
            kept = entries_in(archive, FILES)
            with _removed_on_failure() as added:
                _put_files(archive, FILES, default_storage, replace, part(progress, 0, 0.4), added)
                notes = _put_rows(archive, manifest, part(progress, 0.4, 0.9))
            # Only now, as people choose these names, and what is written over cannot be had back.
            _put_files(archive, WEIGHTS, FolderStorage(settings.HOME / "weights"), replace, silent, [])
            for name in [name for project in projects for name in files.names_in(str(project)) if name not in kept]:
                default_storage.delete(name)
        progress(0.9, "Upgrading")
        migrating.migrate()
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)")
    return notes


def _column(sql: str) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return [row[0] for row in cursor.fetchall()]


def _refuse_other_connections() -> None:
    others = """
        SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
        AND backend_type = 'client backend'
    """
    if connection.vendor == "postgresql" and _column(others):
        raise Refusal(RUNNING)


def _projects_to_replace(replace: bool) -> list[int]:
    """In plain SQL, as the tables may be those of any version. The account that a first start makes is no loss."""
    if "glyphlab_project" not in (tables := connection.introspection.table_names()):
        if tables:
            raise Refusal(f"This database is another program's: it has the table {tables[0]}. Use an empty one.")
        return []
    projects = _column("SELECT id FROM glyphlab_project")
    accounts = _column("SELECT id FROM glyphlab_user WHERE username <> 'admin' OR password NOT LIKE '!%'")
    if (projects or accounts) and not replace:
        raise Refusal(
            f"This installation is not empty (projects: {len(projects):,}, accounts in use: {len(accounts):,}). "
            "Restore into an empty one, or add --replace to delete all that it holds."
        )
    return projects


@contextmanager
def _removed_on_failure() -> Iterator[list[str]]:
    names: list[str] = []
    try:
        yield names
    except BaseException:
        with suppress(OSError):  # the store itself may be what failed
            for name in names:
                default_storage.delete(name)
        raise


def _put_files(
    archive: ZipFile, folder: str, store: Storage, replace: bool, progress: Progress, added: list[str]
) -> None:
    for name, entry in tracked(list(entries_in(archive, folder).items()), progress, "Restoring files"):
        if not store.exists(name):
            added.append(name)
        elif not replace:  # a move to another database finds them there already
            continue
        with archive.open(entry) as content:
            store.save(name, File(content))


def _put_rows(archive: ZipFile, manifest: Manifest, progress: Progress) -> list[str]:
    """Both databases can undo a dropped table, so the old rows are there until the new ones are."""
    tables, notes = tables_after(manifest.migrations), []

    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            _drop_tables()
            migrating.build_tables(manifest.migrations)
            with _references_checked_at_the_end():
                for name, entry in tracked(list(manifest.tables.items()), progress, "Restoring rows"):
                    with archive.open(table_name(name)) as file:
                        lines = io.BufferedReader(file)  # type: ignore[type-var]  # finds lines faster than a zip does
                        if mended := tables[name].insert(entry.columns, lines):
                            notes.append(f"PostgreSQL stores no NUL characters. {mended:,} rows of {name} have � now.")
                    if entry.last_id:
                        tables[name].count_on_from(entry.last_id)
    except (DataError, IntegrityError, orjson.JSONDecodeError) as error:
        raise Refusal(f"The database refuses the backup's rows, and nothing was changed: {error}") from error
    return notes


def _drop_tables() -> None:
    """Ours alone: the database may hold other programs' too."""
    ours = tuple(f"{app}_" for app in [*settings.GLYPHLAB_APPS, "auth", "django"])
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            if name.startswith(ours):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(name)} {cascade}")


@contextmanager
def _references_checked_at_the_end() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        connection.check_constraints()
        return
    # A deferred reference is checked row by row, from a list that grows in the server's memory. A new one, in one join.
    with connection.cursor() as cursor:
        cursor.execute("""
            SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
            WHERE contype = 'f' AND connamespace = current_schema()::regnamespace
        """)
        references = cursor.fetchall()
        for table, name, _ in references:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in references:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
