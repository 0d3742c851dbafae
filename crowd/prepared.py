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
        with connection.cursor() as cursor:
            cursor.execute(*self.statement(*numbers))
            return self.rows(cursor)

    def statement(self, *numbers: int) -> tuple[str, list[Any]]:
        _model, _compiler, sql, parameters, _converters = self._compiled
        actual: dict[Any, int] = dict(enumerate(numbers, start=STAND_IN))
        return sql, [actual.get(parameter, parameter) for parameter in parameters]

    def rows(self, cursor: Any) -> list[Row]:
        model, compiler, _sql, _parameters, converters = self._compiled
        alias = cursor.db.alias
        return [model.from_db(alias, [], row) for row in compiler.apply_converters(cursor.fetchall(), converters)]


def together(*calls: tuple[Prepared[Any], int]) -> list[list[Any]]:
    """Each query's rows for its one argument. PostgreSQL gets them in one round trip, so a lock is held for less."""
    if connection.vendor != "postgresql":
        return [query(number) for query, number in calls]
    statements = [query.statement(number) for query, number in calls]
    results = []
    with connection.cursor() as cursor:
        cursor.execute("; ".join(sql for sql, _ in statements), [value for _, values in statements for value in values])
        for query, _number in calls:
            results.append(query.rows(cursor))
            cursor.nextset()
    return results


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
