"""INSERT … SELECT, as millions of rows would take the ORM many minutes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction


@contextmanager
def bulk_loading() -> Iterator[None]:
    """One transaction, after which PostgreSQL is as autovacuum would leave it. SQLite gathers nothing by itself."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        with transaction.atomic():
            if postgresql:  # checking each foreign key would take longer than all else
                cursor.execute("SET LOCAL session_replication_role = replica")
            yield
            for sql in connection.ops.sequence_reset_sql(no_style(), list(apps.get_models())):
                cursor.execute(sql)
        for sql in ["VACUUM ANALYZE", "CHECKPOINT"] if postgresql else ["PRAGMA wal_checkpoint(TRUNCATE)"]:
            cursor.execute(sql)


def insert_from(model: Any, source: str, /, **expressions: str) -> None:
    """`expressions` are SQL by column. Other columns get their defaults."""
    blank, columns, values, parameters = model(), [], [], []
    for field in model._meta.concrete_fields:
        if field.column in expressions:
            values.append(expressions[field.column])
        elif field.primary_key:
            continue
        else:
            values.append(f"CAST(%s AS {field.db_type(connection)})" if connection.vendor == "postgresql" else "%s")
            parameters.append(field.get_db_prep_save(field.pre_save(blank, True), connection))
        columns.append(connection.ops.quote_name(field.column))
    with connection.cursor() as cursor:
        sql = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM {source}"
        cursor.execute(sql, parameters)


def copy_rows(rows: Any, copies: range, **expressions: str) -> None:
    """Copies a queryset's rows once for each `k` in `copies`. Columns without an expression stay as they are."""
    model, keys = rows.model, ", ".join(map(str, rows.values_list("pk", flat=True)))
    same = {field.column: connection.ops.quote_name(field.column) for field in model._meta.concrete_fields}
    table, key = model._meta.db_table, model._meta.pk.column
    for k in copies if keys else []:
        source = f"(SELECT {k} AS k) AS copy, {table} WHERE {key} IN ({keys}) ORDER BY {key}"
        insert_from(model, source, **same | expressions)
