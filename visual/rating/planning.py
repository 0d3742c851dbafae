"""Planning a rating campaign: what it compares, what it would cost and could find. A worker builds it."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from itertools import product
from typing import NamedTuple

from crowd.launch_checks import QUIZ_PASS_RATE, estimate
from crowd.models import Campaign
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from training.models import Run
from training.runs import trained_networks
from visual.explain import DEFAULT_METHOD, METHODS
from visual.heatmaps import label_of, rightly_named, tested_samples
from visual.rating import BOTH, KIND, TOGETHER

MOST_CONDITIONS = 6
MOST_ITEMS = 20_000
PAPERS_PAY = 10
# Planning figures: how a difference between two heatmaps varies by glyph, by rater and by single judgment.
RATING_SPREAD = (1.0, 0.4, 1.5)
VOTE_SPREAD = (0.6, 0.25, 1.0)


@dataclass(frozen=True)
class Plan:
    """The defaults are those of Can, Odobez and Gatica-Perez (2018)."""

    name: str
    runs: list[int]
    methods: list[str] = field(default_factory=lambda: [DEFAULT_METHOD])
    signs: int = 10  # those with most test glyphs
    sign_codes: list[str] = field(default_factory=list)  # or else just these
    glyphs: int = 10  # of each sign
    raters: int = 10  # for each pair of heatmaps
    only_right: bool = False
    parts: str = BOTH
    pay: int = 0

    @property
    def pairs(self) -> int:
        return math.comb(len(self.runs) * len(self.methods), 2)

    def unsaved_campaign(self) -> Campaign:
        return Campaign(name=self.name, kind=KIND, min_judgments=self.raters, max_judgments=self.raters, pay=self.pay)


class Condition(NamedTuple):
    name: str
    run: Run
    method: str


def conditions_of(project: Project, plan: Plan) -> list[Condition]:
    runs = list(trained_networks(project).filter(pk__in=plan.runs).order_by("pk"))
    if len(runs) != len(plan.runs) or not set(plan.methods) <= METHODS.keys():
        raise Refusal("Choose among this project's trained networks, and among the listed methods.")
    if len({run.dataset_id for run in runs}) > 1:
        raise Refusal("Choose runs on one dataset, so that none has trained on the glyphs to be rated.")
    if not 2 <= (count := len(runs) * len(plan.methods)) <= MOST_CONDITIONS:
        raise Refusal(
            f"Runs times methods must come to between 2 and {MOST_CONDITIONS} kinds of heatmap, not {count}. "
            "Choose two runs, say, or one run and two methods."
        )

    def name(run: Run, method: str) -> str:
        if len(plan.methods) == 1:
            return str(run)
        return METHODS[method] if len(runs) == 1 else f"{METHODS[method]}, run {run.pk}"

    return [Condition(name(run, method), run, method) for run, method in product(runs, plan.methods)]


def candidates(conditions: list[Condition], plan: Plan) -> dict[int, list[int]]:
    """The keys of the test glyphs that the study may draw from, for each of its signs."""
    runs = list(dict.fromkeys(condition.run for condition in conditions))
    dataset, by_label = runs[0].dataset, defaultdict(list)
    for pk, label in rightly_named(tested_samples(dataset), runs if plan.only_right else []).values_list("pk", "label"):
        by_label[label].append(pk)
    labels = [label_of(dataset, code) for code in plan.sign_codes]
    labels = labels or sorted(by_label, key=lambda label: (-len(by_label[label]), label))[: plan.signs]
    lacking = [dataset.signs[label]["code"] for label in labels if label not in by_label]
    if lacking or not labels:
        which = " that every run got right" if plan.only_right else ""
        raise Refusal(f"There is no test glyph of {', '.join(lacking[:10]) or 'any sign'}{which}.")
    return {label: by_label[label] for label in labels}


@dataclass(frozen=True)
class Outlook:
    conditions: list[str]
    signs: int
    glyphs: int
    judgments: int
    participants: int
    cost: int  # in hundredths, at the plan's pay
    cost_at_papers_pay: int
    detectable: float | None  # in rating points, or in votes where nothing is rated alone


def outlook(project: Project, plan: Plan) -> Outlook:
    from visual.comparison.paired import Spread, detectable_difference  # brings SciPy

    conditions = conditions_of(project, plan)
    signs = candidates(conditions, plan)
    glyphs = sum(min(len(keys), plan.glyphs) for keys in signs.values())
    if glyphs * plan.pairs > MOST_ITEMS:
        raise Refusal(f"That makes {glyphs * plan.pairs:,} pairs of heatmaps, and the limit is {MOST_ITEMS:,}.")
    campaign = plan.unsaved_campaign()
    campaign.pk, campaign.size = 0, glyphs * plan.pairs  # no row has that key, so it has no test questions yet
    expected = estimate(campaign)
    # Nobody meets a glyph twice, so each of its pairs takes other raters.
    raters = max(math.floor(expected.participants * QUIZ_PASS_RATE), plan.raters * plan.pairs)
    participants = max(expected.participants, math.ceil(raters / QUIZ_PASS_RATE))
    spread = Spread(*(VOTE_SPREAD if plan.parts == TOGETHER else RATING_SPREAD))
    return Outlook(
        conditions=[condition.name for condition in conditions],
        signs=len(signs),
        glyphs=glyphs,
        judgments=campaign.size * plan.raters,
        participants=participants,
        cost=(expected.sheets + participants) * plan.pay,
        cost_at_papers_pay=(expected.sheets + participants) * PAPERS_PAY,
        detectable=detectable_difference(spread, glyphs, raters, glyphs * plan.raters, plan.pairs),
    )


def plan_campaign(project: Project, plan: Plan) -> Job:
    outlook(project, plan)  # refuses what cannot be built
    title, function = f"Prepare the campaign “{plan.name}”", "visual.rating.building.build_campaign"
    return create_job(project, title, function, project=project.pk, plan=asdict(plan))
