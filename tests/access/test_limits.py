"""Rate limits on signing in and joining, and cookies."""

from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from glyphlab.models import Tally, User
from tests.support.study import Visitor, running_campaign

PASSWORD = "a long and private phrase"


def sign_in(name, password="wrong", address="192.0.2.1", client=None, url="/sign-in/"):
    return (client or Client()).post(url, {"username": name, "password": password}, REMOTE_ADDR=address)


@pytest.fixture
def maria(db):
    return User.objects.create_user("maria", password=PASSWORD)


@pytest.mark.parametrize("url", ["/sign-in/", "/admin/login/"])
def test_guessing_is_stopped_for_a_while_but_not_the_owner_elsewhere(maria, url):
    assert [sign_in(name, url=url).status_code for name in ["maria", " maria ", "ｍaria"] * 4] == [200] * 10 + [429] * 2
    refused = sign_in("maria", PASSWORD, url=url)
    assert (refused.status_code, "in 15 minutes" in refused.text, int(refused["Retry-After"]) > 0) == (429, True, True)
    assert sign_in("maria", PASSWORD, "192.0.2.2").status_code == 302
    Tally.objects.update(ends_at=timezone.now())
    assert sign_in("maria", PASSWORD).status_code == 302


def test_a_class_signs_in_from_one_address_while_one_of_them_guesses(db):
    for _ in range(40):
        sign_in("teacher")
    for pupil in (User.objects.create_user(f"pupil{n}", password=PASSWORD).username for n in range(40)):
        assert [sign_in(pupil, password).status_code for password in ("typo", PASSWORD)] == [200, 302]
    assert max(Tally.objects.values_list("count", flat=True)) == 10 + 40


def test_guesses_at_many_accounts_or_from_many_addresses_never_lock_out_a_known_browser(maria):
    known = Client()
    sign_in("maria", PASSWORD, client=known)
    assert [sign_in("maria", address=f"2001:db8::{n}").status_code for n in range(11)][-2:] == [200, 429]  # one /64
    assert [sign_in("maria", address=f"198.51.100.{n}").status_code for n in range(91)][-2:] == [200, 429]
    assert [sign_in(f"guess{n}").status_code for n in range(301)][-2:] == [200, 429]
    assert sign_in("maria", PASSWORD, client=known).status_code == 302
    assert sign_in("other", client=known).status_code == 429


def test_joining_is_limited_for_one_address_and_working_is_not(researcher, squares, settings):
    settings.JOINS_PER_HOUR = 3
    campaign = running_campaign(researcher, squares)
    visitors = [Visitor(campaign, x_forwarded_for=f"203.0.113.{n}", accept_language="es") for n in range(4)]
    assert [visitor.landing.status_code for visitor in visitors] == [200, 200, 200, 429]
    assert "60 min" in visitors[3].landing.text and "tu red" in visitors[3].landing.text
    assert Client().post(visitors[0].url, {"consent": "yes"}, REMOTE_ADDR="192.0.2.9").status_code == 302
    with CaptureQueriesContext(connection) as queries:
        visitors[0].qualify().do_sheet()
    assert not [query for query in queries if "glyphlab_" in query["sql"]]


def test_trying_platform_ids_is_limited(researcher, squares, settings):
    settings.JOINS_PER_HOUR, settings.PUBLIC_URL = 2, "http://testserver"
    visitor = Visitor(running_campaign(researcher, squares, platform="other"), "?id=mine")
    assert [Client().get(f"{visitor.url}?id={n}").status_code for n in range(10)][-2:] == [200, 429]
    assert Client().get(visitor.url + "?id=mine").status_code == 429
    assert visitor.client.get(visitor.url + "?id=mine").status_code == 302


def test_on_a_real_server_the_limit_holds_over_processes_without_redis_and_a_forged_address_gains_nothing(installation):
    """The client plays the trusted proxy, which appends the address that it saw to whatever was sent."""
    installation.environment |= {
        "GLYPHLAB_WEB_PROCESSES": "2",
        "GLYPHLAB_TRUSTED_PROXIES": "127.0.0.0/8",
        "GLYPHLAB_PUBLIC_URL": "https://127.0.0.1",
        "REDIS_URL": f"redis+socket://{installation.home}/absent.sock",
    }

    def guess(*forwarded):
        token = "a" * 32
        body = urlencode({"username": "admin", "password": "", "csrfmiddlewaretoken": token})
        server = HTTPConnection(urlsplit(address).netloc, timeout=60)
        server.putrequest("POST", "/sign-in/")
        headers = [("X-Forwarded-For", value) for value in forwarded] + [("X-Forwarded-Proto", "https")]
        headers += [("Origin", "https://127.0.0.1"), ("Cookie", f"csrftoken={token}"), ("Content-Length", len(body))]
        for header in [*headers, ("Content-Type", "application/x-www-form-urlencoded")]:
            server.putheader(*header)
        server.endheaders(body.encode())
        reply = server.getresponse()
        server.close()
        assert "; Secure" in reply.getheader("Set-Cookie")
        return reply.status

    with installation.serving("--no-workers") as address, ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(guess, [f"198.51.100.{n}, 192.0.2.1" for n in range(24)]))
        assert sorted(statuses) == [200] * 10 + [429] * 14
        assert guess("198.51.100.99", "192.0.2.1") == 429  # some proxies add a header of their own
        assert guess("192.0.2.1, 192.0.2.2") == 200


def test_over_https_every_cookie_is_secure(researcher, squares, maria, settings):
    settings.SESSION_COOKIE_SECURE = settings.CSRF_COOKIE_SECURE = True
    visitor = Visitor(running_campaign(researcher, squares))
    visitor.client.get(visitor.url + "?lang=es")
    sign_in("maria", PASSWORD, client=visitor.client)
    cookies = visitor.client.cookies
    assert set(cookies) == {"participant", "django_language", "csrftoken", "sessionid", "known_browser"}
    assert all(cookie["secure"] and cookie["samesite"] == "Lax" for cookie in cookies.values())
    assert all(cookie["httponly"] for name, cookie in cookies.items() if name != "csrftoken")
