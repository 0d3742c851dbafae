from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of
from visual import downloads
from visual.gallery import filtered, gallery_choice, plan_rendering, rendered, rows_of
from visual.heatmaps import latest_job, tested_samples
from visual.models import Heatmap
from visual.paper_figure import FORMATS


@project_view
def gallery(request: MemberRequest, project: Project) -> HttpResponse:
    choice = gallery_choice(project, request.GET)
    if not choice.is_valid():
        return render(request, "visual/heatmaps.html", {"form": choice})
    if request.method == "POST":
        send(plan_rendering(choice))
        return redirect(request.get_full_path())
    samples = page_of(request, list(rendered(choice).values_list("pk", flat=True)), 36)  # so it is filtered only once
    shown = tested_samples(choice.dataset).in_bulk(list(samples))
    context = {
        "form": choice,
        "runs": choice.runs,
        "formats": list(FORMATS),
        "samples": samples,
        "rows": rows_of(choice, [shown[key] for key in samples]),
        "kind": choice.kind.in_words(choice.dataset),
        "rendered": samples.paginator.count,
        "tested": filtered(choice).count(),
        "job": latest_job(project),
    }
    return render(request, "visual/heatmaps.html", context)


@project_view
def figure(request: MemberRequest, project: Project) -> HttpResponse:
    return downloads.figure_file(project, request.GET)


@project_view
def picture(request: MemberRequest, project: Project, pk: int, style: str) -> HttpResponse:
    heatmap = get_object_or_404(Heatmap.objects.select_related("sample__dataset"), run__dataset__project=project, pk=pk)
    return downloads.heatmap_picture(heatmap, style)
