from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.charts import bar_chart
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from training.datasets import Selection, describe_left_out, plan_dataset
from training.engine.recipes import PRESETS
from training.runs import MAX_SEED, plan_run, runs_of


class DatasetForm(forms.Form):
    name = forms.CharField(max_length=100)
    min_count = forms.IntegerField(
        label="Least glyphs a sign", initial=5, min_value=3, help_text="Rarer signs are left out."
    )
    most_signs = forms.IntegerField(
        label="At most this many signs", required=False, min_value=2, help_text="Empty for all."
    )
    accepted_only = forms.BooleanField(label="Use only outlines that I accepted from a campaign", required=False)


class RunsForm(forms.Form):
    recipes = forms.MultipleChoiceField(
        label="Models",
        initial=["default", "sketch-a-net-small"],
        choices=[(name, f"{preset.title}. {preset.description}") for name, preset in PRESETS.items()],
        widget=forms.CheckboxSelectMultiple,
    )
    seed = forms.IntegerField(initial=0, min_value=0, max_value=MAX_SEED, help_text="The same seed repeats a run.")


@project_view
def datasets(request: MemberRequest, project: Project) -> HttpResponse:
    form = DatasetForm(request.POST or None, initial={"name": f"Dataset {project.datasets.count() + 1}"})
    if form.is_valid():
        job = plan_dataset(project, form.cleaned_data.pop("name"), Selection(**form.cleaned_data))
        send(job)
        return redirect(job)
    return render(request, "training/datasets.html", {"datasets": project.datasets.order_by("-pk"), "form": form})


@project_view
def dataset(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset, form = get_object_or_404(project.datasets, pk=pk), RunsForm(request.POST or None)
    if form.is_valid():
        for preset in form.cleaned_data["recipes"]:
            send(plan_run(dataset, preset, form.cleaned_data["seed"])[1])
        return redirect("training:runs", project.slug)
    totals = sorted(((s["train"] + s["validation"] + s["test"], s["code"]) for s in dataset.signs), key=lambda p: -p[0])
    counts, codes = zip(*totals, strict=True)
    context = {
        "dataset": dataset,
        "form": form,
        "histogram": bar_chart(codes, {"glyphs": counts}, x_label="Sign", y_label="Glyphs"),
        "left_out": describe_left_out(dataset),
        "runs": runs_of(project).filter(dataset=dataset),
    }
    return render(request, "training/dataset.html", context)
