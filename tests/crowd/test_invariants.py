"""Seeded random operations on a campaign, with invariants checked from the raw rows. SEEDS and STEPS widen it."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from annotation.models import Outline
from annotation.outlining import concluding, review
from annotation.outlining.questions import promote, questions_from_outlines
from crowd import campaigns, joining, leasing, questions, trust
from crowd.expiry import expire_sheets
from crowd.judging import submit
from crowd.locking import locked
from crowd.models import Campaign, Judgment, Lease
from crowd.redundancy import DECIDED, ask_for_more
from glyphlab.errors import Refusal
from tests.support.study import running_campaign, true_answer, wrong_answer

SEEDS, STEPS = int(os.environ.get("SEEDS", 2)), int(os.environ.get("STEPS", 120))
WEIGHTS = {
    "join": 4, "sheet": 22, "answer": 14, "late": 5, "expire": 3, "leave": 2, "come_back": 4, "stop": 2,
    "reinstate": 3, "withdraw": 1, "edit": 1, "add": 1, "promote": 1, "accept": 2, "reject": 1, "more": 2,
    "close": 2, "pause": 1, "reopen": 7, "budget": 2, "settings": 2,
}  # fmt: skip


class Machine:
    def __init__(self, campaign, owner, random):
        self.campaign, self.owner, self.random, self.now = campaign, owner, random, timezone.now()

    def any(self, rows):
        if not (rows := list(rows.order_by("pk"))):
            raise Refusal("nothing to act on")
        return self.random.choice(rows)

    def person(self, **where):
        return self.any(self.campaign.participants.filter(**where))

    def work(self, **where):
        return self.any(self.campaign.items.filter(role="work", judged__gt=0, **where))

    def send(self, lease):
        right = self.random.random() < (0.7 if lease.item.role == "work" else 0.85)
        answer = true_answer(lease.item, self.random.choice([0, 0, 1, 2])) if right else wrong_answer(lease.item)
        submit(lease.participant.token, lease.pk, answer, self.now)

    def turn(self):
        return leasing.next_turn(self.person(status__in=["quiz", "working"], ending=""), self.now)

    def join(self):
        joining.join(self.campaign)

    def sheet(self):
        for lease in self.turn().leases:
            self.send(lease)

    def answer(self):
        for lease in self.turn().leases[:1]:
            self.send(lease)
            self.send(lease)  # as after a dropped connection

    def late(self):
        self.send(self.any(Lease.objects.filter(sheet__campaign=self.campaign, sheet__expires_at=None, judgment=None)))

    def expire(self):
        self.now += timedelta(minutes=self.random.choice([16, 31]))
        with locked(self.campaign.pk) as campaign:
            expire_sheets(campaign, self.now)

    def leave(self):
        joining.leave(self.person())

    def come_back(self):
        joining.come_back(self.person(ending__gt=""))

    def stop(self):
        trust.overrule(self.person(), admit=False)

    def reinstate(self):
        trust.overrule(self.person(status__in=["stopped", "screened_out"]), admit=True)

    def withdraw(self):
        questions.withdraw_question(self.any(questions.questions_of(self.campaign)))

    def edit(self):
        question = self.any(questions.questions_of(self.campaign))
        x, y = question.data["box"][:2]
        corner = {
            "target": 0,
            "shape": "polygon",
            "outline": f"POLYGON (({x} {y}, {x + 3} {y}, {x + 3} {y + 3}, {x} {y}))",
        }
        questions.edit_question(question, self.random.choice([[corner], [*question.truth, corner]]))

    def add(self):
        questions_from_outlines(self.campaign, 2, random=self.random)

    def promote(self):
        promote(self.work(state="accepted"), "hidden")

    def accept(self):
        review.accept(self.campaign, [self.work().pk], self.owner)

    def reject(self):
        review.reject(self.campaign, [self.work().pk])

    def more(self):
        ask_for_more(self.campaign, [self.work().pk])

    def close(self):
        campaigns.close(self.campaign)

    def pause(self):
        campaigns.pause(self.campaign)

    def reopen(self):
        campaigns.launch(self.campaign)

    def budget(self):
        budget = self.campaign.committed + self.random.choice([0, 20, 400, 900])
        campaigns.change_settings(self.campaign, {"budget": budget}, {})

    def settings(self):
        choices = {"pay": [7, 16], "min_accuracy": [0.4, 0.6, 0.8], "sheet_size": [2, 4], "min_test_answers": [2, 4]}
        name = self.random.choice(list(choices))
        campaigns.change_settings(self.campaign, {name: self.random.choice(choices[name])}, {})


def invariants(campaign):
    """Each invariant: its name, a row, and whether it holds."""
    items, sheets = list(campaign.items.all()), {sheet.pk: sheet for sheet in campaign.sheets.all()}
    people = {person.pk: person for person in campaign.participants.all()}
    judgments = {j.pk: j for j in Judgment.objects.filter(item__campaign=campaign).order_by("pk")}
    leases = list(Lease.objects.filter(sheet__campaign=campaign).values_list("pk", "sheet", "item", "participant"))
    counted, roles = defaultdict(list), {item.pk: item.role for item in items}
    for j in judgments.values():
        if j.standing == "counted":
            counted[j.item_id].append(j.answer)
        if j.standing in ("counted", "excluded"):
            yield "standing", j.pk, (j.standing == "excluded") == (people[j.participant_id].status == "stopped")
    held = Counter(item for pk, sheet, item, _ in leases if pk not in judgments and sheets[sheet].live)
    work = [item for item in items if item.role == "work"]
    yield "size", 0, campaign.size == len(work)
    yield "begun", 0, campaign.begun == sum(bool(held[item.pk] or counted[item.pk]) for item in work)
    yield "committed", 0, campaign.committed == sum(s.price if s.live else s.earned for s in sheets.values())
    yield "budget", 0, campaign.committed <= campaign.budget
    for item in work:
        yield "judged", item.pk, item.judged == len(counted[item.pk])
        yield "taken", item.pk, item.taken == item.judged + held[item.pk] <= item.needed
        yield "open_has_room", item.pk, item.state != "open" or item.judged < item.needed
        yield "decided_has_no_room", item.pk, item.state not in DECIDED or item.taken == item.needed
        yield "agreed_has_minimum", item.pk, item.state != "agreed" or item.judged >= campaign.min_judgments
        if item.state == "disputed" and campaign.state == "running":
            yield "disputed_only_at_cap", item.pk, item.judged >= campaign.max_judgments
        if item.state in ("agreed", "disputed"):
            yield "result", item.pk, item.result == concluding.conclude(counted[item.pk], 0.8).result
        if item.state in ("open", "rejected") and not item.judged:
            yield "no_result_without_judgments", item.pk, not item.result
    for sheet in sheets.values():
        own = [lease for lease in leases if lease[1] == sheet.pk]
        yield "answered", sheet.pk, (sheet.size, sheet.answered) == (len(own), sum(x[0] in judgments for x in own))
        yield "one_hidden", sheet.pk, sheet.is_quiz or sum(roles[x[2]] == "hidden" for x in own) == 1
        yield "has_real_work", sheet.pk, sheet.is_quiz or any(roles[x[2]] == "work" for x in own)
        due = 0 if sheet.live else -(-sheet.price * sheet.answered // sheet.size)
        yield "pay", sheet.pk, sheet.earned + sheet.owed == due
        yield "owed_only_without_money", sheet.pk, not sheet.owed or campaign.committed == campaign.budget
    for pk, person in people.items():
        own = [sheet for sheet in sheets.values() if sheet.participant_id == pk]
        grades = [j.passed for j in judgments.values() if j.participant_id == pk and j.passed is not None]
        live = sum(sheet.live for sheet in own)
        yield "earned", pk, person.earned == sum(sheet.earned for sheet in own)
        yield "handed", pk, person.handed == sum(sheet.size for sheet in own) <= campaign.max_per_participant
        yield "trust", pk, (person.tests_answered, person.tests_passed) == (len(grades), sum(grades))
        yield "live_sheets", pk, live <= (not person.barred and not person.ending)
        if person.status in ("working", "stopped") and not person.overruled and not live:
            yield "status", pk, person.status == trust.deserved_status(campaign, person)
    for question in campaign.items.exclude(role="work"):
        grades = [j.passed for j in judgments.values() if j.item_id == question.pk and j.passed is not None]
        yield "misses", question.pk, (question.answers, question.misses) == (len(grades), grades.count(False))
    current = Counter(Outline.objects.filter(current=True).values_list("glyph", flat=True))
    yield "one_outline", 0, all(current[item.subject] == 1 for item in items)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_invariants_hold(seed, researcher, squares, owner, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(leasing, "SystemRandom", lambda: random)
    rules = {
        "pay": "0.16",
        "budget": "9",
        "quiz_size": 2,
        "min_accuracy": 0.5,
        "min_test_answers": 3,
        "max_judgments": 4,
    }
    monkeypatch.setattr("annotation.outlining.questions.Random", lambda: random)
    machine = Machine(running_campaign(researcher, squares, questions=16, **rules), owner, random)
    first = {}
    for step, name in enumerate(["join"] * 4 + random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)):
        with suppress(Refusal):
            getattr(machine, name)()
        machine.campaign = Campaign.objects.get(pk=machine.campaign.pk)
        for invariant, row, holds in invariants(machine.campaign):
            if not holds:
                first.setdefault(invariant, f"step {step}, after {name}, row {row}")
    assert not first, str(first)
