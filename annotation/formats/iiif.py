"""IIIF manifests, Presentation 2 and 3: each canvas's image, with its rights and attribution."""

import html
import re
from typing import Any

from annotation.formats.documents import Document
from annotation.formats.records import Json, PageRecord, many, text
from glyphlab.errors import Refusal

NAME = "IIIF"
SHELFMARKS = ("shelfmark", "shelf mark", "call number", "signatur", "cote", "segnatura", "signatura", "classmark")
RIGHTS = ("rights", "license", "licence", "conditions of use", "terms of use", "copyright")
WHOLE = ("full", "0")  # the region and rotation that leave an image as it is


def _kind(thing: Json) -> str:
    stated = many(thing.get("type") or thing.get("@type"))
    return str(stated[0]).rpartition(":")[2].casefold() if stated else ""


def _id(thing: Json | str) -> str:
    return text(thing.get("id") or thing.get("@id") if isinstance(thing, dict) else thing)


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and _kind(content) in ("manifest", "collection")


def _words(value: Any) -> str:
    """A label or statement in any of its forms, in English where there is a choice, and without its HTML."""
    values = many(value)
    if isinstance(value, dict) and not {"@value", "@id"} & value.keys():
        values = many(value.get("en") or value.get("none") or next(iter(value.values()), []))
    values = [v for v in values if isinstance(v, dict) and v.get("@language") == "en"] or values
    joined = "; ".join(str(v.get("@value") or v.get("@id", "") if isinstance(v, dict) else v)[:5000] for v in values)
    return text(" ".join(html.unescape(re.sub(r"<[^<>]*>", " ", joined)).split()))


def _fact(thing: Json, labels: tuple[str, ...]) -> str:
    """The first of these that the metadata gives a value for."""
    stated = (fact for fact in many(thing.get("metadata")) if isinstance(fact, dict))
    facts = {_words(fact.get("label")).casefold().rstrip(" :"): fact.get("value") for fact in stated}
    return next(filter(None, (_words(facts.get(label)) for label in labels)), "")


def _terms(thing: Json) -> dict[str, str]:
    providers = [_words(provider.get("label")) for provider in many(thing.get("provider"))]
    required = [s.get("value", s) if isinstance(s, dict) else s for s in many(thing.get("requiredStatement"))]
    statements = map(_words, [thing.get("attribution"), *required])
    terms = {
        "rights": _words(thing.get("rights") or thing.get("license")) or _fact(thing, RIGHTS),
        "credit": "; ".join(dict.fromkeys(filter(None, [*providers, *statements]))),
    }
    return {key: value for key, value in terms.items() if value}


def read(document: Document) -> None:
    manifest = document.content
    if _kind(manifest) == "collection":
        lists = ("items", "manifests", "members", "collections")
        members = list(dict.fromkeys(_id(member) for key in lists for member in many(manifest.get(key))))
        example = f", such as {members[0]}" if members else ""
        raise Refusal(f"it is a collection. Import one of its {len(members):,} members{example}")
    title = _words(manifest.get("label"))
    citation = {"shelfmark": _fact(manifest, SHELFMARKS) or title} | _terms(manifest)
    sequence: Json = next(iter(many(manifest.get("sequences"))), {})
    if not (canvases := manifest.get("items") or sequence.get("canvases")):
        raise Refusal("it is a manifest without canvases")
    folios = set()
    for number, canvas in enumerate(canvases, start=1):
        with document.collection.attempt(f"{document.name}, canvas {number}"):
            if not (images := _images(canvas)):
                raise Refusal("it has no image")
            (image, selector), *others = images
            if not (addresses := _addresses(image, selector)):
                raise Refusal("its image has no address")
            document.leave_out("further images on a canvas that has several", len(others))
            document.leave_out_fields({"annotations": canvas.get("annotations") or canvas.get("otherContent")})
            label = _words(canvas.get("label"))
            folio = label if label.strip("- ") else str(number)
            size = {side: int(float(canvas.get(side) or 0)) for side in ("width", "height")}
            page = PageRecord(
                # Libraries give one label, such as “NP”, to all leaves that have no number.
                f"{title[:80] or 'Canvas'}, {folio}" + (f" (canvas {number})" if folio in folios else ""),
                citation=citation | {"folio": folio} | _terms(canvas) | _terms(image),
                canvas={"id": _id(canvas) or addresses[-1], "manifest": _id(manifest), "number": number, **size},
                addresses=addresses,
            )
            document.collection.pages.append(page)
            folios.add(folio)


def _images(canvas: Json) -> list[tuple[Json, Json]]:
    """Each with the selector that cuts or turns it. Those that fill the canvas come before any laid on a part of it."""
    paintings = many(canvas.get("images")) + [a for page in many(canvas.get("items")) for a in many(page.get("items"))]
    paintings.sort(key=_lies_on_a_part)
    images: list[tuple[Json, Json]] = []
    for body in (body for painting in paintings for body in many(painting.get("resource") or painting.get("body"))):
        choices = many(body.get("default")) + many(body.get("items") or body.get("item")) or [body]
        for choice in (choice for choice in choices if isinstance(choice, dict)):  # a choice of nothing is a word
            image = choice.get("source") or choice.get("full") or choice
            image = image if isinstance(image, dict) else {"id": image}
            if _kind(image) in ("image", "stillimage", ""):
                images.append((image, next(iter(many(choice.get("selector"))), {})))
    return images


def _lies_on_a_part(painting: Json) -> bool:
    return bool(re.search(r"xywh=(?!0,0,)", str(painting.get("target") or painting.get("on"))))


def _addresses(image: Json, selector: Json) -> tuple[str, ...]:
    """The image service's largest size first, since the image that a manifest names is often a small one."""
    services = (service for service in many(image.get("service")) if _id(service))
    if not (service := next(filter(_serves_images, services), None)):
        return tuple(filter(None, [_id(image)]))
    base = _id(service).removesuffix("/info.json").rstrip("/")
    named = re.fullmatch(rf"{re.escape(base)}/([^/]+)/[^/]+/([^/]+)/[^/]+", _id(image))
    stated = (named[1], named[2]) if named and named[1] != "square" else WHOLE
    region = str(selector.get("region") or stated[0]).removeprefix("xywh=")
    rotation = str(selector.get("rotation") or stated[1])
    sizes = ["max"] if re.search("image/3|ImageService3", str(service)) else ["full", "max"]
    addresses = [f"{base}/{region}/{size}/{rotation}/default.jpg" for size in sizes]
    # The named image stands in for them only if it shows the same.
    return tuple(filter(None, dict.fromkeys(addresses + [_id(image)] * ((region, rotation) == stated))))


def _serves_images(service: Json | str) -> bool:
    """Signing in and physical dimensions are services too. One that does not say what it is serves images."""
    about = [service.get(key) for key in ("type", "@type", "profile", "@context")] if isinstance(service, dict) else []
    return not any(about) or bool(re.search("image|level", str(about), re.I))
