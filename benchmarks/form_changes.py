"""What to send to the dashboard's forms. Those that are not listed get an empty post."""

import json

from addresses import Examples
from api_changes import Body, bodies

from annotation.models import Sign
from crowd.forms import SettingsForm
from crowd.models import Campaign, Item
from training.engine.handwriting.recipes import TextRecipe
from training.engine.presets import PRESETS


def forms(examples: Examples) -> dict[str, list[Body]]:
    """By method and the end of the route. Each is timed."""
    api, value, (outlining, _rating, collecting) = bodies(examples), examples.by_name, examples.by_campaign
    campaign, other = Campaign.objects.get(pk=outlining["campaign"][0]), Sign.objects.get(pk=value["other"][0])
    settings = {field.name: field.value() for field in SettingsForm(campaign)} | campaign.options
    rings = json.dumps([[{"points": [[2, 2], [30, 2], [30, 30]], "hole": False}]])
    [picture], [plan], box = api["POST imports/"], api["POST rating-campaigns/"], json.dumps([10, 10, 90, 90])
    plan = plan | {"signs": 10, "glyphs": 10, "raters": 10, "parts": "both", "pay": 0}
    agreed = list(campaign.items.filter(state=Item.State.AGREED).values_list("pk", flat=True)[:36])
    cuts = {"cuts": json.dumps(api["POST collection-campaigns/<campaign>/items/<item>/question/"][0]["cuts"])}

    def actions(*names: str, **more: object) -> list[Body]:
        return [{"action": name, **more} for name in names]

    sent: dict[str, list[Body]] = {
        "<project>/settings/": [{"name": "Renamed"}, {"delete": ""}],
        "members/": [*actions("invite", role="viewer"), *actions("token", name="Another")],
        "act/": actions("pause", "launch", "close", "clone", "delete"),
        "<campaign>/settings/": [
            {"name": "Renamed"} | settings | {"name": "Renamed"},
            {"min_accuracy": 0} | settings | {"min_accuracy": 0.95},
        ],
        "participants/<pk>/": actions("stop", "erase"),
        "/import/": [picture],
        "/export/": [{"format": "coco"}],
        "/pages/": [{"split": "test", "page": value["page"]}],
        "pages/<pk>/": [{"folio": "1r"}, {"delete": ""}],
        "pages/<pk>/blocks/": [*actions("save", box=box, text=other.code), *actions("propose", box="[0, 0, 600, 600]")],
        "pages/<pk>/glyphs/": actions("save", "guess", box=box, text=other.code),
        "pages/<pk>/text/": [{"box": box, "text": "a line"}],
        "catalogs/": [*actions("add", code="new"), *actions("import", catalog="Another", **picture)],
        "/signs/<pk>/": actions("save", "split", code="new", glyph=list(range(1, 61)))
        + actions("merge", "delete", code=other.code),
        "/glyphs/<pk>/": [{"code": other.code}, *actions("variant", "delete")],
        "draw/": [{"drawings": rings}],
        "draw/<item>/": [{"drawings": rings}],
        "outline-campaigns/new/": [{"name": "More", "catalog": other.catalog_id, "preset": "large", "min_quality": 0}],
        "collection-campaigns/": [{"name": "More", "unit": "blocks"}],
        "collecting/review/": [*actions("validated"), *actions("reject", item=collecting["item"][:1])],
        "collecting/review/<item>/": [cuts],
        "collecting/questions/<item>/": [cuts],
        "questions/": [{"count": 12}],
        "<campaign>/questions/<item>/": [{"drawings": rings}],
        "<campaign>/review/": [{"least": 0}, *actions("accept", "reject", "more", item=agreed)],
        "<campaign>/review/<item>/": [{"drawings": rings}, *actions("accept", "reject")],
        "/datasets/": [{"name": "More"}],
        "datasets/<pk>/": [{"seed": 0, "recipes": "default"}],
        "datasets/<pk>/recipe/": [{"launch": "", "seed": 0, **vars(PRESETS["default"].recipe)}],
        "datasets/<pk>/grid/": [{"launch": "", "seeds": 1, **api["POST datasets/<dataset>/grids/"][0]}],
        "datasets/text/": [{"name": "More", "paragraph_lines": 2}],
        "datasets/text/<pk>/": [{"preset": "default"}],
        "text/<pk>/recipe/": [{"launch": "", "seed": 0, **vars(TextRecipe())}],
        "doubts/": [{"prediction": value["prediction"][0]}],
        "predict/": [{"images": picture["file"]}],
        "use/": [{"images": picture["file"]}],
        "use/project/": [{"format": "text"}],
        "remedy/": [{"source": "5a"}],
        "correct/": [{"text": "a line"}],
        "parts/glyphs/<pk>/": [{"drawings": rings}],
        "parts/variants/<pk>/": [{"drawings": rings}],
        "parts/signs/<pk>/": [{"description": "A hook"}],
        "find/": api["POST heatmaps/searches/"],
        "check/": [api["POST heatmaps/checks/"][0] | {"sure": 90}],
        "maps/": api["POST /maps/"],
        "rating-campaigns/new/": [plan],
        "rating-questions/<item>/": api["POST rating-campaigns/<campaign>/items/<item>/question/"],
    }
    return {
        f"POST {end}": [{k: v for k, v in body.items() if v is not None} for body in each] for end, each in sent.items()
    }
