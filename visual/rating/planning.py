"""Asking for a rating campaign. A worker builds it."""

from dataclasses import asdict, dataclass

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from training.models import Run


@dataclass(frozen=True)
class Plan:
    """The defaults are those of Can, Odobez and Gatica-Perez (2018)."""

    name: str
    signs: int = 10
    glyphs: int = 10
    raters: int = 10
    paid: bool = False


def plan_campaign(first: Run, second: Run, plan: Plan) -> Job:
    if first == second:
        raise Refusal("Choose two different runs.")
    if first.dataset_id != second.dataset_id:
        raise Refusal("Choose two runs on the same dataset, so that neither has trained on the glyphs to be rated.")
    title, function = f"Prepare the campaign “{plan.name}”", "visual.rating.building.build_campaign"
    return create_job(first.dataset.project, title, function, runs=[first.pk, second.pk], plan=asdict(plan))
