"""Outline and collection campaigns: starting them, their test questions, review and analysis."""

from functools import partial
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404

from annotation import collecting, outlining
from annotation.catalogs import main_catalog
from annotation.collecting import building as collections
from annotation.collecting import review as collected
from annotation.collecting.kind import checked_cuts
from annotation.cutting import region_in
from annotation.downloads import analysis_file
from annotation.geometry import Box, to_wkt
from annotation.outlining import questions, review
from annotation.outlining.analysis import plan_analysis
from annotation.outlining.building import Plan, plan_campaign
from annotation.outlining.forms import PlanForm, QuestionsForm
from crowd.api import one_of, require_kind
from crowd.models import Campaign, Item
from glyphlab.api.endpoints import FILE, Call, JobShape, endpoint
from glyphlab.api.inputs import KeysField
from glyphlab.errors import Refusal
from glyphlab.models import Job

OUTLINES = {"outlines": forms.JSONField(help_text="For each target of the item, WKT in the page's pixels, or null")}
CUTS = {"cuts": forms.JSONField(required=False, help_text="Each a `sign` ID and a `box` from the item's corner")}
ROLE = {"role": one_of(Item.Role.QUIZ.value, Item.Role.HIDDEN.value)}
DECISION = {"decision": one_of("accept", "reject"), "items": KeysField()}
LEAST = {"least": forms.FloatField(min_value=0, max_value=1, initial=0)}
OF_OUTLINES, OF_COLLECTION = "outline-campaigns/{campaign}/", "collection-campaigns/{campaign}/"


def _outlines(item: Item, sent: Any) -> list[str | None]:
    require_kind(item.campaign, outlining.KIND)
    if not isinstance(sent, list) or len(sent) != len(item.data["targets"]):
        raise Refusal(f"Give a list of {len(item.data['targets'])}, one for each target of the item.")
    return [None if wkt is None else to_wkt(region_in(wkt, Box(*item.data["box"]))) for wkt in sent]


@endpoint("POST outline-campaigns/", PlanForm.base_fields | {"catalog": forms.IntegerField(required=False)}, JobShape)
def start_outline_campaign(call: Call) -> Job:
    """Prepare an outline campaign
    The job's result holds the ID of the `campaign`."""
    form = call.form(partial(PlanForm, call.project), catalog=main_catalog(call.project).pk, min_quality=0)
    return plan_campaign(form.cleaned_data.pop("catalog"), Plan(**form.cleaned_data))


@endpoint(f"POST {OF_OUTLINES}questions/", QuestionsForm, dict)
def make_questions_from_outlines(call: Call, campaign: Campaign) -> Any:
    return {"made": questions.questions_from_outlines(require_kind(campaign, outlining.KIND), **call.values())}


@endpoint(f"PUT {OF_OUTLINES}questions/{{question}}/", OUTLINES)
def change_right_outlines(call: Call, campaign: Campaign, question: Item) -> None:
    questions.change_right_answers(question, questions.right_answers(_outlines(question, call.values()["outlines"])))


@endpoint(f"POST {OF_OUTLINES}items/{{item}}/question/", ROLE | {"outlines": forms.JSONField(required=False)})
def make_outline_question(call: Call, campaign: Campaign, item: Item) -> None:
    """Make an item a test question, with these `outlines` or else its accepted ones"""
    require_kind(campaign, outlining.KIND)
    if (sent := call.values())["outlines"] is None:
        questions.promote(item, sent["role"])
    else:
        questions.draw_question(
            item, questions.right_answers(_outlines(item, sent["outlines"])), sent["role"], call.user
        )


@endpoint(f"POST {OF_OUTLINES}review/", DECISION, dict)
def review_outlines(call: Call, campaign: Campaign) -> Any:
    require_kind(campaign, outlining.KIND)
    if (sent := call.values())["decision"] == "accept":
        return {"accepted": review.accept(campaign, sent["items"], call.user)}
    review.reject(campaign, sent["items"])
    return {"accepted": 0}


@endpoint(f"POST {OF_OUTLINES}review/agreed/", LEAST, dict, or_job=True)
def accept_agreed_outlines(call: Call, campaign: Campaign) -> Any:
    return call.take(
        review.acceptance(require_kind(campaign, outlining.KIND), call.values()["least"], call.user), _count
    )


def _count(result: dict[str, Any]) -> dict[str, int]:
    return {"accepted": result["accepted"]}


@endpoint(f"POST {OF_OUTLINES}items/{{item}}/correction/", OUTLINES)
def correct_outlines(call: Call, campaign: Campaign, item: Item) -> None:
    review.correct(item, _outlines(item, call.values()["outlines"]), call.user)


@endpoint(f"POST {OF_OUTLINES}items/{{item}}/pick/{{judgment}}/")
def pick_one_judgment(call: Call, campaign: Campaign, item: Item, judgment: int) -> None:
    require_kind(campaign, outlining.KIND)
    review.pick(item, get_object_or_404(item.judgments.filter(lease__pk=min(judgment, 2**62))), call.user)


@endpoint(f"POST {OF_OUTLINES}analysis/", gives=JobShape)
def analyse_campaign(call: Call, campaign: Campaign) -> Job:
    """Analyse a campaign
    The job's result holds the `tables`."""
    return plan_analysis(require_kind(campaign, outlining.KIND))


@endpoint(f"GET {OF_OUTLINES}analysis/{{name}}.csv", gives=FILE, filters="with")
def download_analysis_table(call: Call, campaign: Campaign, name: str) -> Any:
    """A table by its key, or the `comparison` `with` another campaign"""
    return analysis_file(require_kind(campaign, outlining.KIND), name, call.query("with"))


@endpoint("POST collection-campaigns/", collections.CollectionForm, JobShape)
def start_collection_campaign(call: Call) -> Job:
    return call.form(partial(collections.CollectionForm, call.project)).plan()


@endpoint(f"POST {OF_COLLECTION}questions/", {"count": forms.IntegerField(min_value=1, max_value=200)}, dict)
def make_questions_from_glyphs(call: Call, campaign: Campaign) -> Any:
    return {"made": collections.make_questions(require_kind(campaign, collecting.KIND), call.values()["count"])}


def _cuts(call: Call, item: Item) -> Any:
    require_kind(item.campaign, collecting.KIND)
    return checked_cuts(item, call.values()["cuts"] or [])


@endpoint(f"PUT {OF_COLLECTION}questions/{{question}}/", CUTS)
def change_right_cuts(call: Call, campaign: Campaign, question: Item) -> None:
    collections.set_right_answer(question, _cuts(call, question))


@endpoint(f"POST {OF_COLLECTION}items/{{item}}/question/", CUTS)
def make_collection_question(call: Call, campaign: Campaign, item: Item) -> None:
    collections.set_right_answer(item, _cuts(call, item))


@endpoint(f"POST {OF_COLLECTION}items/{{item}}/correction/", CUTS)
def correct_cuts(call: Call, campaign: Campaign, item: Item) -> None:
    collected.accept(campaign, [item.pk], call.user, _cuts(call, item))


@endpoint(f"POST {OF_COLLECTION}review/", DECISION, dict)
def review_collected(call: Call, campaign: Campaign) -> Any:
    require_kind(campaign, collecting.KIND)
    if (sent := call.values())["decision"] == "accept":
        return {"accepted": collected.accept(campaign, sent["items"], call.user)}
    collected.reject(campaign, sent["items"])
    return {"accepted": 0}


@endpoint(f"POST {OF_COLLECTION}review/agreed/", gives=dict, or_job=True)
def accept_validated_cuts(call: Call, campaign: Campaign) -> Any:
    """Accept all that a second person has left as it was"""
    return call.take(collected.acceptance(require_kind(campaign, collecting.KIND), call.user), _count)
