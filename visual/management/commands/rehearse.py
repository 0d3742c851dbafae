from typing import Any

from django.core.management import CommandParser

from annotation.copying import copy_material
from annotation.outlines import current_outlines
from glyphlab.command import ReportingCommand, progress_bar
from glyphlab.errors import Refusal
from glyphlab.projects import existing_project
from training.runs import check_recipe
from visual.rehearsal import RECIPES, in_words, rehearsal_project, rehearse


class Command(ReportingCommand):
    help = "Run the whole loop on a copy of a project, with simulated participants."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--limit", type=int, default=2000, help="the most glyphs to outline (default: 2000)")

    def run(self, **options: Any) -> None:
        original = existing_project(options["project"])
        check_recipe(RECIPES[0], options["seed"])
        if options["limit"] < 1:
            raise Refusal("--limit must be 1 or more.")
        if not current_outlines(original).exists():
            raise Refusal(f"“{original}” has no known outlines to rehearse on.")
        about = f"A copy of “{original}”, taken through the whole loop by simulated participants."
        with rehearsal_project(f"{original.name[:85]} rehearsal", about, synthetic=original.synthetic) as copy:
            copy_material(original, copy)
            for member in original.memberships.all():
                copy.memberships.get_or_create(user=member.user, defaults={"role": member.role})
            summary = rehearse(copy, progress_bar, seed=options["seed"], limit=options["limit"])
        self.report(options, summary, *in_words(summary), f"It is all in the project {copy.slug}.")
