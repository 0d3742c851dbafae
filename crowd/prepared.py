"""Queries that are compiled once, for the path that every judgment takes.

There the ORM spends several times longer building a statement than the database takes to run it.
"""

from collections.abc import Callable
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)
STAND_IN = 2**31 - 100  # for the first argument, while compiling


class Prepared(Generic[Row]):
    """Decorates a function from integers to a queryset of whole rows. Calling it then returns those rows."""

    def __init__(self, build: Callable[..., QuerySet[Row]]) -> None:
        self.build = build

    @cached_property
    def _compiled(self) -> tuple[type[Row], Any, str, tuple[Any, ...], Any]:
        query = self.build(*range(STAND_IN, STAND_IN + len(signature(self.build).parameters)))
        compiler: Any = query.query.get_compiler(connection=connection)
        sql, parameters = compiler.as_sql()
        return (
            query.model,
            compiler,
            sql,
            parameters,
            compiler.get_converters([column for column, *_ in compiler.select]),
        )

    def __call__(self, *numbers: int) -> list[Row]:
        model, compiler, sql, parameters, converters = self._compiled
        actual: dict[Any, int] = dict(enumerate(numbers, start=STAND_IN))
        with connection.cursor() as cursor:
            cursor.execute(sql, [actual.get(parameter, parameter) for parameter in parameters])
            rows = compiler.apply_converters(cursor.fetchall(), converters)
        return [model.from_db(connection.alias, [], row) for row in rows]


def by_key(model: type[Row]) -> Prepared[Row]:
    return Prepared(lambda key: model._default_manager.filter(pk=key))


def save_fields(row: Model, *names: str) -> None:
    """As `row.save(update_fields=names)`."""
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    table, key = row._meta.db_table, row._meta.pk.column
    with connection.cursor() as cursor:
        cursor.execute(f'UPDATE "{table}" SET {assignments} WHERE "{key}" = %s', [*values, row.pk])
