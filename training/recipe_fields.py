"""What the recipes of classifiers and of recognisers share: their form's fields, presets with changes, and TOML."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from charset_normalizer import from_bytes
from django import forms

from glyphlab.errors import Refusal

R = TypeVar("R")
MOST_TOML_BYTES = 20_000


def choices(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, title if title[1].isupper() else title[0].upper() + title[1:]) for name, title in titles.items()]


def choice(label: str, titles: Mapping[str, str], help_text: str) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices(titles), help_text=help_text)


def number(label: str, most: float, help_text: str) -> forms.Field:
    return forms.FloatField(label=label, min_value=0, max_value=most, help_text=help_text)


def settings_from(values: Mapping[str, Any], presets: Mapping[str, Any]) -> dict[str, str]:
    """A form's data: the preset that `values` name under "preset", or the default one, with their other entries."""
    changes = dict(values)
    if (preset := str(changes.pop("preset", "default"))) not in presets:
        raise Refusal(f"There is no preset “{preset}”. Choose from: {', '.join(presets)}.")
    settings = asdict(presets[preset].recipe)
    if unknown := changes.keys() - settings.keys():
        raise Refusal(f"A recipe has no setting “{min(unknown)}”. It has: {', '.join(settings)}.")
    return {name: "" if value in (None, "auto") else str(value) for name, value in (settings | changes).items()}


def recipe_from_toml(name: str, data: bytes, build: Callable[[Mapping[str, Any]], R]) -> R:
    if len(data) > MOST_TOML_BYTES:
        raise Refusal(f"{name} is larger than {MOST_TOML_BYTES // 1000} kB, the limit for a recipe.")
    try:
        return build(tomllib.loads(str(from_bytes(data).best() or "?")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{name} is not a TOML file: {error}") from error
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from refusal


def as_toml(settings: Mapping[str, Any]) -> str:
    import tomlkit  # only writing needs it

    return tomlkit.dumps({name: "auto" if value is None else value for name, value in settings.items()})
