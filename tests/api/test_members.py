"""Roles, invitations and tokens."""

import pytest
from django.test import Client
from django.utils import timezone

from glyphlab.models import Invitation, Membership
from glyphlab.projects import create_project

PASSWORD = "a long enough phrase"


@pytest.fixture
def page(project):
    return f"/projects/{project.slug}/members/"


@pytest.fixture
def join(researcher, page):
    def as_role(role):
        link, client = researcher.post(page, {"action": "invite", "role": role}).context["link"], Client()
        assert client.post(link, {"username": role, "password1": PASSWORD, "password2": PASSWORD}).status_code == 302
        assert Client().get(link).status_code == 404
        return client

    return as_role


def api_of(client, page, **more):
    secret = client.post(page, {"action": "token", "name": "Script", **more}).context["secret"]
    return Client(headers={"Authorization": f"Bearer {secret}"})


@pytest.mark.parametrize(("role", "edits"), [("viewer", False), ("editor", True)])
def test_a_role_holds_in_the_dashboard_and_the_api(join, page, project, role, edits):
    member = join(role)
    api, url = api_of(member, page), f"/api/v1/projects/{project.slug}/"
    assert member.post(f"/projects/{project.slug}/catalogs/", {"action": "add", "code": "A"}).status_code == (
        302 if edits else 403
    )
    assert api.post(url + "signs/", {"code": "B"}, "application/json").status_code == (200 if edits else 403)
    assert api.post(url + "exports/", {"format": "coco"}, "application/json").status_code == 202
    own = Membership.objects.get(role=role).pk
    assert member.post(page, {"action": "invite", "role": "owner"}).status_code == 403
    assert member.post(page, {"action": "role", "id": own, "role": "owner"}).status_code == 403
    assert api.patch(f"{url}members/{own}/", {"role": "owner"}, "application/json").status_code == 403
    member.post(page, {"action": "remove", "id": own})
    assert (member.get(page).status_code, api.get(url).status_code) == (404, 401)


def test_the_last_owner_stays_and_old_invitations_lapse(researcher, page):
    assert (
        "needs an owner"
        in researcher.post(page, {"action": "remove", "id": Membership.objects.get().pk}, follow=True).text
    )
    link = researcher.post(page, {"action": "invite", "role": "viewer"}).context["link"]
    Invitation.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 404


def test_a_token_reaches_one_project_and_may_only_read(researcher, owner, page, project):
    other = create_project("Other", owner)
    sign = other.catalogs.create(name="Signs").signs.create(code="A")
    api, url = api_of(researcher, page), f"/api/v1/projects/{project.slug}/"
    assert [found["slug"] for found in api.get("/api/v1/projects/").json()["results"]] == [project.slug]
    assert (api.get("/api/v1/projects/other/").status_code, api.delete(f"{url}signs/{sign.pk}/").status_code) == (
        404,
        404,
    )
    assert researcher.get(url).status_code == 401
    reader = api_of(researcher, page, read_only="on")
    assert (reader.get(url).status_code, reader.post(url + "signs/", {"code": "B"}).status_code) == (200, 403)


def test_a_token_makes_another_unless_it_may_only_read(api, project):
    secret = api("post", "tokens/", {"name": "Reader", "read_only": True})["token"]
    reader, url = Client(headers={"Authorization": f"Bearer {secret}"}), f"/api/v1/projects/{project.slug}/tokens/"
    first, second = reader.get(url).json()["results"]
    assert (second["name"], second["read_only"]) == ("Reader", True)
    assert reader.post(url, {"name": "More"}).status_code == 403
    assert reader.delete(f"{url}{first['id']}/").status_code == 403


def test_a_viewer_may_leave_through_the_api_but_remove_nobody_else(join, page, project):
    viewer = join("viewer")
    api, url = api_of(viewer, page), f"/api/v1/projects/{project.slug}/members/"
    own, owner = (Membership.objects.get(role=role).pk for role in ("viewer", "owner"))
    assert api.delete(f"{url}{owner}/").status_code == 403
    assert api_of(viewer, page, read_only="on").delete(f"{url}{own}/").status_code == 403
    assert (api.delete(f"{url}{own}/").status_code, api.get(url).status_code) == (204, 401)
