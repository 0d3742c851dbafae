"""Setting up an outline campaign through the dashboard, and taking part in it as a browser does."""

import shapely
from django.test import Client

from annotation.geometry import rings_of
from annotation.models import Outline
from crowd.forms import SettingsForm
from crowd.models import Campaign, Lease, Participant
from tests.support.material import run_queued

FAR_CORNER = [{"points": [[0, 0], [3, 0], [3, 3]], "hole": False}]


def draft_campaign(researcher, project, questions=12, preset="large", plan=(), **settings):
    form = {"name": "Outlines", "catalog": project.catalogs.get().pk, "preset": preset, "min_quality": 0, **dict(plan)}
    researcher.post(f"/projects/{project.slug}/outline-campaigns/new/", form)
    campaign = Campaign.objects.get(pk=run_queued().result["campaign"])
    assert change(researcher, campaign, **{"min_seconds": 0, **settings}).status_code == 302
    if questions:
        researcher.post(campaign.get_absolute_url() + "questions/", {"count": questions})
    campaign.refresh_from_db()
    return campaign


def running_campaign(researcher, project, **options):
    campaign = draft_campaign(researcher, project, **options)
    act(researcher, campaign, "launch")
    assert campaign.state == "running"
    return campaign


def change(researcher, campaign, **changes):
    """Post the settings form as it stands, with these changes."""
    campaign.refresh_from_db()
    form = {field.name: field.value() for field in SettingsForm(campaign)} | campaign.options | changes
    response = researcher.post(
        campaign.get_absolute_url() + "settings/", {k: v for k, v in form.items() if v is not None}
    )
    campaign.refresh_from_db()
    return response


def act(researcher, campaign, action):
    response = researcher.post(campaign.get_absolute_url() + "act/", {"action": action}, follow=True)
    campaign.refresh_from_db()
    return response


def marked(rings, **fields):
    return {"rings": rings, "variant": 0, "similarity": 4, "damage": 2, "difficulty": 1, **fields}


def true_answer(item, shift=0, **fields):
    left, top = item.data["box"][:2]
    outlines = (Outline.objects.filter(glyph=target["glyph"]).earliest("pk") for target in item.data["targets"])
    regions = (shapely.from_wkt(outline.geometry) for outline in outlines)
    return {"marks": [marked(list(rings_of(region, (left - shift, top))), **fields) for region in regions]}


def wrong_answer(item):
    return {"marks": [marked(FAR_CORNER) for _ in item.data["targets"]]}


class Visitor:
    """A participant's browser. `answers` are functions from the item, which only a test can see, to what is sent."""

    def __init__(self, campaign, query="", **headers):
        self.client, self.url = Client(headers=headers), f"/study/{campaign.token}/"
        self.landing = self.client.post(self.url + query, {"consent": "yes"}, follow=True)
        self.sheet = None

    @property
    def row(self):
        return Participant.objects.get(token=self.client.cookies["participant"].value)

    def page(self):
        return self.client.get(self.url).text

    def ask(self):
        self.sheet = self.client.post(self.url + "sheet/").json()
        return self.sheet

    def leases(self):
        return [Lease.objects.get(pk=shown["id"]) for shown in (self.sheet or self.ask())["items"]]

    def send(self, lease, answer):
        response = self.client.post(f"{self.url}answers/{lease.pk}/", answer, content_type="application/json")
        self.sheet = response.json().get("next") or self.sheet
        return response

    def do_sheet(self, answers=true_answer):
        leases = self.leases()
        for lease in leases:
            response = self.send(lease, answers(lease.item))
            assert response.status_code == 200, response.json()
        return leases

    def qualify(self):
        self.do_sheet()
        return self

    def do_all(self, answers=true_answer):
        while (self.sheet or self.ask())["state"] in ("quiz", "work"):
            self.do_sheet(answers)
        return self

    def finish(self):
        return self.client.post(self.url + "leave/", follow=True).text
