from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.images import to_jpeg
from glyphlab.access import MemberRequest, project_view
from glyphlab.downloads import attachment
from glyphlab.errors import Refusal
from glyphlab.files import jpeg_response
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of
from visual.explain.overlays import STYLES
from visual.forms import GalleryForm, latest_runs
from visual.gallery import filtered, rendered, rows_of
from visual.heatmaps import latest_job, plan_heatmaps, runs_to_explain, tested_samples
from visual.models import Heatmap
from visual.paper_figure import FORMATS, MOST_GLYPHS, paper_figure
from visual.pictures import glyph_picture, overlay

GLYPHS_A_JOB = 2000


def _choice(request: MemberRequest) -> GalleryForm:
    data = request.GET.copy()
    if "runs" not in data:  # so that the form shows them ticked
        data.setlist("runs", [str(run.pk) for run in latest_runs(runs_to_explain(request.project), 4)])
    return GalleryForm(request.project, data)


@project_view
def gallery(request: MemberRequest, project: Project) -> HttpResponse:
    choice = _choice(request)
    if not choice.is_valid():
        return render(request, "visual/heatmaps.html", {"form": choice})
    if request.method == "POST":
        send(plan_heatmaps(choice.runs, GLYPHS_A_JOB, choice.kind, filtered(choice)))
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
    choice, file_format = _choice(request), request.GET.get("format", "")
    if not choice.is_valid():
        raise Refusal("Choose the heatmaps in the gallery first.")
    ticked = [pk for pk in request.GET.getlist("glyphs") if pk.isdecimal() and len(pk) < 18][: MOST_GLYPHS + 1]
    content = paper_figure(choice, rows_of(choice, list(rendered(choice).filter(pk__in=ticked))), file_format)
    return attachment(f"heatmaps.{file_format}", FORMATS[file_format], content)


@project_view
def picture(request: MemberRequest, project: Project, pk: int, style: str) -> HttpResponse:
    heatmap = get_object_or_404(Heatmap.objects.select_related("sample__dataset"), run__dataset__project=project, pk=pk)
    if style not in STYLES:
        raise Http404
    return jpeg_response(to_jpeg(overlay(glyph_picture(heatmap.sample.dataset, heatmap.sample), heatmap.heat, style)))
