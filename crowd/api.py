"""Campaigns of any kind: their life, settings, items, judgments and participants."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from crowd import campaigns, deleting, downloads, recruiting
from crowd.alerts import alerts
from crowd.exports import judgments_of
from crowd.forms import SettingsForm
from crowd.kinds import kind_of
from crowd.launch_checks import estimate, launch_checks
from crowd.models import Campaign, Item, Judgment, Message, Participant
from crowd.previewing import items_to_try, try_answer
from crowd.progress import effort, item_counts
from crowd.questions import questions_of
from crowd.redundancy import ask_for_more
from crowd.trust import overrule
from glyphlab.access import may_edit, require_editor, site_of
from glyphlab.api.endpoints import FILE, Call, endpoint, loaders, shape
from glyphlab.api.inputs import form_data
from glyphlab.errors import Refusal
from glyphlab.forms import require_valid


class Hundredths(serializers.FloatField):
    """A setting goes out as it is typed in: 0.16, not 16."""

    def to_representation(self, value: Any) -> float:
        return value / 100


loaders.update(
    campaign=lambda project, named: project.campaigns,
    item=lambda project, named: named["campaign"].items.filter(role=Item.Role.WORK),
    question=lambda project, named: questions_of(named["campaign"]),
    participant=lambda project, named: named["campaign"].participants,
)
CampaignShape = shape(
    Campaign,
    "id kind state size created_at options " + " ".join(SettingsForm.base_fields),
    pay=Hundredths(),
    budget=Hundredths(allow_null=True),
)
ItemShape = shape(Item, "id role subject data state result certainty flag judged needed")
ParticipantShape = shape(
    Participant,
    "id pseudonym status ending simulated tests_answered tests_passed erased",
    earned=serializers.IntegerField(help_text="In hundredths of the campaign's currency"),
)
JudgmentShape = shape(
    Judgment,
    "item answer comment standing passed score created_at",
    id=serializers.IntegerField(source="pk"),
    participant=serializers.CharField(source="participant.pseudonym"),
    simulated=serializers.CharField(source="participant.simulated", help_text="Its behaviour. Empty for a person"),
)
TRIAL = {
    "item": forms.IntegerField(min_value=1, max_value=2**62),
    "answer": forms.JSONField(help_text="An object, as the task's page sends it"),
}
ACTIONS: dict[str, Callable[[Campaign], None]] = {
    "launch": campaigns.launch,
    "pilot": lambda campaign: campaigns.launch(campaign, pilot=True),
    "end-pilot": campaigns.end_pilot,
    "pause": campaigns.pause,
    "close": campaigns.close,
}


def one_of(*names: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(name, name) for name in names])


def require_kind(campaign: Campaign, kind: str) -> Campaign:
    if campaign.kind != kind:
        raise Refusal(f"That is only for {kind} campaigns, and “{campaign}” is of the kind {campaign.kind}.")
    return campaign


def _in_sight(call: Call, campaign: Campaign) -> Campaign:
    """A completion code is worth money, so viewers get none."""
    if not may_edit(call.user, call.project):
        campaign.completed_code = campaign.screened_out_code = campaign.no_consent_code = ""
    return campaign


@endpoint("GET campaigns/", gives=CampaignShape, many=True)
def list_campaigns(call: Call) -> Any:
    return [_in_sight(call, campaign) for campaign in call.project.campaigns.order_by("pk")]


@endpoint("GET campaigns/{campaign}/", gives=CampaignShape)
def get_campaign(call: Call, campaign: Campaign) -> Campaign:
    return _in_sight(call, campaign)


@endpoint(
    "PATCH campaigns/{campaign}/",
    SettingsForm.base_fields | {"options": forms.JSONField(required=False, help_text="Those of its kind to change")},
    CampaignShape,
)
def change_settings(call: Call, campaign: Campaign) -> Campaign:
    settings, options_form = call.form(lambda data: SettingsForm(campaign, data)), kind_of(campaign).options_form
    changes = call.request.data.get("options") or {}
    require_valid(options := options_form(form_data(changes, options_form.base_fields, campaign.options)))
    campaigns.change_settings(campaign, settings.cleaned_data, options.cleaned_data)
    return Campaign.objects.get(pk=campaign.pk)


@endpoint("DELETE campaigns/{campaign}/", filters="confirm", or_job=True)
def delete_campaign(call: Call, campaign: Campaign) -> Any:
    """Delete a campaign
    It answers 409 with what would go, until `confirm` is `true`."""
    return call.take(deleting.deletion(campaign, call.user))


@endpoint("POST campaigns/{campaign}/actions/", {"action": one_of(*ACTIONS, "clone")}, CampaignShape, or_job=True)
def act_on_campaign(call: Call, campaign: Campaign) -> Any:
    """Launch, pause, close or clone a campaign"""
    if (action := call.values()["action"]) == "clone":
        return call.take(campaigns.cloning(campaign), lambda result: Campaign.objects.get(pk=result["campaign"]))
    ACTIONS[action](campaign)
    return Campaign.objects.get(pk=campaign.pk)


@endpoint("GET campaigns/{campaign}/progress/", gives=dict)
def get_progress(call: Call, campaign: Campaign) -> Any:
    """Its `link`, launch `checks`, cost `estimate`, `items` by state, `effort` and `alerts`
    Their `cost`, `earned` and `hourly_rate` are in hundredths of the campaign's currency."""
    link = recruiting.study_link(campaign, site_of(call.request))
    return {
        "link": link if may_edit(call.user, call.project) else None,
        "checks": [asdict(check) for check in launch_checks(campaign)],
        "estimate": asdict(estimate(campaign)),
        "items": item_counts(campaign).by_state,
        "effort": vars(effort(campaign)),
        "alerts": alerts(campaign),
    }


@endpoint("GET campaigns/{campaign}/preview/", gives=dict)
def preview_task(call: Call, campaign: Campaign) -> Any:
    """A few `items`, with their pictures, just as a participant is sent them"""
    require_editor(call.user, call.project, "the preview, which shows test questions")
    return {"items": items_to_try(campaign)}


@endpoint("POST campaigns/{campaign}/preview/", TRIAL, dict)
def try_an_answer(call: Call, campaign: Campaign) -> Any:
    """Check and grade an answer to a previewed item
    It gives the `feedback` that the quiz would, and stores nothing."""
    if not isinstance((sent := call.values())["answer"], dict):
        raise Refusal("answer: Give an object.")
    return {"feedback": try_answer(campaign, get_object_or_404(campaign.items, pk=sent["item"]), sent["answer"])}


@endpoint("GET campaigns/{campaign}/items/", gives=ItemShape, many=True, filters="state")
def list_items(call: Call, campaign: Campaign) -> Any:
    work, wanted = campaign.items.filter(role=Item.Role.WORK), call.query("state")
    return work.filter(state__in=[state for state in Item.State.values if state.startswith(wanted)]) if wanted else work


@endpoint("POST campaigns/{campaign}/items/{item}/more/")
def ask_for_another_judgment(call: Call, campaign: Campaign, item: Item) -> None:
    ask_for_more(campaign, [item.pk])


@endpoint(
    "GET campaigns/{campaign}/questions/", gives=shape(Item, "id role data truth answers misses", "Question"), many=True
)
def list_test_questions(call: Call, campaign: Campaign) -> Any:
    require_editor(call.user, call.project, "test questions")
    return questions_of(campaign)


@endpoint("DELETE campaigns/{campaign}/questions/{question}/", filters="confirm")
def withdraw_test_question(call: Call, campaign: Campaign, question: Item) -> None:
    """Withdraw a test question
    It asks first if anyone has answered it."""
    deleting.withdraw(question)


@endpoint("GET campaigns/{campaign}/judgments/", gives=JudgmentShape, many=True)
def list_judgments(call: Call, campaign: Campaign) -> Any:
    return judgments_of(campaign, with_tests=may_edit(call.user, call.project)).select_related("participant")


@endpoint("GET campaigns/{campaign}/judgments.csv", gives=FILE)
def download_judgments(call: Call, campaign: Campaign) -> Any:
    return downloads.judgments_file(campaign, call.user)


@endpoint(
    "GET campaigns/{campaign}/messages/",
    gives=shape(Message, "text created_at", participant=serializers.CharField(source="participant.pseudonym")),
    many=True,
)
def list_messages(call: Call, campaign: Campaign) -> Any:
    require_editor(call.user, call.project, "participants' messages")
    return Message.objects.filter(participant__campaign=campaign).select_related("participant")


@endpoint("GET campaigns/{campaign}/participants/", gives=ParticipantShape, many=True)
def list_participants(call: Call, campaign: Campaign) -> Any:
    return campaign.participants.all()


@endpoint("GET campaigns/{campaign}/participants/{participant}/", gives=FILE)
def download_personal_data(call: Call, campaign: Campaign, participant: Participant) -> Any:
    """All that is held about one participant, for when they ask"""
    return downloads.personal_data_file(participant, call.user)


@endpoint(
    "POST campaigns/{campaign}/participants/{participant}/",
    {"action": one_of("stop", "reinstate", "erase")},
    filters="confirm",
)
def act_on_participant(call: Call, campaign: Campaign, participant: Participant) -> None:
    if (action := call.values()["action"]) == "erase":
        deleting.erase(participant)
    else:
        overrule(participant, admit=action == "reinstate")


@endpoint("POST campaigns/{campaign}/bonuses/", gives=dict)
def make_bonus_file(call: Call, campaign: Campaign) -> Any:
    """Put unpaid earnings into a new bonus file, and give its `number`"""
    return {"number": recruiting.make_bonus_file(campaign, call.user)}


@endpoint("GET campaigns/{campaign}/bonuses/{number}/", gives=FILE)
def download_bonus_file(call: Call, campaign: Campaign, number: int) -> Any:
    return downloads.bonus_file(campaign, number, call.user)
