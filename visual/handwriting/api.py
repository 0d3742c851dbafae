"""A recogniser's diagnosis in the API."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from glyphlab.api.endpoints import Call, JobShape, endpoint, loaders, shape
from glyphlab.jobs.queueing import send
from glyphlab.models import Job
from training.handwriting.api import RunShape
from training.models import Run
from visual.handwriting import corrections, remedies, workflow
from visual.handwriting.questions import OF_A_SAMPLE, OF_THE_RUN, QUESTIONS
from visual.handwriting.sources import SOURCES
from visual.models import Diagnosis, Inspection

loaders.update(inspection=lambda project, named: Inspection.objects.filter(diagnosis__run=named["text_run"]))
_OF_SAMPLE: dict[str, Any] = {
    "title": serializers.CharField(source="sample.name"),
    "truth": serializers.CharField(source="sample.text"),
    "side": serializers.CharField(source="sample.side_name"),
}
InspectionShape = shape(Inspection, "id sample transcription cer mended facts answers", **_OF_SAMPLE)
HeatShape = shape(Inspection, "id sample transcription cer mended facts answers heat", "InspectionWithHeat")


def _answers(letters: str) -> dict[str, forms.Field]:
    return {
        letter: forms.ChoiceField(choices=QUESTIONS[letter].options, required=False, help_text=QUESTIONS[letter].text)
        for letter in letters
    }


def _told(answers: list[workflow.Answered]) -> dict[str, Any]:
    return {each.letter: {"proposal": asdict(each.proposal), "answer": each.answer} for each in answers}


@endpoint("POST text-runs/{text_run}/diagnosis/", gives=JobShape)
def diagnose(call: Call, text_run: Run) -> Job:
    return workflow.plan_diagnosis(text_run)


@endpoint("GET text-runs/{text_run}/diagnosis/", gives=dict)
def get_diagnosis(call: Call, text_run: Run) -> Any:
    """The answers to questions A to I, and the likely `sources` of error"""
    walk = workflow.walk(diagnosis := get_object_or_404(Diagnosis, run=text_run))
    return {
        "epoch": diagnosis.epoch,
        "questions": _told(walk.of_the_run),
        "samples": [
            {"id": each.pk, "title": each.sample.name, "questions": _told(own)} for each, own in walk.of_samples
        ],
        "tallies": walk.tallies,
        "sources": [
            {"code": each.code, "title": each.source.title, "advice": each.source.advice, "because": each.because}
            | {"changes": each.changes, "samples": [sample.pk for sample in each.samples]}
            for each in walk.findings
        ],
    }


@endpoint("PATCH text-runs/{text_run}/diagnosis/", _answers(OF_THE_RUN))
def answer_about_the_run(call: Call, text_run: Run) -> None:
    """Confirm or overrule the answers to A to E"""
    diagnosis = get_object_or_404(Diagnosis, run=text_run)
    workflow.answer(diagnosis, call.values(**diagnosis.answers))


@endpoint(
    "POST text-runs/{text_run}/diagnosis/remedy/",
    {"source": forms.ChoiceField(choices=[(code, code) for code in (*SOURCES, remedies.TRY_LINES)])},
    RunShape,
)
def launch_remedy(call: Call, text_run: Run) -> Run:
    """Launch the recipe that a source of error calls for"""
    run, job = remedies.launch_remedy(text_run, call.values()["source"])
    send(job)
    return run


@endpoint("GET text-runs/{text_run}/diagnosis/samples/", gives=InspectionShape, many=True)
def list_inspections(call: Call, text_run: Run) -> Any:
    """The samples, from the worst read to the best"""
    inspections = Inspection.objects.filter(diagnosis__run=text_run)
    return inspections.select_related("sample").defer("heat").order_by("-cer", "pk")


@endpoint("GET text-runs/{text_run}/diagnosis/samples/{inspection}/", gives=HeatShape)
def get_inspection(call: Call, text_run: Run, inspection: Inspection) -> Inspection:
    """One sample, with each character's heatmaps as row, column and probability"""
    return inspection


@endpoint("PATCH text-runs/{text_run}/diagnosis/samples/{inspection}/", _answers(OF_A_SAMPLE))
def answer_about_a_sample(call: Call, text_run: Run, inspection: Inspection) -> None:
    """Confirm or overrule the answers to F to I"""
    workflow.answer(inspection, call.values(**inspection.answers))


@endpoint("POST text-runs/{text_run}/diagnosis/samples/{inspection}/correct/", {"text": forms.CharField()})
def correct_sample(call: Call, text_run: Run, inspection: Inspection) -> None:
    """Correct a sample's transcription
    In the project, for the next dataset. The frozen one keeps what it had."""
    corrections.correct(inspection.sample, call.values()["text"])
