from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from glyphlab.access import MemberRequest, go_back, project_view
from glyphlab.charts import bar_chart
from glyphlab.jobs.queueing import send
from glyphlab.models import Project
from glyphlab.paging import page_of
from training.curves import curve
from training.engine.handwriting.texts import tidy
from training.handwriting.describing import alphabet_chart, shown
from training.handwriting.runs import text_runs
from training.models import Run
from training.selecting import SIDES
from visual.handwriting import corrections, remedies, workflow
from visual.handwriting.characters import ORDERS
from visual.handwriting.differences import edits
from visual.handwriting.questions import OF_A_SAMPLE, QUESTIONS
from visual.models import Diagnosis, Inspection

_SHOWN_AT_FIRST = 5


def _run(project: Project, pk: int) -> Run:
    return get_object_or_404(text_runs(project), pk=pk)


def _inspection(run: Run, pk: int) -> Inspection:
    return get_object_or_404(Inspection.objects.select_related("sample__region"), diagnosis__run=run, pk=pk)


def _standing(run: Run) -> dict[str, Any]:
    diagnosis = Diagnosis.objects.filter(run=run).first()
    return {
        "run": run,
        "diagnosis": diagnosis,
        "outdated": diagnosis and diagnosis.epoch != len(run.epochs),
        "job": run.dataset.project.jobs.filter(function=workflow.INSPECT, arguments__run=run.pk).order_by("pk").last(),
    }


def _shown(inspection: Inspection) -> dict[str, Any]:
    return {"inspection": inspection, "edits": edits(inspection.sample.text, inspection.transcription)}


def _correction(inspection: Inspection) -> dict[str, Any]:
    """What to offer in its text box: the missing word, unless someone has changed the text since."""
    now = corrections.text_now(inspection.sample)
    untouched = now is not None and tidy(now) == inspection.sample.text
    return {"now": now, "untouched": untouched, "offer": (untouched and inspection.mended) or now}


@project_view
@require_POST
def diagnose(request: MemberRequest, project: Project, pk: int) -> HttpResponseBase:
    send(workflow.plan_diagnosis(_run(project, pk)))
    return go_back(request)


@project_view
def questions(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    context = _standing(run := _run(project, pk))
    if not (diagnosis := context["diagnosis"]):
        return render(request, "visual/diagnosis/base.html", context)
    if request.method == "POST":
        workflow.answer(diagnosis, request.POST.dict())
        return redirect(f"{request.path}#sources")
    walk, cers = workflow.walk(diagnosis), diagnosis.inspections.filter(sample__side=SIDES["train"]).values_list("cer")
    tenths = [min(int(cer * 10), 9) for (cer,) in cers]
    context |= {
        "walk": walk,
        "curve": curve(run, "cer"),
        "spread": bar_chart(
            [f"{tenth * 10}+" for tenth in range(10)],
            {"samples": [tenths.count(tenth) for tenth in range(10)]},
            x_label="Characters wrong, in %",
            y_label="Training samples",
        ),
        "tallies": [
            (
                letter,
                QUESTIONS[letter],
                [(QUESTIONS[letter].options[a], n) for a, n in walk.tallies[letter].most_common()],
            )
            for letter in OF_A_SAMPLE
        ],
        "findings": [(each, [_shown(i) | _correction(i) for i in each.samples]) for each in walk.findings],
    }
    return render(request, "visual/diagnosis/questions.html", context)


@project_view
@require_POST
def remedy(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run, job = remedies.launch_remedy(_run(project, pk), request.POST.get("source", ""))
    send(job)
    return redirect(run)


@project_view
def samples(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    context = _standing(_run(project, pk))
    if not (diagnosis := context["diagnosis"]):
        return render(request, "visual/diagnosis/base.html", context)
    side = side if (side := request.GET.get("side")) in SIDES else "validation"
    rows = diagnosis.inspections.filter(sample__side=SIDES[side]).select_related("sample").defer("heat")
    page = page_of(request, rows.order_by("-cer", "pk"), 20)
    sides = {"train": "Training", "validation": "Validation", "test": "Test"}
    context |= {"page": page, "rows": map(_shown, page), "side": side, "sides": sides}
    return render(request, "visual/diagnosis/samples.html", context)


@project_view
def sample(request: MemberRequest, project: Project, pk: int, inspection: int) -> HttpResponse:
    row = _inspection(run := _run(project, pk), inspection)
    if request.method == "POST":
        workflow.answer(row, request.POST.dict())
        return redirect(f"{row.diagnosis.get_absolute_url()}#tally")
    context = _standing(run) | {"shown": _shown(row) | _correction(row), "inspection": row, "sample": row.sample}
    if row.heat:
        counts, rows, columns = workflow.training_counts(run), row.facts["rows"], row.facts["columns"]
        characters = sorted(row.heat["characters"], key=lambda each: -each["difference"])
        context |= {
            "answers": workflow.about_a_sample(row, counts),
            "characters": [c | {"shown": shown(c["character"]), "count": counts[c["character"]]} for c in characters],
            "letters": zip(
                ("Prediction", "Alignment"), (_placed(row, each) for each in row.heat["letters"]), strict=True
            ),
            "grid": "".join(f"M0 {y}H{columns}" for y in range(rows + 1))
            + "".join(f"M{x} 0V{rows}" for x in range(columns + 1)),
            "orders": ORDERS,
            "top": _SHOWN_AT_FIRST,
            "alphabet": alphabet_chart(run.dataset),
        }
    return render(request, "visual/diagnosis/sample.html", context)


def _placed(inspection: Inspection, letters: list[tuple[int, int, str]]) -> list[tuple[float, float, str]]:
    """In the sample's pixels. Unlike cells, letters cannot simply be mirrored."""
    (height, width), sample = inspection.facts["cell"], inspection.sample
    return [
        (sample.width - x if inspection.facts["mirrored"] else x, (row + 0.5) * height, shown(character))
        for row, column, character in letters
        for x in [(column + 0.5) * width]
    ]


@project_view
@require_POST
def correct(request: MemberRequest, project: Project, pk: int, inspection: int) -> HttpResponseBase:
    sample = _inspection(_run(project, pk), inspection).sample
    corrections.correct(sample, request.POST.get("text", ""))
    messages.success(request, f"{sample} is corrected. The next dataset that you freeze will have it so.")
    return go_back(request)
