"""Bringing the database's tables up to date, one process at a time however many hosts start together."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from glyphlab.errors import Refusal

Migration = tuple[str, str]  # its app and its name

_ADVISORY_KEY = int.from_bytes(b"glyphlab")


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_KEY])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_KEY])


def migrate() -> None:
    with schema_lock():
        if newer := unknown(applied()):
            raise Refusal(f"A newer Glyphlab has written to this database ({newer[0]}). Upgrade this host to that one.")
        if pending():
            call_command("migrate", verbosity=0, skip_checks=True)


def build_tables(migrations: list[Migration]) -> None:
    """In an empty database, just as far as these go."""
    executor = MigrationExecutor(connection)
    nodes = executor.loader.graph.node_map
    built_upon = {parent.key for key in migrations for parent in nodes[key].parents}
    executor.migrate([key for key in migrations if key not in built_upon])


def pending() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def applied() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown(migrations: list[Migration]) -> list[str]:
    """Those that only a newer Glyphlab has."""
    known = MigrationLoader(None).disk_migrations
    return [f"{app}.{name}" for app, name in migrations if (app, name) not in known]
