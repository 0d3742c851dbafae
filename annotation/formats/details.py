"""What a scholar cites about a glyph, and who made its outline, as the plain values that exports carry."""

from typing import Any

from annotation.formats.records import CITATION, GlyphRecord, Json, PageRecord, text
from annotation.formats.shapes import from_wkt, numbers
from annotation.geometry import Box, to_wkt

TEXTS = {"catalog": 100, "phonetic": 200, "alternative": 200, "source": 10, "maker": 500}
RANGES = {"reading_order": (int, 32_000), "quality": (int, 4), "certainty": (float, 1)}
FLAGS = ("uncertain", "infix")
KEYS = ("shape", *TEXTS, *RANGES, *FLAGS)


def details_of(glyph: GlyphRecord, page: PageRecord, links: str) -> Json:
    details = {key: value for key in KEYS if (value := getattr(glyph, key)) is not None and value is not False}
    if glyph.block:
        details |= {"block": " ".join(map(str, glyph.block)), "position": page.blocks.get(glyph.block, "")}
    if glyph.parts:
        details["parts"] = to_wkt(glyph.parts)
    return {key: value for key, value in details.items() if value != ""} | {"link": f"{links}{glyph.number}/"}


def with_details(glyph: GlyphRecord, page: PageRecord, details: Any) -> GlyphRecord:
    """Takes values as JSON or as text, since XML and CSV have nothing else."""
    if not details:
        return glyph
    for key, longest in TEXTS.items():
        if key in details:
            setattr(glyph, key, text(details[key])[:longest])
    for key, (kind, highest) in RANGES.items():
        if details.get(key) not in (None, ""):
            if not 0 <= (value := kind(details[key])) <= highest:
                raise ValueError(f"its {key} is not between 0 and {highest}")
            setattr(glyph, key, value)
    for key in FLAGS:
        if key in details:
            setattr(glyph, key, str(details[key]).casefold() == "true")
    if glyph.shape and details.get("shape") in ("polygon", "box", "ink"):
        glyph.shape = details["shape"]
    if "block" in details:
        glyph.block = block_from(details["block"])
        page.blocks.setdefault(glyph.block, text(details.get("position")))
    if "parts" in details:
        glyph.parts = from_wkt(details["parts"])
    return glyph


def block_from(words: str) -> Box:
    return Box(*(int(value) for value in numbers(words.split())))


def page_details(page: PageRecord, links: str) -> Json:
    """With the blocks and the glyphs that are only transcribed, for which formats have no place of their own."""
    details = page.citation | {
        "split": page.split,
        "blocks": {" ".join(map(str, box)): position for box, position in page.blocks.items()},
        "transcribed": [{"sign": g.sign, **details_of(g, page, links)} for g in page.glyphs if not g.shape],
    }
    return {key: value for key, value in details.items() if value}


def take_page_details(page: PageRecord, details: Any) -> None:
    if details:
        page.citation |= {key: text(details[key]) for key in CITATION if key in details}
        if details.get("split") in ("train", "validation", "test"):
            page.split = details["split"]
        page.blocks |= {block_from(box): text(position) for box, position in details.get("blocks", {}).items()}
        for entry in details.get("transcribed", []):
            page.glyphs.append(with_details(GlyphRecord(text(entry["sign"]), None, ""), page, entry))
