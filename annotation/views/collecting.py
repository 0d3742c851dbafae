"""A researcher's pages about collection campaigns, and a run's guesses for participants."""

import orjson
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.collecting import KIND, building, review
from annotation.collecting.kind import as_shown, checked_cuts, palette_of
from annotation.cutting import checked_box
from annotation.geometry import Box
from annotation.guesses import guess_signs
from annotation.models import Page
from crowd.models import Campaign, Item, Lease
from crowd.progress import item_counts
from crowd.questions import hidden_wanted, questions_of, with_flags
from crowd.redundancy import AWAITING_REVIEW, ask_for_more
from crowd.views.access import campaign_view_for, render_tab
from crowd.views.study import COOKIE
from glyphlab.access import MemberRequest, project_view
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture
from glyphlab.jobs.queueing import send
from glyphlab.keys import keys_in
from glyphlab.models import Project
from glyphlab.paging import page_of
from glyphlab.templatetags.dashboard import counted
from glyphlab.views.jobs import take_step

collection_view = campaign_view_for(KIND)


@project_view
def campaigns(request: MemberRequest, project: Project) -> HttpResponse:
    form = building.CollectionForm(project, request.POST or None)
    if form.is_valid():
        send(job := form.plan())
        return redirect(job)
    rows = [(campaign, item_counts(campaign)) for campaign in project.campaigns.filter(kind=KIND).order_by("-pk")]
    return render(request, "annotation/collections.html", {"campaigns": rows, "form": form})


@collection_view
def questions(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        wanted = campaign.quiz_size * 3 // 2 + min(hidden_wanted(campaign), 50)
        messages.success(request, f"Made {counted(building.make_questions(campaign, wanted), 'test question')}.")
        return redirect(request.path)
    context = {
        "questions": page_of(request, with_flags(questions_of(campaign)).order_by("pk"), 48),
        "unanswered": campaign.items.filter(role=Item.Role.WORK, leases=None).order_by("pk")[:12],
    }
    return render_tab(request, "annotation/collection_questions.html", campaign, context)


@collection_view
def queue(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        ticked = keys_in(request.POST.getlist("item"))
        match request.POST.get("action"):
            case "validated":
                return take_step(request, review.acceptance(campaign, request.user))
            case "accept":
                messages.success(request, f"Accepted {counted(review.accept(campaign, ticked, request.user), 'item')}.")
            case "reject":
                review.reject(campaign, ticked)
            case "more":
                ask_for_more(campaign, ticked)
        return redirect(request.get_full_path())
    states = [Item.State.ACCEPTED, Item.State.REJECTED] if "decided" in request.GET else AWAITING_REVIEW
    items = campaign.items.filter(role=Item.Role.WORK, state__in=states).order_by("certainty", "pk")
    context = {"rows": page_of(request, items, 24), "validated": item_counts(campaign).by_state[Item.State.AGREED]}
    return render_tab(request, "annotation/collection_review.html", campaign, context)


@collection_view
def answer(request: MemberRequest, campaign: Campaign, item: int, as_question: bool = False) -> HttpResponse:
    """The researcher cuts an item: to give a test question its right answer, or to correct what was collected."""
    row = get_object_or_404(campaign.items.exclude(state=Item.State.WITHDRAWN), pk=item)
    if request.method == "POST":
        try:
            cuts = checked_cuts(row, orjson.loads(request.POST.get("cuts", "")))
        except orjson.JSONDecodeError:
            raise Refusal("The cuts could not be read.") from None
        if as_question:
            building.set_right_answer(row, cuts)
        else:
            review.accept(campaign, [row.pk], request.user, cuts)
        then = "annotation:collection-questions" if as_question else "annotation:collection-review"
        return redirect(then, request.project.slug, campaign.pk)
    data = {
        "picture": inline_picture(row.data["picture"]),
        "width": row.data["box"][2],
        "height": row.data["box"][3],
        "earlier": as_shown(row, (row.truth[0] if row.truth else row.result).get("cuts", [])),
    }
    context = {"item": row, "data": data, "as_question": as_question, "palette": {"signs": palette_of(campaign)}}
    return render_tab(request, "annotation/collection_item.html", campaign, context)


@require_POST
def guesses(request: HttpRequest, token: str, lease: int) -> HttpResponse:
    """Only for an item that this participant holds now."""
    held = Lease.objects.filter(participant__token=request.COOKIES.get(COOKIE), sheet__expires_at__isnull=False)
    found = get_object_or_404(held, pk=lease, judgment=None, item__campaign__token=token, item__campaign__kind=KIND)
    return _guesses(request, found.item)


@collection_view
@require_POST
def preview_guesses(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    return _guesses(request, get_object_or_404(campaign.items, pk=item))


def _guesses(request: HttpRequest, item: Item) -> HttpResponse:
    try:
        box = checked_box(orjson.loads(request.body), Box(*item.data["box"]))
    except (Refusal, orjson.JSONDecodeError) as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"guesses": guess_signs(get_object_or_404(Page, pk=item.data["page"]), box)})
