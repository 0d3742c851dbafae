"""Drawing lines and typing them, in Chromium."""

from playwright.sync_api import expect

from tests.browser.test_material import cut, press
from tests.support.browsers import snap
from tests.support.material import image_bytes, noise


def test_lines_are_drawn_typed_ordered_and_removed(installation, new_page, tmp_path):
    (tmp_path / "folio.png").write_bytes(image_bytes(noise(0, (600, 300))))
    installation.report("import", tmp_path / "folio.png", "--project", "p")
    with installation.serving() as address:
        page = new_page()
        page.goto(installation.sign_in_link)
        page.goto(f"{address}/projects/p/pages/1/")
        press(page, "Transcribe lines")
        page.wait_for_load_state()
        for top in (20, 70, 120):
            cut(page, (20, top, 400, top + 45), 600)
        listed = page.locator("#transcript bdi")
        expect(listed).to_have_text(["Region 1", *["Not typed yet"] * 3])
        listed.nth(1).click()
        for words in ("first", "שלום עולם", "third"):
            page.keyboard.type(words)
            page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Saved.")

        page.goto(f"{page.url}?line=2")
        expect(page.locator("#line-text:focus:dir(rtl)")).to_have_value("שלום עולם")
        expect(page.locator("#close-up image")).to_be_visible()
        snap(page, "text")
        press(page, "Read earlier")
        expect(listed).to_have_text(["Region 1", "שלום עולם", "first", "third"])
        press(page, "Remove")
        expect(listed).to_have_text(["Region 1", "first", "third"])
        press(page, "Draw regions")
        press(page, "Fit")
        cut(page, (420, 180, 590, 290), 600)
        page.fill("#region-text", "a\nnote")
        listed.nth(1).click()
        expect(page.locator("#line-text")).to_have_value("first")
        expect(page.locator("#status")).to_have_text("Saved.")
    installation.report("export", "--project", "p", "--format", "text", "--out", tmp_path / "out")
    assert (tmp_path / "out/folio.txt").read_text() == "first\nthird\n\na\nnote\n"
