"""What to send to the API's calls that change something. Those that are not listed get an empty object."""

import io
from typing import Any

from addresses import Examples
from PIL import Image

from annotation.images import to_png
from annotation.models import Sign
from crowd.models import Item

Body = dict[str, Any]


def upload(name: str, content: bytes) -> io.BytesIO:
    file = io.BytesIO(content)
    file.name = name
    return file


def bodies(examples: Examples) -> dict[str, list[Body]]:
    """By method and the end of the route. Each body is timed."""
    value, (outlining, _rating, collecting) = examples.by_name, examples.by_campaign
    code, runs = Sign.objects.get(pk=value["other"][0]).code, value["run"][:1] + value["second"]
    item, question = (Item.objects.get(pk=outlining[name][0]) for name in ("item", "question"))
    drawn = {"outlines": [mark["outline"] for mark in item.result["marks"]]}
    box, square = {"box": [10, 10, 90, 90]}, "POLYGON((10 10, 60 10, 60 60, 10 60, 10 10))"
    cuts = {"cuts": [{"sign": 1, "box": [2, 2, 12, 12]}]}
    picture = {"file": upload("glyph.png", to_png(Image.effect_noise((64, 64), 50)))}
    plan = {"name": "More", "runs": runs, "methods": ["grad-cam"]}
    right = {"role": "hidden", "first_from": 1, "first_to": 3, "second_from": 5, "second_to": 7}
    right |= {"vote_from": -2, "vote_to": -1}
    return {
        "POST /v1/projects/": [{"name": "Another"}],
        "POST tokens/": [{"name": "Another"}],
        "POST <campaign>/preview/": [{"item": item.pk, "answer": {"marks": [{"missing": True}]}}],
        "POST invitations/": [{"role": "viewer"}],
        "PATCH campaigns/<campaign>/": [{"name": "Renamed"}, {"min_accuracy": 0.69}, {"min_accuracy": 0.95}],
        "POST <campaign>/actions/": [{"action": action} for action in ("pause", "launch", "close", "clone")],
        "POST participants/<participant>/": [{"action": "stop"}, {"action": "erase"}],
        "POST <campaign>/questions/": [{"count": 2}],
        "PUT outline-campaigns/<campaign>/questions/<question>/": [{"outlines": [question.truth[0]["outline"]]}],
        "POST outline-campaigns/<campaign>/items/<item>/question/": [drawn | {"role": "quiz"}],
        "POST outline-campaigns/<campaign>/items/<item>/correction/": [drawn],
        "POST outline-campaigns/<campaign>/review/": [
            {"decision": d, "items": [item.pk]} for d in ("accept", "reject")
        ],
        "POST review/agreed/": [{"least": 0}],
        "POST outline-campaigns/": [{"name": "More", "preset": "large"}],
        "PUT collection-campaigns/<campaign>/questions/<question>/": [cuts],
        "POST collection-campaigns/<campaign>/items/<item>/question/": [cuts],
        "POST collection-campaigns/<campaign>/items/<item>/correction/": [cuts],
        "POST collection-campaigns/<campaign>/review/": [{"decision": "reject", "items": collecting["item"][:1]}],
        "POST rating-campaigns/": [plan],
        "POST rating-campaigns/outlook/": [plan],
        "POST rating-campaigns/<campaign>/items/<item>/question/": [right],
        "POST imports/": [picture],
        "POST exports/": [{"format": "coco"}],
        "POST catalogs/": [picture | {"catalog": "Another"}],
        "POST catalogs/mapping/": [
            {
                "file": upload(
                    "pairs.csv", b"catalog,sign,other_catalog,other_sign\n" + f"Signs,{code},Spare,spare".encode()
                )
            }
        ],
        "POST /signs/": [{"code": "new"}],
        "POST signs/<sign>/split/": [{"code": "new", "glyphs": list(range(1, 200))}],
        "POST signs/<sign>/variants/": [picture],
        "POST pages/<page>/proposals/": [{"box": [0, 0, 600, 600]}],
        "POST pages/<page>/blocks/": [box | {"transcription": code}],
        "POST pages/<page>/glyphs/": [box | {"code": code}],
        "POST pages/<page>/guesses/": [box],
        "POST pages/<page>/text/": [{"geometry": square}],
        "POST pages/<page>/lines/": [{"geometry": square, "text": "a line"}],
        "POST blocks/transcriptions/": [
            {
                "file": upload(
                    "blocks.csv", f"page,block,signs,left,top,width,height\nSpare,Z9,{code},0,0,40,40".encode()
                )
            }
        ],
        "POST glyphs/<glyph>/outlines/": [{"geometry": square}],
        "POST text-runs/<text_run>/predict/": [picture],
        "POST diagnosis/remedy/": [{"source": "5a"}],
        "POST runs/<run>/predict/": [picture],
        "POST datasets/<dataset>/grids/": [{"models": ["residual"], "strategies": ["scratch"], "settings": ["quick"]}],
        "POST /heatmaps/": [{"runs": runs}],
        "POST heatmaps/searches/": [{"run": runs[0], "sign": code, "where": "block-1"}],
        "POST heatmaps/checks/": [{"runs": runs, "campaign": outlining["campaign"][0]}],
        "POST /maps/": [{"source": f"run-{runs[0]}"}],
    }
