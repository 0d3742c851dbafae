"""Whatever holds paid work says what would go, and asks first."""

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from annotation.copying import copy_material
from annotation.models import Outline
from crowd.models import Campaign, Item, Judgment, Sheet
from glyphlab.models import AuditEntry, Project, User
from glyphlab.ownership import our_models
from glyphlab.projects import create_project
from tests.access.world import account
from tests.support import material
from tests.support.study import Visitor, act, running_campaign


@pytest.fixture
def campaign(researcher, squares):
    """Closed, with 16 paid judgments and three accepted outlines."""
    campaign = running_campaign(researcher, squares, pay=0.16, budget=20)
    for _ in range(2):
        visitor = Visitor(campaign).qualify()
        visitor.do_sheet()
        visitor.finish()
    researcher.post(campaign.get_absolute_url() + "review/", {"least": 0})
    act(researcher, campaign, "close")
    return campaign


@pytest.fixture
def script(squares):
    return account("script", squares, "owner")


def rows():
    return {model: model._base_manager.count() for model in our_models() if model is not AuditEntry}


def test_a_campaign_goes_only_after_the_question_and_leaves_its_outlines(researcher, squares, campaign):
    url, before = campaign.get_absolute_url() + "act/", rows()
    question = researcher.post(url, {"action": "delete"}, HTTP_REFERER=campaign.get_absolute_url()).text
    assert "16 judgments by 2 participants" in question
    assert "$0.64 that they earned, of which $0.64 is in no bonus file yet" in question
    assert researcher.post(url + "?confirm=true", {"action": "delete"}).status_code == 200
    assert account("ed", squares, "editor").post(url, {"action": "delete", "confirm": "true"}).status_code == 403
    assert Judgment.objects.count() == before[Judgment]

    assert "is deleted" in researcher.post(url, {"action": "delete", "confirm": "true"}, follow=True).text
    connection.check_constraints()
    assert not Campaign.objects.exists() and not Judgment.objects.exists()
    assert Outline.objects.filter(source="crowd", current=True).count() == 3
    assert "Deleted campaign “Outlines”." in squares.trail.latest("pk").what


def test_nothing_goes_while_people_work(researcher, squares, script):
    campaign = running_campaign(researcher, squares)
    Visitor(campaign).ask()
    places = [f"/api/v1/projects/{squares.slug}/{place}?confirm=true" for place in ("", f"campaigns/{campaign.pk}/")]
    assert all("Close it first" in script.delete(place).json()["detail"] for place in places)
    act(researcher, campaign, "close")
    assert all("still finishing" in script.delete(place).json()["detail"] for place in places)
    Sheet.objects.update(expires_at=timezone.now())
    assert script.delete(places[1]).status_code == 204


def test_a_project_goes_whole_with_its_files_and_nothing_else_does(
    researcher, owner, squares, script, django_capture_on_commit_callbacks
):
    other = create_project("Other", owner)
    material.upload(researcher, other, material.squares())
    Visitor(running_campaign(researcher, other)).qualify()
    researcher.post(f"/projects/{squares.slug}/datasets/", {"name": "Set"})
    url = f"/api/v1/projects/{squares.slug}/"
    assert "under way" in script.delete(url).json()["detail"]
    material.run_queued()
    campaign = running_campaign(researcher, squares)
    Visitor(campaign).qualify().finish()
    act(researcher, campaign, "close")

    question, image = script.delete(url), squares.pages.get().image
    assert question.status_code == 409
    expected = {"1 page", "48 glyphs", "1 dataset", "the campaign “Outlines”, with 4 judgments by 1 participant"}
    assert expected < set(question.json()["goes"])
    with django_capture_on_commit_callbacks(execute=True):
        assert script.delete(url + "?confirm=true").status_code == 204
    connection.check_constraints()
    assert (Project.objects.get(), Judgment.objects.count(), Outline.objects.count()) == (other, 4, 48)
    assert (default_storage.exists(image), default_storage.exists(other.pages.get().image)) == (False, True)
    entry = AuditEntry.objects.latest("pk")
    assert (entry.project_name, entry.what.split("\n")[0]) == ("Study", "Deleted project “Study”.")


def test_scans_that_a_rehearsal_uses_stay_until_it_goes_too(
    researcher, owner, squares, django_capture_on_commit_callbacks
):
    copy_material(squares, copy := create_project("Rehearsal", owner))
    image = copy.pages.get().image
    for project, stays in ((squares, True), (copy, False)):
        with django_capture_on_commit_callbacks(execute=True):
            researcher.post(f"/projects/{project.slug}/settings/", {"delete": "", "confirm": "true"})
        assert default_storage.exists(image) == stays


def test_a_page_or_glyph_with_the_crowds_outlines_asks_and_a_block_leaves_them(squares, campaign, script):
    url, page = f"/api/v1/projects/{squares.slug}/", squares.pages.get()
    assert "Delete the campaign first" in script.delete(f"{url}pages/{page.pk}/?confirm=true").json()["detail"]
    script.delete(f"{url}campaigns/{campaign.pk}/?confirm=true")
    glyph = Outline.objects.filter(source="crowd").first().glyph
    block = page.blocks.create(left=0, top=0, width=9, height=9)
    block.glyphs.add(glyph)
    assert script.delete(f"{url}blocks/{block.pk}/").status_code == 204
    assert script.delete(f"{url}signs/{glyph.sign_id}/?confirm=true").status_code == 400
    assert script.delete(f"{url}glyphs/{glyph.pk}/").json()["goes"] == ["1 outline that participants drew"]
    workbench, removal = f"/projects/{squares.slug}/pages/{page.pk}/glyphs/", {"action": "delete", "id": glyph.pk}
    assert "1 outline" in script.post(workbench, removal, HTTP_ACCEPT="application/json").json()["question"]
    assert script.delete(f"{url}pages/{page.pk}/").json()["goes"] == ["48 glyphs", "3 outlines that participants drew"]
    assert script.delete(f"{url}glyphs/{page.glyphs.exclude(outlines__source='crowd').first().pk}/").status_code == 204
    assert script.delete(f"{url}pages/{page.pk}/?confirm=true").status_code == 204


def test_a_sign_that_collectors_chose_asks(squares, campaign, script):
    squares.campaigns.update(kind="collection")
    sign = squares.catalogs.get().signs.create(code="rare")
    campaign.items.filter(pk=campaign.items.first().pk).update(result={"cuts": [{"sign": sign.pk}]})
    assert "1 collected glyph" in script.delete(f"/api/v1/projects/{squares.slug}/signs/{sign.pk}/").json()["detail"]


def test_withdrawing_an_answered_question_and_erasing_a_participant_ask(squares, campaign, script):
    url, before = f"/api/v1/projects/{squares.slug}/campaigns/{campaign.pk}/", rows()
    question = campaign.items.filter(role=Item.Role.HIDDEN, judgments__isnull=False).first()
    assert "the grades of" in script.delete(f"{url}questions/{question.pk}/").json()["detail"]
    erasing = f"{url}participants/{campaign.participants.first().pk}/"
    assert "the means to pay the $0.32" in script.post(erasing, {"action": "erase"}).json()["detail"]
    assert rows() == before and not campaign.participants.filter(erased=True)
    assert script.post(erasing + "?confirm=true", {"action": "erase"}).status_code == 204
    assert script.delete(f"{url}questions/{question.pk}/?confirm=true").status_code == 204


def test_deleting_an_account_says_what_loses_its_name_and_leaves_no_project_without_an_owner(owner, squares, campaign):
    root, url = account("root", is_superuser=True, is_staff=True), f"/admin/glyphlab/user/{owner.pk}/delete/"
    member = f"/admin/glyphlab/membership/{squares.memberships.get().pk}/"
    assert "Make someone else an owner first" in root.post(url, {"post": "yes"}).text
    assert "Make someone else an owner first" in root.post(member + "delete/", {"post": "yes"}).text
    assert "A project needs an owner" in root.post(member + "change/", {"role": "viewer"}).text
    account("heir", squares, "owner")
    assert "Their name on 3 outlines. The work itself stays." in root.get(url).text
    root.post(url, {"post": "yes"})
    assert (User.objects.filter(pk=owner.pk).count(), Outline.objects.filter(source="crowd").count()) == (0, 3)
