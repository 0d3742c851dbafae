"""Rows out of and into either database, a batch at a time.

Django's `dumpdata` and `loaddata` know only today's models, hold every key in memory, and save row by row.
"""

import math
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import orjson
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Field, Model, TextField
from django.db.models.functions import Cast

from glyphlab.migrating import Migration

# Kinds of field that JSON has no type for. JSON fields travel as their text, which keeps null apart from NULL.
_AS_TEXT = {"BinaryField", "DateField", "DateTimeField", "DecimalField", "DurationField", "TimeField", "UUIDField"}
_NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*\\u)0000")


class Table:
    def __init__(self, model: type[Model]) -> None:
        self.model, self.name = model, model._meta.db_table
        self.fields: dict[str, Field] = {
            str(field.column): field for field in model._meta.local_concrete_fields if not field.generated
        }
        self.quoted = connection.ops.quote_name(self.name)

    def lines(self) -> Iterator[bytes]:
        kinds = [field.get_internal_type() for field in self.fields.values()]
        selected = [
            Cast(field.attname, TextField()) if kind == "JSONField" else field.attname
            for field, kind in zip(self.fields.values(), kinds, strict=True)
        ]
        floats = [index for index, kind in enumerate(kinds) if kind == "FloatField"]
        for row in self.model._base_manager.order_by().values_list(*selected).iterator(500):
            if any(row[index] is not None and not math.isfinite(row[index]) for index in floats):
                row = [str(value) if isinstance(value, float) else value for value in row]
            yield orjson.dumps(row, _as_text, orjson.OPT_APPEND_NEWLINE)

    def insert(self, columns: list[str], lines: Iterable[bytes]) -> int:
        """Returns the number of rows that held a NUL character, which PostgreSQL cannot store."""
        fields, mended, postgresql = [self.fields[name] for name in columns], 0, connection.vendor == "postgresql"
        readers = [(index, reader) for index, field in enumerate(fields) if (reader := _reader(field))]

        def prepared() -> Iterator[list[Any]]:
            nonlocal mended
            for line in lines:
                row = orjson.loads(line)
                if postgresql and b"u0000" in line:
                    before, row = row, list(map(_without_nul, fields, row))
                    mended += before != row
                for index, reader in readers:
                    if isinstance(row[index], str):
                        row[index] = reader(row[index])
                yield row

        target = f"{self.quoted} ({', '.join(map(connection.ops.quote_name, columns))})"
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.execute(f"DELETE FROM {self.quoted}")  # a migration may have put rows there
            if postgresql:
                with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in prepared():
                        copy.write_row(row)
            else:  # past Django's cursor, which would keep every row in memory
                sql = f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})"
                connection.connection.executemany(sql, prepared())
        return mended

    def last_id(self) -> int | None:
        if not isinstance(key := self.model._meta.pk, AutoField):
            return None
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
                cursor.execute(sql, [self.quoted, key.column])
            else:
                cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [self.name])
            given = cursor.fetchone()[0]
            cursor.execute(f"SELECT MAX({connection.ops.quote_name(str(key.column))}) FROM {self.quoted}")
            return max(given or 0, cursor.fetchone()[0] or 0) or None

    def count_on_from(self, last_id: int) -> None:
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
                cursor.execute(sql, [self.quoted, self.model._meta.pk.column, last_id])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [self.name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [self.name, last_id])


def tables_after(migrations: list[Migration]) -> dict[str, Table]:
    """The tables as these migrations leave them, whatever today's models say."""
    models = MigrationLoader(None).project_state(migrations).apps.get_models(include_auto_created=True)
    tables = [Table(model) for model in models if model._meta.managed and not model._meta.proxy]
    return {table.name: table for table in sorted(tables, key=lambda table: table.name)}


def _as_text(value: Any) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _without_nul(field: Field, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if field.get_internal_type() == "JSONField":
        return _NUL_IN_JSON.sub(r"\1fffd", value)
    return value.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _reader(field: Field) -> Callable[[str], Any] | None:
    if field.get_internal_type() == "FloatField":
        return float
    if field.get_internal_type() in _AS_TEXT:
        database = connections[connection.alias]  # looking through the proxy would take longer than the reading
        return lambda text: field.get_db_prep_save(field.to_python(text), database)
    return None
