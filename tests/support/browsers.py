"""Chromium, and drawing in the editor with real pointer events."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 390, "height": 800}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    # For one module at a time: while Playwright's event loop runs, Django refuses to use the database.
    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def new_page(chromium):
    """Opens pages that share no cookies. A script error, a blocked resource or a server error fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(chromium.new_context(**{"viewport": {"width": 1366, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("response", lambda response: response.status >= 500 and errors.append(response.url))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def snap(page, name):
    """Saves a screenshot where SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def on_screen(page, points, width):
    """Where points of a picture that is `width` pixels wide are now, judged from how it is laid out."""
    page.wait_for_load_state()
    page.locator(".canvas").scroll_into_view_if_needed()
    shown = page.locator(".canvas image").bounding_box()
    scale = shown["width"] / width
    return [(shown["x"] + x * scale, shown["y"] + y * scale) for x, y in points]


def click_polygon(page, points, width):
    spots = on_screen(page, points, width)
    for spot in [*spots, spots[0]]:
        page.mouse.click(*spot)


def drag(page, spots):
    page.mouse.move(*spots[0])
    page.mouse.down()
    for spot in spots[1:]:
        page.mouse.move(*spot, steps=2)
    page.mouse.up()


def rate_outline(page):
    for name, value in (("variant", 0), ("similarity", 4), ("damage", 2), ("difficulty", 1)):
        page.check(f"[name={name}][value='{value}']")


def press(page, name):
    page.wait_for_load_state()  # a button does nothing until its script has run
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def inspect(page, name):
    """Fails on any fault of accessibility, and takes a screenshot."""
    page.wait_for_load_state()
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == [], name
    snap(page, name)
