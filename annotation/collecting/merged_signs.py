"""A campaign's palette is fixed, so participants go on naming a sign after it has been merged into another."""

from annotation.collecting import KIND
from annotation.models import Sign
from crowd.locking import locked
from crowd.models import Campaign


def note_merge(sign: Sign, into: Sign) -> None:
    campaigns = Campaign.objects.filter(project=sign.catalog.project_id, kind=KIND).order_by("pk")
    for key in campaigns.values_list("pk", flat=True):
        with locked(key) as campaign:
            palette = (each["id"] for each in campaign.options["signs"])
            merged = {str(named): into.pk for named in palette if sign_now(campaign, named) == sign.pk}
            campaign.options["merged"] = campaign.options.get("merged", {}) | merged
            campaign.save(update_fields=["options"])


def sign_now(campaign: Campaign, named: int) -> int:
    return int(campaign.options.get("merged", {}).get(str(named), named))
