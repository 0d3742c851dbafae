"""A trained run's likeliest signs for a glyph that was just cut: a slot that `training` fills."""

from importlib import import_module

from django.conf import settings

from annotation.geometry import Box
from annotation.models import Page


def can_guess(project_id: int) -> bool:
    return import_module(settings.SIGN_GUESSER).guessing_run(project_id) is not None


def guess_signs(page: Page, box: Box) -> list[int]:
    """The keys of up to five signs, likeliest first. None without a run."""
    return import_module(settings.SIGN_GUESSER).guess(page, box)
