"""Heatmaps, diagnostic parts, the glyph map and the rating task, in Chromium."""

import re

import pytest
import shapely
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsers import PHONE, click_polygon, drag, press, snap
from tests.support.installation import Installation
from tests.support.peeking import item_in_hand, last_answer, query

SET_UP = """
from random import Random
from annotation.sample_codex import add_sample_codex
from crowd.campaigns import change_settings, launch
from crowd.simulating import simulate_crowd
from glyphlab.accounts import administrator, sign_in_path
from glyphlab.migrating import migrate
from glyphlab.jobs.running import run_here
from glyphlab.projects import create_project
from training.datasets import Selection, plan_dataset
from training.engine.recipes import Recipe
from training.runs import plan_run
from visual.finding import plan_search
from visual.heatmaps import plan_heatmaps
from visual.mapping.planning import plan_map
from visual.rating.planning import Plan, plan_campaign
migrate()
project = create_project("Codex", administrator(), synthetic=True, rehearsal=True)
add_sample_codex(project, pages=2)
dataset = project.datasets.get(pk=run_here(plan_dataset(project, "Glyphs", Selection()))["dataset"])
for name, epochs in (("Keen", 20), ("Hasty", 2)):
    run_here(plan_run(dataset, Recipe(epochs=epochs), 0, name)[1])
runs, links = list(dataset.runs.order_by("pk")), {}
run_here(plan_heatmaps(runs, None))
links["map"] = run_here(plan_map(dataset, runs[0]))["url"]
glyph = dataset.samples.filter(side=2).earliest("pk").outline.glyph
links["found"] = run_here(plan_search(runs[0], glyph.sign.code, glyph.block))["url"]
for parts in ("both", "alone", "together"):
    plan = Plan("Robots", [run.pk for run in runs], signs=6, raters=5, parts=parts)
    campaign = project.campaigns.get(pk=run_here(plan_campaign(project, plan))["campaign"])
    change_settings(campaign, {"min_seconds": 0}, {})
    launch(campaign)
    campaign.refresh_from_db()
    simulate_crowd(campaign, Random(0), leave_open=8)
    links |= {parts: f"/study/{campaign.token}/", f"{parts} campaign": campaign.get_absolute_url()}
print(json.dumps(links | {"sign in": sign_in_path(administrator()), "heatmaps": "/projects/codex/heatmaps/"}))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("home"))
    paths = site.evaluate(SET_UP)
    with site.serving("--no-workers") as address:
        site.links, site.session = {name: address + path for name, path in paths.items()}, None
        yield site


@pytest.fixture
def researcher(site, new_page):
    def open_at(link, path="", **device):
        page = new_page(storage_state=site.session, **device)
        if not site.session:  # the link works once
            page.goto(site.links["sign in"])
            site.session = page.context.storage_state()
        page.goto(site.links[link] + path)
        return page

    return open_at


def looks_right(page, name):
    snap(page, name)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"]})
    assert found.violations_count == 0, found.generate_report()


def test_the_gallery_fades_filters_and_downloads(researcher):
    page = researcher("heatmaps")
    looks_right(page, "gallery")
    page.get_by_label("Opacity").fill("40")
    expect(page.locator(".layers img + img").first).to_have_css("opacity", "0.4")
    page.get_by_label("Right or wrong").select_option("wrong")
    page.get_by_label("Colours").select_option("continuous")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".layers img + img").first).to_have_attribute("src", re.compile("continuous"))
    expect(page.locator(".layers img + img").first).to_have_css("opacity", "0.4")
    expect(page.locator(".pair").filter(has_not_text="said")).to_have_count(0)
    page.get_by_label("Tick all").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_parts_are_drawn_in_the_participants_editor(site, researcher):
    page = researcher("heatmaps", "parts/")
    looks_right(page, "parts")
    page.locator("td a").first.click()
    looks_right(page, "sign-parts")
    page.get_by_role("link", name="Variant 1").click()
    variant = int(page.url.split("/")[-2])
    press(page, "Clear")
    ((width,),) = query(site, "SELECT width FROM annotation_variant WHERE id = ?", variant)
    click_polygon(page, [(20, 20), (60, 20), (60, 50), (20, 50)], width)
    page.get_by_label("in words").fill("A <hook>")
    looks_right(page, "mark-parts")
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_label("in words")).to_have_value("A <hook>")
    ((wkt,),) = query(site, "SELECT parts FROM annotation_variant WHERE id = ?", variant)
    assert shapely.from_wkt(wkt).bounds == pytest.approx((20, 20, 60, 50), abs=1)


def test_the_map_zooms_pans_and_opens_a_glyph_with_its_neighbours(researcher):
    page = researcher("map")
    expect(page.locator("#legend button").first).to_be_visible()
    canvas, opened = page.locator("canvas"), page.locator("#glyph-link")
    canvas.click(position={"x": 300, "y": 200})
    expect(page.locator("#neighbours button")).to_have_count(8)
    first = opened.inner_text()
    looks_right(page, "map")
    page.mouse.wheel(0, -600)
    canvas.click(position={"x": 300, "y": 200})
    box = canvas.bounding_box()
    drag(page, [(box["x"] + 300, box["y"] + 400), (box["x"] + 300, box["y"] + 10)])
    canvas.click(position={"x": 300, "y": 200})
    expect(opened).not_to_have_text(first)

    (key := page.locator("#legend button").last).click()
    canvas.press("Enter")
    expect(opened).to_contain_text(key.inner_text().split(" (")[0])
    page.locator("#neighbours button").first.click()
    page.wait_for_function("() => [...document.querySelectorAll('#opened img')].every((img) => img.naturalWidth)")
    number = opened.inner_text().split()[-1]
    opened.click()
    expect(page.locator("h1")).to_have_text(f"Glyph {number}")


def test_the_set_up_shows_cost_and_detectable_difference_as_one_types(researcher):
    page = researcher("heatmaps", "../rating-campaigns/new/")
    expect(page.locator("#outlook")).to_contain_text("$0.00")
    page.get_by_label("Pay for a sheet").fill("0.25")
    expect(page.locator("#outlook")).to_contain_text("Quizzes included")
    looks_right(page, "new-rating-campaign")
    page.get_by_label("Hasty").uncheck()
    expect(page.locator("#outlook")).to_contain_text("one run and two methods")


def start(site, page, parts):
    page.goto(site.links[parts])
    page.click("[value=yes]")
    page.click("#start")
    expect(page.locator("#task")).to_be_visible()
    _, secret = item_in_hand(site)
    return secret["sides"][0] == "on target"


def test_comparing_alone_works_by_keyboard(site, new_page):
    first_is_good = start(site, page := new_page(), "together")
    expect(page.locator(".heatmap:visible")).to_have_count(2)
    expect(page.locator("#back")).to_be_hidden()
    looks_right(page, "rating-together")
    for key in ("1" if first_is_good else "5", "Enter", *"dots", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#notice")).to_contain_text("Well done")
    assert last_answer(site)[0].keys() == {"sides", "preference"}


@pytest.mark.parametrize("parts", ["alone", "both"])
def test_rating_works_on_a_phone(site, new_page, parts):
    first_is_good = start(site, page := new_page(**PHONE), parts)
    for side, good in enumerate((first_is_good, not first_is_good)):
        expect(page.locator(".heatmap:visible")).to_have_count(1)
        page.tap(f"[name=rating{side}][value='{7 if good else 1}']")
        looks_right(page, f"rating-phone-{side}")
        page.tap("#submit")
    if parts == "both":
        page.tap(f"[name=preference][value='{1 if first_is_good else -1}']")
        page.get_by_label("Why?").fill("dots")
        looks_right(page, "rating-phone-2")
        page.tap("#submit")
    expect(page.locator("#notice")).to_contain_text("Well done")
    assert last_answer(site)[0]["ratings"] == {"on target": 7, "off target": 1}


@pytest.mark.parametrize(("device", "size"), [({}, "wide"), (PHONE, "phone")], ids=["wide", "phone"])
def test_pages_fit_and_are_accessible(site, researcher, device, size):
    page = researcher("heatmaps", **device)
    campaign, heatmaps = site.links["both campaign"], site.links["heatmaps"]
    pages = {"report": campaign + "report/", "questions": campaign + "rating-questions/", "find": heatmaps + "find/"}
    for name, url in (pages | {name: site.links[name] for name in ("found", "heatmaps", "map")}).items():
        page.goto(url)
        looks_right(page, f"{name}-{size}")


def test_the_downloaded_report_needs_nothing_else(researcher, new_page, tmp_path):
    page = researcher("both campaign", "report/")
    with page.expect_download() as download:
        page.get_by_role("link", name="one HTML file").click()
    download.value.save_as(tmp_path / "report.html")
    offline, asked = new_page(offline=True), []
    offline.on("request", lambda request: asked.append(request.url))
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator(".verdict h2")).to_have_text(page.locator(".verdict h2").inner_text())
    expect(offline.locator(".verdict")).to_have_css("border-left-width", "4px")
    assert len([url for url in asked if not url.startswith("data:")]) == 1
