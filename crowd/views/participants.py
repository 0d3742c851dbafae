"""A researcher's pages about a campaign's participants and their pay."""

from django.contrib import messages
from django.db.models import Count, Min, Q, Sum
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from crowd import deleting, downloads, recruiting
from crowd.models import Bonus, Campaign, Participant
from crowd.progress import latest_participants
from crowd.trust import overrule
from crowd.views.access import campaign_view, render_tab
from glyphlab.access import MemberRequest, go_back
from glyphlab.paging import page_of, search_term


@campaign_view
def participants(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    people = latest_participants(campaign)
    if search := search_term(request):
        by_id = Q(external_id__icontains=search) if request.edits else Q()  # or a viewer could spell IDs out
        people = people.filter(by_id | Q(pseudonym__icontains=search))
    if (status := request.GET.get("status")) in Participant.Status.values:
        people = people.filter(status=status)
    files = Bonus.objects.filter(participant__campaign=campaign).values("file_number").order_by("-file_number")
    context = {
        "people": page_of(request, people, 50),
        "statuses": Participant.Status.choices,
        "bonus_files": files.annotate(total=Sum("amount"), people=Count("pk"), made=Min("created_at")),
    }
    return render_tab(request, "crowd/participants.html", campaign, context)


@campaign_view
def participant(request: MemberRequest, campaign: Campaign, pk: int) -> HttpResponseBase:
    person = get_object_or_404(campaign.participants, pk=pk)
    if request.method != "POST":
        unpaid = deleting.unfiled_earnings(person)
        context = {"person": person, "unpaid": unpaid, "sheets": page_of(request, person.sheets.order_by("pk"), 50)}
        return render_tab(request, "crowd/participant.html", campaign, context)
    match request.POST.get("action"):
        case "stop":
            overrule(person, admit=False)
            messages.success(request, "Stopped. Their judgments have left the consensus, and they keep their pay.")
        case "reinstate":
            overrule(person, admit=True)
            messages.success(request, "Reinstated. Their judgments count again, and they can go on working.")
        case "erase":
            deleting.erase(person)
            messages.success(request, "Their ID, comments and messages are erased.")
        case _:
            raise Http404
    return go_back(request)


@campaign_view
def export(request: MemberRequest, campaign: Campaign, pk: int) -> HttpResponse:
    return downloads.personal_data_file(get_object_or_404(campaign.participants, pk=pk), request.user)


@campaign_view
@require_POST
def make_bonus_file(request: MemberRequest, campaign: Campaign) -> HttpResponseBase:
    number = recruiting.make_bonus_file(campaign, request.user)
    messages.success(request, f"Bonus file {number} is ready below. Pay each file once.")
    return go_back(request)


@campaign_view
def bonus_file(request: MemberRequest, campaign: Campaign, number: int) -> HttpResponse:
    return downloads.bonus_file(campaign, number, request.user)
