"""A study's findings in plain words: the verdict, and the statistics' part of a paragraph of methods."""

from visual.comparison.findings import Comparison, Findings
from visual.comparison.paired import ALPHA, FEWEST_CLUSTERS


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def verdict(found: Findings, item: str = "glyph") -> str:
    tested = [each for each in found.comparisons if each.test]
    if not tested:
        return (
            f"Too few ratings for a verdict: it takes {FEWEST_CLUSTERS} raters, and {FEWEST_CLUSTERS} {item}s that "
            "were each judged under both of the conditions compared."
        )
    who = "Simulated raters" if found.simulated_raters else "Raters"
    if 0 < found.simulated_raters < found.raters:
        who = "Raters, some of them simulated,"
    if len(found.names) == 2:
        return f"{who} {_of_two(found, tested[0])}"
    untested = len(found.comparisons) - len(tested)
    return f"{who} {_of_several(found, tested)}" + (f" Pairs with too few ratings to say: {untested}." * bool(untested))


def _amount(found: Findings, difference: float) -> str:
    unit = f"points on the scale of {found.scale[0]} to {found.scale[-1]}"
    return f"{difference:.2f} {unit if found.ratings else 'votes a judgment (slightly better is 1, much better 2)'}"


def _missed(found: Findings, comparisons: list[Comparison]) -> str:
    most = max(max(-each.test.low, each.test.high) for each in comparisons if each.test)
    return f"A difference of up to {_amount(found, most)} could have been missed."


def _of_two(found: Findings, only: Comparison) -> str:
    if not only.winner or not only.test:
        return f"showed no clear preference between {only.a} and {only.b}. {_missed(found, [only])}"
    loser = only.b if only.winner == only.a else only.a
    margin = _amount(found, abs(only.test.difference))
    return f"found {only.winner} better than {loser}, by {margin}. Chance is an unlikely explanation."


def _of_several(found: Findings, tested: list[Comparison]) -> str:
    beaten: dict[str, list[str]] = {}
    for each in tested:
        if each.winner:
            beaten.setdefault(each.winner, []).append(each.b if each.winner == each.a else each.a)
    if not beaten:
        return f"showed no clear preference among {listed(found.names)}. {_missed(found, tested)}"
    clauses = [f"{name} better than {listed(beaten[name])}" for name in sorted(beaten, key=lambda n: -len(beaten[n]))]
    rest = " The other pairs show no clear difference." if any(not each.winner for each in tested) else ""
    return f"found {'; '.join(clauses)}. Chance is an unlikely explanation.{rest}"


def statistical_methods(found: Findings, item: str = "glyph") -> str:
    counts = [f"{count:,} {what}" for count, what in ((found.ratings, "ratings"), (found.votes, "votes")) if count]
    basis = "difference in mean rating" if found.ratings else "mean vote"
    sentences = [
        f"The analysis covers {listed(counts)} of {found.items:,} {item}s by {found.raters:,} raters"
        + (f", {found.simulated_raters:,} of whom were simulated by a program." if found.simulated_raters else "."),
        f"Conditions were compared by a two-sided t test, at α = {ALPHA}, of the {basis} per {item}, with a "
        f"jackknife standard error clustered by both {item} and rater.",
    ]
    if len(found.comparisons) > 1:
        sentences.append(f"Its p values were Holm-corrected for {len(found.comparisons)} pairs.")
    if found.ratings:
        sentences.append(
            "The distributions of single ratings were also compared by the two-sample Kolmogorov–Smirnov test, "
            "which treats them as independent."
        )
    if found.votes:
        sentences.append(f"Votes were summed per {item} (much better = 2, slightly = 1) into wins, ties and losses.")
    if found.ranking:
        contests = "the direction of each vote" if found.votes else f"each {item}'s mean ratings"
        sentences.append(f"A Bradley–Terry model was fitted to {contests}, with ties as half a win.")
    if found.rating_alpha is not None or found.vote_alpha is not None:
        sentences.append("Agreement between raters is Krippendorff's ordinal alpha.")
    return " ".join(sentences)
