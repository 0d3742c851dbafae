"""Seeing what is written, in the SQL itself: bulk updates and cascades send no signals."""

import re
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from django.db import connection, transaction
from django.db.models import BooleanField, Model
from django.db.models.expressions import RawSQL

from glyphlab.audit.naming import kind_of, name_of
from glyphlab.models import AuditEntry, Project, Tally, Worker
from glyphlab.ownership import our_models, parents, path_to

ADDED, CHANGED, DELETED = "Added", "Changed", "Deleted"
MOST_NAMED = 50  # for each table and verb. Further rows are only counted, so large jobs are not slowed
_VERBS = {"INSERT": ADDED, "UPDATE": CHANGED, "DELETE": DELETED}
_WRITE = re.compile(r'(INSERT|UPDATE|DELETE)(?: OR IGNORE)?(?: INTO| FROM)? "(\w+)"')


@dataclass(frozen=True)
class Sighting:
    """A row as it was, named while it and its parents were still there."""

    row: Model
    name: str
    places: tuple[str, ...]  # its named parents, as in page “Folio 3”
    project: Project | None


@dataclass
class Write:
    verb: str
    model: type[Model]
    count: int = 0
    seen: list[Sighting] = field(default_factory=list)
    committed: bool = False

    def commit(self) -> None:
        self.committed = True


class Watcher:
    """An execute wrapper for the database connection."""

    def __init__(self) -> None:
        self._models = {m._meta.db_table: m for m in our_models() if m not in (AuditEntry, Tally, Worker)}
        self.remarks: list[str] = []
        self._writes: list[Write] = []
        self._looks: Counter[tuple[str, type[Model]]] = Counter()
        self._parents: dict[tuple[type[Model], int], Model | None] = {}

    def __call__(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
        found = _WRITE.match(sql)
        if not found or found[2] not in self._models:
            return execute(sql, params, many, context)
        write = Write(_VERBS[found[1]], self._models[found[2]])
        if write.verb != ADDED and not many and (condition := _condition(sql, params)) and (room := self._room(write)):
            self._note(write, list(write.model._base_manager.filter(condition).order_by("pk")[:room]))
        result = execute(sql, params, many, context)
        # SQLite counts an insert that returns keys only once they are fetched.
        write.count = max(context["cursor"].rowcount, sql.count("), (") + 1 if write.verb == ADDED else 0)
        if write.count:
            self._writes.append(write)
            transaction.on_commit(write.commit)
        return result

    def added(self, row: Model) -> None:
        """An insert's SQL does not hold its key, so this takes the saved row."""
        last = self._writes[-1] if self._writes else None
        if last and (last.verb, last.model) == (ADDED, type(row)) and self._room(last):
            self._note(last, [copy(row)])  # deleting the row itself would take its key

    def lasting(self) -> list[Write]:
        """Those that were not rolled back: committed, or still waiting for a transaction round the whole."""
        waiting = {callback for _, callback, _ in connection.run_on_commit}
        return [write for write in self._writes if write.committed or write.commit in waiting]

    def _room(self, write: Write) -> int:
        return max(0, MOST_NAMED - self._looks[write.verb, write.model])

    def _note(self, write: Write, rows: list[Model]) -> None:
        self._looks[write.verb, write.model] += max(1, len(rows))
        for row in rows:
            above = filter(None, (self._parent(row, each) for each in parents(write.model)))
            named = (each for each in above if not isinstance(each, Project) and name_of(each))
            places = tuple(f"{kind_of(type(each))} {name_of(each)}" for each in named)
            write.seen.append(Sighting(row, name_of(row), places, self._project(row)))

    def _parent(self, row: Model, key: Any) -> Model | None:
        model, pk = key.related_model, getattr(row, key.attname)
        if (model, pk) not in self._parents:
            self._parents[model, pk] = model._base_manager.filter(pk=pk).first()
        return self._parents[model, pk]

    def _project(self, row: Any) -> Project | None:
        for name in path_to(row._meta.model, Project) or ():
            row = row and self._parent(row, row._meta.get_field(name))
        return row if isinstance(row, Project) else None


def watchers() -> list[Watcher]:
    """Those at work in this thread."""
    return [wrapper for wrapper in connection.execute_wrappers if isinstance(wrapper, Watcher)]


def remark(sentence: str) -> None:
    """Heads the entry, for an operation whose rows would not say what it was for. Call it once the work is done."""
    for watcher in watchers():
        watcher.remarks.append(sentence)


def _condition(sql: str, params: Any) -> RawSQL | None:
    """The statement's own WHERE clause, as against a subquery's. None for a statement that joins another table."""
    depth = 0
    for token in re.finditer(r"[()]| WHERE |(?<!^DELETE) FROM | USING ", sql):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] != ")":
            if token[0] != " WHERE " or " RETURNING " in sql:
                return None
            own = list(params or ())[sql.count("%s", 0, token.start()) :]
            return RawSQL(sql[token.end() :], own, output_field=BooleanField())
    return None
