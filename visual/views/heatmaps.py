from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.images import to_jpeg
from glyphlab.access import MemberRequest, project_view
from glyphlab.files import jpeg_response
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of
from training.runs import runs_of, trained
from visual.heatmaps import FUNCTION, glyph_picture, overlay, plan_heatmaps
from visual.models import Heatmap

MOST_RUNS = 4
MOST_GLYPHS = 1000


@project_view
def gallery(request: MemberRequest, project: Project) -> HttpResponse:
    """The latest runs of one dataset, side by side."""
    datasets = {str(run.dataset_id): run.dataset for run in trained(runs_of(project))}
    dataset = datasets.get(request.GET.get("dataset", "")) or next(iter(datasets.values()), None)
    if not dataset:
        return render(request, "visual/heatmaps.html")
    runs = list(trained(runs_of(project)).filter(dataset=dataset)[:MOST_RUNS])[::-1]
    if request.method == "POST":
        send(plan_heatmaps(runs, MOST_GLYPHS))
        return redirect(request.get_full_path())
    samples = page_of(request, dataset.samples.filter(heatmaps__run__in=runs).distinct().order_by("label", "pk"), 36)
    found = {
        (each.run_id, each.sample_id): each for each in Heatmap.objects.filter(run__in=runs, sample__in=list(samples))
    }
    codes = [sign["code"] for sign in dataset.signs]
    rows = [
        (
            codes[sample.label],
            [(run, each, codes[each.predicted]) for run in runs if (each := found.get((run.pk, sample.pk)))],
        )
        for sample in samples
    ]
    context = {
        "datasets": datasets.values(),
        "dataset": dataset,
        "runs": runs,
        "samples": samples,
        "rows": rows,
        "incomplete": len(found) < len(runs) * max(len(samples), 1),
        "job": project.jobs.filter(function=FUNCTION).order_by("pk").last(),
    }
    return render(request, "visual/heatmaps.html", context)


@project_view
def picture(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    heatmaps = Heatmap.objects.select_related("sample__outline__glyph__page")
    heatmap = get_object_or_404(heatmaps, run__dataset__project=project, pk=pk)
    return jpeg_response(to_jpeg(overlay(glyph_picture(heatmap.sample), heatmap.heat)))
