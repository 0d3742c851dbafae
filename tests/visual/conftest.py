import pytest
from django.apps import apps

from annotation.sample_codex import add_sample_codex
from glyphlab.jobs.running import run_here
from glyphlab.models import Project
from training.datasets import Selection, plan_dataset
from training.engine.recipes import Recipe
from training.runs import plan_run

_rows = {}


def _train():
    project = Project.objects.create(name="Codex", slug="codex", synthetic=True, rehearsal=True)
    add_sample_codex(project, pages=4)
    dataset = project.datasets.get(pk=run_here(plan_dataset(project, "Glyphs", Selection()))["dataset"])
    for name, epochs in (("Keen", 30), ("Hasty", 2)):
        run_here(plan_run(dataset, Recipe(epochs=epochs), 0, name)[1])


@pytest.fixture
def codex(owner):
    """The sample codex, with a well trained run and a barely trained one. They are trained once, then copied in."""
    if _rows:
        for model, rows in _rows.items():
            model.objects.bulk_create(model(**row) for row in rows)
    else:
        _train()
        models = [apps.get_model("glyphlab", name) for name in ("Project", "Job")]
        models += [model for app in ("annotation", "training") for model in apps.get_app_config(app).get_models()]
        _rows.update({model: list(model.objects.values()) for model in models})
    project = Project.objects.get(slug="codex")
    project.memberships.create(user=owner, role="owner")
    return project


@pytest.fixture
def runs(codex):
    """Keen, then Hasty."""
    return list(codex.datasets.get().runs.order_by("pk"))
