"""Glyphlab as a user runs it: the real command, in other processes."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support import servers
from tests.support.waiting import free_port, wait_for

__all__ = ["Installation", "free_port", "wait_for"]
LOGGED_ERROR = '"level": "error"'


class Installation:
    """Empty, and on the set-up under test unless `environment` names a database."""

    def __init__(self, home, command=None, **environment):
        self.home = home
        self.command = [str(command or Path(sys.executable).with_name("glyphlab"))]
        if servers.PRODUCTION and "DATABASE_URL" not in environment:
            environment = servers.production_services() | environment
        self.environment = {**os.environ, "GLYPHLAB_HOME": str(home), **environment}
        home.mkdir(parents=True, exist_ok=True)

    def run(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True, timeout=600)

    def report(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.returncode == 0 and LOGGED_ERROR not in result.stderr, result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        result = self.run(*arguments, "--json")
        assert (result.returncode, result.stdout) == (1, "")
        assert "Traceback" not in result.stderr and LOGGED_ERROR not in result.stderr, result.stderr
        return result.stderr

    def evaluate(self, code):
        """Run Python inside the installation. Returns the JSON that it prints."""
        result = self.run("shell", "-v0", "-c", f"import json\n{code}")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout or "null")

    @contextmanager
    def serving(self, *arguments, command="serve"):
        """Yields the address. `self.sign_in_link` and `self.server` are set meanwhile."""
        port = free_port()
        self.server = subprocess.Popen(
            [*self.command, command, "--port", str(port), *arguments],
            env=self.environment,
            cwd=self.home,
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            welcome = ""
            while "Ctrl-C" not in welcome:
                line = self.server.stdout.readline()
                assert line, "the server did not start"
                welcome += line
            self.sign_in_link = (re.findall(r"http\S+/sign-in/\S+", welcome) or [None])[0]
            yield f"http://127.0.0.1:{port}"
        finally:
            self.server.send_signal(signal.SIGINT)
            self.server.communicate(timeout=30)

    def processes(self):
        """The command lines, by process ID, of all that runs on this home."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if f"GLYPHLAB_HOME={self.home}\0".encode() in (folder / "environ").read_bytes():
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
            except OSError:
                continue
        return found
