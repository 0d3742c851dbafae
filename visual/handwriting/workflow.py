"""A diagnosis as the researcher works through it: proposals, their own answers, and what follows from both."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet, Sum
from django.db.models.functions import Length

from glyphlab.errors import Refusal
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from training.engine.samples import TEST, TRAIN, VALIDATION
from training.handwriting.runs import require_weights, same_network
from training.models import Run
from visual.handwriting import questions, sources
from visual.handwriting.questions import QUESTIONS, Proposal
from visual.handwriting.remedies import changes_for
from visual.handwriting.sources import SOURCES, SampleAnswers, Source
from visual.models import Diagnosis, Inspection

INSPECT = "visual.handwriting.inspecting.inspect"
_SAMPLES_ASKED_ABOUT = 5
_QUICK_CHARACTERS = 100_000


def plan_diagnosis(run: Run) -> Job:
    require_weights(run)
    # A small one need not wait behind a training. A large one must not hold up imports and exports.
    quick = run.recipe["network"] != "mdlstm" and sum(run.dataset.sizes.values()) <= _QUICK_CHARACTERS
    queue = Job.Queue.SHORT if quick else Job.Queue.TRAINING
    return create_job(run.dataset.project, f"Diagnose {run}", INSPECT, queue=queue, run=run.pk)


@dataclass(frozen=True)
class Answered:
    letter: str
    question: questions.Question
    proposal: Proposal
    own: str  # the researcher's, if they gave one

    @property
    def answer(self) -> str:
        return self.own or self.proposal.answer

    @property
    def label(self) -> str:
        return self.question.options.get(self.answer, "")


def _answered(proposals: Mapping[str, Proposal], own: Mapping[str, str]) -> list[Answered]:
    return [Answered(letter, QUESTIONS[letter], each, own.get(letter, "")) for letter, each in proposals.items()]


def about_the_run(diagnosis: Diagnosis) -> list[Answered]:
    run, inspections = diagnosis.run, diagnosis.inspections
    epochs = run.epochs[: diagnosis.epoch]
    last_phase = [epoch for epoch in epochs if epoch["trained_with"] == epochs[-1]["trained_with"]]
    cers = [_cer(inspections.filter(sample__side=side)) for side in (TRAIN, VALIDATION)]
    training = list(inspections.filter(sample__side=TRAIN).values_list("cer", flat=True))
    return _answered(
        questions.about_the_run(last_phase, cers[0] or 0, cers[1], training, _cer_on_lines(run)), diagnosis.answers
    )


def _cer(inspections: QuerySet[Inspection]) -> float | None:
    sums = inspections.aggregate(edits=Sum(F("cer") * Length("sample__text")), length=Sum(Length("sample__text")))
    return float(sums["edits"] / sums["length"]) if sums["length"] else None


def _cer_on_lines(run: Run) -> float | None:
    """The best that this network has done with CTC on this dataset, in this run or another."""
    alike = (other for other in run.dataset.runs.all() if same_network(other.recipe, run.recipe))
    return min((e["train_cer"] for other in alike for e in other.epochs if e["trained_with"] == "ctc"), default=None)


def about_a_sample(inspection: Inspection, counts: Mapping[str, int]) -> list[Answered]:
    proposals = questions.about_a_sample(inspection.sample.text, inspection.transcription, inspection.facts, counts)
    return _answered(proposals, inspection.answers)


def training_counts(run: Run) -> dict[str, int]:
    return {sign["code"]: sign["train"] for sign in run.dataset.signs}


def samples_asked_about(diagnosis: Diagnosis) -> list[Inspection]:
    """The worst of training, those with a word at fault, and any that the researcher has answered for."""
    every = diagnosis.inspections.select_related("sample").defer("heat").order_by("-cer", "pk")
    worst = every.filter(sample__side=TRAIN, cer__gt=0)[:_SAMPLES_ASKED_ABOUT]
    suspect = every.filter(facts__word_at_fault=True).exclude(sample__side=TEST)[:_SAMPLES_ASKED_ABOUT]
    return list(dict.fromkeys([*suspect, *worst, *every.exclude(answers={})]))


def answer(subject: Diagnosis | Inspection, given: Mapping[str, Any]) -> None:
    """An empty answer gives way to the proposal again."""
    letters = questions.OF_THE_RUN if isinstance(subject, Diagnosis) else questions.OF_A_SAMPLE
    answers = subject.answers | {letter: given[letter] for letter in letters if letter in given}
    if odd := [letter for letter, each in answers.items() if each and each not in QUESTIONS[letter].options]:
        raise Refusal(f"Question {odd[0]} takes one of: {', '.join(QUESTIONS[odd[0]].options)}.")
    subject.answers = {letter: each for letter, each in answers.items() if each}
    subject.save(update_fields=["answers"])


@dataclass(frozen=True)
class Finding:
    code: str
    source: Source
    because: str
    changes: list[str]  # that its remedy makes to the recipe
    samples: list[Inspection]  # whose transcriptions to check


@dataclass(frozen=True)
class Walk:
    of_the_run: list[Answered]
    asked: str
    of_samples: list[tuple[Inspection, list[Answered]]]
    tallies: dict[str, Counter[str]]
    findings: list[Finding]


def walk(diagnosis: Diagnosis) -> Walk:
    of_the_run, counts = about_the_run(diagnosis), training_counts(diagnosis.run)
    of_samples = [(each, about_a_sample(each, counts)) for each in samples_asked_about(diagnosis)]
    answers = {each.letter: each.answer for each in of_the_run}
    evidence = {
        inspection: SampleAnswers(
            {a.letter: a.answer for a in own}, inspection.facts["converged"], inspection.facts["word_at_fault"]
        )
        for inspection, own in of_samples
    }
    pointed_at = [inspection for inspection, each in evidence.items() if "1d" in sources.of_a_sample(each)]
    doubted = [each for each in pointed_at if each.facts["word_at_fault"] or each.answers] or pointed_at
    findings = [
        Finding(code, SOURCES[code], because, changes_for(diagnosis.run, code), doubted if code == "1d" else [])
        for code, because in sources.likely_sources(answers, list(evidence.values()))
    ]
    tallies = {letter: Counter(each.answers[letter] for each in evidence.values()) for letter in questions.OF_A_SAMPLE}
    return Walk(of_the_run, sources.asked(answers), of_samples, tallies, findings)
