import io
import mimetypes
import zipfile

from django.http import Http404, HttpResponse

from crowd.models import Campaign
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.downloads import attachment
from glyphlab.paging import page_of
from visual.rating import KIND

EVERYTHING = "report.zip"


@campaign_view_for(KIND)
def report(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    from visual.rating.reporting import commented_items, rating_report  # brings SciPy's statistics

    page = page_of(request, commented_items(campaign), 6)
    context = {"report": rating_report(campaign, list(page)), "page": page, "files": request.path}
    return render_tab(request, "visual/report.html", campaign, context)


@campaign_view_for(KIND)
def download(request: MemberRequest, campaign: Campaign, name: str) -> HttpResponse:
    from visual.rating.reporting import rating_report

    found = rating_report(campaign)
    if not found or name not in (EVERYTHING, *found.file_names()):
        raise Http404
    if name == EVERYTHING:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for each in found.file_names():
                archive.writestr(each, found.file(each))
    content = buffer.getvalue() if name == EVERYTHING else found.file(name)
    return attachment(f"campaign-{campaign.pk}-{name}", str(mimetypes.guess_type(name)[0]), content)
