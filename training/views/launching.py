from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import send
from glyphlab.keys import key_of
from glyphlab.models import Project
from training.durations import Forecast
from training.engine.presets import PRESETS, compose
from training.engine.recipes import Recipe
from training.forms import LaunchForm
from training.recipe_fields import MOST_TOML_BYTES, recipe_from_toml
from training.recipe_forms import RecipeForm, recipe_from
from training.runs import glyph_datasets, plan_run, runs_of


def _starting_recipe(request: MemberRequest, project: Project) -> Recipe:
    if file := request.FILES.get("toml"):
        return recipe_from_toml(str(file.name), file.read(MOST_TOML_BYTES + 1), recipe_from)
    if number := key_of(request.GET.get("like") or request.GET.get("after")):
        run = get_object_or_404(runs_of(project), pk=number)
        if "like" in request.GET:
            return Recipe(**run.recipe)
        return compose("quick", run.recipe["model"], "tuned", weights=f"run:{run.pk}", input=run.recipe["input"])
    return PRESETS.get(request.GET.get("preset", ""), PRESETS["default"]).recipe


@project_view
def recipe(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """The form posts here both to launch, and to learn how long the run would take."""
    dataset = get_object_or_404(glyph_datasets(project), pk=pk)
    data = request.POST if "model" in request.POST else None
    start = _starting_recipe(request, project)
    form, launch = RecipeForm(data, initial=asdict(start)), LaunchForm(data)
    shown = start if data is None else form.recipe() if form.is_valid() else None
    if shown and "launch" in request.POST and launch.is_valid():
        try:
            run, job = plan_run(dataset, shown, launch.cleaned_data["seed"])
        except Refusal as refusal:  # shown here, so that the form keeps what was typed
            messages.error(request, str(refusal))
        else:
            send(job)
            return redirect(run)
    context = {
        "dataset": dataset,
        "form": form,
        "launch": launch,
        "presets": PRESETS,
        "preset": next((name for name, preset in PRESETS.items() if preset.recipe == shown), ""),
        "seconds": shown and Forecast().seconds(shown, dataset.signs, dataset.masked),
    }
    return render(request, "training/recipe.html", context)
