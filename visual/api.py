"""Heatmaps, diagnostic parts, glyph maps and rating campaigns in the API."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django import forms

from annotation.cutting import region_in
from annotation.geometry import Box
from annotation.models import Glyph, Sign, Variant
from crowd.api import require_kind
from crowd.models import Campaign, Item
from crowd.questions import edit_question
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint, loaders, shape
from glyphlab.api.inputs import KeysField
from glyphlab.errors import Refusal
from glyphlab.files import stored_picture
from glyphlab.models import Job
from visual import downloads
from visual.checking import CheckForm
from visual.finding import SearchForm
from visual.forms import HeatmapsForm
from visual.gallery import plan_rendering
from visual.handwriting import api as diagnosis  # noqa: F401 - declares its endpoints
from visual.mapping.planning import MapForm
from visual.models import GlyphMap, Heatmap
from visual.parts import mark_parts, plan_variants
from visual.rating import KIND
from visual.rating.forms import GenerateForm, PlanForm, QuestionForm
from visual.rating.planning import plan_campaign
from visual.rating.questions import generate_questions, write_question
from visual.scoring import plan_scoring, score_table

loaders.update(
    heatmap=lambda project, named: Heatmap.objects.filter(run__dataset__project=project),
    map=lambda project, named: GlyphMap.objects.filter(dataset__project=project),
)
HeatmapShape = shape(Heatmap, "id run sample method target precision recall peak_inside")
RUNS = {"runs": KeysField()}
PARTS = {"parts": forms.CharField(required=False, help_text="WKT in the picture's pixels. Empty for none")}
OF_RATING = "rating-campaigns/{campaign}/"


@endpoint("POST heatmaps/", HeatmapsForm.base_fields | RUNS, JobShape)
def render_heatmaps(call: Call) -> Job:
    return plan_rendering(call.form(partial(HeatmapsForm, call.project)))


@endpoint("GET runs/{run}/heatmaps/", gives=HeatmapShape, many=True)
def list_heatmaps(call: Call, run: Any) -> Any:
    return run.heatmaps.defer("png")


@endpoint("GET heatmaps/{heatmap}/{name}.jpg", gives=FILE)
def download_heatmap(call: Call, heatmap: Heatmap, name: str) -> Any:
    """A heatmap over its glyph, in the colours that are named"""
    return downloads.heatmap_picture(heatmap, name)


@endpoint("GET heatmaps/figure/", gives=FILE, filters="format glyphs runs method target style")
def download_figure(call: Call) -> Any:
    """A figure for a paper. `glyphs` and `runs` are repeated, with IDs of samples and of runs"""
    return downloads.figure_file(call.project, call.request.query_params)


def _mark(call: Call, subject: Glyph | Variant, box: Box) -> None:
    wkt = call.values()["parts"]
    mark_parts(subject, region_in(wkt, box) if wkt else None)


@endpoint("PUT glyphs/{glyph}/parts/", PARTS)
def mark_parts_of_glyph(call: Call, glyph: Glyph) -> None:
    _mark(call, glyph, glyph.page.box)


@endpoint("PUT variants/{variant}/parts/", PARTS)
def mark_parts_of_variant(call: Call, variant: Variant) -> None:
    _mark(call, variant, Box(0, 0, variant.width, variant.height))


@endpoint("POST signs/{sign}/variants/derived/", gives=JobShape)
def derive_variants(call: Call, sign: Sign) -> Job:
    return plan_variants(sign)


@endpoint("POST heatmaps/scores/", gives=JobShape)
def score_against_parts(call: Call) -> Job:
    return plan_scoring(call.project)


@endpoint("GET heatmaps/scores/", gives=dict)
def get_scores_against_parts(call: Call) -> Any:
    return {"scores": score_table(call.project)}


@endpoint("POST heatmaps/searches/", SearchForm.base_fields | {"run": forms.IntegerField()}, JobShape)
def find_sign(call: Call) -> Job:
    """Look for a sign in a page, a block or a picture"""
    return call.form(partial(SearchForm, call.project)).plan()


@endpoint("POST heatmaps/checks/", CheckForm.base_fields | RUNS | {"campaign": forms.IntegerField()}, JobShape)
def check_outlines(call: Call) -> Job:
    """Send outlines that runs take for another sign to review"""
    return call.form(partial(CheckForm, call.project)).plan()


@endpoint("POST maps/", MapForm, JobShape)
def make_glyph_map(call: Call) -> Job:
    """Make a glyph map. Its `source` is as in `run-4`, or `hog-2` for a dataset"""
    return call.form(partial(MapForm, call.project)).plan()


@endpoint("GET maps/", gives=shape(GlyphMap, "id dataset name note glyphs"), many=True)
def list_glyph_maps(call: Call) -> Any:
    return GlyphMap.objects.filter(dataset__project=call.project)


@endpoint("GET maps/{map}/layout.json", gives=FILE)
def download_map_layout(call: Call, map: GlyphMap) -> Any:
    return stored_picture(map.file)


@endpoint("POST rating-campaigns/", PlanForm.base_fields | RUNS, JobShape)
def start_rating_campaign(call: Call) -> Job:
    """Prepare a rating campaign
    The job's result holds the ID of the `campaign`."""
    return plan_campaign(call.project, call.form(partial(PlanForm, call.project)).plan())


@endpoint("POST rating-campaigns/outlook/", PlanForm.base_fields | RUNS, dict)
def weigh_rating_campaign(call: Call) -> Any:
    """What such a campaign would cost, and the smallest difference that it could detect"""
    return asdict(call.form(partial(PlanForm, call.project)).outlook)


@endpoint(f"POST {OF_RATING}questions/", GenerateForm, dict)
def generate_rating_questions(call: Call, campaign: Campaign) -> Any:
    return {"made": generate_questions(require_kind(campaign, KIND), call.values()["count"])}


@endpoint(f"PATCH {OF_RATING}questions/{{question}}/", QuestionForm)
def change_rating_question(call: Call, campaign: Campaign, question: Item) -> None:
    edit_question(question, [call.form(partial(QuestionForm, require_kind(campaign, KIND), question)).right_answer()])


@endpoint(f"POST {OF_RATING}items/{{item}}/question/", QuestionForm)
def write_rating_question(call: Call, campaign: Campaign, item: Item) -> None:
    form = call.form(partial(QuestionForm, require_kind(campaign, KIND), item))
    write_question(item, form.right_answer(), form.cleaned_data["role"])


@endpoint(f"GET {OF_RATING}report/", gives=dict)
def get_report(call: Call, campaign: Campaign) -> Any:
    """The rating report's figures, and the names of its `files`"""
    from visual.rating.reporting import rating_report  # brings SciPy's statistics

    if not (report := rating_report(require_kind(campaign, KIND))):
        raise Refusal("There are no ratings to report on yet.")
    return report.summary() | {"files": report.file_names()}


@endpoint(f"GET {OF_RATING}report/{{name}}", gives=FILE)
def download_report(call: Call, campaign: Campaign, name: str) -> Any:
    """The rating report: `report.zip`, or one file of it, such as `report.html`"""
    return downloads.report_file(require_kind(campaign, KIND), name)
