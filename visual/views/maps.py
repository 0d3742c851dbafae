from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Sign
from glyphlab.access import MemberRequest, project_view
from glyphlab.files import stored_picture
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from visual.mapping.planning import MapForm
from visual.models import GlyphMap


@project_view
def maps(request: MemberRequest, project: Project) -> HttpResponse:
    form = MapForm(project, request.POST or None)
    if form.is_valid():
        send(job := form.plan())
        return redirect(job)
    context = {
        "form": form,
        "maps": GlyphMap.objects.filter(dataset__project=project).select_related("dataset").order_by("-pk"),
        "signs": Sign.objects.filter(catalog__project=project).order_by("code").values("code"),
    }
    return render(request, "visual/maps.html", context)


@project_view
def glyph_map(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return render(request, "visual/map.html", {"map": get_object_or_404(GlyphMap, dataset__project=project, pk=pk)})


@project_view
def map_file(request: MemberRequest, project: Project, pk: int, sheet: int | None = None) -> HttpResponseBase:
    found = get_object_or_404(GlyphMap, dataset__project=project, pk=pk)
    if sheet is not None and sheet >= len(found.sheets):
        raise Http404
    return stored_picture(found.file if sheet is None else found.sheets[sheet])
