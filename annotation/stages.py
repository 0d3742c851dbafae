"""The first three stages of a project's loop."""

from django.urls import reverse

from annotation.models import Glyph, Sign, TextRegion
from annotation.outlining import KIND
from annotation.text_lines import is_about_glyphs, lines_of
from crowd.models import Item
from crowd.progress import campaign_standing, item_counts
from crowd.redundancy import AWAITING_REVIEW
from glyphlab.models import Project
from glyphlab.stages import Stage, Standing, register_stage
from glyphlab.templatetags.dashboard import counted


def register() -> None:
    material = {name: f"annotation:{name.lower()}" for name in ("Import", "Pages", "Signs", "Glyphs", "Export")}
    campaigns = {"Outline campaigns": "annotation:campaigns", "Collection campaigns": "annotation:collections"}
    register_stage(Stage(10, "Bring in scans", _material, material))
    register_stage(Stage(20, "Have a crowd outline the glyphs", _outlining, campaigns, is_about_glyphs))
    register_stage(Stage(30, "Review the outlines", _review, {}, is_about_glyphs))


def _material(project: Project) -> Standing:
    upload = reverse("annotation:import", args=[project.slug])
    pages, glyphs = project.pages.count(), Glyph.objects.filter(sign__catalog__project=project).count()
    if not pages:
        return Standing(
            "ready", "Upload scans, a PDF or another tool's export, or give a library's IIIF link.", "Import", upload
        )
    if not is_about_glyphs(project):
        return _text(project, pages)
    if not glyphs:
        first = reverse("annotation:cut-blocks", args=[project.slug, project.pages.earliest("pk").pk])
        summary = f"{counted(pages, 'page')}, but no glyphs yet. For running text, use a page's tab “Transcribe lines”."
        return Standing("under way", summary, "Cut a page into blocks", first)
    signs = Sign.objects.filter(catalog__project=project).count()
    text = f", and {counted(lines, 'line')} of text" if (lines := lines_of(project).count()) else ""
    summary = f"{counted(pages, 'page')}, with {counted(glyphs, 'glyph')} of {counted(signs, 'sign')}{text}."
    return Standing("done", summary, "Browse the pages", reverse("annotation:pages", args=[project.slug]))


def _text(project: Project, pages: int) -> Standing:
    lines, regions = lines_of(project), TextRegion.objects.filter(page__project=project)
    typed, whole = lines.exclude(text="").count(), regions.exclude(text="").count()
    amounts = [counted(typed, "transcribed line")] * bool(typed or not whole)
    amounts += [f"{counted(whole, 'region')} transcribed as a whole"] * bool(whole)
    summary = f"{counted(pages, 'page')}, with {' and '.join(amounts)}."
    if waiting := lines.filter(text="").values_list("region__page", flat=True).first():
        summary += f" {counted(lines.count() - typed, 'line')} still to type."
    elif typed + whole:
        return Standing("done", summary, "Browse the pages", reverse("annotation:pages", args=[project.slug]))
    editor = reverse("annotation:text", args=[project.slug, waiting or regions.earliest("pk").page_id])
    return Standing("done" if typed + whole else "under way", summary, "Transcribe lines", editor)


def _outlining(project: Project) -> Standing:
    campaign = project.campaigns.filter(kind=KIND).order_by("pk").last()
    if not campaign:
        if not Glyph.objects.filter(sign__catalog__project=project).exists():
            return Standing("waiting", "Participants pass a quiz, then draw round each glyph.")
        summary = "Participants pass a quiz, then draw round each glyph. Skip this if your outlines are good already."
        return Standing("ready", summary, "Start a campaign", reverse("annotation:new-campaign", args=[project.slug]))
    return campaign_standing(campaign)


def _review(project: Project) -> Standing:
    campaigns = list(project.campaigns.filter(kind=KIND).order_by("-pk"))
    items = item_counts(*campaigns)
    accepted, rejected = items.by_state[Item.State.ACCEPTED], items.by_state[Item.State.REJECTED]
    if not items.to_review and not accepted + rejected:
        return Standing("waiting", "Judgments fuse into one outline for each glyph, which you accept or reject.")
    waiting = (c for c in campaigns if c.items.filter(role=Item.Role.WORK, state__in=AWAITING_REVIEW).exists())
    url = reverse("annotation:review", args=[project.slug, next(waiting, campaigns[0]).pk])
    summary = f"{accepted:,} accepted, {rejected:,} rejected, {items.to_review:,} waiting for you."
    if items.to_review:
        return Standing("under way" if accepted + rejected else "ready", summary, "Review", url)
    return Standing("done", summary, "See the decisions", url)
