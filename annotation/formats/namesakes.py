"""What becomes of an image that several entries or files mean, since images are found by name alone."""

from collections import defaultdict

from annotation.formats.records import Collection, Mention, PageRecord
from annotation.formats.sources import likeness
from annotation.formats.splits import side_of_file

Claim = tuple[Mention, PageRecord]


def settle_namesakes(collection: Collection) -> None:
    claims: dict[str, list[Claim]] = defaultdict(list)
    for page in collection.pages:
        claims[page.file].append((page.mention or Mention("", ""), page))
    if len(claims) == len(collection.pages):
        return
    collection.pages, shared = [], []
    for file, rivals in claims.items():
        rightful = _rightful(file, rivals, collection) if len(rivals) > 1 else rivals
        # Text that lies on other text is left out, so of a page's stages the fullest goes first.
        collection.pages += sorted((page for _, page in rightful), key=_fullness, reverse=True)
        if len(mentions := dict.fromkeys(mention for mention, _ in rightful)) > 1:
            first, second, *_ = (f"{mention.document} as {mention.reference}" for mention in mentions)
            shared.append(f"{file} is named by {first}, and by {second}")
    if shared:
        collection.notes.append(f"{len(shared):,} images take what was drawn under several entries: {shared[0]}.")


def _rightful(file: str, rivals: list[Claim], collection: Collection) -> list[Claim]:
    """Without those that mean a missing image of the same name, in another folder or on another side of the split."""
    closest: dict[str, tuple[int, ...]] = {}
    for mention, _ in rivals:
        closest[mention.document] = max(closest.get(mention.document, ()), likeness(file, mention.reference))
    side = side_of_file(file)
    has_its_own = bool(side) and side in map(side_of_file, closest)
    kept = []
    for mention, page in rivals:
        astray = has_its_own and side_of_file(mention.document) not in ("", side)
        if astray or likeness(file, mention.reference) < closest[mention.document]:
            held = len(page.glyphs) + sum(len(text.lines) for text in page.texts)
            collection.problems.append(
                f"{mention.document}, {mention.reference}: there is no such image, and {file} belongs to another "
                f"entry. Left out {held:,} shapes."
            )
        else:
            kept.append((mention, page))
    return kept


def _fullness(page: PageRecord) -> tuple[bool, bool, bool]:
    lines = [line for text in page.texts for line in text.lines]
    return any(line.text for line in lines), any(text.text for text in page.texts), bool(lines)
