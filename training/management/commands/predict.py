from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.jobs.running import run_here
from glyphlab.progress import tracked
from training.models import Run
from training.predictions import decode, doubted_labels, plan_project_predictions
from training.runs import trained_run
from training.stored import classifier_of

_BATCH = 256


class Command(ReportingCommand):
    help = "Name the five likeliest signs for each image of a glyph."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the number that `glyphlab train` printed")
        parser.add_argument("images", metavar="IMAGE", nargs="*", type=Path)
        parser.add_argument("--all", action="store_true", help="name every outlined glyph of the run's project instead")

    def run(self, **options: Any) -> None:
        run, paths = trained_run(options["run"]), options["images"]
        if bool(paths) == options["all"]:
            raise Refusal("Give either images, or --all for the whole project.")
        if options["all"]:
            return self._name_project(run, options)
        if missing := [path for path in paths if not path.is_file()]:
            raise Refusal(f"There is no file {missing[0]}.")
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
