import pytest
from django.test import Client
from hypothesis import settings as hypothesis_settings

from glyphlab.models import User
from glyphlab.projects import create_project
from tests.support import material
from tests.support.installation import Installation

pytest_plugins = ["tests.support.browsers", "tests.support.servers"]

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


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
