"""IIIF manifests, Presentation 2 and 3: each canvas's image, with its rights and attribution."""

import html
import re
from typing import Any

from annotation.formats.documents import Document
from annotation.formats.records import Json, PageRecord, text
from glyphlab.errors import Refusal

NAME = "IIIF"
SHELFMARKS = ("shelfmark", "shelf mark", "call number", "signatur", "cote", "segnatura", "signatura", "classmark")


def _kind(thing: Json) -> str:
    return str(thing.get("type") or thing.get("@type")).rpartition(":")[2]


def _id(thing: Json) -> str:
    return text(thing.get("id") or thing["@id"])


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and _kind(content) in ("Manifest", "Collection")


def _words(value: Any) -> str:
    """A label or statement in any of its forms, in English where there is a choice, and without its HTML."""
    values = _many(value)
    if isinstance(value, dict) and not {"@value", "@id"} & value.keys():
        values = _many(value.get("en") or value.get("none") or next(iter(value.values()), []))
    values = [v for v in values if isinstance(v, dict) and v.get("@language") == "en"] or values
    joined = "; ".join(str(v.get("@value") or v.get("@id", "") if isinstance(v, dict) else v)[:5000] for v in values)
    return text(" ".join(html.unescape(re.sub(r"<[^<>]*>", " ", joined)).split()))


def _terms(thing: Json) -> dict[str, str]:
    providers = [_words(provider.get("label")) for provider in _many(thing.get("provider"))]
    statement = _words(thing.get("attribution") or (thing.get("requiredStatement") or {}).get("value"))
    terms = {
        "rights": _words(thing.get("rights") or thing.get("license")),
        "credit": "; ".join(dict.fromkeys(filter(None, [*providers, statement]))),
    }
    return {key: value for key, value in terms.items() if value}


def read(document: Document) -> None:
    manifest = document.content
    if _kind(manifest) == "Collection":
        members = [_id(member) for key in ("items", "manifests", "members") for member in _many(manifest.get(key))]
        raise Refusal(
            f"it is a collection. Import one of its {len(members):,} manifests, such as {''.join(members[:1])}"
        )
    title = _words(manifest.get("label"))
    facts = {_words(fact.get("label")).casefold(): fact.get("value") for fact in _many(manifest.get("metadata"))}
    shelfmark = next((_words(facts[key]) for key in SHELFMARKS if key in facts), title)
    canvases = manifest["items"] if "items" in manifest else _many(manifest["sequences"])[0]["canvases"]
    for number, canvas in enumerate(canvases, start=1):
        with document.collection.attempt(f"{document.name}, canvas {number}"):
            if not (images := _images(canvas)):
                raise Refusal("it has no image")
            image, *others = images
            document.leave_out("further images on a canvas that has several", len(others))
            label = _words(canvas.get("label"))
            folio = label if label.strip("- ") else str(number)
            size = {"width": int(canvas.get("width") or 0), "height": int(canvas.get("height") or 0)}
            page = PageRecord(
                f"{title[:80] or 'Canvas'}, {folio}",
                citation={"shelfmark": shelfmark, "folio": folio} | _terms(manifest) | _terms(canvas) | _terms(image),
                canvas={"id": _id(canvas), "manifest": _id(manifest), "number": number, **size},
                addresses=_addresses(image),
            )
            document.collection.pages.append(page)


def _images(canvas: Json) -> list[Json]:
    paintings = _many(canvas.get("images")) + [
        a for page in _many(canvas.get("items")) for a in _many(page.get("items"))
    ]
    images = []
    for body in (body for painting in paintings for body in _many(painting.get("resource") or painting.get("body"))):
        for choice in _many(body.get("default")) + _many(body.get("items") or body.get("item")) or [body]:
            if isinstance(choice, dict) and isinstance(image := choice.get("source") or choice.get("full"), dict):
                choice = image
            if isinstance(choice, dict) and _kind(choice) in ("Image", "None"):
                images.append(choice)
    return images


def _addresses(image: Json) -> tuple[str, ...]:
    """The image service's largest size first, since the image that a manifest names is often a small one."""
    addresses = []
    for service in _many(image.get("service"))[:1]:
        third = _kind(service) == "ImageService3" or "image/3" in str(service.get("@context"))
        sizes = ["max"] if third else ["full", "max"]
        addresses = [f"{_id(service).removesuffix('/info.json').rstrip('/')}/full/{s}/0/default.jpg" for s in sizes]
    return tuple(dict.fromkeys([*addresses, _id(image)]))
