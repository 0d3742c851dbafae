"""From an unlabelled page to running campaigns, in Chromium, with real workers."""

import re
from base64 import b64encode

from playwright.sync_api import expect

from annotation.codex import draw_codex
from tests.support.browsers import PHONE, click_polygon, drag, press, snap
from tests.support.material import image_bytes, squares, zipped

DROP = """async ([name, data]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
TRAIN_AND_PREPARE = """
from annotation.collecting.building import build_campaign
from glyphlab.jobs.running import run_here
from glyphlab.progress import silent
from training.datasets import Selection, plan_dataset
from training.engine.recipes import Recipe
from training.runs import plan_run
run_here(plan_dataset(Project.objects.get(), "Glyphs", Selection()))
run_here(plan_run(Dataset.objects.get(), Recipe(epochs=1), 0, "Quick")[1])
Catalog.objects.get().signs.create(code="a new sign")
Page.objects.get().blocks.create(left=0, top=0, width=55, height=55)
build_campaign(silent, 1, "Collect", "blocks")
"""


def cut(page, corners, width):
    page.locator(".stage").scroll_into_view_if_needed()
    shown = page.locator(".stage image").first.bounding_box()
    scale = shown["width"] / width
    drag(page, [(shown["x"] + x * scale, shown["y"] + y * scale) for x, y in (corners[:2], corners[2:])])


def click_on(page, box):
    shown = box.bounding_box()
    page.mouse.click(shown["x"] + shown["width"] / 2, shown["y"] + shown["height"] / 2)


def launch(page):
    press(page, "Progress")
    press(page, "Launch and get the link")
    expect(page.locator("h1 .badge")).to_have_text("running")
    return page.input_value("#study-link")


def shorten_the_quiz(page):
    press(page, "Settings")
    page.fill("[name=quiz_size]", "1")
    page.fill("[name=min_seconds]", "0")
    press(page, "Save settings")
    press(page, "Test questions")


def test_from_an_unlabelled_page_to_running_campaigns(installation, new_page):
    codex = draw_codex(1, 1)
    [drawn], width = codex.pages, codex.pages[0].image.width
    with installation.serving():
        page = new_page()
        page.goto(installation.sign_in_link)
        page.get_by_label("Name").fill("Bare")
        press(page, "Make project")
        press(page, "Import")
        page.wait_for_load_state()
        page.evaluate(DROP, ["folio.jpg", b64encode(image_bytes(drawn.image, "JPEG")).decode()])
        expect(page.locator("#chosen")).to_contain_text("folio.jpg")
        press(page, "Upload and see what it holds")
        expect(page.locator(".found")).to_contain_text("1 page, 0 signs and 0 glyphs")
        snap(page, "found")
        press(page, "Import this")
        expect(page.locator("#imports")).to_contain_text("Added 1 page")

        press(page, "Signs")
        press(page, "Add signs and catalogs")
        drawings = {f"{sign.code}.png": image_bytes(sign.variants[0].image) for sign in codex.signs}
        page.set_input_files(
            "#id_file", [{"name": n, "mimeType": "image/png", "buffer": b} for n, b in drawings.items()]
        )
        press(page, "Import signs")
        expect(page.locator("#catalog-import")).to_contain_text(f"{len(drawings)} drawings")
        snap(page, "catalogs")

        press(page, "Overview")
        press(page, "Cut a page into blocks")
        page.wait_for_load_state()
        for block in drawn.blocks[:3]:
            cut(page, block.box, width)
            first, *others = (glyph.sign for glyph in block.glyphs)
            page.keyboard.type(first)
            expect(page.locator(".palette button").first.locator("img")).to_be_visible()
            page.keyboard.press("Tab")
            page.keyboard.type(" ".join(others))
            page.keyboard.press("Enter")
        press(page, "Propose blocks")
        expect(page.locator(".proposed").first).to_be_visible()
        assert abs(page.locator(".proposed").count() + 3 - len(drawn.blocks)) <= len(drawn.blocks) / 3
        snap(page, "proposals")
        proposals = page.locator(".proposed").count()
        click_on(page, page.locator(".proposed").first)
        page.keyboard.press("Delete")
        expect(page.locator(".proposed")).to_have_count(proposals - 1)
        click_on(page, page.locator(".proposed").first)
        page.keyboard.type("N35 new")  # which are also the picture's keys for the next box, and a new one
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("New in the catalog: N35, new.")
        press(page, "Accept all")
        expect(page.locator("#status")).to_have_text("Saved.")
        page.locator(".menu").get_by_role("link", name="Glyphs").click()
        expect(page.locator(".gallery > div")).to_have_count(2 + sum(len(block.glyphs) for block in drawn.blocks[:3]))

        press(page, "Outline campaigns")
        press(page, "Start a campaign")
        expect(page.locator(".notice")).to_contain_text("no picture of 2 signs: N35, new.")
        press(page, "Prepare the campaign")
        shorten_the_quiz(page)
        for role in ("Save for the quiz", "Save as a hidden question"):
            press(page, "Test questions")
            press(page, "Draw one yourself")
            page.locator(".gallery a").first.click()
            page.wait_for_load_state()
            click_polygon(page, [(10, 10), (60, 10), (60, 60)], 100)
            press(page, role)
        link = launch(page)
        visitor = new_page()
        visitor.goto(link)
        press(visitor, "I agree to take part")
        press(visitor, "Start the quiz")
        expect(visitor.locator("#variants img")).to_have_count(1)

        # The same blocks in a collection campaign.
        press(page, "Collection campaigns")
        press(page, "Prepare the campaign")
        shorten_the_quiz(page)
        for _ in range(2):
            page.locator(".unanswered a").first.click()
            page.wait_for_load_state()
            cut(page, (10, 10, 50, 50), 100)
            page.locator(".palette button").first.click()
            press(page, "Save as the right answer")
        snap(page, "collection-questions")
        link, visitor = launch(page), new_page(viewport=PHONE["viewport"])
        visitor.goto(link)
        press(visitor, "I agree to take part")
        press(visitor, "Start the quiz")
        expect(visitor.locator(".stage image")).to_be_visible()
        if visitor.locator("#to-check").is_visible():
            visitor.locator(".stage").press("n")
        else:
            cut(visitor, (10, 10, 50, 50), 100)
        visitor.locator(".palette button").first.click()
        press(visitor, "Submit")
        expect(visitor.locator("#notice")).to_contain_text("Well done")
        snap(visitor, "collecting-phone")


def test_a_runs_guesses_lead_the_palette(installation, new_page, tmp_path):
    (tmp_path / "set.zip").write_bytes(zipped(squares()))
    installation.report("import", tmp_path / "set.zip", "--project", "p")
    installation.evaluate(TRAIN_AND_PREPARE)
    with installation.serving("--no-workers") as address:
        page = new_page()
        page.goto(installation.sign_in_link)
        for place in ("pages/1/glyphs/", "campaigns/1/preview/"):  # a researcher's palette, and a participant's
            page.goto(f"{address}/projects/p/{place}")
            if "preview" in place:
                press(page, "Go to the task")
            expect(page.locator(".stage image").first).to_be_visible()
            cut(page, (2, 2, 40, 40), 100)
            expect(page.locator(".palette .guess")).to_have_count(2, timeout=90_000)
            expect(page.locator(".palette button")).to_have_text([re.compile("likely$")] * 2 + ["a new sign"])
            snap(page, "guesses")
