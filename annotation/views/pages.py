"""Browsing pages, and the pictures that are cut from them."""

from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation import tiles
from annotation.catalogs import main_catalog
from annotation.deleting import delete_page
from annotation.forms import PageForm, SplitForm, TableForm
from annotation.geometry import Box
from annotation.images import to_jpeg
from annotation.models import Glyph, Outline, Page, TextLine
from annotation.searching import find_pages
from annotation.transcribing import import_transcriptions
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.files import jpeg_response, stored_picture
from glyphlab.forms import require_valid
from glyphlab.keys import keys_in
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term
from glyphlab.templatetags.dashboard import counted

CROP_EDGE = 900


@project_view
def pages(request: MemberRequest, project: Project) -> HttpResponse:
    if "split" in request.POST:
        return _set_split(request, project)
    form = TableForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        table = form.cleaned_data["file"]
        catalog = project.catalogs.filter(name=request.POST.get("catalog")).first() or main_catalog(project)
        done = import_transcriptions(catalog, table.name, table.read(), request.user)
        counts = counted(done["blocks"], "block"), counted(done["glyphs"], "glyph"), counted(done["signs"], "new sign")
        messages.success(request, "Transcribed {}, with {} and {}.".format(*counts))
        return redirect("annotation:pages", project.slug)
    rows = page_of(request, find_pages(project, search_term(request)), 48)
    glyphs = dict(Glyph.objects.filter(page__in=list(rows)).values_list("page").annotate(Count("pk")))
    lines = dict(TextLine.objects.filter(region__page__in=list(rows)).values_list("region__page").annotate(Count("pk")))
    shown = [(page, glyphs.get(page.pk, 0), lines.get(page.pk, 0)) for page in rows]
    context = {"rows": rows, "pages": shown, "form": form, "split": SplitForm()["split"]}
    return render(request, "annotation/pages.html", context)


def _set_split(request: MemberRequest, project: Project) -> HttpResponse:
    require_valid(form := SplitForm(request.POST))
    ticked = keys_in(request.POST.getlist("page"))
    if not (changed := project.pages.filter(pk__in=ticked).update(**form.cleaned_data)):
        raise Refusal("Tick the pages first.")
    messages.success(request, f"{counted(changed, 'page')} set to {form.cleaned_data['split'] or 'no split'}.")
    return redirect(request.get_full_path())


def neighbours(page: Page) -> dict[str, Page | None]:
    pages = page.project.pages.order_by("pk")
    return {"previous": pages.filter(pk__lt=page.pk).last(), "next": pages.filter(pk__gt=page.pk).first()}


def scan_of(project: Project, page: Page) -> dict[str, object]:
    """What the browser needs to show a page in tiles."""
    address = reverse("annotation:page", args=[project.slug, page.pk]) + "tiles/"
    return {
        "width": page.width,
        "height": page.height,
        "tiles": address,
        "edge": tiles.EDGE,
        "top": tiles.top_level(page),
    }


@project_view
def page(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=pk)
    if "delete" in request.POST:
        delete_page(page)
        messages.success(request, f"{page.name} is removed.")
        return redirect("annotation:pages", project.slug)
    form = PageForm(request.POST or None, instance=page)
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect(request.path)
    context = {
        "page": page,
        "form": form,
        "scan": scan_of(project, page),
        "outlines": Outline.objects.filter(glyph__page=page, current=True).select_related("glyph__sign"),
        "blocks": page.blocks.order_by("pk"),
        "regions": page.text_regions.prefetch_related("lines"),
        **neighbours(page),
    }
    return render(request, "annotation/page.html", context)


@project_view
def page_image(request: MemberRequest, project: Project, pk: int, small: bool = False) -> FileResponse:
    page = get_object_or_404(project.pages, pk=pk)
    return stored_picture(page.thumbnail if small else page.image)


@project_view
def page_tile(request: MemberRequest, project: Project, pk: int, **place: int) -> HttpResponse:
    if not (tile := tiles.tile(get_object_or_404(project.pages, pk=pk), **place)):
        raise Http404
    return jpeg_response(tile)


@project_view
def page_crop(request: MemberRequest, project: Project, pk: int, **place: int) -> HttpResponse:
    page, box = get_object_or_404(project.pages, pk=pk), Box(**place)
    if not box.width or not box.height or box.left + box.width > page.width or box.top + box.height > page.height:
        raise Http404
    edge = CROP_EDGE * (2 if max(box[2:]) > 4 * min(box[2:]) else 1)  # a line of writing must stay legible
    return jpeg_response(to_jpeg(tiles.view_of(page, box, edge), edge))
