"""Child processes that never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from glyphlab.cores import allow_all_cores

LIFELINE = "GLYPHLAB_LIFELINE"
LAST_WORDS_SECONDS = 5


def spawn(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run a module in a process group of its own, with a pipe on its standard input as a lifeline."""
    # -P: a training.py in the working directory must not shadow our app.
    command = [sys.executable, "-P", "-m", module, *arguments]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, LIFELINE: "1"}, process_group=0)
    allow_all_cores(child.pid)
    return child


def end_group(child: subprocess.Popen[bytes]) -> None:
    """Once a child has ended. If it was killed, its own children are still there, and hold no lifeline."""
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.communicate()


def hold_lifeline(last_words: Callable[[], None] | None = None) -> None:
    """In a spawned process: end, with its whole group, once the parent lets go or is killed."""

    def wait() -> None:
        os.read(0, 1)
        speaker = threading.Thread(target=last_words, daemon=True)
        speaker.start()
        speaker.join(LAST_WORDS_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(LIFELINE, None):
        threading.Thread(target=wait, daemon=True).start()
