"""What to know before a launch: the likely cost, and whether anything is missing."""

import math
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from crowd.models import Campaign, Item
from crowd.pay import money, reserve
from crowd.questions import hidden_questions, hidden_wanted, questions_of

# Planning figures. A pilot gives better ones.
DISAGREEING_SHARE = 0.25
QUIZ_PASS_RATE = 0.7


@dataclass(frozen=True)
class Check:
    level: Literal["success", "warning", "error"]
    text: str


@dataclass(frozen=True)
class Estimate:
    sheets: int
    participants: int
    cost: int


def estimate(campaign: Campaign, judgments_an_item: float | None = None) -> Estimate:
    """With every participant working to their limit, and quizzes paid whether passed or not."""
    if judgments_an_item is None:
        extra = range(1, campaign.max_judgments - campaign.min_judgments + 1)
        judgments_an_item = campaign.min_judgments + sum(DISAGREEING_SHARE**round_ for round_ in extra)
    sheets = math.ceil(campaign.size * judgments_an_item / (campaign.sheet_size - 1))
    hidden = hidden_questions(campaign).count()
    sheets_each = min(hidden_wanted(campaign), hidden or math.inf)
    participants = math.ceil(max(sheets / sheets_each, judgments_an_item) / QUIZ_PASS_RATE)
    return Estimate(sheets, participants, (sheets + participants) * campaign.pay)


def launch_checks(campaign: Campaign) -> list[Check]:
    checks = [*_question_checks(campaign), *_money_checks(campaign)]
    if not campaign.size:
        checks.append(Check("error", "The campaign has no real items."))
    if settings.PUBLIC_URL:
        checks.append(Check("success", f"Participants will reach it at {settings.PUBLIC_URL}."))
    elif campaign.platform != Campaign.Platform.LINK:
        advice = "Whoever runs the server must set GLYPHLAB_PUBLIC_URL."
        checks.append(Check("error", f"A recruiting platform needs a public address, and there is none. {advice}"))
    else:
        checks.append(
            Check("warning", "This server has no public address, so the link works only where this page does.")
        )
    return checks


def _question_checks(campaign: Campaign) -> list[Check]:
    quiz, hidden = (questions_of(campaign).filter(role=role).count() for role in (Item.Role.QUIZ, Item.Role.HIDDEN))
    wanted = hidden_wanted(campaign)
    if quiz < campaign.quiz_size:
        return [Check("error", f"The quiz needs {campaign.quiz_size} test questions, and has {quiz}.")]
    if not hidden:
        return [Check("error", "Every sheet hides a test question, and there are no hidden ones yet.")]
    if hidden < wanted:
        shortfall = f"{wanted} would let them reach their limit."
        return [Check("warning", f"Participants will run out of hidden test questions after {hidden}. {shortfall}")]
    return [Check("success", f"There are {quiz} test questions for the quiz and {hidden} hidden ones.")]


def _money_checks(campaign: Campaign) -> list[Check]:
    if not campaign.pay:
        return []
    if campaign.budget is None:
        return [Check("error", "A paid campaign needs a budget. Set one under Settings.")]
    checks, usable = [], campaign.budget - reserve(campaign)
    cost = estimate(campaign).cost
    budget, expected = money(campaign.budget, campaign.currency), money(cost, campaign.currency)
    if usable < 2 * campaign.pay:
        checks.append(Check("error", f"The budget of {budget} does not cover one quiz, one sheet and the reserve."))
    elif usable < cost:
        checks.append(Check("warning", f"The budget of {budget} will likely run out: expect to need {expected}."))
    else:
        checks.append(Check("success", f"The budget of {budget} covers the expected {expected}."))
    if campaign.platform == Campaign.Platform.LINK:
        checks.append(Check("warning", "An open link cannot tell when one person joins twice, and pays each quiz."))
    return checks
