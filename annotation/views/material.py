"""Browsing pages, signs and glyphs."""

from django.db.models import Count, Min
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.crops import crop
from annotation.geometry import Box
from annotation.images import to_jpeg
from annotation.models import Glyph, Outline, Sign, Variant
from annotation.outlines import current_outlines
from glyphlab.access import MemberRequest, project_view
from glyphlab.files import jpeg_response, stored_picture
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term

CROP_EDGE = 900


@project_view
def pages(request: MemberRequest, project: Project) -> HttpResponse:
    rows = page_of(request, project.pages.filter(name__icontains=search_term(request)).order_by("pk"), 48)
    counts = dict(Glyph.objects.filter(page__in=list(rows)).values_list("page").annotate(Count("pk")))
    return render(request, "annotation/pages.html", {"rows": rows, "pages": [(p, counts.get(p.pk, 0)) for p in rows]})


@project_view
def page(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=pk)
    context = {
        "page": page,
        "outlines": Outline.objects.filter(glyph__page=page, current=True).select_related("glyph__sign"),
        "previous": project.pages.filter(pk__lt=pk).order_by("pk").last(),
        "next": project.pages.filter(pk__gt=pk).order_by("pk").first(),
    }
    return render(request, "annotation/page.html", context)


@project_view
def signs(request: MemberRequest, project: Project) -> HttpResponse:
    found = Sign.objects.filter(catalog__project=project, code__icontains=search_term(request))
    rows = page_of(request, found.annotate(count=Count("glyphs"), first=Min("glyphs")).order_by("-count", "code"), 60)
    drawings = dict(Variant.objects.filter(sign__in=list(rows), glyph=None).values_list("sign").annotate(Min("pk")))
    examples = Outline.objects.filter(glyph__in=[sign.first for sign in rows], current=True).select_related(
        "glyph__page"
    )
    example_of = {outline.glyph.sign_id: outline for outline in examples}
    tiles = [(sign, drawings.get(sign.pk), example_of.get(sign.pk)) for sign in rows]
    return render(request, "annotation/signs.html", {"rows": rows, "tiles": tiles})


@project_view
def sign(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    sign = get_object_or_404(Sign, catalog__project=project, pk=pk)
    outlines = current_outlines(project).filter(glyph__sign=sign).select_related("glyph__page").order_by("glyph")
    return render(request, "annotation/sign.html", {"sign": sign, "outlines": page_of(request, outlines, 60)})


@project_view
def glyph(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    glyph = get_object_or_404(Glyph.objects.select_related("page", "sign"), page__project=project, pk=pk)
    context = {
        "glyph": glyph,
        "versions": glyph.outlines.select_related("created_by").order_by("-pk"),
        "section": "annotation:signs",
    }
    return render(request, "annotation/glyph.html", context)


@project_view
def page_image(request: MemberRequest, project: Project, pk: int, small: bool = False) -> FileResponse:
    page = get_object_or_404(project.pages, pk=pk)
    return stored_picture(page.thumbnail if small else page.image)


@project_view
def page_crop(request: MemberRequest, project: Project, pk: int, **place: int) -> HttpResponse:
    page, box = get_object_or_404(project.pages, pk=pk), Box(**place)
    if not box.width or not box.height or box.left + box.width > page.width or box.top + box.height > page.height:
        raise Http404
    return jpeg_response(to_jpeg(crop(page, box), CROP_EDGE))


@project_view
def variant_image(request: MemberRequest, project: Project, pk: int) -> FileResponse:
    return stored_picture(get_object_or_404(Variant, sign__catalog__project=project, pk=pk).image)
