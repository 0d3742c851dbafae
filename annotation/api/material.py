"""Pages, blocks, glyphs and text."""

from functools import partial
from typing import Any

from django import forms
from rest_framework import serializers

from annotation import cutting
from annotation.catalogs import catalog_named, use_as_variant
from annotation.deleting import delete_glyphs, delete_page
from annotation.forms import GlyphForm, PageForm, TableForm
from annotation.guesses import guess_signs
from annotation.models import Block, Glyph, Outline, Page
from annotation.searching import find_glyphs, find_pages
from annotation.transcribing import import_transcriptions
from glyphlab.api.endpoints import FILE, Call, endpoint, loaders, shape
from glyphlab.files import stored_picture

loaders.update(
    page=lambda project, named: project.pages,
    block=lambda project, named: Block.objects.filter(page__project=project),
    glyph=lambda project, named: Glyph.objects.filter(page__project=project),
)
PageShape = shape(Page, "id name width height split shelfmark folio rights credit canvas")
BlockShape = shape(Block, "id page position glyphs", box=serializers.ListField(child=serializers.IntegerField()))
GlyphShape = shape(
    Glyph,
    "id page block sign reading_order phonetic quality uncertain alternative infix parts",
    code=serializers.CharField(source="sign.code"),
    outlines=shape(Outline, "id current geometry shape source maker certainty item created_at")(many=True),
)

BOX = {"box": forms.JSONField(help_text="Left, top, width and height in pixels, as a list")}
CATALOG = {"catalog": forms.CharField(required=False, max_length=100, help_text="Its name. Empty for the first")}
BLOCK = (
    BOX
    | CATALOG
    | {
        "position": forms.CharField(required=False, max_length=50),
        "transcription": forms.CharField(
            required=False, max_length=10_000, help_text="Sign codes, with spaces between"
        ),
    }
)


@endpoint("GET pages/", gives=PageShape, many=True, filters="search")
def list_pages(call: Call) -> Any:
    return find_pages(call.project, call.query("search"))


@endpoint("GET pages/{page}/", gives=PageShape)
def get_page(call: Call, page: Page) -> Page:
    return page


@endpoint("PATCH pages/{page}/", PageForm, PageShape)
def change_page(call: Call, page: Page) -> Page:
    return call.form(partial(PageForm, instance=page)).save()


@endpoint("DELETE pages/{page}/", filters="confirm")
def remove_page(call: Call, page: Page) -> None:
    delete_page(page)


@endpoint("GET pages/{page}/image/", gives=FILE)
def download_page_image(call: Call, page: Page) -> Any:
    return stored_picture(page.image)


@endpoint("GET pages/{page}/blocks/", gives=BlockShape, many=True)
def list_blocks(call: Call, page: Page) -> Any:
    return page.blocks.prefetch_related("glyphs")


@endpoint(
    "POST pages/{page}/proposals/", BOX | {"like": forms.JSONField(required=False, help_text="A model block")}, dict
)
def propose_blocks(call: Call, page: Page) -> Any:
    """`boxes` that the ink suggests within a box. Nothing is saved"""
    sent = call.values()
    size = cutting.checked_box(sent["like"], page.box)[2:] if sent["like"] else None
    return {"boxes": cutting.proposed_blocks(page, cutting.checked_box(sent["box"], page.box), size)}


def _save_block(call: Call, block: Block, **now: Any) -> Block:
    sent = call.values(**now)
    words = sent["transcription"] if "transcription" in call.request.data else None
    catalog = catalog_named(call.project, sent["catalog"])
    return cutting.save_block(block, sent["box"], sent["position"], words, catalog, call.user)


@endpoint("POST pages/{page}/blocks/", BLOCK, BlockShape)
def cut_block(call: Call, page: Page) -> Block:
    return _save_block(call, Block(page=page))


@endpoint("PATCH blocks/{block}/", BLOCK, BlockShape)
def change_block(call: Call, block: Block) -> Block:
    return _save_block(call, block, box=list(block.box), position=block.position)


@endpoint("DELETE blocks/{block}/")
def remove_block(call: Call, block: Block) -> None:
    cutting.delete_block(block)


@endpoint("POST blocks/transcriptions/", TableForm.base_fields | CATALOG, dict)
def transcribe_from_spreadsheet(call: Call) -> Any:
    sent = call.values()
    return import_transcriptions(
        catalog_named(call.project, sent["catalog"]), sent["file"].name, sent["file"].read(), call.user
    )


@endpoint("POST pages/{page}/glyphs/", BOX | CATALOG | {"code": forms.CharField(max_length=200)}, GlyphShape)
def cut_glyph(call: Call, page: Page) -> Glyph:
    sent = call.values()
    box, catalog = cutting.checked_box(sent["box"], page.box), catalog_named(call.project, sent["catalog"])
    return cutting.cut_glyph(page, box, cutting.sign_for(catalog, sent["code"]), call.user)


@endpoint("POST pages/{page}/guesses/", BOX, dict)
def guess_sign(call: Call, page: Page) -> Any:
    """The IDs of the latest run's five likeliest `signs` for a box"""
    return {"signs": guess_signs(page, cutting.checked_box(call.values()["box"], page.box))}


@endpoint("GET glyphs/", gives=GlyphShape, many=True, filters="search")
def list_glyphs(call: Call) -> Any:
    return find_glyphs(call.project, call.query("search")).order_by("pk").prefetch_related("outlines", "sign")


@endpoint("GET glyphs/{glyph}/", gives=GlyphShape)
def get_glyph(call: Call, glyph: Glyph) -> Glyph:
    return glyph


@endpoint("PATCH glyphs/{glyph}/", GlyphForm, GlyphShape)
def change_glyph(call: Call, glyph: Glyph) -> Glyph:
    return call.form(partial(GlyphForm, instance=glyph), code=glyph.sign.code).apply(call.user)


@endpoint("DELETE glyphs/{glyph}/", filters="confirm")
def remove_glyph(call: Call, glyph: Glyph) -> None:
    delete_glyphs(glyph.page, Glyph.objects.filter(pk=glyph.pk))


@endpoint("POST glyphs/{glyph}/outlines/", {"geometry": forms.CharField(help_text="WKT, in page pixels")}, GlyphShape)
def outline_glyph(call: Call, glyph: Glyph) -> Glyph:
    cutting.outline_glyph(glyph, cutting.region_in(call.values()["geometry"], glyph.page.box), call.user)
    return glyph


@endpoint("POST glyphs/{glyph}/variant/")
def use_glyph_as_variant(call: Call, glyph: Glyph) -> None:
    use_as_variant(glyph)
