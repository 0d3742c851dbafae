"""The outline task in Chromium: mouse, pen, touch and keyboard, and what happens when things go wrong."""

import gzip
import json
import math
from datetime import UTC, datetime

import pytest
import shapely
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsers import PHONE, click_polygon, drag, on_screen, rate_outline, snap
from tests.support.installation import Installation, wait_for
from tests.support.peeking import glyph_in_hand, item_in_hand, last_answer, query

SET_UP = """
from annotation.outlining.building import Plan, plan_campaign
from annotation.outlining.questions import questions_from_outlines
from annotation.sample_codex import add_sample_codex
from crowd.campaigns import change_settings, launch
from glyphlab.accounts import administrator
from glyphlab.migrating import migrate
from glyphlab.jobs.running import run_here
from glyphlab.projects import create_project
migrate()
project = create_project("Codex", administrator(), synthetic=True)
add_sample_codex(project, pages=1)
links = {}
presets = {"large": {"min_seconds": 0}, "whole-block": {}, "pilot": {"quiz_size": 1, "min_seconds": 8}}
for preset, rules in presets.items():
    made = run_here(plan_campaign(project.catalogs.get(), Plan("Outlines", preset, paid=True)))
    campaign = project.campaigns.get(pk=made["campaign"])
    questions_from_outlines(campaign, 9)
    change_settings(campaign, rules | {"budget": 10_000}, {})
    launch(campaign)
    links[preset] = f"/study/{campaign.token}/"
print(json.dumps(links))
"""
SQUARE = [(20, 20), (100, 20), (100, 100), (20, 100)]
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("home"))
    paths = site.evaluate(SET_UP)
    with site.serving("--no-workers") as site.address:
        site.links = {preset: site.address + path for preset, path in paths.items()}
        yield site


def start(site, page, preset="large"):
    """Returns the width of the first block, in the page's pixels."""
    page.goto(site.links[preset])
    page.click("[value=yes]")
    page.click("#start")
    expect(page.locator("#task")).to_be_visible()
    return next(item_in_hand(site))["box"][2]


def submitted(site, page):
    """Submits, and returns the region that the server stored, measured from the block's corner."""
    rate_outline(page)
    page.click("#submit")
    expect(page.locator("#continue")).to_be_visible()
    answer, box = last_answer(site)
    return shapely.transform(shapely.from_wkt(answer["marks"][0]["outline"]), lambda xy: xy - box[:2])


def assert_same(region, expected, pixels=1):
    assert region.hausdorff_distance(expected) < pixels


def circle(radius, steps=24):
    return [
        (60 + radius * math.cos(k * math.tau / steps), 60 + radius * math.sin(k * math.tau / steps))
        for k in range(steps)
    ]


def test_points_can_be_moved_inserted_deleted_undone_and_redone(site, new_page):
    width = start(site, page := new_page())
    click_polygon(page, SQUARE, width)
    drag(page, on_screen(page, [(100, 100), (110, 115)], width))
    drag(page, on_screen(page, [(60, 20), (60, 5)], width))
    page.mouse.click(*on_screen(page, [(20, 100)], width)[0])
    page.keyboard.press("Delete")
    page.get_by_role("button", name="Clear").click()
    for key in ("Control+z", "z", "y"):
        page.keyboard.press(key)
    assert_same(submitted(site, page), shapely.Polygon([(20, 20), (60, 5), (100, 20), (110, 115)]))


def test_freehand_with_a_hole_and_a_second_piece(site, new_page):
    width = start(site, page := new_page())
    drag(page, on_screen(page, circle(45), width))
    page.keyboard.press("h")
    drag(page, on_screen(page, circle(20), width))
    page.keyboard.press("o")
    click_polygon(page, corner := [(2, 2), (18, 2), (2, 18)], width)
    expected = shapely.Polygon(circle(45), [circle(20)]).union(shapely.Polygon(corner))
    assert submitted(site, page).symmetric_difference(expected).area < 0.03 * expected.area


def test_coordinates_stay_true_through_zoom_pan_and_resize(site, new_page):
    width = start(site, page := new_page(device_scale_factor=1.5))

    def click(point):
        page.mouse.click(*on_screen(page, [point], width)[0])

    click(SQUARE[0])
    before = page.locator(".canvas image").bounding_box()
    page.mouse.move(*on_screen(page, [SQUARE[1]], width)[0])
    page.mouse.wheel(0, -400)
    wait_for(lambda: page.locator(".canvas image").bounding_box()["width"] > 1.5 * before["width"], 30)
    page.keyboard.press("p")
    drag(page, on_screen(page, [(100, 20), (95, 30)], width))
    page.keyboard.press("o")
    click(SQUARE[1])
    page.keyboard.press("0")
    page.set_viewport_size({"width": 900, "height": 620})
    click(SQUARE[2])
    page.get_by_label("Brightness").fill("1.5")
    expect(page.locator(".canvas image")).to_have_css("filter", "brightness(1.5) contrast(1)")
    click(SQUARE[3])
    assert_same(submitted(site, page), shapely.Polygon(SQUARE))


def test_touch_on_a_phone_with_a_pinch(site, new_page):
    width = start(site, page := new_page(**PHONE))
    devtools = page.context.new_cdp_session(page)

    def touch(*frames):
        for index, spots in enumerate([*frames, []]):
            kind = "touchEnd" if not spots else "touchMove" if index else "touchStart"
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(spots)]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.touchscreen.tap(*on_screen(page, [(40, 40)], width)[0])
    before = page.locator(".canvas image").bounding_box()["width"]
    ((x, y),) = on_screen(page, [(60, 60)], width)
    touch(*([(x - gap, y), (x + gap, y)] for gap in (30, 35, 40, 45)))
    assert page.locator(".canvas image").bounding_box()["width"] == pytest.approx(1.5 * before, rel=0.05)
    page.touchscreen.tap(*on_screen(page, [(80, 40)], width)[0])
    touch(*([spot] for spot in on_screen(page, [(80, 80), (60, 80), (40, 80)], width)))
    snap(page, "outline-phone")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_same(submitted(site, page), shapely.box(40, 40, 80, 80), pixels=1.5)
    expect(page.locator("#continue")).to_be_focused()
    expect(page.locator(".truth")).to_be_in_viewport(ratio=0.9)


def test_a_pen(site, new_page):
    width = start(site, page := new_page())
    devtools, spots = page.context.new_cdp_session(page), on_screen(page, circle(40), width)
    for kind, (x, y) in [("mousePressed", spots[0]), *(("mouseMoved", s) for s in spots), ("mouseReleased", spots[-1])]:
        stroke = {"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1, "pointerType": "pen"}
        devtools.send("Input.dispatchMouseEvent", stroke)
    assert_same(submitted(site, page), shapely.Polygon(circle(40)))


def test_the_keyboard_alone(site, new_page):
    start(site, page := new_page())
    page.locator(".canvas").focus()
    for key in ("Space", "Shift+ArrowRight", "Space", "Shift+ArrowDown", "Space", "Enter", "n", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    left, top, right, bottom = submitted(site, page).bounds
    assert right - left == pytest.approx(2 * (bottom - top), rel=0.01)


def test_a_refused_drawing_stays_and_a_draft_survives_a_reload(site, new_page):
    width = start(site, page := new_page())
    click_polygon(page, SQUARE, width)
    page.check("[name=damage][value='5']")
    page.click("#submit")
    expect(page.get_by_role("alert")).to_contain_text("Please choose the closest variant")
    expect(page.locator(".handle")).to_have_count(4)
    page.reload()
    expect(page.locator("[name=damage][value='5']")).to_be_checked()
    assert_same(submitted(site, page), shapely.Polygon(SQUARE))
    expect(page.get_by_role("alert")).to_contain_text("Needed: 70 %")
    assert page.locator(".truth").get_attribute("d")
    snap(page, "quiz-miss")


@pytest.mark.parametrize("reload", [False, True])
def test_an_answer_whose_receipt_is_lost_is_sent_again_and_counted_once(site, new_page, reload):
    start(site, page := new_page())
    click_polygon(page, *glyph_in_hand(site))
    rate_outline(page)

    def lose_the_receipt(route):
        route.fetch()
        route.abort()

    page.route("**/answers/**", (lambda route: route.abort()) if reload else lose_the_receipt)
    page.click("#submit")
    expect(page.get_by_role("alert")).to_contain_text("The connection dropped")
    page.unroute_all(behavior="wait")
    if reload:
        page.reload()
    else:
        page.click("#continue")
    expect(page.locator("#position")).to_have_text("Quiz: question 2 of 4")
    assert query(site, "SELECT tests_answered, tests_passed FROM crowd_participant ORDER BY id DESC")[0] == (1, 1)


def test_a_hasty_answer_waits_and_the_next_item_needs_no_further_request(site, new_page):
    start(site, page := new_page(), "pilot")
    click_polygon(page, *glyph_in_hand(site))
    rate_outline(page)
    requests = []
    page.on("request", lambda request: request.url.startswith("http") and requests.append(request.url))
    query(site, "UPDATE crowd_sheet SET opened_at = ?", datetime.now(UTC).isoformat(" "))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("That was quick")
    page.click("#continue")
    expect(page.locator("#earned")).to_have_text("$0.10")
    page.get_by_label("I can't find this glyph").check()
    page.click("#submit")
    expect(page.locator("#position")).to_have_text("Item 2 of 2 on this sheet")
    assert all("/answers/" in url for url in requests)


def test_a_whole_block_goes_sign_by_sign(site, new_page):
    start(site, page := new_page(), "whole-block")
    for target in range(page.locator("#targets button").count()):
        expect(page.get_by_role("button", name=f"Sign {target + 1}")).to_have_attribute("aria-pressed", "true")
        click_polygon(page, *glyph_in_hand(site, target))
        rate_outline(page)
        snap(page, "whole-block")
        page.click("#submit")
    expect(page.get_by_role("alert")).to_contain_text("Well done")


@pytest.mark.parametrize("device", [{}, PHONE | {"locale": "es-MX"}])
def test_participants_pages_meet_wcag_aa_and_are_light(site, new_page, device):
    page, assets = new_page(**device), {}

    def check():
        found = Axe().run(page, options=WCAG_AA)
        assert found.violations_count == 0, found.generate_report()

    page.on("response", lambda response: assets.update({response.url: response}))
    page.goto(site.links["large"])
    check()
    page.click("[value=yes]")
    expect(page.locator("#start")).to_be_visible()
    check()
    page.click("#start")
    expect(page.locator("#task")).to_be_visible()
    check()
    snap(page, f"task-{device.get('locale', 'wide')}")
    code = [page.request.get(url).body() for url in assets if url.endswith((".js", ".css"))]
    assert len(code) > 5
    assert sum(len(gzip.compress(file)) for file in code) <= 100_000
    assert all(url.startswith((site.address, "data:")) for url in assets)
    page.click("#leave button")
    expect(page.locator("#completion-code")).to_be_visible()
    check()


def test_a_researcher_draws_a_test_question(site, new_page):
    page = new_page()
    page.goto(site.sign_in_link)
    page.goto(f"{site.address}/projects/codex/campaigns/1/questions/draw/")
    page.locator(".gallery a").last.click()
    width = float(page.locator(".canvas image[width]").get_attribute("width"))
    click_polygon(page, SQUARE, width)
    page.get_by_role("button", name="Save as a hidden question").click()
    expect(page.get_by_role("heading", name="10 test questions")).to_be_visible()
    ((truth,),) = query(site, "SELECT truth FROM crowd_item ORDER BY id DESC LIMIT 1")
    assert shapely.from_wkt(json.loads(truth)[0]["outline"]).area == pytest.approx(6400, rel=0.02)
