"""The audit trail, through the dashboard, the API, the admin and commands."""

import pytest
from django.core.management import call_command
from django.db import transaction
from django.http import HttpResponse
from django.urls import path

from annotation.models import Sign
from glyphlab import urls
from glyphlab.access import project_view
from glyphlab.errors import Refusal
from glyphlab.models import AuditEntry, User
from tests.access.world import account
from tests.support.material import image_bytes, noise
from tests.support.study import Visitor, act, change, running_campaign


def latest():
    entry = AuditEntry.objects.latest("pk")
    return entry.who, entry.way, entry.what


def test_it_says_who_accepted_changed_and_stopped_what(researcher, squares, settings):
    settings.PUBLIC_URL = "http://testserver"
    campaign = running_campaign(researcher, squares, platform="other")
    assert "Changed campaign “Outlines”: state from draft to running." in latest()[2]
    assert squares.trail.filter(what__startswith="Made 12 test questions").count() == 1
    before = AuditEntry.objects.count()
    people = [Visitor(campaign, f"?id=secret{n}&STUDY_ID=secret").qualify() for n in range(2)]
    for visitor in people:
        visitor.do_sheet()
    change(researcher, campaign, sheet_size=0)
    assert AuditEntry.objects.count() == before  # neither participants' work nor a form that was refused

    first, second, _ = campaign.items.filter(state="agreed").order_by("pk").values_list("pk", flat=True)
    url = campaign.get_absolute_url()
    researcher.post(url + "review/", {"action": "accept", "item": [first, second]})
    assert latest()[:2] == ("owner", "dashboard")
    assert latest()[2].startswith(f"Accepted 2 items of campaign “Outlines” ({first}, {second}).\n")
    change(researcher, campaign, pay=0.16, budget=20, iou=0.55, instructions="Draw")
    assert "iou from 0.8 to 0.55; instructions; pay from 0.00 to 0.16; budget from none to 20.00" in latest()[2]
    person = people[0].row
    researcher.post(f"{url}participants/{person.pk}/", {"action": "stop"})
    assert f"Stopped participant “{person.pseudonym}” of campaign “Outlines”." in latest()[2]
    researcher.post(f"{url}participants/{person.pk}/", {"action": "erase", "confirm": "true"})
    assert "erased from no to yes" in latest()[2]
    act(researcher, campaign, "close")
    assert latest()[2].startswith("Closed campaign “Outlines”.")
    assert not AuditEntry.objects.filter(what__icontains="secret").exists()
    assert not AuditEntry.objects.filter(what__contains=person.token).exists()
    page = researcher.get(f"/projects/{squares.slug}/trail/?search=accepted")
    assert [entry.what[:10] for entry in page.context["entries"]][-1] == "Accepted 2"


def test_names_outlive_the_thing_and_the_account(squares):
    editor, url = account("maria", squares, "editor"), f"/api/v1/projects/{squares.slug}/"
    glyph = squares.pages.get().glyphs.filter(sign__code="slab").first()
    editor.patch(f"{url}glyphs/{glyph.pk}/", {"code": "frame"}, "application/json")
    assert f"glyph {glyph.pk} of page “page.jpg” and sign “slab”: sign from “slab” to “frame”." in latest()[2]
    editor.delete(f"{url}pages/{squares.pages.get().pk}/")
    assert editor.get(url + "trail/").json()["results"][0]["what"].startswith("Deleted page “page.jpg”.\nDeleted 48 gl")

    maria = User.objects.get(username="maria")
    account("root", is_superuser=True, is_staff=True).post(f"/admin/glyphlab/user/{maria.pk}/delete/", {"post": "yes"})
    assert AuditEntry.objects.get(way="admin", project=None).what == "Deleted user “maria”."
    assert "Deleted membership “maria, editor”" in squares.trail.get(way="admin", who="root").what
    assert squares.trail.filter(who="maria", way="api").count() == 2


def test_a_command_is_recorded_without_its_secret(project, capsys):
    call_command("token", project=project.slug)
    entry = project.trail.get()
    assert (entry.way, "glyphlab token" in entry.who) == ("command", True)
    assert entry.what == "Added token “From the command line” of user “admin”."
    assert capsys.readouterr().out.strip() not in entry.what


def test_a_project_that_was_only_made_to_check_an_import_leaves_no_entry(project, tmp_path):
    (tmp_path / "folio.png").write_bytes(image_bytes(noise(0)))
    call_command("token", project=project.slug)  # which also makes the administrator
    entries = AuditEntry.objects.count()
    call_command("import", tmp_path / "folio.png", project="new", check=True)
    assert AuditEntry.objects.count() == entries


@project_view
def newcomer(request, project):
    signs = Sign.objects.filter(catalog__project=project)
    signs.filter(code="slab").update(name="Slab")
    with transaction.atomic():
        signs.filter(code="frame").update(name="Frame")
        signs.first().catalog.signs.create(code="new")
        if "fail" in request.POST:
            raise Refusal("No.")
    return HttpResponse()


@pytest.mark.parametrize("fails", [False, True])
def test_a_new_view_is_covered_and_what_was_rolled_back_is_left_out(researcher, squares, settings, fails):
    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": [*urls.urlpatterns, path("new/<project>/", newcomer)]})
    researcher.post(f"/new/{squares.slug}/", {"fail": ""} if fails else {})
    said = latest()[2]
    assert "Changed sign “slab” of catalog “Signs”: name from none to “Slab”." in said
    assert ("“Frame”" in said, "Added sign “new”" in said) == (not fails, not fails)
