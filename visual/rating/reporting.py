"""A rating campaign's report, from its judgments and its real settings."""

from collections import defaultdict
from collections.abc import Sequence

import orjson
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from crowd.kinds import Json
from crowd.models import Campaign, Item, Judgment, Participant
from crowd.pay import money
from glyphlab.files import inline_picture
from glyphlab.templatetags.dashboard import counted
from training.runs import runs_of
from visual.comparison.findings import analyse
from visual.comparison.study import Answers
from visual.comparison.wording import listed
from visual.explain import METHODS, OF_REGIONS
from visual.explain.overlays import IMPORTANT, VERY_IMPORTANT
from visual.models import Heatmap
from visual.rating import ALONE, TOGETHER
from visual.report.document import MOST_COMMENTED, Commented, Report


def rating_report(campaign: Campaign, commented: Sequence[Item] | None = None) -> Report | None:
    """None before the first rating. Shows the comments on `commented`, or else on the first items that have any."""
    items = campaign.items.filter(role=Item.Role.WORK, judged__gt=0).values_list("pk", Cast("data", TextField()))
    data_of = {pk: orjson.loads(data) for pk, data in items}  # several times quicker than the field's own decoding
    answers = Answers()
    for item, rater, text in _counted(campaign).values_list("item", "participant", Cast("answer", TextField())):
        if item not in data_of:  # its first judgment came in just now
            continue
        answer, glyph = orjson.loads(text), data_of[item]["glyph"]
        for turn, side in enumerate(answer["sides"] if "ratings" in answer else ()):
            answers.rate(glyph, rater, side, answer["ratings"][side], turn)
        if "preference" in answer:
            answers.vote(glyph, rater, answer["sides"][0], answer["sides"][1], answer["preference"])
    if not answers.items:
        return None

    scored = Heatmap.objects.filter(run__in=campaign.options["runs"], precision__isnull=False)
    f_of = {pk: 2 * p * r / (p + r) if p and r else 0 for pk, p, r in scored.values_list("pk", "precision", "recall")}
    for data in data_of.values():
        answers.signs[data["glyph"]] = data["sign"]
        for name, shown in data["heatmaps"].items():
            if shown["heatmap"] in f_of:
                answers.part_scores[data["glyph"], name] = f_of[shown["heatmap"]]
    answers.simulated = set(campaign.participants.exclude(simulated="").values_list("pk", flat=True))
    return Report(
        title=campaign.name,
        findings=analyse(answers.study(campaign.options["conditions"])),
        design=_design(campaign, list(data_of.values())),
        synthetic=campaign.project.synthetic,
        commented=_comments(list(commented_items(campaign)[:MOST_COMMENTED]) if commented is None else commented),
    )


def _counted(campaign: Campaign) -> QuerySet[Judgment]:
    return campaign.judgments.filter(standing=Judgment.Standing.COUNTED)


def commented_items(campaign: Campaign) -> QuerySet[Item]:
    written = _counted(campaign).filter(item=OuterRef("pk")).exclude(comment="")
    return campaign.items.filter(Exists(written), role=Item.Role.WORK).order_by("pk")


def _comments(items: Sequence[Item]) -> list[Commented]:
    written = Judgment.objects.filter(item__in=items, standing=Judgment.Standing.COUNTED).exclude(comment="")
    by_item = defaultdict(list)
    for item, text, answer in written.order_by("pk").values_list("item", "comment", "answer"):
        by_item[item].append((text, _answer_in_words(answer)))
    return [
        Commented(
            f"{item.data['sign']}, glyph {item.subject}",
            [(name, inline_picture(shown["picture"])) for name, shown in sorted(item.data["heatmaps"].items())],
            by_item[item.pk],
        )
        for item in items
    ]


def _answer_in_words(answer: Json) -> str:
    words = f"Robot A was {answer['sides'][0]}."
    if "ratings" in answer:
        words += " Rated A {}, B {}.".format(*(answer["ratings"][side] for side in answer["sides"]))
    if "preference" in answer:
        vote = ["B much better", "B slightly better", "The same", "A slightly better", "A much better"]
        words += f" {vote[answer['preference'] + 2]}."
    return words


def _design(campaign: Campaign, items: list[Json]) -> str:
    options, people = campaign.options, campaign.participants
    compared = runs_of(campaign.project).filter(pk__in=options["runs"]).order_by("pk")
    runs = [f"{run.name} (run {run.pk}, {run.scores['top1']:.1%} top-1)" for run in compared]
    glyphs, signs = (len({data[key] for data in items}) for key in ("glyph", "sign"))
    marked = len({data["sign"] for data in items if any(each["parts"] for each in data["references"])})
    tasks = []
    if options["parts"] != TOGETHER:
        tasks.append("rated each heatmap alone from 1 (very poor) to 7 (very good)")
    if options["parts"] != ALONE:
        tasks.append("compared the two side by side on a five-step scale, giving a reason")
    screened, stopped = (
        people.filter(status=s).count() for s in (Participant.Status.SCREENED_OUT, Participant.Status.STOPPED)
    )
    pay = f"were paid {money(campaign.pay, campaign.currency)} a sheet" if campaign.pay else "were not paid"
    clipped = "" if OF_REGIONS.issuperset(options["methods"]) else " (maps of single pixels at their 99th percentile)"
    glyph = "synthetic glyph" if campaign.project.synthetic else "glyph"
    sentences = [
        f"We compared heatmaps made with {listed([METHODS[method] for method in options['methods']])}"
        + (f" from {listed(runs)}" if runs else "")
        + ", following Can, Odobez and Gatica-Perez (2018).",
        f"The heatmaps explained the true sign of {counted(glyphs, glyph)}"
        f" of {counted(signs, 'sign')}, drawn at random from the test set"
        + (" among those that every model classified correctly." if options["only_right"] else "."),
        f"Each was scaled to a peak of 1{clipped}, and shown in yellow from {IMPORTANT} "
        f"and in red from {VERY_IMPORTANT}.",
        "Raters saw other examples of the sign"
        + (f", with diagnostic parts boxed for {counted(marked, 'sign')}." if marked else "."),
        f"Blind to the source of each heatmap, and with sides and order drawn for each judgment, they {listed(tasks)}.",
        f"Each pair of heatmaps was to be judged by {counted(campaign.min_judgments, 'rater')}.",
        f"Raters took a quiz of {counted(campaign.quiz_size, 'question')}, met one hidden test question on each sheet "
        f"of {campaign.sheet_size}, had to answer {campaign.min_accuracy:.0%} of the test questions correctly, "
        f"and {pay}.",
        f"Of {counted(people.count(), 'participant')}, {screened:,} failed the quiz, and {stopped:,} more were stopped "
        "and their answers left out.",
    ]
    return " ".join(sentences)
