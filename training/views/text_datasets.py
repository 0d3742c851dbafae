from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.files import stored_picture
from glyphlab.forms import require_valid
from glyphlab.jobs.queueing import send
from glyphlab.keys import key_of
from glyphlab.models import Project
from glyphlab.paging import page_of
from training.engine.handwriting.recipes import TEXT_PRESETS, TextRecipe
from training.forms import LaunchForm
from training.handwriting.datasets import plan_text_dataset
from training.handwriting.describing import alphabet_chart, describe_problems
from training.handwriting.forms import TextDatasetForm, TextRecipeForm, text_recipe_from
from training.handwriting.runs import plan_text_run, recipe_from_scratch, text_runs
from training.models import Dataset
from training.recipe_fields import MOST_TOML_BYTES, recipe_from_toml
from training.runs import text_datasets


def _dataset(project: Project, pk: int) -> Dataset:
    return get_object_or_404(text_datasets(project), pk=pk)


@project_view
@require_POST
def freeze(request: MemberRequest, project: Project) -> HttpResponse:
    require_valid(form := TextDatasetForm(request.POST))
    send(job := plan_text_dataset(project, **form.cleaned_data))
    return redirect(job)


@project_view
def dataset(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset = _dataset(project, pk)
    if request.method == "POST":
        run, job = plan_text_run(dataset, text_recipe_from({"preset": request.POST.get("preset")}), seed=0)
        send(job)
        return redirect(run)
    has_lines = any(dataset.options["lines"].values())
    paragraphs = "paragraphs" in request.GET or not has_lines
    context = {
        "dataset": dataset,
        "presets": {name: TEXT_PRESETS[name] for name in ["default"] * has_lines + ["mdcc"]},
        "sizes": [
            ("Lines", dataset.options["lines"]),
            ("Paragraphs", dataset.options["paragraphs"]),
            ("Characters", dataset.sizes),
        ],
        "problems": describe_problems(dataset),
        "alphabet": alphabet_chart(dataset),
        "runs": text_runs(project).filter(dataset=dataset).defer("epochs")[:30],
        "paragraphs": paragraphs,
        "samples": page_of(request, dataset.text_samples.filter(paragraph=paragraphs).order_by("side", "pk"), 20),
    }
    return render(request, "training/text/dataset.html", context)


@project_view
def sample(request: MemberRequest, project: Project, pk: int, sample: int) -> HttpResponseBase:
    return stored_picture(get_object_or_404(_dataset(project, pk).text_samples, pk=sample).image)


def _starting_recipe(request: MemberRequest, project: Project) -> TextRecipe:
    if file := request.FILES.get("toml"):
        return recipe_from_toml(str(file.name), file.read(MOST_TOML_BYTES + 1), text_recipe_from)
    if number := key_of(request.GET.get("like")):
        return recipe_from_scratch(get_object_or_404(text_runs(project), pk=number))
    return TEXT_PRESETS.get(request.GET.get("preset", ""), TEXT_PRESETS["default"]).recipe


@project_view
def recipe(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    dataset, start = _dataset(project, pk), _starting_recipe(request, project)
    data = request.POST if "launch" in request.POST else None
    form, launch = TextRecipeForm(data, initial=asdict(start)), LaunchForm(data)
    if form.is_valid() and launch.is_valid():
        try:
            run, job = plan_text_run(dataset, form.recipe(), launch.cleaned_data["seed"])
        except Refusal as refusal:  # shown here, so that the form keeps what was typed
            messages.error(request, str(refusal))
        else:
            send(job)
            return redirect(run)
    preset = "" if data else next((name for name, each in TEXT_PRESETS.items() if each.recipe == start), "")
    context = {"dataset": dataset, "form": form, "launch": launch, "presets": TEXT_PRESETS, "preset": preset}
    return render(request, "training/text/recipe.html", context)
