import pytest
from django.test import Client

from glyphlab.accounts import administrator, sign_in_path
from glyphlab.models import Project, User
from glyphlab.projects import create_project
from tests.support.study import Visitor, running_campaign


def signed_in(name):
    client = Client()
    client.force_login(User.objects.create_user(name))
    return client


def test_a_projects_images_and_results_are_for_its_members_alone(researcher, squares):
    campaign = running_campaign(researcher, squares)
    home, page = squares.get_absolute_url(), squares.pages.get()
    own = [f"pages/{page.pk}/image/", f"pages/{page.pk}/0,0,9,9.jpg", f"campaigns/{campaign.pk}/judgments.csv"]
    own += [f"campaigns/{campaign.pk}/questions/", f"campaigns/{campaign.pk}/preview/"]
    participant, stranger = Visitor(campaign).qualify().client, signed_in("stranger")
    theirs = create_project("Theirs", User.objects.get(username="stranger")).get_absolute_url()
    for path in own:
        assert researcher.get(home + path).status_code == 200
        assert stranger.get(home + path).status_code == stranger.get(theirs + path).status_code == 404
        for outsider in (Client(), participant):
            assert outsider.get(home + path).url.startswith("/sign-in/")
    assert "Study" not in stranger.get("/").text


def test_a_viewer_can_look_but_not_change(researcher, squares):
    campaign, viewer = running_campaign(researcher, squares), signed_in("viewer")
    squares.memberships.create(user=User.objects.get(username="viewer"), role="viewer")
    assert viewer.get(campaign.get_absolute_url()).status_code == 200
    assert viewer.post(campaign.get_absolute_url() + "act/", {"action": "close"}).status_code == 403


def test_a_participant_with_a_broken_link_is_advised_in_their_language(db):
    for response in (
        Client().get("/study/cut-short/", HTTP_ACCEPT_LANGUAGE="es"),
        Client(enforce_csrf_checks=True).post("/study/any/", HTTP_ACCEPT_LANGUAGE="es"),
    ):
        assert response.status_code in (403, 404)
        assert "Vuelve a abrir el estudio" in response.text and "project" not in response.text


def test_the_first_account_has_no_password_and_its_link_works_once(db):
    admin = administrator()
    assert not admin.has_usable_password()
    first, second, link = Client(), Client(), sign_in_path(admin)
    assert "Choose a password" in first.get(link, follow=True).text
    assert "That link is used" in second.get(link, follow=True).text

    password = "a long and private phrase"
    first.post("/password/", {"new_password1": password, "new_password2": password})
    assert second.post("/sign-in/", {"username": "admin", "password": password}).url == "/"
    assert "old_password" in second.get("/password/").text


def test_forms_need_their_csrf_token_and_pages_have_a_strict_policy(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert client.post("/", {"name": "Forged"}).status_code == 403
    assert not Project.objects.exists()
    assert "unsafe" not in client.get("/")["Content-Security-Policy"]


@pytest.mark.parametrize("name", ["<script>x</script>", "𓀀 Papyri", "a/b?c", "..."])
def test_any_name_makes_a_project_with_a_working_address(researcher, name):
    for _ in range(2):
        page = researcher.post("/", {"name": name}, follow=True)
        assert page.status_code == 200
        assert "<script>x" not in page.text
    assert Project.objects.filter(name=name).count() == 2


def test_every_page_of_an_empty_project_says_what_to_do(researcher, project):
    home = researcher.get(project.get_absolute_url())
    assert home.context["next"][1].action == "Import"
    links = [part.split('"')[0] for part in home.text.split('href="')[1:] if part.startswith("/projects/")]
    assert len(links) > 8
    assert {researcher.get(link).status_code for link in links} == {200}
