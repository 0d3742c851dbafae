"""The last stages of a project's loop."""

from django.urls import reverse

from annotation.text_lines import is_about_glyphs
from crowd.progress import campaign_standing
from glyphlab.models import Project
from glyphlab.stages import Stage, Standing, register_stage
from glyphlab.templatetags.dashboard import counted
from training.handwriting.runs import text_runs
from training.handwriting.selecting import transcribed_regions
from training.runs import trained, trained_networks
from visual.models import Diagnosis, Heatmap
from visual.rating import KIND


def register() -> None:
    heatmaps, campaigns = (
        {"Heatmaps": "visual:heatmaps", "Glyph maps": "visual:maps"},
        {"Rating campaigns": "visual:campaigns"},
    )
    register_stage(Stage(58, "See why it fails", _diagnosis, {}, lambda project: transcribed_regions(project).exists()))
    register_stage(Stage(60, "See where they look", _heatmaps, heatmaps, is_about_glyphs))
    register_stage(Stage(70, "Have raters judge the heatmaps", _rating, campaigns, is_about_glyphs))
    register_stage(Stage(80, "Read the report", _report, {}, is_about_glyphs))


def _diagnosis(project: Project) -> Standing:
    purpose = "Heatmaps and nine questions lead from a recogniser's errors to what you can change."
    if not (run := trained(text_runs(project)).defer("epochs").first()):
        return Standing("waiting", purpose)
    url = reverse("visual:diagnosis", args=[project.slug, run.pk])
    if Diagnosis.objects.filter(run=run).exists():
        return Standing("done", purpose, "See the diagnosis", url)
    return Standing("ready", purpose, "Diagnose", url)


def _heatmaps(project: Project) -> Standing:
    purpose, url = (
        "A heatmap shows which strokes a classifier relied on.",
        reverse("visual:heatmaps", args=[project.slug]),
    )
    if count := Heatmap.objects.filter(run__dataset__project=project).count():
        return Standing("done", f"{counted(count, 'heatmap')}.", "See the heatmaps", url)
    return (
        Standing("ready", purpose, "Render heatmaps", url)
        if trained_networks(project).exists()
        else Standing("waiting", purpose)
    )


def _rating(project: Project) -> Standing:
    if campaign := project.campaigns.filter(kind=KIND).order_by("pk").last():
        return campaign_standing(campaign)
    purpose = "Raters compare the heatmaps of runs or methods, never knowing which is which."
    if not trained_networks(project).exists():
        return Standing("waiting", f"{purpose} It takes a trained network.")
    return Standing("ready", purpose, "Start a campaign", reverse("visual:new-campaign", args=[project.slug]))


def _report(project: Project) -> Standing:
    campaign = project.campaigns.filter(kind=KIND, items__judged__gt=0).order_by("-pk").first()
    if not campaign:
        return Standing("waiting", "Which model looks at the right strokes, in plain words and with statistics.")
    url = reverse("visual:report", args=[project.slug, campaign.pk])
    return Standing("done", "Which model looks at the right strokes, from the ratings so far.", "Read the report", url)
