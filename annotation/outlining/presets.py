"""The three designs of Can, Odobez and Gatica-Perez (2017), tables II and III."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    pay: int  # the paper's, for a sheet
    settings: dict[str, int]
    options: dict[str, Any]


OPTIONS = {"iou": 0.7, "early_iou": None, "band": 2.0, "agreement": 0.8, "whole_block": False}
_FIVE_EACH = {
    "min_judgments": 5,
    "max_judgments": 5,
    "sheet_size": 2,
    "quiz_size": 2,
    "min_test_answers": 4,
    "max_per_participant": 12,
}
PRESETS = {
    "large": Preset(
        "Large",
        "Two judgments a glyph, and more where they disagree. The cheapest way to a whole corpus.",
        16,
        {"min_judgments": 2, "max_judgments": 5, "sheet_size": 4, "quiz_size": 4, "max_per_participant": 48},
        OPTIONS | {"iou": 0.8, "early_iou": 0.7},
    ),
    "pilot": Preset(
        "Pilot", "Five judgments a glyph, to learn how well a crowd does on your script.", 10, _FIVE_EACH, OPTIONS
    ),
    "whole-block": Preset(
        "Whole block",
        "All the glyphs of a block as one item. Less accurate in the published study, and here for comparison.",
        30,
        _FIVE_EACH,
        OPTIONS | {"whole_block": True},
    ),
}
