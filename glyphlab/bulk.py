"""Adding and deleting very many rows, without making an object of each."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import SET_NULL, Model, QuerySet, Value

from glyphlab.ownership import belonging_to, our_models, path_to

ROWS_AT_ONCE = 2000  # in any one table


def insert_rows(model: type[Model], fields: Sequence[str], rows: Any) -> None:
    """`bulk_create` takes ten times as long, and on SQLite every participant would wait for it."""
    table, *columns = map(connection.ops.quote_name, [model._meta.db_table, *fields])
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(fields))})", rows
        )


def insert_from(source: QuerySet[Any], blank: Model, **values: Any) -> int:
    """A row like `blank` for each of the source's, with these expressions in it. Returns how many."""
    fields: list[Any] = [field for field in blank._meta.fields if not field.primary_key]
    constants = {
        field.name: Value(field.pre_save(blank, True), getattr(field, "target_field", field)) for field in fields
    }
    select, parameters = source.values_list(*(constants | values).values()).query.sql_with_params()
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{blank._meta.db_table}" ({columns}) {select}', parameters)
        return int(cursor.rowcount)


@transaction.atomic
def purge(owner: Model) -> None:
    """As `owner.delete()`, with one statement for each table where that would load every row."""
    depths = {model: len(path) for model in our_models() if (path := path_to(model, type(owner))) is not None}
    for model in depths:
        for relation in model._meta.get_fields(include_hidden=True):
            if getattr(relation, "on_delete", None) is SET_NULL and relation.related_model not in depths:
                name, outside = relation.field.name, relation.related_model._base_manager  # type: ignore[union-attr]
                outside.filter(**{f"{name}__in": belonging_to(owner, model)}).update(**{name: None})
    for model in sorted(depths, key=depths.__getitem__, reverse=True):  # foreign keys are checked at the commit
        rows = belonging_to(owner, model)
        rows._raw_delete(rows.db)


def is_large(owner: Model) -> bool:
    """Whether purging it would take too long for a request."""
    return any(belonging_to(owner, model).order_by()[ROWS_AT_ONCE:].exists() for model in our_models())
