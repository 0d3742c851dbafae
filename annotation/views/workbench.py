"""The page on which a researcher cuts blocks and glyphs, and the requests that its script makes."""

from collections.abc import Callable
from typing import Any

import orjson
from django import forms
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from annotation import cutting
from annotation.catalogs import main_catalog, use_as_variant
from annotation.deleting import delete_glyphs
from annotation.formats.records import Json
from annotation.geometry import Box, box_round
from annotation.guesses import can_guess, guess_signs
from annotation.models import Block, Catalog, Outline, Page
from annotation.palette import sign_pictures
from annotation.relabelling import relabel
from annotation.transcribing import quoted, transcription_of
from annotation.views.pages import neighbours, scan_of
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from glyphlab.models import Project, User


class ChangeForm(forms.Form):
    id = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    box = forms.JSONField(required=False)
    size = forms.JSONField(required=False)
    position = forms.CharField(required=False, max_length=50)
    text = forms.CharField(required=False, max_length=10_000)
    variant = forms.BooleanField(required=False)


@project_view
def workbench(request: MemberRequest, project: Project, pk: int, mode: str) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=pk)
    catalogs = {str(catalog.pk): catalog for catalog in project.catalogs.order_by("pk")}
    catalog = catalogs.get(request.GET.get("catalog", "")) or main_catalog(project)
    if request.method == "POST":
        return _act(request, page, catalog, mode)
    data = {
        "scan": scan_of(project, page),
        "cuts": _blocks(page, catalog) if mode == "blocks" else _glyphs(page, catalog),
        "signs": _palette(catalog),
        "guesses": mode == "glyphs" and can_guess(project.pk),
    }
    context = {"page": page, "mode": mode, "catalog": catalog, "catalogs": catalogs.values(), "data": data}
    return render(request, "annotation/workbench.html", context | neighbours(page))


def _palette(catalog: Catalog) -> list[Json]:
    signs = list(catalog.signs.order_by("code"))
    pictures = sign_pictures(catalog.project, signs)
    return [
        {"id": s.pk, "code": s.code, "typed": quoted(s.code), "name": s.name, "picture": pictures.get(s.pk)}
        for s in signs
    ]


def _blocks(page: Page, catalog: Catalog, **which: int) -> list[Json]:
    return [
        {
            "id": block.pk,
            "box": block.box,
            "position": block.position,
            "text": transcription_of(glyph for glyph in block.glyphs.all() if glyph.sign.catalog_id == catalog.pk),
        }
        for block in page.blocks.filter(**which).order_by("pk").prefetch_related("glyphs__sign")
    ]


def _glyphs(page: Page, catalog: Catalog, **which: int) -> list[Json]:
    outlines = Outline.objects.filter(glyph__page=page, glyph__sign__catalog=catalog, current=True, **which)
    return [
        {"id": o.glyph_id, "box": box_round(o.region, page.box), "text": o.glyph.sign.code, "fixed": o.shape != "box"}
        for o in outlines.select_related("glyph__sign").order_by("glyph")
    ]


def _act(request: MemberRequest, page: Page, catalog: Catalog, mode: str) -> HttpResponse:
    form = ChangeForm(request.POST)
    if not (action := ACTIONS.get((mode, request.POST.get("action", "")))):
        raise Http404
    try:
        require_valid(form)
        signs = catalog.signs.count()
        reply = action(page, catalog, request.user, form.cleaned_data)
        if catalog.signs.count() != signs or form.cleaned_data["variant"]:
            reply["signs"] = _palette(catalog)
        return HttpResponse(orjson.dumps(reply, default=list), content_type="application/json")
    except Refusal as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)


def _save_block(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    block = get_object_or_404(page.blocks, pk=sent["id"]) if sent["id"] else Block(page=page)
    cutting.save_block(block, sent["box"], sent["position"], sent["text"], catalog, user)
    return _blocks(page, catalog, pk=block.pk)[0]


def _delete_block(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    if block := page.blocks.filter(pk=sent["id"]).first():  # or else a reply was lost, and this is the second try
        cutting.delete_block(block)
    return {}


def _propose(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    like = cutting.checked_box(sent["size"], page.box)[2:] if sent["size"] else None
    return {"boxes": cutting.proposed_blocks(page, cutting.checked_box(sent["box"], page.box), like)}


@transaction.atomic
def _save_glyph(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    box, sign = cutting.checked_box(sent["box"], page.box), cutting.sign_for(catalog, sent["text"])
    if sent["id"]:
        glyph = get_object_or_404(page.glyphs, pk=sent["id"])
        relabel(glyph, sign, user)
        if any(not now["fixed"] and Box(*now["box"]) != box for now in _glyphs(page, catalog, glyph=glyph.pk)):
            cutting.outline_glyph(glyph, box.region, user, shape=Outline.Shape.BOX)
    else:
        glyph = cutting.cut_glyph(page, box, sign, user)
    if sent["variant"]:
        use_as_variant(glyph)
    return _glyphs(page, catalog, glyph=glyph.pk)[0]


def _delete_glyph(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    delete_glyphs(page, page.glyphs.filter(pk=sent["id"]))
    return {}


def _guess(page: Page, catalog: Catalog, user: User, sent: Json) -> Json:
    return {"guesses": guess_signs(page, cutting.checked_box(sent["box"], page.box))}


ACTIONS: dict[tuple[str, str], Callable[[Page, Catalog, User, Any], Json]] = {
    ("blocks", "save"): _save_block,
    ("blocks", "delete"): _delete_block,
    ("blocks", "propose"): _propose,
    ("glyphs", "save"): _save_glyph,
    ("glyphs", "delete"): _delete_glyph,
    ("glyphs", "guess"): _guess,
}
