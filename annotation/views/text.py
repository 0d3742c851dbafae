"""The page on which a researcher draws lines of running text and types them, and the requests that it makes."""

from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.formats.records import Json
from annotation.formats.shapes import one_ring
from annotation.geometry import box_round
from annotation.models import Page, TextLine, TextRegion
from annotation.text_forms import LineForm, RegionForm
from annotation.text_lines import delete_text, shape_of
from annotation.views.pages import neighbours, scan_of
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid
from glyphlab.keys import key_of
from glyphlab.models import Project


@project_view
def text(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    page = get_object_or_404(project.pages, pk=pk)
    if request.method == "POST":
        try:
            return JsonResponse({"id": _change(request, page), "cuts": _cuts(page)})
        except Refusal as refusal:
            return JsonResponse({"error": str(refusal)}, status=400)
    address = reverse("annotation:page", args=[project.slug, pk])
    data = {"scan": scan_of(project, page), "crops": address, "cuts": _cuts(page)}
    return render(request, "annotation/text.html", {"page": page, "mode": "text", "data": data, **neighbours(page)})


def _change(request: MemberRequest, page: Page) -> int | None:
    sent, of_region = request.POST, request.POST.get("what") == "region"
    rows: Any = page.text_regions if of_region else TextLine.objects.filter(region__page=page)
    key = sent.get("id", "")
    drawn = rows.filter(pk=key_of(key)).first()
    if sent.get("action") == "delete":
        if drawn:  # or else a reply was lost, and this is the second try
            delete_text(drawn)
        return None
    if key and not drawn:
        raise Refusal("That has been removed meanwhile. Reload the page.")
    form = RegionForm(sent) if of_region else LineForm(sent)
    require_valid(form)
    return form.apply(page, drawn, sent).pk


def _cuts(page: Page) -> list[Json]:
    """In reading order, each region before its lines."""
    cuts = []
    for region in page.text_regions.prefetch_related("lines"):
        cuts.append(_cut(page, region) | {"what": "region", "kind": region.kind})
        cuts += [_cut(page, line) | {"what": "line", "region": region.pk} for line in region.lines.all()]
    return cuts


def _cut(page: Page, drawn: TextLine | TextRegion) -> Json:
    box = box_round(shape := shape_of(drawn), page.box)
    ring = None if shape.equals(shape.envelope) else ((one_ring(shape) - box[:2]) / box[2:]).round(4).tolist()
    return {"id": drawn.pk, "order": drawn.order, "box": box, "ring": ring, "text": drawn.text}
