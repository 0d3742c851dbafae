"""Which rows belong to which: a row belongs to all that its required foreign keys lead to."""

from functools import cache
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import ForeignKey, Model, QuerySet


def our_models() -> list[type[Model]]:
    everything = apps.get_models(include_auto_created=True)
    return [model for model in everything if model._meta.app_label in settings.GLYPHLAB_APPS]


def parents(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.fields if isinstance(field, ForeignKey) and not field.null]


@cache
def path_to(model: type[Model], owner: type[Model]) -> tuple[str, ...] | None:
    """The shortest chain of fields, as ("page", "project") from a glyph to its project. None if there is no chain."""
    if model is owner:
        return ()
    onward = ((field.name, path_to(field.related_model, owner)) for field in parents(model))
    return min(((name, *rest) for name, rest in onward if rest is not None), key=len, default=None)


def belonging_to(owner: Model, model: type[Model]) -> QuerySet[Any]:
    if (path := path_to(model, type(owner))) is None:
        return model._base_manager.none()
    return model._base_manager.filter(**{"__".join(path) or "pk": owner.pk})
