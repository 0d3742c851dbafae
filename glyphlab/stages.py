"""The loop's stages. Each app registers its own; the project's home and its menu are made from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from glyphlab.models import Project


@dataclass(frozen=True)
class Standing:
    """Where a project stands in one stage, and what can be done there now."""

    state: Literal["waiting", "ready", "under way", "done"]
    summary: str
    action: str = ""
    url: str = ""


@dataclass(frozen=True)
class Stage:
    order: int
    title: str
    standing: Callable[[Project], Standing]
    menu: dict[str, str]  # label: the name of a URL that takes the project's slug
    applies: Callable[[Project], bool] = lambda project: True  # otherwise the home leaves it out


stages: list[Stage] = []


def register_stage(stage: Stage) -> None:
    stages.append(stage)
    stages.sort(key=lambda stage: stage.order)


def standings(project: Project) -> list[tuple[Stage, Standing]]:
    return [(stage, stage.standing(project)) for stage in stages if stage.applies(project)]
