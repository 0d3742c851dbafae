"""The installations in tests/stored, as released versions left them."""

import json
import tarfile
from pathlib import Path

import requests

STORED = Path(__file__).parents[1] / "stored"
VERSIONS = sorted(path.parent.name for path in STORED.glob("*/home.tar.xz"))


def facts(version=VERSIONS[0]):
    return json.loads((STORED / version / "facts.json").read_text())


def unpack(home, version=VERSIONS[0]):
    with tarfile.open(STORED / version / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")


def new_browser():
    browser = requests.Session()
    browser.trust_env = False
    return browser
