from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.jobs.running import run_here
from glyphlab.progress import tracked
from training.handwriting.transcribing import WRITERS, transcribe_files, transcribe_project
from training.models import Run
from training.predictions import decode, doubted_labels, plan_project_predictions
from training.runs import trained_run
from training.stored import classifier_of

_BATCH = 256


class Command(ReportingCommand):
    help = "Name the five likeliest signs for each image of a glyph, or transcribe each image of writing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the number that `glyphlab train` printed")
        parser.add_argument("images", metavar="IMAGE", nargs="*", type=Path)
        parser.add_argument("--all", action="store_true", help="do the whole of the run's project instead")
        parser.add_argument("--out", type=Path, help="for text: a new folder or zip to write the transcriptions to")
        parser.add_argument("--format", choices=WRITERS, default="text", help="of what --out writes (default: text)")

    def run(self, **options: Any) -> None:
        run, paths = trained_run(options["run"]), options["images"]
        if bool(paths) == options["all"]:
            raise Refusal("Give either images, or --all for the whole project.")
        if missing := [path for path in paths if not path.is_file()]:
            raise Refusal(f"There is no file {missing[0]}.")
        if run.dataset.of_text:
            return self._transcribe(run, paths, options) if paths else self._transcribe_project(run, options)
        if options["out"]:
            raise Refusal("--out is only for runs that transcribe text.")
        if options["all"]:
            return self._name_project(run, options)
        classifier, guesses = classifier_of(run), []
        with progress_bar("Naming glyphs") as progress:
            for start in tracked(range(0, len(paths), _BATCH), progress, ""):
                guesses += classifier.predict([decode(str(p), p.read_bytes()) for p in paths[start : start + _BATCH]])
        predictions = [{"image": str(path), "signs": signs} for path, signs in zip(paths, guesses, strict=True)]
        lines = (
            f"{path}: " + ", ".join("{sign} {probability:.1%}".format(**guess) for guess in signs)
            for path, signs in zip(paths, guesses, strict=True)
        )
        return self.report(options, {"run": run.pk, "predictions": predictions}, *lines)

    def _name_project(self, run: Run, options: dict[str, Any]) -> None:
        with progress_bar("Naming glyphs") as progress:
            run_here(plan_project_predictions(run), progress)
        codes = [sign["code"] for sign in run.dataset.signs]
        rows = run.predictions.filter(outline__current=True).order_by("outline__glyph")
        predictions = [
            {"glyph": glyph, "signs": [{"sign": codes[label], "probability": chance} for label, chance in guesses]}
            for glyph, guesses in rows.values_list("outline__glyph", "guesses")
        ]
        doubted = doubted_labels(run).count()
        sentence = f"Named {len(predictions):,} glyphs. The run's page lists {doubted:,} whose label it doubts."
        self.report(options, {"run": run.pk, "predictions": predictions, "doubted": doubted}, sentence)

    def _transcribe(self, run: Run, paths: list[Path], options: dict[str, Any]) -> None:
        with progress_bar("Reading") as progress:
            texts = transcribe_files(run, paths, options["format"], options["out"], progress)
        predictions = [{"image": str(path), "text": text} for path, text in zip(paths, texts, strict=True)]
        told = texts if len(paths) == 1 else ["{image}:\n{text}\n".format(**each) for each in predictions]
        self.report(options, {"run": run.pk, "predictions": predictions}, *told)

    def _transcribe_project(self, run: Run, options: dict[str, Any]) -> None:
        if not options["out"]:
            raise Refusal("Say with --out where the transcriptions should go.")
        with progress_bar("Reading") as progress:
            texts = transcribe_project(run, options["format"], options["out"], progress)
        predictions = [{"image": page, "text": text} for page, text in texts]
        sentence = f"Transcribed {len(texts):,} pages into {options['out']}."
        self.report(options, {"run": run.pk, "predictions": predictions}, sentence)
