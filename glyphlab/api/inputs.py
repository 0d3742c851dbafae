"""The dashboard's forms as the API's input: filling one from a request, and describing one in OpenAPI."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from glyphlab.errors import Refusal

Fields = Mapping[str, forms.Field]
MANY = (forms.MultipleChoiceField, forms.ModelMultipleChoiceField)


class KeysField(forms.JSONField):
    def __init__(self) -> None:
        super().__init__(required=False, help_text="A list of IDs")

    def clean(self, value: Any) -> list[int]:
        keys = super().clean(value) or []
        if not isinstance(keys, list) or len(keys) > 10_000 or not all(type(k) is int and 0 < k < 2**62 for k in keys):
            raise forms.ValidationError("Give a list of up to 10,000 IDs.")
        return keys


def form_data(sent: Any, fields: Fields, defaults: Mapping[str, Any]) -> QueryDict:
    """As a browser would post it. What was left out has the value that the dashboard's form would show."""
    if not isinstance(sent, Mapping):
        raise Refusal("Send a JSON object.")
    if unknown := sent.keys() - fields.keys():
        raise Refusal(f"There is no field {min(unknown)!a}. There are: {', '.join(fields) or 'none'}.")
    data = QueryDict(mutable=True)
    for name, field in fields.items():
        given = sent.getlist(name) if isinstance(sent, QueryDict) and isinstance(field, MANY) else sent.get(name)
        value = given if name in sent else field.prepare_value(defaults.get(name, field.initial))
        if isinstance(field, forms.FileField) or value is None:
            continue
        if isinstance(field, forms.JSONField) and not isinstance(value, str):
            value = json.dumps(value)
        elif isinstance(field, forms.BooleanField) and str(value).lower() not in ("true", "false"):
            raise Refusal(f"{name}: Give true or false.")
        elif isinstance(value, dict) or (isinstance(value, list) and not isinstance(field, MANY)):
            raise Refusal(f"{name}: Give a single value.")
        data.setlist(name, [str(each).encode(errors="replace").decode() for each in _listed(value)])
    return data


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def schema_of(fields: Fields, partial: bool) -> dict[str, Any]:
    required = [name for name, field in fields.items() if field.required and field.initial is None and not partial]
    schema = {"type": "object", "properties": {name: _schema(field) for name, field in fields.items()}}
    return schema | {"additionalProperties": False} | ({"required": required} if required else {})


def _schema(field: forms.Field) -> dict[str, Any]:
    kinds: list[tuple[Any, dict[str, Any]]] = [
        (forms.FileField, {"type": "string", "format": "binary"}),
        (forms.BooleanField, {"type": "boolean"}),
        ((forms.FloatField, forms.DecimalField), {"type": "number"}),
        ((forms.IntegerField, forms.ModelChoiceField), {"type": "integer"}),
        (KeysField, {"type": "array", "items": {"type": "integer"}}),
        (forms.JSONField, {}),
        (forms.Field, {"type": "string"}),
    ]
    schema = next(dict(kind) for classes, kind in kinds if isinstance(field, classes))
    if isinstance(field, forms.ChoiceField) and not isinstance(field, forms.ModelChoiceField):
        choices: Any = field.choices
        if values := [str(v) for key, label in choices for v, _ in (label if isinstance(label, list) else [(key, 0)])]:
            schema["enum"] = values
    for key, attribute in {"minimum": "min_value", "maximum": "max_value", "maxLength": "max_length"}.items():
        if (limit := getattr(field, attribute, None)) is not None:
            schema[key] = limit
    if isinstance(field, MANY) or getattr(field.widget, "allow_multiple_selected", False):
        schema = {"type": "array", "items": schema}
    elif isinstance(field.initial, str | int | float):
        schema["default"] = str(field.initial) if "enum" in schema else field.initial
    return schema | {
        "description": ". ".join(str(words).rstrip(".") for words in (field.label, field.help_text) if words)
    }
