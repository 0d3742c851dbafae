"""A researcher's pages about one campaign."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from crowd import campaigns, deleting, downloads
from crowd.alerts import alerts
from crowd.forms import SettingsForm
from crowd.kinds import kind_of
from crowd.launch_checks import estimate, launch_checks
from crowd.models import Campaign, Message
from crowd.pay import reserve
from crowd.progress import effort, item_counts, latest_participants
from crowd.questions import questions_of
from crowd.recruiting import study_link
from crowd.views.access import campaign_view, render_tab
from glyphlab.access import MemberRequest, require_editor, site_of
from glyphlab.errors import Refusal
from glyphlab.forms import keep_untouched, remember_opening
from glyphlab.views.jobs import take_step


@campaign_view
def overview(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    if campaign.state == Campaign.State.DRAFT:
        checks = launch_checks(campaign)
        context = {
            "checks": checks,
            "blocked": any(check.level == "error" for check in checks),
            "has_questions": questions_of(campaign).exists(),
            "expected": estimate(campaign),
            "worst": estimate(campaign, campaign.max_judgments),
            "pilot_items": campaigns.PILOT_ITEMS,
        }
        return render_tab(request, "crowd/launch.html", campaign, context)
    letters = Message.objects.filter(participant__campaign=campaign).select_related("participant")
    context = {
        "link": study_link(campaign, site_of(request)),
        "alerts": alerts(campaign).values(),
        "items": item_counts(campaign),
        "effort": effort(campaign),
        "reserve": reserve(campaign),
        "people": latest_participants(campaign)[:6],
        "letters": letters.order_by("-pk")[:10],
    }
    return render_tab(request, "crowd/campaign.html", campaign, context)


@campaign_view
@require_POST
def act(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    match request.POST.get("action"):
        case "launch" | "pilot" as action:
            campaigns.launch(campaign, pilot=action == "pilot")
        case "end-pilot":
            campaigns.end_pilot(campaign)
        case "pause":
            campaigns.pause(campaign)
        case "close":
            campaigns.close(campaign)
        case "clone":
            return take_step(request, campaigns.cloning(campaign))
        case "delete":
            return take_step(request, deleting.deletion(campaign, request.user))
        case _:
            raise Http404
    return redirect(campaign)


@campaign_view
def edit(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    require_editor(request.user, request.project, "a campaign's settings, which hold its completion codes")
    form = SettingsForm(campaign, request.POST or None)
    options = kind_of(campaign).options_form(request.POST or None, initial=campaign.options)
    for each in (form, options):
        remember_opening(each)
    if form.is_valid() and options.is_valid():
        keep_untouched(options)
        try:
            campaigns.change_settings(campaign, form.cleaned_data, options.cleaned_data)
            messages.success(request, "Settings saved.")
            return redirect(campaign)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render_tab(request, "crowd/settings.html", campaign, {"form": form, "options": options})


@campaign_view
@require_POST
def withdraw(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    if question := questions_of(campaign).filter(pk=item).first():
        deleting.withdraw(question)
        messages.success(request, "The test question is withdrawn. Everyone who answered it is graded again.")
    return redirect(reverse(kind_of(campaign).tests_url, args=[request.project.slug, campaign.pk]))


@campaign_view
def judgments(request: MemberRequest, campaign: Campaign) -> HttpResponseBase:
    return downloads.judgments_file(campaign, request.user)
