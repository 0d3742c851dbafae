"""The three things that every process needs: the database, the broker and the file store."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from glyphlab import files, migrating
from glyphlab.doctor import Finding, ok, problem, warning
from glyphlab.storage.folder import FolderStorage

LITTLE_ROOM, NO_ROOM = 1 << 30, 20 << 20
MOST_CLOCK_SECONDS = 10


def database_answers() -> Iterator[Finding]:
    config, postgresql = connection.settings_dict, connection.vendor == "postgresql"
    place = f"{config['HOST']}:{config['PORT'] or 5432}/{config['NAME']}" if postgresql else config["NAME"]
    try:
        connection.introspection.table_names()
    except DatabaseError as error:
        advice = "Start it, and check DATABASE_URL." if postgresql else "Check its permissions, or restore a backup."
        cause = str(error).partition("\n")[0]
        yield problem(f"{connection.display_name} at {place} cannot be used: {cause}.", advice)
    else:
        yield ok(f"{connection.display_name} {connection.get_database_version()[0]} at {place} answers.")


def database() -> Iterator[Finding]:
    yield (answer := next(database_answers()))
    if answer.state != "ok":
        return
    if newer := migrating.unknown(migrations := migrating.applied()):
        yield problem(f"A newer Glyphlab has written to it ({newer[0]}).", "Upgrade this host to the same version.")
    elif migrating.pending():
        state = "Its tables are those of an older version." if migrations else "It has no tables yet."
        yield warning(state, "Any other command, such as `glyphlab serve`, sees to that.")
    yield from _postgresql() if connection.vendor == "postgresql" else _sqlite()


def _sqlite() -> Iterator[Finding]:
    yield from _room(Path(connection.settings_dict["NAME"]).parent)
    with connection.cursor() as cursor:
        try:
            verdict = cursor.execute("PRAGMA quick_check(1)").fetchone()[0]
        except DatabaseError as error:
            verdict = str(error)
    if verdict != "ok":
        yield problem(f"Its file is damaged: {verdict.splitlines()[-1]}.", "Restore a backup into a new home.")


def _postgresql() -> Iterator[Finding]:
    with connection.cursor() as cursor:
        cursor.execute("""
            SELECT clock_timestamp(), current_setting('server_encoding'), current_setting('transaction_read_only'),
                current_setting('max_connections')::int, (SELECT SUM(numbackends) FROM pg_stat_database)
        """)
        its_time, encoding, read_only, most, used = cursor.fetchone()
    if (apart := abs((timezone.now() - its_time).total_seconds())) > MOST_CLOCK_SECONDS:
        yield problem(
            f"Its clock and this host's are {apart:,.0f} s apart, so leases end wrongly.",
            "Turn on NTP.",
        )
    if encoding != "UTF8":
        yield problem(f"Its encoding is {encoding}, which cannot hold every script.", "Create it with `-E UTF8`.")
    if read_only == "on":
        yield problem("It is read-only.", "Point DATABASE_URL at the primary server.")
    if used > 0.8 * most:
        yield warning(f"{used} of its {most} connections are in use.", "Raise `max_connections`.")


def _room(folder: Path) -> Iterator[Finding]:
    if (free := shutil.disk_usage(folder).free) < LITTLE_ROOM:
        text = f"The disk of {folder} has {filesizeformat(free)} left."
        yield (problem if free < NO_ROOM else warning)(text, "Make room on it.")


def broker() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        if os.access(folder := settings.HOME / "broker", os.W_OK):
            yield ok(f"The folder {folder} carries the messages, for workers on this host alone.")
        else:
            yield problem(f"The folder {folder} cannot be written to.", "Check its permissions.")
        return
    import redis  # slow to import, and most installations have none

    place = urlsplit(settings.REDIS_URL).netloc.rpartition("@")[2]
    try:
        with redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2) as server:
            server.set("glyphlab-doctor", "", ex=10)  # one that is full or read-only would still answer a ping
    except (redis.RedisError, ValueError) as error:
        advice = "Start it, and check REDIS_URL. Participants can work meanwhile, and jobs wait."
        yield problem(f"Redis at {place} cannot be used: {str(error).rstrip('.')}.", advice)
    else:
        yield ok(f"Redis at {place} answers.")


def storage_answers() -> Iterator[Finding]:
    in_folder = isinstance(default_storage, FolderStorage)
    try:
        # In a folder of its own, which stays: removing it would trip another process that is doing the same.
        name = default_storage.save(f"doctor/{uuid4().hex}", ContentFile(b"probe"))
        try:
            files.read(name)
        finally:
            default_storage.delete(name)
    except OSError as error:
        if in_folder:
            yield problem(f"{default_storage} takes no files: {error.strerror}.", "Check its permissions and its disk.")
        else:
            yield problem(str(error), "Check that the bucket exists, and the GLYPHLAB_S3_ settings.")
        return
    yield ok(f"{default_storage} stores files and gives them back.")
    if in_folder:
        yield from _room(Path(settings.MEDIA_ROOT))


def storage() -> Iterator[Finding]:
    yield from (found := list(storage_answers()))
    if found[0].state != "ok" or not migrating.applied():
        return
    if False in (present := files.sample_is_present()):
        missing = f"{present.count(False)} of the {len(present)}"
        yield problem(f"It lacks the images of {missing} pages that were looked for.", files.ONE_STORE)
