"""Real PostgreSQL and Redis on loopback. Each starts when a test first needs it, and stops with the tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support.waiting import listening, wait_for

PRODUCTION = os.environ.get("GLYPHLAB_TEST_SET_UP") == "production"

# The settings name these ports long before a server starts, so each is held until then.
_held = {name: socket.create_server(("127.0.0.1", 0)) for name in ("postgresql", "redis")}
_ports = {name: holder.getsockname()[1] for name, holder in _held.items()}
POSTGRESQL = f"postgres://glyphlab@127.0.0.1:{_ports['postgresql']}"
REDIS = f"redis://127.0.0.1:{_ports['redis']}"

_numbers = count(1)
_running = ExitStack()
stop_all = _running.close


def postgresql_program(name):
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    if not (initdb := shutil.which("initdb", path=debian) or shutil.which("initdb")):
        pytest.skip("PostgreSQL's server is not installed")
    return Path(initdb).with_name(name)


@cache
def start_postgresql():
    initdb = [postgresql_program("initdb"), "-D", ".", "-U", "glyphlab", "-A", "trust", "-E", "UTF8", "--no-sync"]
    folder = _running.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    address = ["-h", "127.0.0.1", "-p", str(_ports["postgresql"])]
    if user := "postgres" if os.geteuid() == 0 else None:  # it refuses to run as root
        shutil.chown(folder, user)
    options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(initdb, check=True, **options)
    _held["postgresql"].close()
    # Not through pg_ctl, whose server would outlive a Ctrl-C.
    command = [postgresql_program("postgres"), "-D", ".", "-F", "-k", "", *address]
    _running.callback(_running.enter_context(subprocess.Popen(command, **options)).send_signal, signal.SIGQUIT)
    wait_for(lambda: subprocess.run([postgresql_program("pg_isready"), "-q", *address]).returncode == 0)


@cache
def start_redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis's server is not installed")
    _held["redis"].close()
    options = ["--port", str(_ports["redis"]), "--bind", "127.0.0.1", "--save", "", "--databases", "1000"]
    server = _running.enter_context(subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL))
    _running.callback(server.terminate)
    wait_for(lambda: listening(_ports["redis"]))


def production_services():
    """The variables that give an installation an empty PostgreSQL database and a Redis database of its own."""
    start_postgresql()
    start_redis()
    number = next(_numbers)
    with psycopg.connect(f"{POSTGRESQL}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE installation{number}")
    return {"DATABASE_URL": f"{POSTGRESQL}/installation{number}", "REDIS_URL": f"{REDIS}/{number}"}
