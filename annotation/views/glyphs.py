"""Finding, citing and changing glyphs."""

from collections.abc import Iterable

import orjson
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.catalogs import use_as_variant
from annotation.cutting import outline_glyph
from annotation.deleting import delete_glyphs
from annotation.forms import GlyphForm
from annotation.geometry import box_round, rings_of
from annotation.models import Glyph, Outline
from annotation.outlining.answers import drawn_region
from annotation.searching import find_glyphs
from glyphlab.access import MemberRequest, project_view, site_of
from glyphlab.errors import Refusal
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term
from glyphlab.projects import projects_of


def with_outlines(glyphs: Iterable[Glyph]) -> list[tuple[Glyph, Outline | None]]:
    outlines = Outline.objects.filter(glyph__in=list(glyphs), current=True).select_related("glyph__page")
    current = {outline.glyph_id: outline for outline in outlines}
    return [(glyph, current.get(glyph.pk)) for glyph in glyphs]


@project_view
def glyphs(request: MemberRequest, project: Project) -> HttpResponse:
    rows = page_of(request, find_glyphs(project, search_term(request)).select_related("page", "block", "sign"), 60)
    return render(request, "annotation/glyphs.html", {"rows": rows, "glyphs": with_outlines(rows)})


@login_required
def permanent_link(request: MemberRequest, pk: int) -> HttpResponse:
    """It holds whatever becomes of the glyph's sign, outline or block."""
    glyph = get_object_or_404(Glyph, page__project__in=projects_of(request.user), pk=pk)
    return redirect("annotation:glyph", glyph.page.project.slug, pk)


@project_view
def glyph(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    glyph = get_object_or_404(Glyph.objects.select_related("page", "sign", "block"), page__project=project, pk=pk)
    action = request.POST.get("action")
    if action == "delete":
        delete_glyphs(glyph.page, Glyph.objects.filter(pk=pk))
        return redirect("annotation:page", project.slug, glyph.page_id)
    if action == "variant":
        use_as_variant(glyph)
        return redirect("annotation:sign", project.slug, glyph.sign_id)
    form = GlyphForm(request.POST or None, instance=glyph, initial={"code": glyph.sign.code})
    if form.is_valid():
        form.apply(request.user)
        messages.success(request, "Saved.")
        return redirect(request.path)
    context = {
        "glyph": glyph,
        "form": form,
        "link": site_of(request) + reverse("annotation:permanent", args=[pk]),
        "versions": glyph.outlines.select_related("created_by").order_by("-pk"),
        "relabellings": glyph.relabellings.select_related("created_by").order_by("-pk"),
    }
    return render(request, "annotation/glyph.html", context)


@project_view
def draw(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    glyph = get_object_or_404(Glyph.objects.select_related("page", "block"), page__project=project, pk=pk)
    now, page = glyph.outlines.filter(current=True).first(), glyph.page
    box = box_round(now.region, page.box, 0.5) if now else glyph.block.box if glyph.block else page.box
    if request.method == "POST":
        try:
            [rings] = orjson.loads(request.POST.get("drawings", ""))
        except (ValueError, TypeError):
            rings = None
        if not rings:
            raise Refusal("Draw an outline first.")
        outline_glyph(glyph, drawn_region(rings, box), request.user)
        return redirect("annotation:glyph", project.slug, pk)
    editor = {
        "picture": reverse("annotation:crop", args=[project.slug, page.pk, *box]),
        "width": box.width,
        "height": box.height,
        "drawings": [list(rings_of(now.region, box[:2])) if now and now.shape != Outline.Shape.BOX else []],
    }
    return render(request, "annotation/draw_glyph.html", {"glyph": glyph, "editor": editor})
