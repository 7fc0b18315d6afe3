"""The HTML report in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from agentctx.core import clock
from agentctx.demo import story
from tests.audit.test_views import EVERYTHING, MARKUP, wasteful

pytestmark = pytest.mark.slow


@pytest.fixture
def page(home):
    story.write(home.path, clock.instant("2026-03-20"))
    home.add(wasteful(name=MARKUP, model="claude-opus-4-1").compact().reply(write=190_000))
    home.cli("audit", *EVERYTHING, "--report", "report.html")
    with sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = driver.chromium.launch(executable_path=program, args=["--no-sandbox"])
        opened = browser.new_page(offline=True)
        seen = []
        for event in ("request", "console", "pageerror", "dialog"):
            opened.on(event, lambda what: seen.append(getattr(what, "url", what)))
        address = (home.path / "report.html").as_uri()
        opened.goto(address)
        yield opened
        assert seen == [address]


def test_the_flame_graph_zooms_in_and_out(page):
    whole, reads = page.locator("#flame > .frame > button"), page.locator(".file_reads > button")
    full, part = whole.bounding_box()["width"], reads.bounding_box()["width"]
    assert 0.1 * full < part < 0.6 * full
    reads.click()
    assert reads.bounding_box()["width"] == full
    expect(page.locator(".frame.startup")).to_be_hidden()
    expect(page.locator("#pointed")).to_contain_text("File reads: $")
    whole.click()
    assert reads.bounding_box()["width"] == part


def test_charts_and_findings_are_drawn_and_users_text_stays_text(page):
    for selector in (
        ".bars i",
        ".curve polyline",
        ".curve .break",
        ".curve .compaction",
        "article",
    ):
        expect(page.locator(selector).first).to_be_visible()
    assert MARKUP in page.locator("#flame").text_content()
    assert page.locator("img").count() == 0


def test_it_follows_the_theme_and_fits_a_phone(page):
    brightness = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        brightness.append(int(colour[4:].partition(",")[0]))
    assert brightness[0] > 200 > 50 > brightness[1]
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
