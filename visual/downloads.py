"""Heatmaps, figures and reports as files, for the dashboard and the API alike."""

import io
import mimetypes
import zipfile

from django.http import Http404, HttpResponse, QueryDict

from annotation.images import to_jpeg
from crowd.models import Campaign
from glyphlab.downloads import attachment
from glyphlab.errors import Refusal
from glyphlab.files import jpeg_response
from glyphlab.keys import keys_in
from glyphlab.models import Project
from visual.explain.overlays import STYLES
from visual.gallery import gallery_choice, rendered, rows_of
from visual.models import Heatmap
from visual.paper_figure import FORMATS, MOST_GLYPHS, paper_figure
from visual.pictures import glyph_picture, overlay

EVERYTHING = "report.zip"


def heatmap_picture(heatmap: Heatmap, style: str) -> HttpResponse:
    if style not in STYLES:
        raise Http404
    return jpeg_response(to_jpeg(overlay(glyph_picture(heatmap.sample.dataset, heatmap.sample), heatmap.heat, style)))


def figure_file(project: Project, query: QueryDict) -> HttpResponse:
    choice, file_format = gallery_choice(project, query), query.get("format", "")
    if not choice.is_valid():
        raise Refusal("Choose the heatmaps in the gallery first.")
    ticked = keys_in(query.getlist("glyphs"))[: MOST_GLYPHS + 1]
    content = paper_figure(choice, rows_of(choice, list(rendered(choice).filter(pk__in=ticked))), file_format)
    return attachment(f"heatmaps.{file_format}", FORMATS[file_format], content)


def report_file(campaign: Campaign, name: str) -> HttpResponse:
    from visual.rating.reporting import rating_report  # brings SciPy's statistics

    found = rating_report(campaign)
    if not found or name not in (EVERYTHING, *found.file_names()):
        raise Http404
    if name == EVERYTHING:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for each in found.file_names():
                archive.writestr(each, found.file(each))
    content = buffer.getvalue() if name == EVERYTHING else found.file(name)
    return attachment(f"campaign-{campaign.pk}-{name}", str(mimetypes.guess_type(name)[0]), content)
