from django.http import HttpResponse

from crowd.models import Campaign
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.paging import page_of
from visual.downloads import report_file
from visual.rating import KIND


@campaign_view_for(KIND)
def report(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    from visual.rating.reporting import commented_items, rating_report  # brings SciPy's statistics

    page = page_of(request, commented_items(campaign), 6)
    context = {"report": rating_report(campaign, list(page)), "page": page, "files": request.path}
    return render_tab(request, "visual/report.html", campaign, context)


@campaign_view_for(KIND)
def download(request: MemberRequest, campaign: Campaign, name: str) -> HttpResponse:
    return report_file(campaign, name)
