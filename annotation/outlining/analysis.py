"""The analyses of Can, Odobez and Gatica-Perez (2017), section VII, as small tables that a page can chart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotation.outlining.answers import RATINGS
from annotation.outlining.measuring import MOST_JUDGMENTS, Measured, measure
from crowd.kinds import Json
from crowd.models import Campaign
from glyphlab.jobs.queueing import create_job
from glyphlab.models import Job
from glyphlab.progress import Progress

FUNCTION = f"{__name__}.analyse"
TENTHS = [f"{step / 10:.1f}" for step in range(10)]


def analyses_of(campaign: Campaign) -> QuerySet[Job]:
    return campaign.project.jobs.filter(function=FUNCTION, arguments__campaign=campaign.pk).order_by("pk")


def latest_analysis(campaign: Campaign) -> Job | None:
    return analyses_of(campaign).filter(state=Job.State.DONE).last()


def other_campaigns(campaign: Campaign) -> dict[str, Campaign]:
    """Those that it can be compared with, by their number."""
    others = campaign.project.campaigns.filter(kind=campaign.kind).exclude(pk=campaign.pk)
    return {str(other.pk): other for other in others}


def plan_analysis(campaign: Campaign) -> Job:
    return create_job(campaign.project, f"Analyse “{campaign.name}”", FUNCTION, campaign=campaign.pk)


def analyse(progress: Progress, campaign: int) -> Json:
    rows = list(measure(Campaign.objects.get(pk=campaign), progress))
    work = [row for row in rows if not row.is_test]
    known = [row for row in work if row.plain]
    rated = [row for row in work if "similarity" in row.consensus]
    samples = {
        "agreement": [row.consensus["agreement"] for row in rated if row.judgments > 1],
        "f on convex hulls": [row.hulls.f for row in known if row.hulls],
        "share of votes for the chosen variant": [row.consensus["variant_share"] for row in rated],
        **{name: [row.consensus[name] for row in rated] for name in RATINGS},
    }
    return {
        "glyphs": len(work),
        "with_truth": len(known),
        "mean_iou": fmean(row.plain.iou for row in known if row.plain) if known else None,
        "means": {name: fmean(values) for name, values in samples.items() if values},
        "tables": [
            table for table in (*_against_truth(rows, known), *_of_the_crowd(rated, samples)) if table["categories"]
        ],
        # Counts of each value, from which two campaigns can be compared without measuring again.
        "samples": {
            name: sorted(Counter(round(value, 4) for value in values).items()) for name, values in samples.items()
        },
    }


def _table(
    key: str, title: str, labels: tuple[str, str], series: Mapping[str, Mapping[Any, float]], **extra: Any
) -> Json:
    """Its categories are in the first series' order."""
    categories = list(dict.fromkeys(category for values in series.values() for category in values))
    columns = [[name, [values.get(category) for category in categories]] for name, values in series.items()]
    return {
        "key": key,
        "title": title,
        "x": labels[0],
        "y": labels[1],
        "categories": categories,
        "series": columns,
        **extra,
    }


def _means(pairs: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return {key: fmean(groups[key]) for key in sorted(groups)}


def _tenths(values: list[float], *, as_share: bool = False) -> dict[str, float]:
    counts = np.histogram(values, bins=10, range=(0, 1))[0]
    return dict(zip(TENTHS, (counts / len(values) if as_share else counts).tolist(), strict=True)) if values else {}


def _accuracy(rows: list[Measured], group: Any) -> dict[str, dict[Any, float]]:
    """Precision, recall and f for each group, plain and on hulls."""
    return {
        f"{measure}{suffix}": _means((group(row), getattr(getattr(row, way), measure)) for row in rows)
        for measure in ("f", "precision", "recall")
        for way, suffix in (("hulls", " on hulls"), ("plain", ""))
    }


def _against_truth(rows: list[Measured], known: list[Measured]) -> Iterator[Json]:
    overall = {
        name: _means(
            (measure, getattr(getattr(row, way), measure)) for row in known for measure in ("precision", "recall", "f")
        )
        for name, way in (("on convex hulls", "hulls"), ("plain", "plain"))
    }
    yield _table("accuracy", "The consensus against known outlines", ("Measure", "Mean"), overall)

    by_sign = _accuracy(known, lambda row: row.sign)
    by_sign["f on hulls"] = dict(sorted(by_sign["f on hulls"].items(), key=lambda pair: pair[1]))
    yield _table("by-sign", "Accuracy by sign, worst first", ("Sign", "Mean f"), by_sign, charted=2)

    by_damage = _accuracy(
        [row for row in known if "damage" in row.consensus], lambda row: int(row.consensus["damage"] + 0.5)
    )
    yield _table("by-damage", "Accuracy by damage", ("Damage, as the crowd rated it", "Mean f"), by_damage, charted=2)

    # Each line keeps to one set of glyphs: those that got more judgments are the harder ones.
    groups = sorted({min(row.judgments, MOST_JUDGMENTS) for row in known} - {1})
    by_count = {
        f"glyphs with {group}": _means(
            pair
            for row in known
            if min(row.judgments, MOST_JUDGMENTS) == group
            for pair in row.f_by_count.items()
            if pair[0] <= group
        )
        for group in groups
    }
    yield _table(
        "by-judgments", "Accuracy by number of judgments", ("Judgments fused", "Mean f on hulls"), by_count, lines=True
    )

    single = {
        name: _tenths([f for row in rows if row.is_test == is_test for _, f in row.each_f], as_share=True)
        for name, is_test in (("real items", False), ("test questions", True))
    }
    yield _table("tests", "Single judgments: real items and test questions", ("f on hulls, from", "Share"), single)

    channels = _means(pair for row in rows for pair in row.each_f)
    if len(channels) > 1:
        yield _table(
            "channels", "Accuracy by recruiting channel", ("Channel", "Mean f on hulls"), {"f on hulls": channels}
        )


def _of_the_crowd(rated: list[Measured], samples: dict[str, list[float]]) -> Iterator[Json]:
    yield _table(
        "agreement", "Agreement between outlines", ("f, from", "Glyphs"), {"glyphs": _tenths(samples["agreement"])}
    )

    ranks = Counter(row.variant_rank for row in rated)
    votes = {rank or "none": ranks[rank] for rank in sorted(ranks, key=lambda rank: (rank is None, rank))}
    yield _table(
        "variants", "Variant chosen by the majority", ("Place among the variants", "Glyphs"), {"glyphs": votes}
    )

    levels = {name: Counter(int(value + 0.5) for value in samples[name]) for name in RATINGS if rated}
    ratings = {name: {level: counts[level] for level in range(1, 6)} for name, counts in levels.items()}
    yield _table("ratings", "The three ratings", ("Mean rating of a glyph", "Glyphs"), ratings)

    damage = _means((row.scholars_damage, row.consensus["damage"]) for row in rated if row.scholars_damage)
    yield _table(
        "damage", "Damage: the crowd against the record", ("Recorded damage", "Crowd's mean"), {"crowd": damage}
    )


def compare(first: Json, second: Json) -> list[Json]:
    """Two analyses, measure by measure, with the two-sample Kolmogorov–Smirnov test."""
    from scipy.stats import ks_2samp  # takes a second to import

    rows = []
    for name in first["means"].keys() & second["means"].keys():
        a, b = (list(Counter(dict(analysis["samples"][name])).elements()) for analysis in (first, second))
        test = ks_2samp(a, b)
        rows.append(
            {
                "measure": name,
                "glyphs_a": len(a),
                "glyphs_b": len(b),
                "mean_a": first["means"][name],
                "mean_b": second["means"][name],
                "ks_statistic": float(test.statistic),
                "ks_p": float(test.pvalue),
            }
        )
    return sorted(rows, key=lambda row: row["measure"])
