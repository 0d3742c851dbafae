"""Many clients against one server on loopback, timed the same way for Glyphlab and for its peer."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from http.cookies import SimpleCookie
from random import Random
from typing import Any

import orjson


class Failed(Exception):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status  # None where no answer came


class Connection:
    """Keeps its socket and its cookies, as a browser does."""

    def __init__(self, port: int, headers: dict[str, str] | None = None) -> None:
        self.socket = HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = headers or {}
        self.cookies: dict[str, str] = {}
        self.received = 0  # bytes

    def request(self, method: str, path: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
        try:
            self.socket.request(method, path, body, {"Content-Type": kind, **self.headers})
            response = self.socket.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            self.socket.close()
            raise Failed(repr(error)) from error
        self.received += len(content)
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(header).items()}
            self.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        if response.status >= 400:
            raise Failed(f"{response.status} {content[:200]!r}", response.status)
        return content

    def json(self, method: str, path: str, body: Any = None) -> Any:
        return orjson.loads(self.request(method, path, None if body is None else orjson.dumps(body)))


def drive(clients: Sequence[Callable[[], bool]], seconds: float, pace: float = 0) -> dict[str, Any]:
    """Each client gives one judgment a call, and returns False once it has no more work.

    With a `pace`, each waits about that many seconds before a judgment.
    """

    def work(number: int) -> tuple[list[float], list[str]]:
        random, waits, errors = Random(number), [], []
        pause = random.uniform(0, pace)
        while time.monotonic() + pause < deadline:
            time.sleep(pause)
            pause, start = random.uniform(0.5, 1.5) * pace, time.monotonic()
            try:
                if not clients[number]():
                    break
                waits.append(time.monotonic() - start)
            except Failed as error:
                errors.append(str(error))
        return waits, errors

    began = time.monotonic()
    deadline = began + seconds
    with ThreadPoolExecutor(len(clients)) as pool:
        results = list(pool.map(work, range(len(clients))))
    elapsed = time.monotonic() - began
    waits = sorted(wait for each, _ in results for wait in each)
    errors = [error for _, each in results for error in each]
    return {
        "judgments": len(waits),
        "judgments_per_second": round(len(waits) / elapsed, 1),
        "p95_ms": round(1000 * waits[int(0.95 * len(waits))]) if waits else None,
        "errors": len(errors),
        **({"first_error": errors[0]} if errors else {}),
    }
