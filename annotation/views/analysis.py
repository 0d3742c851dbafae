"""An outline campaign's analysis, as charts and as tables to download."""

from django.http import HttpResponse
from django.shortcuts import redirect

from annotation.downloads import analysis_file
from annotation.outlining import KIND
from annotation.outlining.analysis import analyses_of, compare, latest_analysis, other_campaigns, plan_analysis
from crowd.kinds import Json
from crowd.models import Campaign
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.charts import bar_chart, line_chart
from glyphlab.jobs.queueing import send

CHARTED_CATEGORIES = 30


def _chart(table: Json) -> str:
    series = {name: values[:CHARTED_CATEGORIES] for name, values in table["series"][: table.get("charted")]}
    draw = line_chart if table.get("lines") else bar_chart
    return draw(table["categories"][:CHARTED_CATEGORIES], series, x_label=table["x"], y_label=table["y"])


@campaign_view_for(KIND)
def analysis(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    others = other_campaigns(campaign)
    other = others.get(request.GET.get("with", ""))
    if request.method == "POST":
        for each in filter(None, (campaign, other)):
            send(plan_analysis(each))
        return redirect(request.get_full_path())
    jobs = [job for each in filter(None, (campaign, other)) if (job := analyses_of(each).defer("result").last())]
    done, other_done = latest_analysis(campaign), latest_analysis(other) if other else None
    context = {
        "jobs": jobs,
        "busy": any(job.active for job in jobs),
        "done": done,
        "charts": [(table, _chart(table)) for table in done.result["tables"]] if done else [],
        "others": others.values(),
        "other": other,
        "comparison": compare(done.result, other_done.result) if done and other_done else None,
    }
    return render_tab(request, "annotation/analysis.html", campaign, context)


@campaign_view_for(KIND)
def table(request: MemberRequest, campaign: Campaign, key: str) -> HttpResponse:
    return analysis_file(campaign, key, request.GET.get("with", ""))
