"""The review queue: a grid for deciding in bulk, and one item at a time by keyboard."""

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotation.outlining import KIND, review
from annotation.outlining.forms import AgreedForm
from annotation.outlining.questions import promote
from annotation.views.drawing import editor_data, posted_outlines
from crowd.models import Campaign, Item
from crowd.progress import item_counts
from crowd.redundancy import AWAITING_REVIEW, ask_for_more
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.errors import Refusal
from glyphlab.keys import key_of, keys_in
from glyphlab.paging import page_of
from glyphlab.templatetags.dashboard import counted
from glyphlab.views.jobs import take_step

LISTS = {"waiting": AWAITING_REVIEW, "accepted": [Item.State.ACCEPTED], "rejected": [Item.State.REJECTED]}


@campaign_view_for(KIND)
def queue(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    form = AgreedForm(
        request.POST if "least" in request.POST else None, initial={"least": campaign.options["agreement"]}
    )
    if form.is_valid():
        return take_step(request, review.acceptance(campaign, form.cleaned_data["least"], request.user))
    if request.method == "POST" and not form.is_bound:
        chosen = keys_in(request.POST.getlist("item"))
        if not chosen:
            raise Refusal("Tick some items first.")
        messages.success(request, _decide(request, campaign, chosen))
        return redirect(request.get_full_path())
    shown = request.GET["list"] if request.GET.get("list") in LISTS else "waiting"
    items = page_of(request, review.review_queue(campaign, LISTS[shown]), 36)
    context = {"items": items, "shown": shown, "counts": item_counts(campaign), "form": form}
    return render_tab(request, "annotation/review_queue.html", campaign, context)


def _decide(request: MemberRequest, campaign: Campaign, item_ids: list[int]) -> str:
    match request.POST.get("action"):
        case "accept":
            if not (accepted := review.accept(campaign, item_ids, request.user)):
                raise Refusal("There is no consensus to accept. Pick one participant's outline, or correct it.")
            passed_over = f" {len(item_ids) - accepted} had no consensus to accept." if accepted < len(item_ids) else ""
            return f"Accepted {counted(accepted, 'item')}.{passed_over}"
        case "reject":
            if withdrawn := review.reject(campaign, item_ids):
                messages.warning(request, f"Withdrew {counted(withdrawn, 'test question')} made from that.")
            return f"Rejected {counted(len(item_ids), 'item')}."
        case "more":
            ask_for_more(campaign, item_ids)
            return f"Asked for one more judgment on {counted(len(item_ids), 'item')}."
    raise Http404


@campaign_view_for(KIND)
def one(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    work = get_object_or_404(campaign.items, pk=item, role=Item.Role.WORK)
    peers = review.review_queue(campaign, next((s for s in LISTS.values() if work.state in s), AWAITING_REVIEW))
    later = Q(certainty__gt=work.certainty) | Q(certainty=work.certainty, pk__gt=work.pk)
    neighbours = {"next": peers.filter(later).first(), "previous": peers.exclude(later).exclude(pk=item).last()}
    if request.method == "POST":
        if "promote" in request.POST:
            promote(work, Item.Role.QUIZ if request.POST["promote"] == Item.Role.QUIZ else Item.Role.HIDDEN)
            messages.success(request, "It is a test question now.")
            return redirect(request.path)
        if "pick" in request.POST:
            review.pick(work, get_object_or_404(work.judgments, pk=key_of(request.POST["pick"])), request.user)
        elif "drawings" in request.POST:
            review.correct(work, posted_outlines(request, work), request.user)
        else:
            _decide(request, campaign, [work.pk])
        onwards = neighbours["next"] or neighbours["previous"]
        place = [request.project.slug, campaign.pk]
        return redirect(
            reverse("annotation:review-item", args=[*place, onwards.pk])
            if onwards
            else reverse("annotation:review", args=place)
        )
    marks = work.result.get("marks") or [{"outline": None} for _ in work.data["targets"]]
    context = {
        "item": work,
        "marks": marks,
        "judgments": work.judgments.select_related("participant").order_by("standing", "pk"),
        "editor": editor_data(work, [mark["outline"] for mark in marks]),
        "remaining": peers.count(),
        **neighbours,
    }
    return render_tab(request, "annotation/review_item.html", campaign, context)
