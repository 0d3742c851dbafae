"""One large project: the whole loop on the synthetic sample codex, with its rows then copied in bulk.

Copies share their picture files. Each has its own pages, glyphs, items, participants, samples and predictions, and they
are spread over a thousand signs. Where the copies' items have too few judgments, further ones are added as surplus.
"""

import math
import tempfile
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
from bulk_rows import bulk_loading, copy_rows
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import Count, F, Max
from PIL import Image

from annotation.collecting.building import CollectionForm, make_questions
from annotation.exporting.jobs import plan_export
from annotation.geometry import Box
from annotation.images import to_png
from annotation.importing import Wishes
from annotation.importing.jobs import plan_upload
from annotation.models import Block, Glyph, Outline, Page, Sign, Variant
from annotation.outlining.analysis import plan_analysis
from annotation.sample_codex import add_sample_codex
from crowd.models import Campaign, Item, Judgment, Lease, Participant, Sheet
from glyphlab import files
from glyphlab.accounts import administrator
from glyphlab.forms import require_valid
from glyphlab.jobs.running import run_here
from glyphlab.members import invite
from glyphlab.models import Job, Project, User
from glyphlab.progress import silent
from glyphlab.projects import create_project
from training.engine.handwriting.recipes import TextRecipe
from training.engine.samples import LazyCrops, write_samples
from training.grids import Axes, plan_grid
from training.handwriting.datasets import plan_text_dataset
from training.handwriting.runs import plan_text_run
from training.models import Dataset, Prediction, Run, Sample
from training.predictions import plan_image_predictions, plan_project_predictions
from training.runs import plan_run, trained
from training.selecting import SIDES
from training.stored import classifier_of, samples_of
from visual.finding import plan_search
from visual.handwriting.workflow import plan_diagnosis
from visual.mapping.planning import plan_map
from visual.models import Heatmap
from visual.rehearsal import rehearse

SIGNS = 1000
SMALL_CROP = 16  # so that the dataset's file stays small


def stage_loop() -> None:
    """One of everything that a page can show."""
    project = create_project("Large", administrator(), synthetic=True, rehearsal=True)
    add_sample_codex(project)
    rehearse(project, lambda title: nullcontext(silent), leave_open=True)
    run, block = Run.objects.earliest("pk"), Block.objects.earliest("pk")
    picture = to_png(Image.fromarray(samples_of(run.dataset).crops[0]))
    run_here(plan_project_predictions(run))
    run_here(plan_image_predictions(run, [SimpleUploadedFile("glyph.png", picture)]))
    run_here(plan_search(run, run.dataset.signs[0]["code"], block))
    run_here(plan_map(run.dataset, run))
    run_here(plan_export(project, "glyphs", "http://localhost"))
    run_here(plan_analysis(project.campaigns.earliest("pk")))
    plan_grid(run.dataset, Axes(["residual"], ["scratch"]))
    page = block.page
    for left in range(0, 400, 20):  # blocks without glyphs, for a crowd to collect
        page.blocks.create(left=left, top=0, width=20, height=20)
    require_valid(form := CollectionForm(project, {"name": "Collect the glyphs", "unit": "blocks"}))
    make_questions(project.campaigns.get(pk=run_here(form.plan())["campaign"]), 4)


def enlarge(glyphs: int, judgments: int, ratings: int) -> None:
    models = (Page, Block, Sign, Variant, Glyph, Outline, Item, Participant, Sheet, Lease, Sample, Prediction, Heatmap)
    stride = max(model.objects.aggregate(last=Max("pk"))["last"] for model in models) + 1
    copies, groups = math.ceil(glyphs / Glyph.objects.count()), math.ceil(SIGNS / Sign.objects.count())
    outlining, rating = Campaign.objects.order_by("pk")[:2]

    def moved(*columns: str, by: str = "k") -> dict[str, str]:
        return {column: f'"{column}" + {stride} * ({by})' for column in columns}

    more, of_group = range(1, copies), f"k %% {groups}"
    with bulk_loading():
        copy_rows(Sign.objects.all(), range(1, groups), code="code || '.' || k", **moved("id"))
        copy_rows(Variant.objects.all(), range(1, groups), glyph_id="NULL", **moved("id", "sign_id"))
        copy_rows(Page.objects.all(), more, name="name || ', copy ' || k", digest="k || '-' || id", **moved("id"))
        copy_rows(Block.objects.all(), more, **moved("id", "page_id"))
        copy_rows(Glyph.objects.all(), more, **moved("id", "page_id", "block_id"), **moved("sign_id", by=of_group))
        copy_rows(Outline.objects.all(), more, **moved("id", "glyph_id", "item_id"))
        _copy_campaign(outlining, copies, judgments, stride)
        _copy_campaign(rating, min(copies, math.ceil(ratings / rating.judgments.count())), ratings, stride)

        dataset = Dataset.objects.get()
        label = f"label + {len(dataset.signs)} * ({of_group})"
        index = f'"index" + k * {dataset.samples.count()}'
        copy_rows(dataset.samples.all(), more, label=label, index=index, **moved("id", "outline_id"))
        copy_rows(Prediction.objects.all(), more, label=label, **moved("id", "outline_id", "sample_id"))
        copy_rows(Heatmap.objects.all(), more, **moved("id", "sample_id"))
        _describe(dataset, groups, stride)
    widen_models(dataset)


def _copy_campaign(campaign: Campaign, copies: int, judgments: int, stride: int) -> None:
    """Half of the copies still await review. All share the test questions, as a real crowd does."""
    work, last = campaign.items.filter(role=Item.Role.WORK), campaign.items.latest("pk").pk
    tests = ", ".join(map(str, campaign.items.exclude(role=Item.Role.WORK).values_list("pk", flat=True)))
    old, new = (f"""'"glyph": ' || ({glyph}) || ','""" for glyph in ("subject", f"subject + k * {stride}"))
    data = f"REPLACE(CAST(data AS TEXT), {old}, {new})"
    own = {column: f"{column} + k * {stride}" for column in ("id", "subject", "participant_id", "sheet_id", "lease_id")}
    copy_rows(
        work.filter(pk__lte=last),
        range(1, copies),
        data=f"CAST({data} AS JSONB)" if connection.vendor == "postgresql" else data,
        state="CASE WHEN state = 'accepted' AND k %% 2 = 1 THEN 'agreed' ELSE state END",
        **own,
    )
    crowds = range(1, max(copies, math.ceil(judgments / campaign.judgments.count())))
    own["item_id"] = f"CASE WHEN item_id IN ({tests}) THEN item_id ELSE item_id + k %% {copies} * {stride} END"
    late = f"CASE WHEN k >= {copies} AND standing != 'test' THEN 'surplus' ELSE standing END"
    copy_rows(campaign.participants.all(), crowds, token="token || '-' || k", **own)
    copy_rows(campaign.sheets.all(), crowds, **own)
    copy_rows(Lease.objects.filter(item__campaign=campaign), crowds, **own)
    copy_rows(campaign.judgments.all(), crowds, standing=late, **own)
    campaign.items.exclude(role=Item.Role.WORK).update(
        answers=F("answers") * crowds.stop, misses=F("misses") * crowds.stop
    )
    Campaign.objects.filter(pk=campaign.pk).update(size=F("size") * copies, begun=F("begun") * copies)


def _describe(dataset: Dataset, groups: int, stride: int) -> None:
    """Brings the dataset's list of signs, and its file, up to its rows."""
    codes = dict(Sign.objects.values_list("pk", "code"))
    tally = {(label, side): n for label, side, n in dataset.samples.values_list("label", "side").annotate(Count("pk"))}
    keys = [sign["id"] + group * stride for group in range(groups) for sign in dataset.signs]
    dataset.signs = [
        {"id": key, "code": codes[key], **{name: tally.get((label, side), 0) for name, side in SIDES.items()}}
        for label, key in enumerate(keys)
    ]
    first = samples_of(dataset)
    small = [np.asarray(Image.fromarray(crop).resize((SMALL_CROP, SMALL_CROP))) for crop in first.crops]
    labels, sides = np.array(dataset.samples.order_by("index").values_list("label", "side")).T
    crops, signs = LazyCrops(len(labels), lambda index: small[index % len(small)]), tuple(map(codes.get, keys))
    with tempfile.TemporaryFile() as file:
        write_samples(replace(first, crops=crops, labels=labels, sides=sides, signs=signs), file)
        dataset.file = files.store(dataset.project_id, "datasets", ".safetensors", File(file))
    dataset.save()


def widen_models(dataset: Dataset) -> None:
    """An output for each of the copies' signs. Those are not trained, which makes no difference to the time."""
    from training.engine.classifier import Classifier  # each command's peak memory would start from torch's

    for run in trained(dataset.runs.all()):
        old = classifier_of(run)
        new = Classifier(old.model, old.framing, [sign["code"] for sign in dataset.signs], glance_zoom=old.glance_zoom)
        new.network.body.load_state_dict(old.network.body.state_dict())
        run.file = files.store(dataset.project_id, "models", ".safetensors", new.dump())
        run.save()


def stage_handwriting(project: Project) -> None:
    """Left small, as these pages grow with lines of text, and not with glyphs or judgments."""
    for page in project.pages.order_by("pk")[:6]:
        region = page.text_regions.create(order=1, geometry=page.box.region.wkt)
        for order in range(4):
            region.lines.create(order=order, geometry=Box(0, 100 * order, 600, 100).region.wkt, text="a line")
    dataset = project.datasets.get(pk=run_here(plan_text_dataset(project, "Lines", 2))["dataset"])
    run, job = plan_text_run(dataset, TextRecipe(epochs=1, channels=16), 0)
    run_here(job)
    run.refresh_from_db()
    run_here(plan_diagnosis(run))


def stage_spares(project: Project) -> None:
    """Rows that nothing rests on, for the changes that would otherwise be refused."""
    page = Page.objects.earliest("pk")
    page.pk, page.name, page.digest = None, "Spare", "spare"
    page.save()
    page.glyphs.create(sign=Sign.objects.earliest("pk"))
    project.catalogs.create(name="Spare").signs.create(code="spare")
    project.memberships.create(user=User.objects.create_user("spare"), role="editor")
    invite(project, "viewer", administrator())
    run_here(plan_upload(project, [("page.jpg", ContentFile(files.read(page.image)))], Wishes(check=True)))
    plan_run(project.datasets.earliest("pk"), "default", 0)
    plan_text_run(project.datasets.latest("pk"), TextRecipe(epochs=1, channels=16), 0)
    project.jobs.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED)


def large_project(glyphs: int, judgments: int, ratings: int) -> Project:
    """Stages what the installation still lacks of it."""
    if not Project.objects.exists():
        stage_loop()
    if Glyph.objects.count() < glyphs:
        enlarge(glyphs, judgments, ratings)
    if Dataset.objects.count() == 1:
        stage_handwriting(Project.objects.get())
    if not Page.objects.filter(name="Spare").exists():
        stage_spares(Project.objects.get())
    return Project.objects.earliest("pk")


def sizes() -> dict[str, int]:
    models = (Page, Sign, Glyph, Outline, Item, Participant, Sheet, Judgment, Sample, Prediction, Heatmap)
    return {model._meta.model_name: model.objects.count() for model in models}
