"""Child processes that never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading

from glyphlab.cores import allow_all_cores

LIFELINE = "GLYPHLAB_LIFELINE"


def spawn(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run a module in a process group of its own, with a pipe on its standard input as a lifeline."""
    # -P: a training.py in the working directory must not shadow our app.
    command = [sys.executable, "-P", "-m", module, *arguments]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, LIFELINE: "1"}, process_group=0)
    allow_all_cores(child.pid)
    return child


def hold_lifeline() -> None:
    """In a spawned process: end, with its whole group, once the parent lets go or is killed."""

    def wait() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(LIFELINE, None):
        threading.Thread(target=wait, daemon=True).start()
