"""What an item's answers come to."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import shapely

from annotation.consensus import agreement, fuse
from annotation.geometry import to_wkt
from annotation.outlining.answers import RATINGS
from crowd.kinds import Conclusion, Json

LOW_SIMILARITY = 2


def conclude(answers: Sequence[Json], least_agreement: float) -> Conclusion:
    marks = [fuse_marks(of_target) for of_target in zip(*(answer["marks"] for answer in answers), strict=True)]
    lowest = min(mark["agreement"] for mark in marks)
    flag = next(filter(None, map(_doubt, marks)), "")
    # Doubtful and unconfirmed items come early in the review queue, however well their outlines agree.
    certainty = lowest / 2 if flag or len(answers) == 1 else lowest
    return Conclusion(lowest >= least_agreement, certainty, {"marks": marks}, flag)


def fuse_marks(marks: Sequence[Json]) -> Json:
    drawn = [mark for mark in marks if mark["outline"]]
    if len(drawn) * 2 < len(marks):
        return {"outline": None, "agreement": 1.0, "missing": True}
    regions = list(shapely.from_wkt([mark["outline"] for mark in drawn]))
    fused = fuse(regions)
    variant, votes = Counter(mark["variant"] for mark in drawn).most_common(1)[0]
    # One outline against one "can't find it" is a disagreement.
    confirmed = fused.area and (len(drawn) > 1 or len(marks) == 1)
    return {
        "outline": to_wkt(fused) if fused.area else None,
        "agreement": agreement(regions, fused) if confirmed else 0.0,
        "variant": variant,
        "variant_share": votes / len(drawn),
        **{name: fmean(mark[name] for mark in drawn) for name in RATINGS},
    }


def _doubt(mark: Json) -> str:
    if mark.get("missing"):
        return "Most participants could not find this glyph. Is the transcription right?"
    if mark["variant"] is None and mark["variant_share"] > 0.5:
        return "Most participants saw no variant like it. Is the transcription right?"
    if mark["similarity"] <= LOW_SIMILARITY:
        return "Participants found it unlike its variants. Is the transcription right?"
    return ""
