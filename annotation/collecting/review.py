"""A researcher's decisions on what was collected. Only accepted cuts become glyphs."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import F
from django.urls import reverse

from annotation.collecting.merged_signs import sign_now
from annotation.cutting import cut_glyph
from annotation.deleting import delete_glyphs
from annotation.geometry import Box
from annotation.models import Glyph, Outline, Sign
from crowd.kinds import Json
from crowd.locking import locked
from crowd.models import Campaign, Item, Judgment
from glyphlab.errors import Refusal
from glyphlab.jobs.steps import Step
from glyphlab.models import User
from glyphlab.progress import Progress, tracked
from glyphlab.templatetags.dashboard import counted

ITEMS_AT_ONCE = 20


def accept(campaign: Campaign, item_ids: Sequence[int], user: User | None, correction: list[Json] | None = None) -> int:
    """Returns how many items had something to accept. `correction` takes the place of the participants' cuts."""
    accepted = 0
    for pk in item_ids:
        with locked(campaign.pk) as now:  # an item at a time, as participants wait meanwhile
            item = now.items.filter(pk=pk, role=Item.Role.WORK).first()
            if not item or (correction is None and (not item.result or item.state in ("open", "accepted"))):
                continue
            if correction is not None:
                item.result = {"cuts": correction, "source": Outline.Source.RESEARCHER}
            _adopt(item, user)
            item.state, item.needed, item.flag = Item.State.ACCEPTED, item.taken, ""
            item.save(update_fields=["result", "state", "needed", "flag"])
            accepted += 1
    return accepted


def _validated(campaign: int) -> list[int]:
    agreed = Item.objects.filter(campaign=campaign, role=Item.Role.WORK, state=Item.State.AGREED)
    return list(agreed.values_list("pk", flat=True))


def acceptance(campaign: Campaign, user: User) -> Step:
    arguments, large = {"campaign": campaign.pk, "user": user.pk}, len(_validated(campaign.pk)) > ITEMS_AT_ONCE
    return Step(campaign.project, f"Accept the validated glyphs of “{campaign}”", accept_validated, arguments, large)


def accept_validated(progress: Progress, campaign: int, user: int) -> Json:
    row, accepter, accepted = Campaign.objects.get(pk=campaign), User.objects.filter(pk=user).first(), 0
    refusals: Counter[str] = Counter()
    for key in tracked(_validated(campaign), progress, "Accepting"):
        try:
            with locked(campaign):
                if row.items.filter(pk=key, state=Item.State.AGREED).exists():  # or it was rejected meanwhile
                    accepted += accept(row, [key], accepter)
        except Refusal as refusal:  # which is no reason to hold back the rest
            refusals[str(refusal)] += 1
    url = reverse("annotation:collection-review", args=[row.project.slug, campaign])
    left = "".join(f" Left {counted(count, 'item')}: {why}" for why, count in refusals.most_common(5))
    return {"accepted": accepted, "url": url, "message": f"Accepted {counted(accepted, 'item')}.{left}"}


def reject(campaign: Campaign, item_ids: Sequence[int]) -> None:
    """Glyphs that had been accepted from such an item are taken back."""
    with locked(campaign.pk):
        items = campaign.items.filter(pk__in=item_ids, role=Item.Role.WORK)
        for item in items:
            _take_back(list(item.outlines.all()))
        items.update(state=Item.State.REJECTED, needed=F("taken"))


def _adopt(item: Item, user: User | None) -> None:
    project = item.campaign.project
    if not (page := project.pages.filter(pk=item.data["page"]).first()):
        raise Refusal("That item's page is no longer there.")
    simulated = item.judgments.filter(standing=Judgment.Standing.COUNTED).exclude(participant__simulated="").exists()
    source = item.result.get("source", Outline.Source.SIMULATED if simulated else Outline.Source.CROWD)
    certainty = None if "source" in item.result else item.certainty
    earlier = {(o.glyph.sign_id, o.region.bounds): o for o in item.outlines.select_related("glyph")}
    for cut in item.result["cuts"]:
        if not (sign := Sign.objects.filter(pk=sign_now(item.campaign, cut["sign"]), catalog__project=project).first()):
            raise Refusal(f"The sign {cut['code']} was removed. Open the item and choose another.")
        if not earlier.pop((sign.pk, Box(*cut["box"]).corners), None):
            cut_glyph(page, Box(*cut["box"]), sign, user, source=source, item=item, certainty=certainty)
    _take_back(list(earlier.values()))


def _take_back(outlines: list[Outline]) -> None:
    for outline in (outline for outline in outlines if outline.current):  # what was redrawn since stays
        if outline.glyph.reading_order is None:
            delete_glyphs(outline.glyph.page, Glyph.objects.filter(pk=outline.glyph_id), ask=False)  # the cuts stay
        else:  # it was transcribed before it was cut
            Outline.objects.filter(pk=outline.pk).update(current=False, item=None)
