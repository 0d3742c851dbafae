"""The folder that holds an installation's state."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from glyphlab.errors import Refusal

RUNNING = "Glyphlab is running. Stop its web server, its workers and any other command first."


def prepare_home() -> Path:
    home = Path(os.environ.get("GLYPHLAB_HOME") or user_data_path("glyphlab")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "broker").mkdir(mode=0o700, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):  # processes that start together must end up with one key
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


@contextmanager
def using_home(home: Path, *, alone: bool = False) -> Iterator[None]:
    """Any number of commands share a home. A restore needs it alone, and others then wait for it."""
    with (home / "in-use.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise Refusal(RUNNING) from None
        yield
