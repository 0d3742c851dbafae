"""A researcher's work on a page outlasts a dropped connection, a lost reply and a sign-in that has run out."""

from playwright.sync_api import expect

from tests.browser.test_material import cut
from tests.support.browsers import snap
from tests.support.material import image_bytes, noise, zipped

EDITORS = {"blocks": "A1 B2", "glyphs": "C3", "text": "a line"}
STORED = """print(json.dumps([
    [(block.position, [glyph.sign.code for glyph in block.glyphs.order_by("pk")]) for block in Block.objects.all()],
    list(Glyph.objects.filter(block=None).values_list("sign__code", flat=True)),
    list(TextLine.objects.values_list("text", flat=True)),
]))"""


def lose_the_reply(route):
    route.fetch()
    route.abort()


def test_changes_are_saved_once_after_trouble(installation, new_page, tmp_path):
    (tmp_path / "scans.zip").write_bytes(zipped({f"{n}.png": image_bytes(noise(n, (600, 300))) for n in (1, 2)}))
    installation.report("import", tmp_path / "scans.zip", "--project", "p")
    with installation.serving("--no-workers") as address:
        page = new_page()
        page.goto(installation.sign_in_link)
        status = page.locator("#status")
        for row, (editor, words) in enumerate(EDITORS.items()):
            page.goto(f"{address}/projects/p/pages/1/{editor}/")
            page.route(page.url, lose_the_reply)
            cut(page, (20, 20 + 90 * row, 400, 80 + 90 * row), 600)
            page.keyboard.type(words)
            page.keyboard.press("Enter")
            expect(status).to_contain_text("Not saved yet. The server does not answer.")
            snap(page, f"unsaved-{editor}")
            page.unroute_all(behavior="wait")
            expect(status).to_contain_text("Saved.")

        page.context.clear_cookies(name="sessionid")
        page.locator("#transcript bdi").nth(1).click()
        page.fill("#line-text", "typed while signed out")
        page.keyboard.press("Enter")
        expect(status).to_contain_text("You have been signed out")
        page.context.new_page().goto(installation.report("signin", "--port", address.rpartition(":")[2])["link"])
        expect(status).to_have_text("Saved.")
        assert installation.evaluate(STORED) == [[["1", ["A1", "B2"]]], ["C3"], ["typed while signed out"]]

        # A refusal stays in sight until it is mended.
        page.goto(f"{address}/projects/p/pages/2/blocks/")
        for top, words in ((20, "x" * 300), (120, "A1")):
            cut(page, (20, top, 400, top + 60), 600)
            page.keyboard.type(words)
            with page.expect_response(lambda reply, words=words: words in (reply.request.post_data or "")):
                page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text(
            "The box filled in red is not saved. A sign's code has 1 to 200"
        )
        expect(page.locator(".refused")).to_have_count(1)
        snap(page, "refused")
        page.locator(".stage").press("n")
        page.fill("#text", "B2")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("Saved.")
        expect(page.locator(".refused")).to_have_count(0)
