"""From an upload to the rating report, in Chromium, with real workers."""

import re

from playwright.sync_api import expect

from tests.support import material
from tests.support.browsers import click_polygon, press, rate_outline, snap
from tests.support.peeking import glyph_in_hand, item_in_hand, query


def next_step(page, action):
    press(page, "Overview")
    page.locator(".next-step").get_by_role("link", name=action).click()


def hasten(page, **settings):
    press(page, "Settings")
    for name, value in {"min_seconds": 0, "quiz_size": 2, **settings}.items():
        page.fill(f"[name={name}]", str(value))
    press(page, "Save settings")


def launch(page):
    press(page, "Launch and get the link")
    return page.input_value("#study-link")


def enter(page, link):
    page.goto(link)
    snap(page, "consent")
    press(page, "I agree to take part")
    expect(page.locator("#instructions")).to_be_visible()
    snap(page, "instructions-" + page.locator("#instructions h1").inner_text()[:4].lower())
    press(page, "Start the quiz")


def work_through(page, answer):
    """The quiz and one sheet, then the completion code."""
    for number in (1, 2):
        expect(page.locator("#position")).to_have_text(f"Quiz: question {number} of 2")
        answer()
        expect(page.locator("#notice")).to_contain_text("Well done")
        press(page, "Continue")
    for number in (1, 2, 3, 4):
        expect(page.locator("#position")).to_have_text(f"Item {number} of 4 on this sheet")
        answer()
    expect(page.locator("#news")).to_contain_text("That sheet is done")
    press(page, "Finish")
    expect(page.locator("#completion-code")).to_have_text(re.compile(r"^\w{8}$"))


def test_from_scans_to_the_rating_report(installation, new_page, tmp_path):
    (tmp_path / "codex.zip").write_bytes(material.zipped(material.codex() | {"torn.jpg": b"not an image"}))
    with installation.serving() as address:
        page = new_page()
        page.goto(address)
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(installation.sign_in_link)

        # 1. Material
        page.get_by_label("Name").fill("Codex")
        press(page, "Make project")
        snap(page, "empty-project")
        next_step(page, "Import")
        page.set_input_files("[type=file]", tmp_path / "codex.zip")
        press(page, "Upload and see what it holds")
        press(page, "Import this")
        expect(page.locator("#imports")).to_contain_text("Added 2 pages, 12 signs")
        expect(page.locator("#imports")).to_contain_text("torn.jpg: it is not a JPEG")
        snap(page, "import")
        press(page, "Browse the pages")
        press(page, "folio-1.jpg")
        page.locator(".page a").first.click()
        page.locator(".lead a").first.click()
        expect(page.locator(".gallery svg").first).to_be_visible()

        # 2. An outline campaign
        next_step(page, "Start a campaign")
        snap(page, "new-campaign")
        press(page, "Prepare the campaign")
        expect(page.get_by_role("button", name="Launch and get the link")).to_be_disabled()
        snap(page, "launch")
        hasten(page)
        press(page, "Make test questions")
        press(page, "Make test questions")
        snap(page, "questions")
        press(page, "Preview")
        press(page, "Go to the task")
        expect(page.locator("#position")).to_contain_text("Preview")
        press(page, "Leave the preview")
        link = launch(page)

        # 3. Two participants
        def outline():
            click_polygon(participant, *glyph_in_hand(installation))
            rate_outline(participant)
            snap(participant, "outline-task")
            press(participant, "Submit")

        for _ in range(2):
            participant = new_page()
            enter(participant, link)
            work_through(participant, outline)

        # 4. Review, by keyboard
        page.get_by_role("link", name="Review", exact=True).click()
        with page.expect_navigation():  # the keys work once the page has loaded
            press(page, "Go through them one by one")
        snap(page, "review-item")
        for key in "raa":
            with page.expect_navigation():
                page.keyboard.press(key)
        expect(page.get_by_text("Accepted: 2")).to_be_visible()
        expect(page.get_by_text("Rejected: 1")).to_be_visible()
        assert query(installation, "SELECT COUNT(*) FROM annotation_outline WHERE current AND source = 'crowd'") == [
            (2,)
        ]

        # 5. A dataset and three runs, of which the slow one is cancelled
        next_step(page, "Freeze a dataset")
        press(page, "Freeze dataset")
        expect(page.locator("[name=recipes]:checked")).to_have_count(2)
        dataset = page.url
        for preset in ("default", "sketch-a-net-small"):  # those two, but briefly. The demo's test trains them in full
            page.goto(f"{dataset}recipe/?preset={preset}")
            page.get_by_label("Epochs", exact=True).fill("15")
            with page.expect_navigation():
                press(page, "Launch")
        page.goto(dataset)
        for box in page.locator("[name=recipes]").all():
            box.set_checked(box.get_attribute("value") == "sketch-a-net")
        snap(page, "dataset")
        press(page, "Launch runs")
        slow = page.locator(".job", has_text="as published")
        expect(page.locator("#runs polyline").first).to_be_attached(timeout=120_000)
        snap(page, "training")
        expect(slow).to_contain_text("Epoch", timeout=180_000)
        slow.get_by_role("button", name="Cancel").click()
        expect(page.locator("tr", has_text="as published").locator(".badge")).to_have_text("cancelled")
        expect(page.locator("td .badge.done")).to_have_count(2, timeout=120_000)
        press(page, "Small residual net")
        top1, top5, class_average = (float(text.split()[0]) for text in page.locator(".figures dd").all_inner_texts())
        assert top5 >= top1 > 50 and class_average > 50

        # 6. Heatmaps become a rating campaign
        next_step(page, "Render heatmaps")
        press(page, "Render heatmaps")
        press(page, "Have raters judge them")
        page.get_by_label("Signs", exact=True).fill("8")
        press(page, "Prepare the campaign")
        expect(page.get_by_role("heading", name="Before you launch")).to_be_visible()
        hasten(page)
        link = launch(page)

        # 7. A rater, by keyboard, who likes the residual net's heatmaps
        seen = []

        def rate():
            _, secret = item_in_hand(installation)
            liked = [side == "on target" or "residual" in side for side in secret["sides"]]
            for like in liked:
                rater.keyboard.press("6" if like else "2")
                rater.keyboard.press("Enter")
            rater.keyboard.press("1" if liked[0] else "5")
            rater.get_by_label("Why?").fill("It covers the <b>dots</b>")
            snap(rater, "rating-task")
            seen.append(re.sub(r"data:image[^\"]+", "", rater.content()).lower())
            rater.keyboard.press("Enter")

        rater = new_page()
        enter(rater, link)
        work_through(rater, rate)
        assert not any(word in text for text in seen for word in ("residual", "sketch", "target"))

        # 8. The report
        press(page, "Report")
        expect(page.locator("main")).to_contain_text("Too few ratings for a verdict")
        expect(page.locator("main")).to_contain_text("6.00 of 7")
        expect(page.locator("main")).to_contain_text("statistic 1.000")
        expect(page.get_by_text("It covers the <b>dots</b>").first).to_be_visible()
        expect(page.locator("svg.chart").first).to_be_visible()
