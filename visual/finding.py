"""Searching a page, a block or an uploaded picture for a sign. Only the job imports torch."""

from random import Random
from typing import Any

import numpy as np
from django import forms
from django.db.models import QuerySet
from django.urls import reverse
from PIL import Image

from annotation.crops import stored_image
from annotation.geometry import Box
from annotation.images import named_image, resize_to, to_jpeg
from annotation.models import Block, Page
from glyphlab import files
from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job, Project
from glyphlab.progress import Progress
from training.engine.samples import TEST
from training.models import Run
from training.runs import trained_networks
from training.stored import classifier_of, samples_of
from visual.forms import RefusingForm, sign_code
from visual.heatmaps import label_of, require_network
from visual.pictures import overlay

FUNCTION = f"{__name__}.search"
MOST_BYTES = 50_000_000
EXAMPLES = 200
LEAST_SCORE = 0.3
SHOWN_EDGES = (480, 2000)
SEARCHED_GLYPH_EDGE = 160  # larger scans are shrunk to it, as the networks would shrink each window anyway


def plan_search(run: Run, sign: str, where: Page | Block | bytes, glyph_size: int | None = None) -> Job:
    """`glyph_size` is the sign's long edge in that picture, where it differs from the run's own glyphs."""
    require_network(run)
    label, project = label_of(run.dataset, sign), run.dataset.project
    if isinstance(where, bytes):
        picture = named_image("The picture", where)
        image = files.store(project.pk, "searches", ".jpg", to_jpeg(picture, quality=95))
        place, box = "an uploaded picture", Box(0, 0, *picture.size)
    else:
        page = where.page if isinstance(where, Block) else where
        place, image, box = page.name if page is where else f"a block of {page.name}", page.image, where.box
    arguments: dict[str, Any] = {"run": run.pk, "label": label, "image": image, "box": box, "glyph_size": glyph_size}
    job = create_job(project, f"Find {sign} in {place}, with {run}", FUNCTION, **arguments)
    job.arguments["url"] = reverse("visual:found", args=[project.slug, job.pk])
    job.save(update_fields=["arguments"])
    return job


def searches_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(function=FUNCTION, state=Job.State.DONE).order_by("-pk")


def search(
    progress: Progress, run: int, label: int, image: str, box: list[int], glyph_size: int | None, url: str
) -> dict[str, Any]:
    """The finds' boxes are in the page's pixels."""
    from visual.explain.locating import locate

    row, area = Run.objects.select_related("dataset").get(pk=run), Box(*box)
    known = list(row.dataset.samples.filter(label=label).exclude(side=TEST).order_by("index"))
    known, crops = Random(0).sample(known, min(len(known), EXAMPLES)), samples_of(row.dataset).crops
    size = np.median([(sample.width, sample.height) for sample in known], axis=0)
    size *= (glyph_size or size.max()) / size.max()
    whole = stored_image(image).crop(area.corners)
    picture = resize_to(whole, max(1, round(max(whole.size) * min(1, SEARCHED_GLYPH_EDGE / size.max()))))
    scale, examples = max(picture.size) / max(whole.size), [crops[sample.index] for sample in known]
    heat, finds = locate(classifier_of(row), np.asarray(picture), label, examples, size * scale, LEAST_SCORE, progress)

    shown = resize_to(whole, int(np.clip(max(whole.size), *SHOWN_EDGES)))
    layers: dict[str, Image.Image] = {"plain": shown, "heat": overlay(shown, heat)}
    boxes = []
    for find in finds:
        left, top, right, bottom = (round(edge / scale) for edge in find.corners)
        boxes.append({"box": Box(area.left + left, area.top + top, right - left, bottom - top), "score": find.score})
    stored = {
        name: files.store(row.dataset.project_id, "searches", ".jpg", to_jpeg(each)) for name, each in layers.items()
    }
    return {"finds": boxes, "glyph_size": round(size.max()), "layers": stored, "url": url}


class SearchForm(RefusingForm):
    sign = sign_code("Sign to find")
    glyph_size = forms.IntegerField(
        label="Glyph size, in pixels",
        required=False,
        min_value=8,
        max_value=10_000,
        help_text="The sign's long edge. Leave empty if the scan is like those that the run learnt from.",
    )
    where = forms.RegexField(r"^(page|block)-\d{1,17}\Z", required=False)
    picture = forms.FileField(label="Or upload a picture", required=False)

    def __init__(self, project: Project, data: Any = None, uploads: Any = None) -> None:
        """`where` is `page-NUMBER` or `block-NUMBER`. An uploaded picture takes its place."""
        super().__init__(data, uploads)
        self.project, self.runs = project, trained_networks(project)
        self.fields["run"] = forms.ModelChoiceField(self.runs, empty_label=None)

    def check(self) -> None:
        values = self.cleaned_data
        label_of(values["run"].dataset, values["sign"])
        if upload := values["picture"]:
            if upload.size > MOST_BYTES:
                raise Refusal(f"The limit for a picture is {MOST_BYTES // 10**6} MB. Import it as a page instead.")
            self.place: Page | Block | bytes = upload.read()
            return
        kind, _, number = values["where"].partition("-")
        places = Block.objects.filter(page__project=self.project) if kind == "block" else self.project.pages.all()
        if not (place := places.filter(pk=number or 0).first()):
            raise Refusal("Choose a page or a block to search, or upload a picture.")
        self.place = place

    def plan(self) -> Job:
        values = self.cleaned_data
        return plan_search(values["run"], values["sign"], self.place, values["glyph_size"])
