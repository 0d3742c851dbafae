"""Marking diagnostic parts, and each run's score against them."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.geometry import Box, box_round, rings_of
from annotation.models import Glyph, Outline, Sign, Variant
from annotation.outlines import current_outlines
from glyphlab.access import MemberRequest, project_view
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of, search_term
from training.engine.samples import TEST
from training.models import Sample
from visual.forms import DescriptionForm, PartsForm
from visual.heatmaps import latest_job
from visual.parts import describe_parts, mark_parts, marked_region, plan_variants
from visual.scoring import plan_scoring, score_table, unscored_runs


@project_view
def overview(request: MemberRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        send(plan_scoring(project))
        return redirect(request.get_full_path())
    signs = Sign.objects.filter(catalog__project=project, code__icontains=search_term(request))
    counted = signs.annotate(count=Count("glyphs__sign"))
    page = page_of(request, counted.filter(count__gt=0).prefetch_related("variants").order_by("-count", "code"), 40)
    marked = dict(Glyph.objects.filter(sign__in=list(page)).exclude(parts="").values_list("sign").annotate(Count("pk")))
    for each in page:
        each.marked = marked.get(each.pk, 0)
    context = {
        "signs": page,
        "rows": [(each, sum(bool(variant.parts) for variant in each.variants.all())) for each in page],
        "scores": score_table(project),
        "unscored": unscored_runs(project),
        "job": latest_job(project),
    }
    return render(request, "visual/parts.html", context)


def _outlines(project: Project, sign: int) -> QuerySet[Outline]:
    """Test glyphs first: only those count towards a run's score."""
    tested = Exists(Sample.objects.filter(outline__glyph=OuterRef("glyph"), side=TEST))
    outlines = current_outlines(project).filter(glyph__sign=sign).select_related("glyph__page")
    return outlines.annotate(tested=tested).order_by("-tested", "glyph")


@project_view
def sign(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    row = get_object_or_404(Sign, catalog__project=project, pk=pk)
    if "variants" in request.POST:
        send(job := plan_variants(row))
        return redirect(job)
    form = DescriptionForm(request.POST or None, initial={"description": row.diagnostic_parts})
    if form.is_valid():
        describe_parts(row, form.cleaned_data["description"])
        messages.success(request, "The description is saved. Rating campaigns made from now on will show it.")
        return redirect(request.get_full_path())
    outlines = page_of(request, _outlines(project, pk), 48)
    figures = [(outline, _box(outline), _crop_url(project, outline)) for outline in outlines]
    context = {"sign": row, "form": form, "variants": row.variants.order_by("pk"), "outlines": outlines}
    return render(request, "visual/sign_parts.html", context | {"figures": figures})


def _box(outline: Outline) -> Box:
    return box_round(outline.region, outline.glyph.page.box, margin=0.15)


def _crop_url(project: Project, outline: Outline) -> str:
    return reverse("annotation:crop", args=[project.slug, outline.glyph.page_id, *_box(outline)])


@project_view
def glyph(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    outline = get_object_or_404(current_outlines(project), glyph=pk)
    unmarked = _outlines(project, outline.glyph.sign_id).filter(glyph__parts="").exclude(glyph=pk)
    following = unmarked.values_list("glyph", flat=True).first()
    return _edit(request, outline.glyph, _box(outline), _crop_url(project, outline), following)


@project_view
def variant(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    row = get_object_or_404(Variant, sign__catalog__project=project, pk=pk)
    following = row.sign.variants.filter(parts="").exclude(pk=pk).order_by("pk").values_list("pk", flat=True).first()
    picture = reverse("annotation:variant", args=[project.slug, pk])
    return _edit(request, row, Box(0, 0, row.width, row.height), picture, following)


def _edit(
    request: MemberRequest, subject: Glyph | Variant, box: Box, picture: str, following: int | None
) -> HttpResponse:
    form = PartsForm(box, request.POST or None, initial={"description": subject.sign.diagnostic_parts})
    if form.is_valid():
        mark_parts(subject, form.cleaned_data["drawings"], form.cleaned_data["description"])
        messages.success(request, "The parts are saved.")
        if following and "next" in request.POST:
            return redirect(f"../{following}/")
        return redirect("visual:sign-parts", request.project.slug, subject.sign_id)
    drawing = form.cleaned_data.get("drawings") if form.is_bound else marked_region(subject)
    rings = list(rings_of(drawing, box[:2])) if drawing else []
    editor = {"picture": picture, "width": box.width, "height": box.height, "drawings": [rings]}
    context = {"sign": subject.sign, "form": form, "editor": editor, "following": following}
    return render(request, "visual/mark_parts.html", context)
