"""Making and editing an outline campaign's test questions."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation.outlining import KIND
from annotation.outlining.forms import QuestionsForm
from annotation.outlining.questions import change_right_answers, draw_question, questions_from_outlines, right_answers
from annotation.views.drawing import editor_data, posted_outlines
from crowd.kinds import Json
from crowd.models import Campaign, Item
from crowd.questions import hidden_wanted, questions_of, with_flags
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.keys import key_of
from glyphlab.paging import page_of
from glyphlab.templatetags.dashboard import counted


@campaign_view_for(KIND)
def questions(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    existing = questions_of(campaign)
    wanted = campaign.quiz_size * 3 // 2 + hidden_wanted(campaign)
    suggested = max(min(wanted - existing.count(), max(campaign.size // 2, campaign.quiz_size + 1), 200), 1)
    form = QuestionsForm(request.POST or None, initial={"count": suggested})
    if form.is_valid():
        made = questions_from_outlines(campaign, **form.cleaned_data)
        messages.success(request, f"Made {counted(made, 'test question')}. Check that each is fair to ask.")
        return redirect(request.path)
    context = {
        "form": form,
        "questions": page_of(request, with_flags(existing).order_by("-flagged", "-role", "pk"), 36),
        "in_quiz": existing.filter(role=Item.Role.QUIZ).count(),
        "hidden_wanted": hidden_wanted(campaign),
    }
    return render_tab(request, "annotation/questions.html", campaign, context)


@campaign_view_for(KIND)
def choose_item(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    free = campaign.items.filter(role=Item.Role.WORK).exclude(subject__in=questions_of(campaign).values("subject"))
    return render_tab(
        request, "annotation/choose_item.html", campaign, {"items": page_of(request, free.order_by("pk"), 36)}
    )


@campaign_view_for(KIND)
def draw(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    work = get_object_or_404(campaign.items, pk=item, role=Item.Role.WORK)
    if request.method == "POST":
        role = Item.Role.QUIZ if request.POST.get("role") == Item.Role.QUIZ else Item.Role.HIDDEN
        draw_question(work, right_answers(posted_outlines(request, work)), role, request.user)
        messages.success(request, "The test question is saved.")
        return redirect("annotation:questions", request.project.slug, campaign.pk)
    context = {"item": work, "editor": editor_data(work, [None] * len(work.data["targets"]))}
    return render_tab(request, "annotation/draw_question.html", campaign, context)


@campaign_view_for(KIND)
def edit(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    question = get_object_or_404(questions_of(campaign), pk=item)
    if request.method == "POST":
        change_right_answers(question, _edited_truth(request, question))
        messages.success(request, "Saved. Everyone who answered it is graded again.")
        return redirect(request.path)
    first_of = {right["target"]: right["outline"] for right in reversed(question.truth)}
    context = {
        "item": question,
        "question": with_flags(questions_of(campaign)).get(pk=item),
        "rights": [[right] for right in question.truth],
        "misses": question.judgments.filter(passed=False).select_related("participant").order_by("-score")[:12],
        "editor": editor_data(question, [first_of[index] for index in sorted(first_of)]),
    }
    return render_tab(request, "annotation/edit_question.html", campaign, context)


def _edited_truth(request: MemberRequest, question: Item) -> list[Json]:
    if "remove" in request.POST:
        return [right for index, right in enumerate(question.truth) if str(index) != request.POST["remove"]]
    if "allow" in request.POST:
        judgment = get_object_or_404(question.judgments, pk=key_of(request.POST["allow"]))
        return question.truth + right_answers([mark["outline"] for mark in judgment.answer["marks"]])
    drawn = right_answers(posted_outlines(request, question))
    return drawn if "replace" in request.POST else question.truth + drawn
