"""A row, and a change to it, in words. Only names, numbers and choices are quoted: free text may be personal."""

from typing import Any

from django.db.models import BooleanField, DateTimeField, Field, FloatField, IntegerField, Model
from django.utils.text import Truncator

NAMES = ("pseudonym", "username", "code", "name", "title")
QUOTED = {*NAMES, "shelfmark", "folio", "position", "phonetic", "alternative", "currency"}
UNREMARKABLE = {"fraction", "arguments"}  # of a job
hundredths: set[str] = set()  # the names of fields that hold money, which an app adds


def kind_of(model: type[Model], count: int = 1) -> str:
    """A many-to-many field's own table is called by the field."""
    if model._meta.auto_created:
        return model._meta.model_name.replace("_", "'s ", 1)  # type: ignore[union-attr]
    return str(model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural).lower()


def name_of(row: Model) -> str:
    """In quotes, or empty for a row that has only a number."""
    name = next((getattr(row, field) for field in NAMES if getattr(row, field, "")), "")
    if not name and type(row).__str__ is not Model.__str__:
        name = str(row)
    return _quoted(name) if name else ""


def outcome(before: Model, after: Model) -> str:
    """The verb for a row that was accepted, rejected, closed and so on, or else nothing."""
    for name in ("state", "status"):
        value = str(getattr(after, name, ""))
        if value != getattr(before, name, "") and value.endswith(("ed", "drawn")):
            return value.replace("drawn", "drew").capitalize()
    return ""


def differences(before: Model, after: Model) -> str:
    changed = (
        (field, getattr(before, field.attname), getattr(after, field.attname))
        for field in before._meta.fields
        if field.name not in UNREMARKABLE and not isinstance(field, DateTimeField)
    )
    return "; ".join(_difference(field, old, new) for field, old, new in changed if old != new)


def _difference(field: "Field[Any, Any]", old: Any, new: Any) -> str:
    if field.name == "options":
        keys = [key for key in new if old.get(key) != new[key]]
        plain = [f"{key} from {old.get(key)} to {new[key]}" for key in keys if isinstance(new[key], int | float)]
        return "; ".join(plain) or "options"
    numeric = isinstance(field, IntegerField | FloatField | BooleanField)
    if numeric or field.choices or field.is_relation or field.name in QUOTED:
        return f"{field.verbose_name} from {_value(field, old)} to {_value(field, new)}"
    return str(field.verbose_name)


def _value(field: Any, value: Any) -> str:
    if value is None or value == "":
        return "none"
    if field.is_relation:
        row = field.related_model._base_manager.filter(pk=value).first()
        return (row and name_of(row)) or str(value)
    if field.choices:
        return str(dict(field.flatchoices).get(value, value)).lower()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if field.name in hundredths:
        return f"{value / 100:.2f}"
    return _quoted(value) if isinstance(value, str) else f"{value:.10g}"


def _quoted(text: str) -> str:
    return f"“{Truncator(' '.join(text.split())).chars(120)}”"  # one line, so that a name cannot pose as an entry
