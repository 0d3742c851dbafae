"""Spreading many small pieces of work over the cores. Free of Django, as each further process imports it."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, Self

from glyphlab.cores import core_count

SECONDS_ALONE = 0.5  # a small job is over before another process could start
MOST_PROCESSES = 4
MOST_WAITING = 12  # each holds its arguments in memory


class Crew:
    """Calls functions, and hands their results in order to `take`. All are done by the end of the `with`."""

    def __init__(self, take: Callable[[Any], None]) -> None:
        self._take = take
        self._pool: ProcessPoolExecutor | None = None
        self._waiting: deque[Future[Any]] = deque()
        self._seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def do(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._seconds < SECONDS_ALONE or core_count() == 1:
            began = time.monotonic()
            self._take(function(*arguments))
            self._seconds += time.monotonic() - began
            return
        # Threads would queue for the interpreter's lock, and a fork would copy the database's connection.
        self._pool = self._pool or ProcessPoolExecutor(
            min(core_count(), MOST_PROCESSES), multiprocessing.get_context("spawn"), _follow_parent
        )
        self._waiting.append(self._pool.submit(function, *arguments))
        if len(self._waiting) > MOST_WAITING:
            self._take(self._waiting.popleft().result())

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            while self._waiting and not failure:
                self._take(self._waiting.popleft().result())
        finally:
            if self._pool:
                self._pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    threading.Thread(target=end_with_it, daemon=True).start()
