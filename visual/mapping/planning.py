"""Asking for a glyph map."""

from typing import Any

from django import forms

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from training.models import Dataset, Run
from training.runs import glyph_datasets, trained_networks
from visual.forms import sign_code
from visual.heatmaps import label_of

FUNCTION = "visual.mapping.building.build_map"
DESCRIPTORS = {"hog": "HOG (edge directions)", "hoosc": "HOOSC (stroke shapes)"}
FEWEST_GLYPHS = 5
MOST_GLYPHS = 50_000


def plan_map(dataset: Dataset, run: Run | None = None, descriptor: str = "", sign: str = "") -> Job:
    """From a run's features or from a descriptor. Of all the dataset's signs, or of the one with this code."""
    if (run.dataset_id != dataset.pk) if run else (descriptor not in DESCRIPTORS):
        raise Refusal("Choose a run on this dataset, or a descriptor.")
    label, samples = label_of(dataset, sign) if sign else None, dataset.samples.all()
    if (samples if label is None else samples.filter(label=label)).count() < FEWEST_GLYPHS:
        raise Refusal(f"A map takes at least {FEWEST_GLYPHS} glyphs.")
    name = f"{sign or 'All signs'}, by {run or DESCRIPTORS[descriptor]}"[:300]
    source: dict[str, Any] = {"run": run.pk if run else None, "descriptor": descriptor}
    return create_job(dataset.project, f"Map: {name}", FUNCTION, dataset=dataset.pk, name=name, label=label, **source)


class MapForm(forms.Form):
    source = forms.ChoiceField(label="Likeness as judged by")
    sign = sign_code(
        "Only this sign",
        required=False,
        help_text="Its code. The map is then coloured by variant. Leave empty for all signs.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        """A source is `run-NUMBER`, or a descriptor and a dataset's number, as in `hog-3`."""
        super().__init__(data)
        self.sources: dict[str, tuple[Dataset, Run | None, str]] = {}
        for run in trained_networks(project):
            self.sources[f"run-{run.pk}"] = run.dataset, run, ""
        for dataset in glyph_datasets(project).order_by("-pk"):
            self.sources |= {f"{name}-{dataset.pk}": (dataset, None, name) for name in DESCRIPTORS}
        field = self.fields["source"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [
            (key, f"{run or DESCRIPTORS[name]}, on {dataset}") for key, (dataset, run, name) in self.sources.items()
        ]

    def plan(self) -> Job:
        return plan_map(*self.sources[self.cleaned_data["source"]], self.cleaned_data["sign"])
