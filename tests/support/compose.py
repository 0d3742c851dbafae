"""docker-compose.yml without Docker: its own commands, variables and health checks, as plain processes.

What a container engine would provide is all that is changed. Addresses become ports on loopback, each service's `/data`
becomes a folder of its own, and a volume becomes a link from there.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.servers import postgresql_program
from tests.support.waiting import free_port, wait_for

CHECKOUT = Path(__file__).parents[2]
SECRETS = {
    "GLYPHLAB_SECRET_KEY": "0123456789abcdef" * 4,
    "POSTGRES_PASSWORD": "for-the-database",
    "REDIS_PASSWORD": "for-the-broker",
}


def compose_config(variables, *options):
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            arguments = ["--env-file", os.devnull, *options, "config", "--format", "json"]
            environment = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
            return subprocess.run([*command, *arguments], env=environment, cwd=CHECKOUT, capture_output=True, text=True)
    pytest.skip("Docker Compose is not installed")


def dockerfile(instruction):
    """The arguments of each such line."""
    text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", " ")
    return [line.split() for line in re.findall(rf"^{instruction} (.+)", text, re.MULTILINE)]


class Stack(ExitStack):
    """With `volumes=False`, no two services share a folder, as on separate hosts."""

    def __init__(self, variables, *, volumes=True):
        super().__init__()
        config = compose_config(SECRETS | variables)
        assert (config.returncode, config.stderr) == (0, "")
        self.services = json.loads(config.stdout)["services"]
        if not shutil.which("redis-server"):
            pytest.skip("Redis's server is not installed")
        self.path = os.pathsep.join(
            [str(Path(sys.executable).parent), str(postgresql_program("postgres").parent), os.environ["PATH"]]
        )
        self.ports = {port: free_port() for port in ("8000", "5432", "6379")}
        self.address, self.processes = f"http://127.0.0.1:{self.ports['8000']}", {}
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.root.chmod(0o711)
        for name, service in self.services.items():
            for folder in ("data", "tmp"):
                (self.root / name / folder).mkdir(parents=True)
            for volume in service.get("volumes", []) if volumes and "build" in service else []:
                (shared := self.root / "volumes" / volume["source"]).mkdir(parents=True, exist_ok=True)
                Path(self._local(name, volume["target"])).symlink_to(shared)

    def _local(self, name, text):
        text = re.sub(r"@(postgres|redis):", "@127.0.0.1:", text).replace("0.0.0.0", "127.0.0.1")
        text = re.sub(r"(?:^|(?<=127.0.0.1:))(8000|5432|6379)\b", lambda port: str(self.ports[port[1]]), text)
        return re.sub(r"^/data\b", str(self.root / name / "data"), text)

    def environment(self, name):
        service, folder = self.services[name], self.root / name
        of_image = dict(pair.split("=") for line in dockerfile("ENV") for pair in line) if "build" in service else {}
        given = {key: self._local(name, value) for key, value in (of_image | service["environment"]).items() if value}
        of_tests = {key: os.environ[key] for key in ("PYTHONPATH", "OMP_NUM_THREADS") if key in os.environ}
        return {"PATH": self.path, "HOME": str(folder), "TMPDIR": str(folder / "tmp"), **of_tests, **given}

    def _options(self, name):
        user = "postgres" if name == "postgres" and os.geteuid() == 0 else None  # it refuses to run as root
        return {"env": self.environment(name), "cwd": self.root / name / "data", "user": user}

    def run(self, name, *command):
        """As `docker compose run`."""
        command = [self._local(name, str(word)) for word in command]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **self._options(name))

    def report(self, name, *arguments):
        result = self.run(name, "glyphlab", *arguments, "--json")
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)

    def healthy(self, name):
        kind, *command = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        return self.run(name, *command).returncode == 0

    def log(self, name):
        return (self.root / f"{name}.log").read_text()

    def up(self, *names):
        """As `docker compose up --wait`."""
        names = [name for name in names or self.services if name not in self.processes]
        for name in names:
            if needed := self.services[name].get("depends_on"):
                self.up(*needed)
        names = [name for name in names if name not in self.processes]
        for name in names:
            self._start(name)
        for name in names:
            wait_for(lambda name=name: self.processes[name].poll() is not None or self.healthy(name), 300)
            assert self.processes[name].poll() is None, self.log(name)

    def _start(self, name):
        command = [self._local(name, word) for word in self.services[name]["command"]]
        if name == "postgres":
            self._initialise_database()
            command += ["-D", ".", "-F", "-k", "", "-h", "127.0.0.1", "-p", str(self.ports["5432"])]
        elif name == "redis":
            command += ["--bind", "127.0.0.1"]
        with (self.root / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=log, **self._options(name))
        self.callback(self.stop, name)

    def _initialise_database(self):
        """What PostgreSQL's image does with its variables at the first start."""
        options = self._options("postgres") | {"check": True, "capture_output": True}
        given, password = options["env"], self.root / "postgres/password"
        password.write_text(given["POSTGRES_PASSWORD"])
        if options["user"]:
            shutil.chown(options["cwd"], options["user"])
        access = ["-U", given["POSTGRES_USER"], "--pwfile", password, "-A", "scram-sha-256"]
        subprocess.run(["initdb", "-D", ".", "-E", "UTF8", "--no-sync", *access], **options)
        create = f"CREATE DATABASE {given['POSTGRES_DB']}".encode()
        subprocess.run(["postgres", "--single", "-F", "-D", ".", "postgres"], input=create, **options)

    def stop(self, name):
        """As `docker compose stop`, with the signal that each image asks for."""
        if process := self.processes.pop(name, None):
            process.send_signal(signal.SIGINT if name == "postgres" else signal.SIGTERM)
            try:
                return process.wait(30)
            finally:
                process.kill()
        return None
