from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.text_lines import is_about_glyphs
from glyphlab.access import MemberRequest, project_view
from glyphlab.charts import bar_chart
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of
from training.datasets import describe_left_out, next_name, plan_dataset
from training.forms import DatasetForm, RunsForm
from training.handwriting.forms import TextDatasetForm
from training.handwriting.selecting import transcribed_regions
from training.previews import ViewForm, sample_picture
from training.runs import glyph_datasets, plan_run, runs_of
from training.selecting import SIDES

_MIXING_STEP = 401


@project_view
def datasets(request: MemberRequest, project: Project) -> HttpResponse:
    form = DatasetForm(project, request.POST or None, initial={"name": next_name(project)})
    if form.is_valid():
        job = plan_dataset(project, form.cleaned_data["name"], form.selection())
        send(job)
        return redirect(job)
    context = {
        "datasets": project.datasets.order_by("-pk"),
        "form": form if is_about_glyphs(project) else None,
        "text_form": transcribed_regions(project).exists() and TextDatasetForm(initial=form.initial, auto_id="text_%s"),
    }
    return render(request, "training/datasets.html", context)


@project_view
def dataset(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset = get_object_or_404(glyph_datasets(project), pk=pk)
    form = RunsForm(dataset, request.POST or None)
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
        "runs": page_of(request, runs_of(project).filter(dataset=dataset).defer("epochs"), 30),
    }
    return render(request, "training/dataset.html", context)


@project_view
def samples(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset, form = get_object_or_404(glyph_datasets(project), pk=pk), ViewForm(request.GET)
    framing, rows = form.framing(dataset), dataset.samples.select_related("outline")
    if side := form.cleaned_data.get("side"):
        rows = rows.filter(side=SIDES[side])
    # In their own order, the first pages would all show one sign.
    page = page_of(request, rows.order_by(F("index") % _MIXING_STEP, "index"), 48)
    context = {
        "dataset": dataset,
        "form": form,
        "framing": framing,
        "page": page,
        "samples": [(row, dataset.signs[row.label]["code"]) for row in page],
    }
    return render(request, "training/samples.html", context)


@project_view
def sample(request: MemberRequest, project: Project, pk: int, index: int) -> HttpResponse:
    return sample_picture(get_object_or_404(glyph_datasets(project), pk=pk), index, request.GET)
