from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from crowd.models import Campaign, Item, Lease
from crowd.questions import edit_question, questions_of, with_flags
from crowd.views.access import campaign_view_for, render_tab
from glyphlab.access import MemberRequest
from glyphlab.errors import Refusal
from glyphlab.files import inline_picture
from glyphlab.paging import page_of
from glyphlab.templatetags.dashboard import counted
from visual.comparison.study import PREFERENCES
from visual.rating import ALONE, KIND, TOGETHER
from visual.rating.forms import VOTE_NAMES, GenerateForm, QuestionForm
from visual.rating.questions import generate_questions, write_question


def _pictures(item: Item) -> list[str]:
    pair = item.truth[0]["pair"] if item.truth else sorted(item.data["heatmaps"])
    return [inline_picture(item.data["heatmaps"][name]["picture"]) for name in pair]


def _accepts(campaign: Campaign, question: Item) -> list[str]:
    right, parts = question.truth[0], campaign.options["parts"]
    ratings = "Ratings {} to {}, and {} to {}".format(*right["ratings"][0], *right["ratings"][1])
    votes = " to ".join(VOTE_NAMES[PREFERENCES.index(vote)] for vote in sorted(set(right["votes"])))
    return [ratings] * (parts != TOGETHER) + [votes.capitalize()] * (parts != ALONE)


@campaign_view_for(KIND)
def questions(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        if not (form := GenerateForm(request.POST)).is_valid():
            raise Refusal("Ask for 1 to 100 test questions.")
        made = generate_questions(campaign, form.cleaned_data["count"])
        messages.success(request, f"Made {counted(made, 'test question')}.")
        return redirect(request.path)
    page = page_of(request, with_flags(questions_of(campaign)).order_by("-flagged", "-role", "-pk"), 48)
    rows = [(question, _pictures(question), _accepts(campaign, question)) for question in page]
    return render_tab(request, "visual/questions.html", campaign, {"questions": rows, "page": page})


@campaign_view_for(KIND)
def choose_item(request: MemberRequest, campaign: Campaign) -> HttpResponse:
    seen = Lease.objects.filter(item__campaign=campaign).values("subject")
    page = page_of(request, campaign.items.filter(role=Item.Role.WORK).exclude(subject__in=seen).order_by("pk"), 24)
    context = {"items": [(item, _pictures(item)) for item in page], "page": page}
    return render_tab(request, "visual/choose_item.html", campaign, context)


@campaign_view_for(KIND)
def question(request: MemberRequest, campaign: Campaign, item: int) -> HttpResponse:
    """Edits a test question, or makes one of a real item."""
    row = get_object_or_404(campaign.items.exclude(state=Item.State.WITHDRAWN), pk=item)
    form = QuestionForm(campaign, row, request.POST or None)
    if form.is_valid():
        if row.truth:
            edit_question(row, [form.right_answer()])
        else:
            write_question(row, form.right_answer(), form.cleaned_data["role"])
        messages.success(request, "The test question is saved.")
        return redirect("visual:questions", request.project.slug, campaign.pk)
    context = {"form": form, "item": row, "glyph": inline_picture(row.data["picture"]), "pictures": _pictures(row)}
    return render_tab(request, "visual/question.html", campaign, context)
