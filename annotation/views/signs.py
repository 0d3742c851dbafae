"""Browsing and changing catalogs and signs."""

from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation import catalogs as operations
from annotation.catalog_files import import_mapping
from annotation.deleting import delete_sign
from annotation.forms import CatalogForm, SignForm, TableForm
from annotation.importing.jobs import CATALOG_FUNCTION, plan_catalog
from annotation.models import Sign, Variant
from annotation.palette import sign_pictures
from annotation.searching import find_signs
from annotation.views.glyphs import with_outlines
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.files import stored_picture
from glyphlab.jobs.queueing import send
from glyphlab.keys import keys_in
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term


@project_view
def signs(request: MemberRequest, project: Project) -> HttpResponse:
    found = find_signs(project, search_term(request)).select_related("catalog")
    if chosen := request.GET.get("catalog", "").replace("\0", ""):
        found = found.filter(catalog__name=chosen)
    rows = page_of(request, found.annotate(count=Count("glyphs")).order_by("-count", "code"), 60)
    pictures = sign_pictures(project, list(rows))
    context = {
        "rows": rows,
        "tiles": [(s, pictures.get(s.pk)) for s in rows],
        "catalogs": project.catalogs.order_by("pk"),
    }
    return render(request, "annotation/signs.html", context)


@project_view
def catalogs(request: MemberRequest, project: Project) -> HttpResponse:
    action, first = request.POST.get("action"), project.catalogs.order_by("pk").first()
    form = CatalogForm(request.POST, request.FILES) if action == "import" else CatalogForm()
    form.initial["catalog"] = first or "Signs"
    mapping = TableForm(request.POST, request.FILES) if action == "map" else TableForm()
    mapping.auto_id = "mapping_%s"
    if action == "add":
        catalog = operations.catalog_named(project, request.POST.get("catalog", ""))
        added = operations.save_sign(Sign(catalog=catalog, code=request.POST.get("code", "")))
        return redirect("annotation:sign", project.slug, added.pk)
    if form.is_valid():
        send(plan_catalog(project, form.cleaned_data["catalog"], [(f.name, f) for f in form.cleaned_data["file"]]))
        return redirect(request.path)
    if mapping.is_valid():
        table = mapping.cleaned_data["file"]
        messages.success(request, f"Pairs of signs mapped: {import_mapping(project, table.name, table.read()):,}.")
        return redirect(request.path)
    context = {
        "catalogs": project.catalogs.annotate(size=Count("signs")).order_by("pk"),
        "form": form,
        "mapping": mapping,
        "job": project.jobs.filter(function=CATALOG_FUNCTION).order_by("pk").last(),
        "section": "annotation:signs",
    }
    return render(request, "annotation/catalogs.html", context)


@project_view
def sign(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    sign = get_object_or_404(Sign.objects.select_related("catalog"), catalog__project=project, pk=pk)
    action = request.POST.get("action")
    form = SignForm(request.POST if action == "save" else None, instance=Sign.objects.get(pk=pk))
    if form.is_valid():
        operations.save_sign(form.save(commit=False))
        return redirect(request.path)
    if action and action != "save":
        then = _act(request, sign, action)
        return (
            redirect("annotation:sign", project.slug, then.pk) if then else redirect("annotation:signs", project.slug)
        )
    rows = page_of(request, sign.glyphs.select_related("page", "block", "sign").order_by("pk"), 60)
    context = {
        "sign": sign,
        "form": form,
        "rows": rows,
        "glyphs": with_outlines(rows),
        "codes": sign.catalog.signs.exclude(pk=pk).order_by("code").values_list("code", flat=True),
        "other_catalogs": project.catalogs.exclude(pk=sign.catalog_id),
    }
    return render(request, "annotation/sign.html", context)


def _act(request: MemberRequest, sign: Sign, action: str) -> Sign | None:
    """Returns the sign to show next."""

    def ticked(name: str) -> list[int]:
        return keys_in(request.POST.getlist(name))

    code = request.POST.get("code", "")
    match action:
        case "merge":
            operations.merge_signs(sign, into := operations.find_sign(sign.catalog, code), request.user)
            messages.success(request, f"{sign} is merged into {into}.")
            return into
        case "split":
            return operations.split_sign(sign, code, ticked("glyph"), ticked("variant"), request.user)
        case "drawings":
            if not request.FILES:
                raise Refusal("Choose an image first.")
            operations.add_drawings(sign, [(str(file.name), file.read()) for file in request.FILES.getlist("file")])
        case "remove-variants":
            sign.variants.filter(pk__in=ticked("variant")).delete()
        case "map":
            catalog = get_object_or_404(request.project.catalogs, pk__in=ticked("catalog"))
            operations.map_signs(sign, operations.find_sign(catalog, code))
        case "unmap":
            sign.counterparts.remove(*ticked("counterpart"))
        case "delete":
            delete_sign(sign)
            return None
        case _:
            raise Http404
    return sign


@project_view
def variant_image(request: MemberRequest, project: Project, pk: int) -> FileResponse:
    return stored_picture(get_object_or_404(Variant, sign__catalog__project=project, pk=pk).image)
