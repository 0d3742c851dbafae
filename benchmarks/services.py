"""A PostgreSQL and a Redis of the benchmark's own, on loopback and on their default settings."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(what: str, condition: Callable[[], T | None], seconds: float = 600) -> T:
    deadline, delay = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s in vain for {what}.")
        time.sleep(delay := min(1.2 * delay, 1))
    return result


def _program(name: str) -> str:
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    return shutil.which(name, path=debian) or shutil.which(name) or sys.exit(f"{name} is not installed.")


class Server:
    def __init__(self, command: list[str], probe: list[str], **options: Any) -> None:
        self.command, self.probe = command, probe
        self.options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, **self.options)
        wait_for(self.command[0], lambda: subprocess.run(self.probe, capture_output=True).returncode == 0)

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        self.process.send_signal(how)
        self.process.wait()


def _postgresql(folder: Path, port: str) -> Server:
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    if not folder.exists():
        folder.mkdir()
        if user:
            folder.parent.chmod(0o711)
            shutil.chown(folder, user)
        initdb = [_program("initdb"), "-D", ".", "-U", "glyphlab", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    address = ["-h", "127.0.0.1", "-p", port]
    command = [_program("postgres"), "-D", ".", "-k", "", *address]
    return Server(command, [_program("pg_isready"), *address], user=user, cwd=folder)


def _redis(folder: Path, port: str) -> Server:
    command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    return Server(command, [_program("redis-cli"), "-p", port, "ping"], cwd=folder)


@contextmanager
def production_services(folder: Path) -> Iterator[dict[str, Server]]:
    """Starts both, and names them in the environment. A database that `folder` already holds is used again."""
    servers, ports = {}, [str(free_port()) for _ in range(2)]
    try:
        servers["postgresql"] = _postgresql(folder / "postgresql", ports[0])
        servers["redis"] = _redis(folder, ports[1])
        os.environ["DATABASE_URL"] = f"postgres://glyphlab@127.0.0.1:{ports[0]}/postgres"
        os.environ["REDIS_URL"] = f"redis://127.0.0.1:{ports[1]}/0"
        yield servers
    finally:
        for server in servers.values():
            server.stop()
