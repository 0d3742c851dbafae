from contextlib import nullcontext
from unittest.mock import patch

import pytest
from django.test import Client
from hypothesis import settings as hypothesis_settings

from glyphlab.models import User
from glyphlab.projects import create_project
from tests.support import material, servers
from tests.support.installation import Installation

pytest_plugins = ["tests.support.browsers"]

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--everything", action="store_true", help="on the production set-up, leave no test out")


def starts_processes(item):
    return "installation" in item.fixturenames or hasattr(item.module, "Installation")


def uses_the_database(item):
    return starts_processes(item) or "django_db_setup" in item.fixturenames or item.get_closest_marker("django_db")


def runs_once(item):
    """What a browser adds is the same on either database, and the requests behind it are tested on both."""
    return item.get_closest_marker("once") or "chromium" in item.fixturenames


def group_of(item):
    """A group runs in one process, so that what its tests share is made once."""
    return "codex" if "codex" in item.fixturenames else item.path.relative_to(item.config.rootpath).as_posix()


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group(group_of(item)))


def pytest_collection_modifyitems(config, items):
    if servers.PRODUCTION and not config.getoption("--everything"):
        items[:] = [item for item in items if uses_the_database(item) and not runs_once(item)]
    # Slow groups first, so that no core is left to finish one alone.
    slow = {"codex", *(group_of(item) for item in items if starts_processes(item))}
    items.sort(key=lambda item: (group_of(item) not in slow, group_of(item)))


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish():
    servers.stop_all()  # not at exit: xdist kills a process that is slow to end


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    if servers.PRODUCTION:
        servers.start_postgresql()
        servers.start_redis()


@pytest.fixture(autouse=True)
def no_heartbeat_inside_a_transaction(request):
    """The heart has a connection of its own. It would not see the test's rows, and would call the job off."""
    marker = request.node.get_closest_marker("django_db")
    commits = "transactional_db" in request.fixturenames or (marker and marker.kwargs.get("transaction"))
    with nullcontext() if commits else patch("glyphlab.jobs.running.HEARTBEAT_SECONDS", 3600):
        yield


@pytest.fixture(autouse=True)
def nothing_escapes_the_audit_trail(caplog):
    """Such a fault is only logged, so no test would notice it."""
    yield
    assert [record for record in caplog.get_records("call") if record.name == "glyphlab.audit.recording"] == []


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", "owner@example.org")


@pytest.fixture
def project(owner):
    return create_project("Study", owner)


@pytest.fixture
def researcher(owner):
    """The project's owner, signed in."""
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def squares(project, researcher):
    """The project, holding `material.squares()`."""
    material.upload(researcher, project, material.squares())
    return project


@pytest.fixture
def installation(tmp_path):
    """An empty home, used through the real command."""
    return Installation(tmp_path / "home")
