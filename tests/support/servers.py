"""Real PostgreSQL and Redis on loopback, started for the tests that need them."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support.installation import Installation, free_port, wait_for

_databases = count()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def postgresql():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    if not (initdb := shutil.which("initdb", path=debian) or shutil.which("initdb")):
        pytest.skip("PostgreSQL's server is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        port, options = free_port(), {"user": user, "cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        subprocess.run([initdb, "-D", "data", "-U", "glyphlab", "-A", "trust", "-E", "UTF8", "--no-sync"], **options)
        control = [Path(initdb).with_name("pg_ctl"), "-D", "data", "-w"]
        subprocess.run([*control, "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "-l", "log", "start"], **options)
        yield f"postgres://glyphlab@127.0.0.1:{port}"
        subprocess.run([*control, "-m", "immediate", "stop"], **options)


@pytest.fixture(scope="session")
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis's server is not installed")
    port = free_port()
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", "", "--databases", "100"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        wait_for(lambda: _listening(port))
        yield f"redis://127.0.0.1:{port}"
        server.terminate()


@pytest.fixture(params=["embedded", "production"])
def each_set_up(request, tmp_path):
    """An empty installation on SQLite, and then one on PostgreSQL with Redis."""
    if request.param == "embedded":
        return Installation(tmp_path / "home")
    server, broker, number = request.getfixturevalue("postgresql"), request.getfixturevalue("redis"), next(_databases)
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE test{number}")
    return Installation(tmp_path / "home", DATABASE_URL=f"{server}/test{number}", REDIS_URL=f"{broker}/{number}")
