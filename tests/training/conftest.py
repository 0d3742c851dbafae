from dataclasses import asdict

import pytest

from tests.support import material
from training.engine.recipes import Recipe


@pytest.fixture
def freeze(researcher, project):
    """Freezes a dataset through its form, and returns the newest."""

    def post(**fields):
        response = researcher.post(f"/projects/{project.slug}/datasets/", {"name": "Set", **fields})
        assert response.status_code == 302, response.context["form"].errors
        job = material.run_queued()
        assert job.done, job.message
        return project.datasets.get(pk=job.result["dataset"])

    return post


@pytest.fixture
def dataset(squares, freeze):
    return freeze()


@pytest.fixture
def launch(researcher):
    """Posts the recipe form with a brief recipe, and returns the response."""

    def post(dataset, **changes):
        fields = asdict(Recipe(epochs=4, size=32, batch_size=8)) | {"seed": 0, "launch": ""} | changes
        return researcher.post(
            f"{dataset.get_absolute_url()}recipe/", {k: v for k, v in fields.items() if v is not None}
        )

    return post


@pytest.fixture
def run(dataset, launch):
    launch(dataset)
    assert material.run_queued().done
    return dataset.runs.get()
