from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from crowd.models import Campaign, Judgment
from crowd.progress import item_counts
from crowd.questions import questions_of, with_misses
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest, project_view
from glyphlab.charts import bar_chart
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from training.models import Run
from training.runs import runs_of, trained
from visual.rating import KIND, SCALE
from visual.rating.planning import Plan, plan_campaign
from visual.rating.report import rating_report


class PlanForm(forms.Form):
    name = forms.CharField(
        max_length=100, initial="Rate the robots", help_text="Raters see this name, so name no model in it."
    )
    first = forms.ModelChoiceField(Run.objects.none(), label="One run", empty_label=None)
    second = forms.ModelChoiceField(Run.objects.none(), label="The other run", empty_label=None)
    signs = forms.IntegerField(initial=Plan.signs, min_value=1, max_value=200, help_text="Those with most test glyphs.")
    glyphs = forms.IntegerField(label="Glyphs of each sign", initial=Plan.glyphs, min_value=1, max_value=100)
    raters = forms.IntegerField(label="Raters for each glyph", initial=Plan.raters, min_value=1, max_value=100)
    paid = forms.BooleanField(label="Pay raters", required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        runs = trained(runs_of(project))
        for name, run in zip(("second", "first"), runs, strict=False):
            field = self.fields[name]
            assert isinstance(field, forms.ModelChoiceField)
            field.queryset, field.initial = runs, run


@project_view
def campaigns(request: MemberRequest, project: Project) -> HttpResponse:
    rows = [(campaign, item_counts(campaign)) for campaign in project.campaigns.filter(kind=KIND).order_by("-pk")]
    return render(request, "visual/campaigns.html", {"campaigns": rows})


@project_view
def new_campaign(request: MemberRequest, project: Project) -> HttpResponse:
    if trained(runs_of(project)).count() < 2:
        raise Refusal("A rating campaign compares two trained runs. Train them first.")
    form = PlanForm(project, request.POST or None)
    if form.is_valid():
        job = plan_campaign(form.cleaned_data.pop("first"), form.cleaned_data.pop("second"), Plan(**form.cleaned_data))
        send(job)
        return redirect(job)
    return render(request, "visual/new_campaign.html", {"form": form})


@campaign_view_for(KIND)
def questions(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    rows = [
        (
            question,
            [
                (inline_picture(question.data["heatmaps"][name]["picture"]), steps)
                for name, steps in question.truth[0]["ratings"].items()
            ],
        )
        for question in with_misses(questions_of(campaign)).order_by("-flagged", "-role", "pk")
    ]
    return render_tab(request, "visual/questions.html", campaign, {"questions": rows})


@campaign_view_for(KIND)
def report(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    context: dict[str, Any] = {"report": (found := rating_report(campaign))}
    if found:
        histograms = {condition.name: condition.histogram for condition in found.conditions}
        steps = ["1st much", "1st slightly", "same", "2nd slightly", "2nd much"]
        reasons = Judgment.objects.filter(item__campaign=campaign, standing=Judgment.Standing.COUNTED).exclude(
            comment=""
        )
        context |= {
            "histogram": bar_chart(SCALE, histograms, x_label="Rating, from very poor to very good", y_label="Ratings"),
            "votes": bar_chart(steps, {"votes": found.votes}, x_label="Which is better", y_label="Votes"),
            "reasons": reasons.select_related("item", "participant").order_by("-pk")[:10],
        }
    return render_tab(request, "visual/report.html", campaign, context)
