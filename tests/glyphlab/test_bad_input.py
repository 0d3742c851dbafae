"""Environment variables and commands' arguments, as people mistype them."""

from functools import partial

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from glyphlab import variables
from glyphlab.models import Project


@pytest.mark.parametrize(
    ("read", "given", "value"),
    [
        (variables.listed, "127.0.0.1, 10.0.0.0/8, ", ["127.0.0.1", "10.0.0.0/8"]),
        (partial(variables.whole_number, default=300), "", 300),
        (partial(variables.whole_number, default=300), "0", 0),
        (variables.site_address, "https://example.org:8443/", "https://example.org:8443"),
    ],
)
def test_a_variable_is_read_as_it_was_meant(read, given, value, monkeypatch):
    monkeypatch.setenv("SETTING", given)
    assert read("SETTING") == value


@pytest.mark.parametrize(
    ("read", "given"),
    [
        (partial(variables.whole_number, default=300), "-1"),
        (partial(variables.whole_number, default=2, least=1), "0"),
        (partial(variables.service_address, example="redis://HOST"), "localhost:6379"),
        (variables.site_address, "example.org"),
        (variables.site_address, "https://example.org/glyphs"),
    ],
)
def test_a_bad_variable_is_named(read, given, monkeypatch):
    monkeypatch.setenv("SETTING", given)
    with pytest.raises(ImproperlyConfigured, match="SETTING"):
        read("SETTING")


def test_an_argument_that_is_not_utf8_is_refused_before_anything_is_written(db):
    with pytest.raises(CommandError, match="is not UTF-8 text"):
        call_command("import", b"caf\xe9".decode(errors="surrogateescape"), "--project", "new")
    assert not Project.objects.exists()
