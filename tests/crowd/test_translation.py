import gettext
import re
import shutil
import sys
from pathlib import Path

import polib
import pytest

from tests.support.study import Visitor, running_campaign

ROOT = Path(__file__).parents[2]
SPANISH = Path("glyphlab/locale/es/LC_MESSAGES")


def test_a_spanish_browser_gets_spanish_pages_and_errors(researcher, squares):
    visitor = Visitor(running_campaign(researcher, squares), accept_language="es-MX,es;q=0.9")
    assert '<html lang="es">' in visitor.page()
    assert "No encuentro este glifo" in visitor.page()
    assert visitor.row.consent.text.startswith("Te invitamos")
    assert "Traza un contorno" in visitor.send(visitor.leases()[0], {"marks": [{}]}).json()["error"]
    visitor.client.get(visitor.url + "?lang=en")
    assert '<html lang="en">' in visitor.page()


@pytest.mark.once
@pytest.mark.skipif(not shutil.which("xgettext"), reason="gettext is not installed")
def test_every_text_has_a_compiled_spanish_translation(installation):
    source = installation.home
    for folder in ("glyphlab", "crowd", "annotation", "training", "visual", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    installation.command = [sys.executable, "-m", "glyphlab"]  # the copy, so that the checkout is left alone
    assert installation.run("makemessages", "--locale=es", "--no-obsolete").returncode == 0
    with (ROOT / SPANISH / "django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)

    entries = polib.pofile(source / SPANISH / "django.po")
    assert len(entries) > 100
    assert [entry.msgid for entry in entries if not entry.translated()] == []
    for entry in entries:
        assert compiled.gettext(entry.msgid) == entry.msgstr
        assert set(re.findall(r"%\(\w+\)|\{\w+\}", entry.msgid)) == set(re.findall(r"%\(\w+\)|\{\w+\}", entry.msgstr))
