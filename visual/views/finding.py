from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.geometry import Box
from glyphlab.access import MemberRequest, project_view
from glyphlab.files import stored_picture
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term
from visual.finding import SearchForm, searches_of


@project_view
def search(request: MemberRequest, project: Project) -> HttpResponse:
    form = SearchForm(project, request.POST or None, request.FILES or None)
    if form.is_valid():
        send(job := form.plan())
        return redirect(job)
    pages = page_of(request, project.pages.filter(name__icontains=search_term(request)).order_by("pk"), 12)
    opened = next((page for page in pages if str(page.pk) == request.GET.get("blocks")), None)
    context = {
        "form": form,
        "signs": newest.dataset.signs if (newest := form.runs.first()) else [],
        "pages": pages,
        "with_blocks": set(project.pages.filter(pk__in=[p.pk for p in pages], blocks__isnull=False)),
        "blocks": opened.blocks.order_by("pk")[:200] if opened else [],
        "searches": searches_of(project)[:10],
    }
    return render(request, "visual/find.html", context)


@project_view
def found(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    job = get_object_or_404(searches_of(project), pk=pk)
    area = Box(*job.arguments["box"])
    finds = [(Box(*each["box"]), each["score"]) for each in job.result["finds"]]
    context = {"job": job, "area": area, "finds": finds, "letters": max(area.width // 50, 4)}
    return render(request, "visual/found.html", context)


@project_view
def picture(request: MemberRequest, project: Project, pk: int, layer: str) -> HttpResponseBase:
    if not (name := get_object_or_404(searches_of(project), pk=pk).result["layers"].get(layer)):
        raise Http404
    return stored_picture(name)
