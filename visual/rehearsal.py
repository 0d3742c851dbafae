"""The whole loop on a project's known outlines, with simulated participants."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from random import Random
from typing import Any

from django.db.models import Sum

from annotation.outlining import building as outlining
from annotation.outlining.analysis import plan_analysis
from annotation.outlining.questions import questions_from_outlines
from annotation.outlining.review import accept, agreed_items
from crowd.campaigns import launch
from crowd.models import Campaign, Sheet
from crowd.questions import hidden_wanted
from crowd.simulating import simulate_crowd
from glyphlab.accounts import administrator
from glyphlab.deleting import remove_project
from glyphlab.jobs.queueing import create_job
from glyphlab.jobs.running import run_here
from glyphlab.models import Job, Project
from glyphlab.progress import Progress
from glyphlab.projects import create_project
from training.datasets import Selection, describe_left_out, plan_dataset
from training.runs import plan_run, runs_of
from visual.heatmaps import plan_heatmaps
from visual.models import Heatmap
from visual.rating import planning as rating
from visual.rating.reporting import rating_report

Bar = Callable[[str], AbstractContextManager[Progress]]

RECIPES = ("default", "sketch-a-net-small")
SUMMARY = f"{__name__}.summarise"
LEFT_FOR_NEWCOMERS = 24
LEFT_TO_REVIEW = 20
MOST_HEATMAPS = 200


@contextmanager
def rehearsal_project(name: str, description: str, *, synthetic: bool) -> Iterator[Project]:
    """A new project that simulated participants may enter. It is removed again if the rehearsal does not finish."""
    project = create_project(name, administrator(), description=description, synthetic=synthetic, rehearsal=True)
    try:
        yield project
    except BaseException:
        remove_project(project)
        raise


def rehearse(
    project: Project, bar: Bar, *, seed: int = 0, limit: int | None = None, leave_open: bool = False
) -> dict[str, Any]:
    random = Random(seed)

    def step(title: str, job: Job) -> dict[str, Any]:
        with bar(title) as progress:
            return run_here(job, progress)

    def crowd(title: str, campaign: Campaign) -> None:
        launch(campaign)
        with bar(title) as progress:
            simulate_crowd(campaign, random, progress, leave_open=LEFT_FOR_NEWCOMERS if leave_open else 0)

    plan = outlining.Plan("Outline the glyphs", limit=limit)
    made = step("Cutting blocks", outlining.plan_campaign(project.catalogs.earliest("pk"), plan))
    outlines = project.campaigns.get(pk=made["campaign"])
    wanted = outlines.quiz_size * 3 // 2 + hidden_wanted(outlines)
    questions_from_outlines(outlines, min(wanted, max(outlines.size // 4, outlines.quiz_size + 1)), random=random)
    outlines.refresh_from_db()
    crowd("Simulated crowd outlines", outlines)
    consensus_iou = step("Measuring the consensus", plan_analysis(outlines))["mean_iou"]
    # The doubtful ones are left in the queue, and for newcomers a few more.
    agreed = agreed_items(outlines, outlines.options["agreement"])
    accept(outlines, list(agreed.values_list("pk", flat=True))[LEFT_TO_REVIEW if leave_open else 0 :], user=None)

    frozen = step(
        "Freezing a dataset", plan_dataset(project, "Accepted outlines", Selection(accepted_only=True, seed=seed))
    )
    dataset = project.datasets.get(pk=frozen["dataset"])
    runs = []
    for recipe in RECIPES:
        run, job = plan_run(dataset, recipe, seed)
        step(f"Training: {run.name}", job)
        runs.append(run)
    step("Rendering heatmaps", plan_heatmaps(runs, MOST_HEATMAPS))

    study = rating.Plan("Rate the robots", [run.pk for run in runs])
    made = step("Preparing the ratings", rating.plan_campaign(project, study))
    ratings = project.campaigns.get(pk=made["campaign"])
    crowd("Simulated raters judge", ratings)
    left_out = [f"Left out of the campaign: {line}." for line in outlines.options["left_out"]] + describe_left_out(
        dataset
    )
    findings = {"consensus_iou": consensus_iou, "left_out": dataset.left_out, "notes": left_out}
    return run_here(create_job(project, "Sum up the rehearsal", SUMMARY, campaign=ratings.pk, findings=findings))


def summarise(progress: Progress, campaign: int, findings: dict[str, Any]) -> dict[str, Any]:
    ratings = Campaign.objects.get(pk=campaign)
    project, report = ratings.project, rating_report(ratings, commented=[])
    compared = report.findings.comparisons[0] if report else None
    runs = runs_of(project).order_by("pk")
    return {
        "project": project.slug,
        "synthetic": project.synthetic,
        "simulated": True,
        "judgments": Sheet.objects.filter(campaign__project=project).aggregate(all=Sum("answered"))["all"],
        "runs": len(runs),
        "scores": [{"run": run.pk, "name": run.name, **run.scores} for run in runs],
        "heatmaps": Heatmap.objects.filter(run__in=runs).count(),
        "ks_p": compared.ks_p if compared else None,
        "paired_p": compared.test.p if compared and compared.test else None,
        "verdict": report.verdict if report else "Nothing was rated.",
        **findings,
    }


def finished_summary(project: Project) -> dict[str, Any] | None:
    job = project.jobs.filter(function=SUMMARY, state=Job.State.DONE).first()
    return job.result if job else None


def in_words(summary: dict[str, Any]) -> list[str]:
    return [
        *summary["notes"],
        f"Simulated participants gave {summary['judgments']:,} judgments. "
        f"Their consensus matches the known outlines at IoU {summary['consensus_iou']:.2f}.",
        *(
            f"{run['name']}: top-1 {run['top1']:.1%}, class average {run['class_average']:.1%}."
            for run in summary["scores"]
        ),
        summary["verdict"],
    ]
