"""W3C Web Annotations on IIIF canvases, with a Presentation 3 manifest that ties them to the images."""

from pathlib import Path
from urllib.parse import quote

import orjson
import shapely

from annotation.formats.details import details_of
from annotation.formats.exports import Export
from annotation.formats.records import Json, PageRecord
from annotation.geometry import Box, Region, box_round, svg_path

CONTEXT = "http://iiif.io/api/presentation/3/context.json"


def write(export: Export, folder: Path) -> None:
    """A page that came from a library keeps its canvas, so the annotations also fit the library's own manifest."""
    base, canvases = export.published_at.rstrip("/"), []
    (folder / "annotations").mkdir()
    for number, page in enumerate(export.pages(folder, "images/", keeps_text=True), start=1):
        canvas = _canvas(page, f"{base}/canvases/{number}", f"{base}/images/{quote(page.file)}")
        address, items = f"{base}/annotations/{number}.json", []
        for glyph, region in export.outlined(page):
            details = details_of(glyph, page, export.links)
            item = _annotation(details.pop("link"), "tagging", glyph.sign, region, page, canvas)
            described = "; ".join(f"{key}: {value}" for key, value in details.items() if key not in ("block", "parts"))
            item["body"].append({"type": "TextualBody", "purpose": "describing", "value": described})
            items.append(item | {"creator": {"name": glyph.maker or glyph.source}})
        for record in page.texts:
            for words, region in [(line.text, line.region) for line in record.lines] or [(record.text, record.region)]:
                if words:
                    name = f"{address}#text{len(items)}"
                    items.append(_annotation(name, "supplementing", words, region, page, canvas))
                else:
                    export.left_out["lines and regions that have no text yet"] += 1
        contexts = ["http://www.w3.org/ns/anno.jsonld", CONTEXT]
        listing = {"@context": contexts, "id": address, "type": "AnnotationPage", "items": items}
        (folder / "annotations" / f"{number}.json").write_bytes(orjson.dumps(listing))
        canvases.append(canvas | {"annotations": [{"id": address, "type": "AnnotationPage"}]})
    manifest = {"@context": CONTEXT, "id": f"{base}/manifest.json", "type": "Manifest"}
    manifest |= {"label": {"none": [export.description]}, "items": canvases}  # type: ignore[dict-item]
    (folder / "manifest.json").write_bytes(orjson.dumps(manifest))


def _canvas(page: PageRecord, address: str, image: str) -> Json:
    (width, height), known = page.size or (1, 1), page.canvas or {}
    body = {"id": image, "type": "Image", "width": width, "height": height}
    painting = {"id": f"{address}/image", "type": "Annotation", "motivation": "painting", "body": body}
    canvas = {
        "id": known.get("id", address),
        "type": "Canvas",
        "label": {"none": [page.citation.get("folio") or page.file]},
        "width": known.get("width") or width,
        "height": known.get("height") or height,
        "metadata": [{"label": {"en": [key]}, "value": {"none": [value]}} for key, value in page.citation.items()],
        "items": [
            {
                "id": f"{address}/page",
                "type": "AnnotationPage",
                "items": [painting | {"target": known.get("id", address)}],
            }
        ],
    }
    if terms := [page.citation[key] for key in ("credit", "rights") if key in page.citation]:
        canvas["requiredStatement"] = {"label": {"en": ["Attribution"]}, "value": {"none": terms}}
    return canvas


def _annotation(address: str, motivation: str, words: str, region: Region, page: PageRecord, canvas: Json) -> Json:
    width, height = page.size or (1, 1)
    if (canvas["width"], canvas["height"]) != (width, height):
        region = shapely.transform(region, lambda xy: xy * (canvas["width"] / width, canvas["height"] / height))
    box = box_round(region, Box(0, 0, canvas["width"], canvas["height"]))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><path fill-rule="evenodd" d="{svg_path(region)}"/></svg>'
    fragment = {"conformsTo": "http://www.w3.org/TR/media-frags/", "value": "xywh={},{},{},{}".format(*box)}
    source: Json = {"id": canvas["id"], "type": "Canvas"}
    if page.canvas:
        source["partOf"] = [{"id": page.canvas["manifest"], "type": "Manifest"}]
    return {
        "id": address,
        "type": "Annotation",
        "motivation": motivation,
        "body": [{"type": "TextualBody", "purpose": motivation, "value": words, "format": "text/plain"}],
        "target": {
            "type": "SpecificResource",
            "source": source,
            "selector": [{"type": "FragmentSelector", **fragment}, {"type": "SvgSelector", "value": svg}],
        },
    }
