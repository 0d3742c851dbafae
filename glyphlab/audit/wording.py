"""What was written, as sentences for each project that it touched."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model

from glyphlab.audit.naming import differences, kind_of, outcome
from glyphlab.audit.watching import ADDED, CHANGED, DELETED, Sighting, Write
from glyphlab.models import Project
from glyphlab.ownership import path_to

MOST_SENTENCES = 6  # about one table and verb, or they become one


@dataclass
class _Rows:
    """Those of one table that one verb befell."""

    seen: dict[Any, Sighting] = field(default_factory=dict)
    more: int = 0


def sentences(writes: list[Write], project: Project | None) -> dict[Project | None, list[str]]:
    """The largest things come first. Rows that were only counted go to the last project seen, or else to `project`."""
    fate = {(w.verb, w.model, each.row.pk) for w in writes for each in w.seen}
    fresh = {w.model for w in writes if w.verb == ADDED}
    tables: dict[tuple[Project | None, str, type[Model]], _Rows] = defaultdict(_Rows)
    for write in writes:
        for each in write.seen:
            project = each.project or project
            added, deleted = ((verb, write.model, each.row.pk) in fate for verb in (ADDED, DELETED))
            # What came and went, and what happened to a row after it came or before it went, is not news.
            if not {ADDED: deleted, CHANGED: added or deleted, DELETED: added}[write.verb]:
                tables[each.project, write.verb, write.model].seen.setdefault(each.row.pk, each)
        if write.count > len(write.seen) and not (write.verb == CHANGED and write.model in fresh and not write.seen):
            tables[project, write.verb, write.model].more += write.count - len(write.seen)

    said = defaultdict(list)
    for owner, verb, model in sorted(tables, key=lambda key: len(path_to(key[2], Project) or ())):
        for sentence in _about(verb, model, tables[owner, verb, model]):
            said[owner].append(sentence)
    return said


def _about(verb: str, model: type[Model], rows: _Rows) -> list[str]:
    now = model._base_manager.in_bulk(list(rows.seen)) if verb == CHANGED else {}
    alike: dict[tuple[str, str, tuple[str, ...]], list[Sighting]] = defaultdict(list)
    for pk, each in rows.seen.items():
        if verb != CHANGED:
            alike[verb, "", each.places[:1]].append(each)
        elif pk in now and (done := outcome(each.row, now[pk])):
            alike[done, "", each.places[:1]].append(each)
        elif pk in now and (what := differences(each.row, now[pk])):
            alike[verb, what, each.places[:1]].append(each)
    groups = [(done, what, group) for (done, what, _), group in alike.items()]
    if len(groups) == 1 or (groups and len(groups) <= MOST_SENTENCES and not rows.more):
        return [_sentence(done, model, group, rows.more, what) for done, what, group in groups]
    counts: Counter[str] = Counter()
    for done, _, group in groups:
        counts[done] += len(group)
    if rows.more:
        counts[next(iter(counts)) if len(counts) == 1 else verb] += rows.more
    return [f"{done} {count:,} {kind_of(model, count)}." for done, count in counts.items()]


def _sentence(verb: str, model: type[Model], group: list[Sighting], more: int, what: str) -> str:
    first, count = group[0], len(group) + more
    if not first.name and not first.places:  # a bare number would tell nobody anything
        return f"{verb} {count:,} {kind_of(model, count)}."
    names = ", ".join(each.name or str(each.row.pk) for each in group)
    if count == 1:
        thing = f"{kind_of(model)} {names}" + (f" of {' and '.join(first.places)}" if first.places else "")
    else:
        place = f" of {first.places[0]}" if first.places else ""
        thing = f"{count:,} {kind_of(model, count)}" + (
            f", among them {names}{place}" if more else f"{place} ({names})"
        )
    return f"{verb} {thing}: {what}." if what else f"{verb} {thing}."
