"""The explorable report in a real Chromium, beside what the command line prints."""

import random
import re
import shlex
import shutil
from importlib import resources
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from agentctx.core import clock, formats
from agentctx.demo import checkouts
from agentctx.views.totals import tokens
from tests.audit.test_views import EVERYTHING, MARKUP, wasteful
from tests.ingest.test_other_agents import cursor_transcript
from tests.store.test_titles import named
from tests.support.home import Home
from tests.support.subscriber import Habits, Subscriber

pytestmark = pytest.mark.slow

HOSTILE = f"{MARKUP}<!--<script>'\"&#é \u202e"
SHOWN = HOSTILE.replace("\u202e", "\ufffd")
ZONE = {"TZ": "Asia/Tokyo"}  # The browser's is another.


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """The home whose report all the tests look at."""
    home = Home(tmp_path_factory.mktemp("report"))
    home.env |= ZONE
    checkouts.write(home.path, clock.instant("2026-03-20"))
    session = wasteful("hostile", HOSTILE, model="claude-opus-4-1").read("</script>.py")
    session.turn().wait(days=1).prompt().compact().reply(write=190_000)
    home.add(named(session, f"</script>{HOSTILE}"), session.subagent("x").turn())
    cursor_transcript(home)
    home.add(*Subscriber("codex", 1, Habits(days=1)).transcripts.values())
    home.cli("audit", *EVERYTHING, "--report", "report.html")
    yield home
    home.end_processes()


@pytest.fixture(scope="module")
def browser(owner):
    with sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        yield driver.chromium.launch(executable_path=program, args=["--no-sandbox"], env=owner.env)


@pytest.fixture
def page(owner, browser):
    opened = browser.new_page(offline=True, timezone_id="America/Denver")
    seen = set()
    for event in ("request", "console", "pageerror", "dialog"):
        opened.on(event, lambda what: seen.add(getattr(what, "url", what)))
    opened.goto(address := (owner.path / "report.html").as_uri())
    opened.wait_for_selector("#days")
    yield opened
    assert opened.locator("img").count() == 0
    assert seen == {address}
    opened.close()


def visit(page, /, **state):
    """Follow a link into the report, as from another tab."""
    file = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(f"{file}#{urlencode(state, doseq=True)}")
    page.wait_for_selector("#tabs a")


def rows(page, table):
    return page.locator(f"#{table} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    )


def tiles(page):
    return page.locator(".tiles strong")


def figures(result):
    totals, metrics = result["totals"], result["metrics"]
    sums = f"{metrics['sessions']:,}", f"{totals['requests']:,}", formats.count(tokens(totals))
    return [formats.spend(totals), *sums, formats.percent(metrics["cache_read_share"])]


def causes(ledger):
    listed = [line for line in ledger if line["tokens"]]
    return [[e["label"], formats.money(e["cost_usd"]), formats.count(e["tokens"])] for e in listed]


def shown_causes(page):
    return [[name, cost, amount] for name, cost, _, _, amount, *_ in rows(page, "causes")]


def offered(page, owner):
    """The result of the command that the page offers."""
    program, *words = shlex.split(page.locator("#view .command code").last.inner_text())
    assert program == "agentctx"
    return words, owner.json(*words)


def test_a_dragged_period_and_the_filters_give_what_the_command_line_gives(page, owner):
    expect(tiles(page)).to_have_text(whole := figures(owner.audit()))
    page.fill("[name=to]", "2026-03-19")
    page.fill("[name=from]", "2026-03-03")
    page.select_option("[name=agent]", "claude")
    page.select_option("[name=project]", label="webshop")
    asked = {"since": "2026-03-03", "until": "2026-03-19", "agent": "claude"}
    audit = owner.audit(**asked, everywhere=False, repo="webshop")
    expect(tiles(page)).to_have_text(figures(audit))
    assert shown_causes(page) == causes(audit["ledger"])
    assert offered(page, owner)[1]["totals"] == audit["totals"]

    page.select_option("[name=model]", model := "claude-opus-4-6")
    expect(page.locator("#view .command")).to_contain_text("model")
    (row,) = [row for row in offered(page, owner)[1]["rows"] if row["key"] == model]
    assert tiles(page).all_inner_texts()[0] == formats.spend(row) != figures(audit)[0]

    page.click("#clear")
    expect(tiles(page)).to_have_text(whole)
    box = page.locator("#days").bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.02 * box["width"], box["y"] + 50)
    page.mouse.up()
    expect(page.locator("#clear")).to_be_visible()
    since, until = (page.input_value(f"[name={end}]") for end in ("from", "to"))
    assert "2026-02-27" < since < until < "2026-03-19"
    expect(tiles(page)).to_have_text(figures(owner.audit(since=since, until=until)))
    page.go_back()
    expect(tiles(page)).to_have_text(whole)


def test_a_cause_leads_to_its_sessions_and_a_session_to_its_requests(page, owner):
    page.click("#flame > * > .file_reads > a")
    expect(page.locator("#opened")).to_have_text("File reads")
    (reads,) = [line for line in owner.audit()["ledger"] if line["cause"] == "file_reads"]
    assert shown_causes(page) == causes(reads["children"])[:10]
    on_reads = rows(page, "sessions")[0][4]
    page.locator("#sessions a").first.scroll_into_view_if_needed()
    assert (scrolled := page.evaluate("scrollY"))
    page.locator("#sessions a").first.click()
    expect(page.locator("#context")).to_be_visible()
    assert page.evaluate("scrollY") == 0
    expect(page.locator(".trail small")).to_contain_text(on_reads)

    session = offered(page, owner)[1]
    assert tiles(page).all_inner_texts()[0] == formats.spend(session["totals"])
    requests = session["threads"][0]["requests"][:50]
    assert [[row[1], row[3], row[5]] for row in rows(page, "requests")] == [
        [formats.minute(e["at"])[5:], formats.count(e["context"]), formats.money(e["cost_usd"])]
        for e in requests
    ]
    page.locator("#context").click(position={"x": 2, "y": 50})
    expect(page.locator("#requests .chosen td").first).to_have_text("1")
    page.reload()
    expect(page.locator("#requests .chosen td").first).to_have_text("1")
    page.go_back()
    page.go_back()
    expect(page.locator("#sessions")).to_be_visible()
    expect(page.locator("#opened")).to_have_text("File reads")
    assert page.evaluate("scrollY") == scrolled


def test_a_prompt_has_its_cost_and_its_requests(page, owner):
    *prompts, _ = owner.run("usage", by="prompt", agent="claude")["rows"]
    wanted = next(each for each in prompts if each["number"] > 1 and not each["subagents"])
    visit(page, page="session", session=wanted["session"])
    page.get_by_role("link", name=f"#{wanted['number']}", exact=True).click()
    expect(page.locator("#requests tbody tr")).to_have_count(wanted["requests"])
    expect(page.locator("#context .band")).to_be_visible()
    cells = [formats.minute(wanted["at"])[5:], str(wanted["requests"]), formats.spend(wanted)]
    assert page.locator("#prompts .chosen td").all_inner_texts()[1:4] == cells


def test_commits_and_pull_requests_cost_what_usage_says_and_lead_to_sessions(page, owner):
    visit(page, page="commits", agent="claude", **{"from": "2026-03-10"})
    for table, by, name in ("commits", "commit", "subject"), ("pulls", "pr", "title"):
        *listed, _ = owner.run("usage", by=by, agent="claude", since="2026-03-10")["rows"]
        listed.sort(key=lambda row: -row["cost_usd"])
        shown = [(row[0].partition("\n")[0], row[-2]) for row in rows(page, table)]
        assert shown[:5] == [(row[name], formats.spend(row)) for row in listed[:5]] != []
    fates = offered(page, owner)[1]["fates"]
    assert {row[3] for row in rows(page, "fates")} == set(map(formats.spend, fates))
    page.click("#clear")
    expect(page.locator("#clear")).to_be_hidden()
    for table in ("pulls", "commits"):
        page.locator(f"#{table} a").first.click()
        expect(page.locator("#view .command")).to_contain_text(f"--{table[0]}")
        assert tiles(page).first.inner_text() == formats.spend(offered(page, owner)[1]["totals"])
    subject = page.locator("h2.subject").inner_text()
    page.locator("#sessions a").first.click()
    expect(page.locator("#commits")).to_contain_text(subject)


def test_a_limits_window_has_the_points_that_limits_gives(page, owner):
    page.click("#tab-limits")
    page.locator("[id='windows-Codex 5-hour']").press("Home")
    page.keyboard.press("Enter")
    every = offered(page, owner)[1]["windows"]
    first = next(each for each in every if (each["agent"], each["minutes"]) == ("codex", 300))
    expect(page.locator("#view h3")).to_contain_text(formats.minute(first["resets_at"]))
    points = [*(each["points"] for each in first["sessions"]), first["elsewhere_points"]]
    expected = [f"{each:.1f}" for each in sorted(filter(None, points), reverse=True)]
    assert [row[1] for row in rows(page, "takers")] == expected[:8] != []


def test_the_keyboard_alone_chooses_a_period_a_session_and_a_request(page):
    page.focus("#days")
    for key in ("Home", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[name=to]")).to_have_value("2026-03-02")
    expect(page.locator("[name=from]")).to_have_value("2026-02-28")
    expect(page.locator("#days")).to_be_focused()
    for goal, keys in ("#sessions a", ["Enter"]), ("#context", ["ArrowRight", "Enter"]):
        page.wait_for_selector(goal)
        for _ in range(30):
            if page.evaluate("goal => document.activeElement.matches(goal)", goal):
                break
            page.keyboard.press("Tab")
        for key in keys:
            page.keyboard.press(key)
    expect(page.locator("#requests .chosen td").first).to_have_text("2")


def test_the_plan_has_its_curve_and_command_and_says_that_it_ignores_the_filter(page, owner):
    visit(page, agent="codex")
    expect(page.locator(".callout")).to_contain_text("whatever the filter")
    page.click(".callout")
    plan, audit = page.locator("[data-page=plan]"), owner.audit()
    expect(plan.locator(".unfiltered")).to_contain_text("does not follow the filter")
    expect(plan.locator(".command code").first).to_have_text(audit["plan"]["command"])
    best = next(each for each in audit["findings"] if each["in_plan"] and each["curve"][1:])
    expect(plan.locator(".saving .chosen span").first).to_have_text(
        formats.money(best["saving_usd"])
    )
    page.click("#tab-")
    expect(page.locator("[name=agent]")).to_have_value("codex")


def test_users_text_and_any_address_stay_text(page):
    page.select_option("[name=project]", label=SHOWN)
    expect(tiles(page).nth(1)).to_have_text("1")
    assert f"/work/{SHOWN}" in shlex.split(page.locator("#view .command code").text_content())
    page.locator("#sessions a").click()
    expect(page.locator("h2.subject")).to_contain_text(f"</script>{MARKUP}")
    expect(page.locator("#requests")).to_contain_text(f"read {SHOWN}.py")
    for mark in ("break", "compaction"):
        expect(page.locator(f"#context .{mark}").first).to_be_visible()
    page.get_by_role("link", name="File reads", exact=True).click()
    expect(page.locator("#causes")).to_contain_text("</script>.py")
    page.select_option("#thread", "1")
    expect(page.locator("#requests tbody tr")).to_have_count(1)
    names = (
        "from to project agent model cause session thread prompt request commit pull window order"
    )
    for name, text in ("", MARKUP), ("sessions", "__proto__"), ("session", "constructor"):
        visit(page, page=name, **dict.fromkeys(names.split(), text))
        expect(page.locator("#view")).to_contain_text("session")
    for name in ("commit", "pull", "limits"):
        visit(page, page=name, **dict.fromkeys(names.split(), MARKUP))
        expect(page.locator("#view")).to_contain_text(re.compile("no such|No window"))


def test_a_session_is_found_by_its_name_and_may_have_no_usage(page):
    page.click("#tab-sessions")
    page.fill("#find", "cursor")
    page.locator("#sessions a").click()
    expect(page.locator("#view")).to_contain_text("Usage is not recorded")
    page.go_back()
    expect(page.locator("#find")).to_have_value("cursor")


def test_every_page_follows_the_theme_and_fits_a_phone(page):
    brightness = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        brightness.append(int(colour[4:].partition(",")[0]))
    assert brightness[0] > 200 > 50 > brightness[1]
    page.set_viewport_size({"width": 360, "height": 800})
    for tab in page.locator("#tabs a").all():
        tab.click()
        expect(tab).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    visit(page, page="session", session="hostile")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_numbers_are_written_as_python_writes_them(browser):
    dice = random.Random(1)
    halves = [step * 10**power for step in (125, 375, 1005, 1125, 9995) for power in range(11)]
    numbers = [0, 999, *halves, *(dice.randrange(10 ** dice.randint(1, 15)) for _ in range(2000))]
    source = (resources.files("agentctx.views.report") / "page/format.js").read_text()
    written = browser.new_page().evaluate(
        f"all => {{ {source}; return all.map(n => [count(n), money(n), percent(n / 1e3 % 1)]) }}",
        numbers,
    )
    assert written == [
        [formats.count(n), formats.money(n / 10**12), formats.percent(n / 1e3 % 1)] for n in numbers
    ]
