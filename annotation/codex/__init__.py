"""A synthetic Maya-style codex, drawn from a seed, whose outlines and diagnostic parts are known exactly."""

from annotation.codex.pages import draw_codex, draw_example
from annotation.codex.records import Codex, DrawnBlock, DrawnGlyph, DrawnPage, DrawnSign, DrawnVariant

__all__ = ["Codex", "DrawnBlock", "DrawnGlyph", "DrawnPage", "DrawnSign", "DrawnVariant", "draw_codex", "draw_example"]
