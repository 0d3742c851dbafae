"""Reading urls.txt, and making a request that leaves nothing behind."""

import io
import json
import re
import zipfile
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from django.db import connection, transaction
from django.urls import Resolver404, get_resolver, resolve

WRITE = re.compile(r'(INSERT|UPDATE|DELETE)[A-Z ]* "(?!django_session|glyphlab_tally)')


@dataclass(frozen=True)
class Line:
    rule: str
    method: str | None
    address: str
    sends: str | None

    def url(self, world, **instead):
        return self.address.replace("~", world.project.get_absolute_url()).format(**world.ids | instead)

    def match(self, world):
        try:
            return resolve(self.url(world).partition("?")[0])
        except Resolver404:
            assert self.rule == "nobody", f"{self.address} is no URL"

    def methods(self, world):
        if self.method:
            return [self.method]
        api = getattr(getattr(self.match(world), "func", None), "cls", None)
        offered = [m for m in ("GET", "POST", "PUT", "PATCH", "DELETE") if hasattr(api, m.lower())] or ["GET", "POST"]
        return [m for m in offered if Line(None, m, self.address, self.sends) not in _OWN_LINES]


_TEXT = Path(__file__).with_name("urls.txt").read_text()
LINES = [
    Line(*re.fullmatch(r"(\w+) +(?:([A-Z]+) +)?(\S+)(?: +(.+))?", line).groups())
    for line in _TEXT.splitlines()
    if line and not line.startswith("#")
]
_OWN_LINES = {Line(None, line.method, line.address, line.sends) for line in LINES if line.method}


def all_routes(patterns=None, before=""):
    for each in patterns or get_resolver().url_patterns:
        route = before + str(each.pattern).removeprefix("^")
        yield from all_routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: bytes
    wrote: bool  # whether it tried to
    recorded: bool  # whether it changed something, as the audit trail saw it

    @property
    def refused(self):
        to_sign_in = self.headers.get("Location", "").startswith(("/sign-in/?next", "/admin/login/"))
        return self.status in (401, 403, 404, 410) or to_sign_in

    def files(self):
        """By name: all that is in a zip, or else the body itself under its type."""
        if not self.body.startswith(b"PK\3\4"):
            return {self.headers.get("Content-Type", "").partition(";")[0]: self.body}
        archive = zipfile.ZipFile(io.BytesIO(self.body))
        return {name: archive.read(name) for name in archive.namelist()}

    def holds(self, words):
        everything = [str(self.headers).encode(), *self.files().values()]
        return [word for word in words if any(word.encode() in part for part in everything)]


def attempt(client, method, url, sends=None):
    """Whatever it changes is rolled back."""
    cookies, writes, data = deepcopy(client.cookies), [], json.loads(sends) if isinstance(sends, str) else sends or {}

    def watch(execute, sql, *more):
        if WRITE.match(sql):
            writes.append(sql)
        return execute(sql, *more)

    as_json = {"content_type": "application/json"} if re.match("/api/|/study/.*/answers/", url) else {}
    with transaction.atomic(), connection.execute_wrapper(watch):
        response = client.get(url) if method == "GET" else getattr(client, method.lower())(url, data, **as_json)
        recorded = any(sql.startswith('INSERT INTO "glyphlab_auditentry"') for sql in writes)
        reply = Reply(response.status_code, dict(response.headers), response.getvalue(), bool(writes), recorded)
        transaction.set_rollback(True)
    client.cookies = cookies
    return reply
