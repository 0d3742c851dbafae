"""Every route that the resolver knows, filled in with rows of the large project."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from django.db.models import Count
from django.urls import URLPattern, get_resolver

from annotation.models import Glyph, Page, Sign, TextLine, TextRegion, Variant
from crowd.models import Campaign, Item, Judgment, Participant
from glyphlab.models import Job, Project
from training.models import Prediction, Run
from visual.models import Heatmap

ARGUMENT = re.compile(r"([\w-]*)([/,.-]?)<(?:\w+:)?(\w+)>")
# Further ways to open a page, by the end of its route. Every list is also opened at its last page.
QUERIES = {
    "/glyphs/": ["search=copy", "search=nowhere", "search=quality:4"],
    "/pages/": ["search=nowhere"],
    "/signs/": ["search=1"],
    "/participants/": ["search=A7"],
    "/review/": ["list=accepted"],
    "/items/": ["state=agreed"],
    "/confusions/": ["all"],
    "/samples/": ["side=test"],
    "/heatmaps/": ["outcome=wrong", "outcome=right"],
}


def routes(patterns: Any = None, prefix: str = "/") -> Iterator[tuple[str, URLPattern]]:
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from [(route, each)] if isinstance(each, URLPattern) else routes(each.url_patterns, route)


def keys(rows: Any, count: int = 1) -> list[Any]:
    return list(rows.values_list("pk", flat=True)[:count])


class Examples:
    """Values to try for each argument: the rows that have the most behind them, or that come last."""

    def __init__(self, project: Project) -> None:
        signs = keys(Sign.objects.annotate(size=Count("glyphs")).order_by("-size", "pk"), 2)
        glyphs = keys(Glyph.objects.exclude(page__name="Spare").order_by("-pk")) + keys(
            Glyph.objects.filter(page__name="Spare")
        )
        spare = keys(Sign.objects.filter(code="spare"))
        runs, jobs = keys(Run.objects.order_by("pk"), 2), keys(Job.objects.order_by("pk"), 40)
        self.by_name: dict[str, list[Any]] = {
            "project": [project.slug],
            "page": keys(Page.objects.order_by("-pk"), 2)[::-1],
            "glyph": glyphs,
            "block": list(Glyph.objects.filter(pk=glyphs[0]).values_list("block", flat=True)),
            "region": keys(TextRegion.objects.order_by("-pk")),
            "line": keys(TextLine.objects.order_by("-pk")),
            "sign": signs[:1] + spare,
            "other": signs[1:] + spare,
            "variant": keys(Variant.objects.order_by("-pk")),
            "run": runs[:1] + keys(Run.objects.filter(file="").order_by("pk")),
            "second": runs[1:],
            "prediction": keys(Prediction.objects.filter(run=runs[0]).order_by("-pk")),
            "heatmap": keys(Heatmap.objects.order_by("-pk")),
            "key": ["by-sign"],
            "name": ["by-sign", "report.zip", "two-colour"],
            "style": ["two-colour"],
            "layer": ["picture", "heat"],
            **{name: [2, 3, 4, 5] for name in ("text", "text_dataset", "text_run")},
            "member": keys(project.memberships.order_by("-pk")),
            "app_label": ["glyphlab"],
            **dict.fromkeys(("job", "export", "find", "check", "import", "use"), jobs),
            **{name: [0] for name in ("index", "true", "guess", "sheet", "level", "column", "row", "left", "top")},
            **{name: [100] for name in ("width", "height")},
        }
        self.by_campaign = [self._of_campaign(campaign) for campaign in project.campaigns.order_by("pk")]

    def _of_campaign(self, campaign: Campaign) -> dict[str, list[Any]]:
        work = campaign.items.filter(role=Item.Role.WORK).order_by("-pk")
        questions = keys(campaign.items.exclude(role=Item.Role.WORK).order_by("-pk"))
        items = [key for state in ("agreed", "accepted", "open") for key in keys(work.filter(state=state))]
        return {
            "campaign": [campaign.pk],
            "token": [campaign.token],
            "item": items + questions,
            "question": questions,
            "judgment": keys(Judgment.objects.filter(item__in=items[:1], standing="counted")),
            "participant": keys(Participant.objects.filter(campaign=campaign).order_by("-handed", "pk")),
        }

    def addresses(self, route: str) -> Iterator[tuple[str, list[str]]]:
        """A label with the addresses to try for it. A campaign's route has one for each campaign."""
        route = re.sub(r"\(\?P<(\w+)>[^)]*\)|[$^]", lambda found: f"<{found[1]}>" if found[1] else "", route)
        label = re.sub(r"<\w+:", "<", route).replace("/projects/<project>/", "/…/")
        if ":campaign>" in route or route.startswith("/study/"):
            for number, own in enumerate(self.by_campaign, start=1):
                yield re.sub("<campaign>|<token>", str(number), label), self._filled(route, self.by_name | own)
        else:
            yield label, self._filled(route, self.by_name)

    def _filled(self, route: str, values: dict[str, list[Any]]) -> list[str]:
        names = [word.removesuffix("s") if name == "pk" else name for word, _, name in ARGUMENT.findall(route)]
        template = ARGUMENT.sub(r"\1\2{}", route)
        return [template.format(*each) for each in product(*(values.get(name) or [1] for name in names))]


def first_query(route: str, examples: Examples) -> str:
    """For the routes that show nothing without one."""
    runs = "runs={}&runs={}".format(examples.by_name["run"][0], *examples.by_name["second"])
    needed = {
        "heatmaps/figure/": f"?{runs}&format=png&glyphs={Heatmap.objects.earliest('pk').sample_id}",
        "rating-campaigns/outlook/": f"?{runs}&name=More&methods=grad-cam&signs=20&glyphs=10&raters=5&parts=both&pay=0",
        "/image.png": f"?page={examples.by_name['page'][0]}&method=sauvola",
        "/enhanced.png": f"?page={examples.by_name['page'][0]}&method=sauvola",
    }
    return next((query for end, query in needed.items() if route.endswith(end)), "")
