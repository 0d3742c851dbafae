"""The last three stages of a project's loop."""

from django.urls import reverse

from crowd.progress import campaign_standing
from glyphlab.models import Project
from glyphlab.stages import Stage, Standing, register_stage
from glyphlab.templatetags.dashboard import counted
from visual.heatmaps import runs_to_explain
from visual.models import Heatmap
from visual.rating import KIND


def register() -> None:
    register_stage(
        Stage(60, "See where they look", _heatmaps, {"Heatmaps": "visual:heatmaps", "Glyph maps": "visual:maps"})
    )
    register_stage(Stage(70, "Have raters judge the heatmaps", _rating, {"Rating campaigns": "visual:campaigns"}))
    register_stage(Stage(80, "Read the report", _report, {}))


def _heatmaps(project: Project) -> Standing:
    purpose, url = (
        "A heatmap shows which strokes a classifier relied on.",
        reverse("visual:heatmaps", args=[project.slug]),
    )
    if count := Heatmap.objects.filter(run__dataset__project=project).count():
        return Standing("done", f"{counted(count, 'heatmap')}.", "See the heatmaps", url)
    return (
        Standing("ready", purpose, "Render heatmaps", url)
        if runs_to_explain(project).exists()
        else Standing("waiting", purpose)
    )


def _rating(project: Project) -> Standing:
    if campaign := project.campaigns.filter(kind=KIND).order_by("pk").last():
        return campaign_standing(campaign)
    purpose = "Raters compare the heatmaps of runs or methods, never knowing which is which."
    if not runs_to_explain(project).exists():
        return Standing("waiting", f"{purpose} It takes a trained network.")
    return Standing("ready", purpose, "Start a campaign", reverse("visual:new-campaign", args=[project.slug]))


def _report(project: Project) -> Standing:
    campaign = project.campaigns.filter(kind=KIND, items__judged__gt=0).order_by("-pk").first()
    if not campaign:
        return Standing("waiting", "Which model looks at the right strokes, in plain words and with statistics.")
    url = reverse("visual:report", args=[project.slug, campaign.pk])
    return Standing("done", "Which model looks at the right strokes, from the ratings so far.", "Read the report", url)
