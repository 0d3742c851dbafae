"""Deleting material, unless a campaign or a dataset rests on it. Where it holds the crowd's work, that asks first."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import router, transaction
from django.db.models import Model, ProtectedError, Q, QuerySet, RestrictedError
from django.db.models.deletion import Collector

from annotation import collecting, outlining
from annotation.collecting.merged_signs import sign_now
from annotation.models import Glyph, Outline, Page, Sign
from crowd.models import Campaign, Item
from glyphlab import files
from glyphlab.confirming import ask_first
from glyphlab.deleting import SHARED_FILES
from glyphlab.errors import Refusal
from glyphlab.templatetags.dashboard import counted


def pinned(rows: QuerySet[Any]) -> bool:
    """Whether deleting them would take rows of a higher app along, as a dataset's samples."""
    collector = Collector(router.db_for_write(rows.model), origin=rows)
    try:
        collector.collect(rows)
    except (ProtectedError, RestrictedError):
        return True
    models: list[type[Model]] = [*collector.data, *(found.model for found in collector.fast_deletes if found.exists())]
    return any(model._meta.app_label != "annotation" for model in models)


@transaction.atomic
def delete_glyphs(page: Page, glyphs: QuerySet[Glyph], ask: bool = True) -> None:
    _require_unused(page, glyphs)
    if ask and (paid := _crowd_work(glyphs)):
        ask_first("Remove the glyph", paid)
    glyphs.delete()


def _crowd_work(glyphs: QuerySet[Glyph]) -> list[str]:
    drawn = Outline.objects.filter(glyph__in=glyphs, source=Outline.Source.CROWD).count()
    return [f"{counted(drawn, 'outline')} that participants drew"] if drawn else []


def _outline_items(page: Page) -> QuerySet[Item]:
    """An item's subject is one of its glyphs. Unlike its page, that has an index."""
    return Item.objects.filter(subject__in=page.glyphs.values("pk"), campaign__kind=outlining.KIND)


def _collections(project: int) -> list[Campaign]:
    return list(Campaign.objects.filter(project=project, kind=collecting.KIND))


def _require_unused(page: Page, glyphs: QuerySet[Glyph]) -> None:
    if not (keys := set(glyphs.values_list("pk", flat=True))):
        return
    asked = _outline_items(page).values_list("data", flat=True)
    if any(target["glyph"] in keys for data in asked for target in data["targets"]):
        raise Refusal("An outline campaign asks about that glyph, so it cannot be removed. You can change its sign.")
    if pinned(glyphs):
        raise Refusal("A dataset or a run holds that glyph, so it cannot be removed. You can change its sign.")


@transaction.atomic
def delete_page(page: Page) -> None:
    collected = Item.objects.filter(campaign__in=_collections(page.project_id), data__page=page.pk)
    if _outline_items(page).exists() or collected.exists():
        raise Refusal("A campaign asks about this page, so it cannot be removed. Delete the campaign first.")
    _require_unused(page, page.glyphs.all())
    if paid := _crowd_work(page.glyphs.all()):
        ask_first(f"Remove the page “{page.name}”", [counted(page.glyphs.count(), "glyph"), *paid])
    page.delete()
    transaction.on_commit(lambda: _delete_files(page), robust=True)


def _delete_files(page: Page) -> None:
    """Those that no other page has. A PDF's pages share their original, and a rehearsal shares all its source's."""
    fields = SHARED_FILES["annotation.Page"]
    names = {getattr(page, field) for field in fields} - {""}
    sharing = Page.objects.filter(Q(*((f"{field}__in", names) for field in fields), _connector=Q.OR))
    names -= {name for row in sharing.values_list(*fields) for name in row}
    for name in names:
        (files.remove_folder if name == page.tiles else default_storage.delete)(name)


@transaction.atomic
def delete_sign(sign: Sign) -> None:
    if pinned(row := Sign.objects.filter(pk=sign.pk)):
        raise Refusal(f"{sign} has glyphs, or is in a dataset. Merge it into another sign instead.")
    if named := sum(
        sign_now(campaign, cut["sign"]) == sign.pk
        for campaign in _collections(sign.catalog.project_id)
        for result in campaign.items.filter(result__has_key="cuts").values_list("result", flat=True)
        for cut in result["cuts"]
    ):
        goes = [f"the name that participants gave to {counted(named, 'collected glyph')}"]
        ask_first(f"Remove the sign {sign}", goes, "You would have to name each again in order to accept it.")
    row.delete()
