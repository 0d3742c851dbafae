"""An outline campaign's analysis, as charts and as tables to download."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from annotation.outlining import KIND
from annotation.outlining.analysis import analyses_of, compare, plan_analysis
from crowd.kinds import Json
from crowd.models import Campaign
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.charts import bar_chart, line_chart
from glyphlab.downloads import csv_download
from glyphlab.jobs.queueing import send
from glyphlab.models import Job

CHARTED_CATEGORIES = 30


def _finished(campaign: Campaign) -> Job | None:
    return analyses_of(campaign).filter(state=Job.State.DONE).last()


def _chart(table: Json) -> str:
    series = {name: values[:CHARTED_CATEGORIES] for name, values in table["series"][: table.get("charted")]}
    draw = line_chart if table.get("lines") else bar_chart
    return draw(table["categories"][:CHARTED_CATEGORIES], series, x_label=table["x"], y_label=table["y"])


def _others(campaign: Campaign) -> dict[str, Campaign]:
    return {str(other.pk): other for other in campaign.project.campaigns.filter(kind=KIND).exclude(pk=campaign.pk)}


@campaign_view_for(KIND)
def analysis(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    others = _others(campaign)
    other = others.get(request.GET.get("with", ""))
    if request.method == "POST":
        for each in filter(None, (campaign, other)):
            send(plan_analysis(each))
        return redirect(request.get_full_path())
    jobs = [job for each in filter(None, (campaign, other)) if (job := analyses_of(each).defer("result").last())]
    done, other_done = _finished(campaign), _finished(other) if other else None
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
    if not (done := _finished(campaign)):
        raise Http404
    other = _others(campaign).get(request.GET.get("with", ""))
    other_done = _finished(other) if other else None
    tables = {table["key"]: table for table in done.result["tables"]}
    if key in tables:
        names, columns = zip(*tables[key]["series"], strict=True)
        header, rows = [tables[key]["x"], *names], list(zip(tables[key]["categories"], *columns, strict=True))
    elif key == "comparison" and other_done and (measures := compare(done.result, other_done.result)):
        header, rows = list(measures[0]), [tuple(measure.values()) for measure in measures]
    else:
        raise Http404
    simulated = "yes" if campaign.participants.exclude(simulated="").exists() else "no"
    return csv_download(f"{key}-{campaign.pk}.csv", [*header, "simulated"], [(*row, simulated) for row in rows])
