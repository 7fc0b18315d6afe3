"""What the explorable report embeds, and how it is opened. `test_browser.py` uses the page."""

import base64
import json
import random
import re
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from agentctx.core.totals import add_up, dollars
from agentctx.views.report import embedded
from tests.audit.test_views import EVERYTHING, wasteful
from tests.ingest.test_other_agents import cursor_transcript
from tests.store.test_titles import named
from tests.support.home import git, repository
from tests.support.transcripts import SONNET, Claude, mixed_history

MODELS = [SONNET, "claude-opus-4-6", "no-such-model"]


def wandering(dice, id):
    """A session that runs over several midnights, changes its model, compacts and delegates."""
    start = datetime(2026, 3, 2, dice.randrange(24), 59, 50).isoformat() + "Z"
    session = Claude(id, dice.choice(["/work/a", "/work/b"]), start).prompt()
    for _ in range(dice.randint(3, 25)):
        size = dice.choice([200, 5000, 40_000])
        dice.choice(
            [
                lambda size=size: session.read(f"{dice.randrange(4)}.py", size=size),
                lambda size=size: session.shell("make", size=size, failed=dice.random() < 0.5),
                lambda: session.edit("0.py").prompt(),
                lambda: session.wait(hours=dice.choice([1, 13])).turn(cached=False),
                lambda: setattr(session, "model", dice.choice(MODELS)),
                lambda: session.turn().compact(),
            ]
        )()
    return [session, session.subagent("x").prompt().read("1.py").wait(hours=9).turn()]


def lines(ledger, above=()):
    for line in ledger:
        yield (path := (*above, line["label"])), (line["tokens"], line["cost_usd"])
        yield from lines(line.get("children", []), path)


def added_up(history, portions):
    """The portions' ledger, as `lines` gives it."""
    tokens, costs = Counter(), Counter()
    for portion in portions:
        for at, more, cost in zip(portion.causes, portion.tokens, portion.costs, strict=True):
            path = ()
            while at is not None:
                path = history["names"][history["causes"][at].name], *path
                at = history["causes"][at].parent
            for depth in range(1, len(path) + 1):
                tokens[path[:depth]] += more
                costs[path[:depth]] += cost
    return {path: (tokens[path], dollars(costs[path])) for path in tokens}


@pytest.mark.parametrize(("seed", "zone"), [(1, "Asia/Kathmandu"), (2, "America/Denver")])
def test_any_days_add_up_to_their_audit_and_any_model_to_its_usage(home, seed, zone):
    dice, env = random.Random(seed), {"TZ": zone}
    home.add(*(each for number in range(5) for each in wandering(dice, f"w{number}")))
    home.add(*mixed_history())
    cursor_transcript(home)
    history = home.audit("explorer", env=env)["history"]
    days = sorted({portion.day for portion in history["portions"]})
    assert len(days) > 3
    for since, until in [*zip(days, days, strict=True), (days[1], days[-2])]:
        audit = home.audit("report", env=env, since=since, until=until)
        within = [each for each in history["portions"] if since <= each.day <= until]
        assert add_up(each.totals for each in within).plain() == audit["totals"]
        assert len({each.session for each in within}) == audit["metrics"]["sessions"]
        listed = {path: sums for path, sums in lines(audit["ledger"]) if any(sums)}
        assert added_up(history, within) == listed
        resent = sum(line["carried"]["cost_usd"] for line in audit["ledger"])
        assert dollars(sum(each.resent for each in within)) == pytest.approx(resent)
        for row in home.run("usage", env=env, by="model", since=since, until=until)["rows"]:
            model = history["names"].index(row.pop("key"))
            assert add_up(each.totals for each in within if each.model == model).plain() == row


def test_each_prompt_has_the_requests_and_the_cost_that_usage_gives_it(home):
    session, helper = wandering(random.Random(3), "w")
    home.add(session.wait(days=1).prompt().read("a.py").turn().prompt().turn(), helper)
    (detail,) = home.audit("explorer")["history"]["details"]
    served = Counter(number for thread in detail["threads"] for number in thread["prompt"])
    rows = sorted(home.run("usage", by="prompt")["rows"][:-1], key=lambda row: row["number"])
    assert len(rows) > 1
    assert [(p.number, served[p.number], dollars(p.totals.cost)) for p in detail["prompts"]] == [
        (row["number"], row["requests"], row["cost_usd"]) for row in rows
    ]


def test_a_session_that_crosses_the_periods_edge_is_whole_but_counts_in_part(home):
    session = Claude().turn().wait(days=1).turn().turn()
    home.add(session, Claude("later", at=(session.now + timedelta(days=5)).isoformat()).turn())
    history = home.audit("explorer", since="2026-03-03", until="2026-03-03")["history"]
    assert {each.day: each.totals.requests for each in history["portions"]} == {
        None: 1,
        "2026-03-03": 2,
    }
    assert [len(thread["time"]) for each in history["details"] for thread in each["threads"]] == [3]


def all_text(page):
    """The file, and what is compressed in it."""
    packed = re.findall(r'"(eJ[\w+/]+=*)"', page)
    assert len(packed) >= 3
    return page + "".join(zlib.decompress(base64.b64decode(each)).decode() for each in packed)


def test_redaction_holds_for_all_that_the_page_embeds(home):
    session = wasteful(branch="secret", model="arn:aws:bedrock:eu:1:profile/secret")
    home.add(session.turn("mcp__secret__secret"), session.subagent("secret").read("secret.py"))
    root = repository(home.path / "secret")
    git(root, "commit", "--allow-empty", "-m", "A secret subject (#7)")
    made = Claude("s2", root, datetime.now(UTC).isoformat()).prompt().shell("git commit")
    commit = git(root, "rev-parse", "--short", "HEAD").strip()
    made.lines[-1]["message"]["content"][0]["content"] = f"[secret {commit}] A secret subject"
    home.add(named(made, "A secret title"))
    for flags, is_told in ([], True), (["--redact"], False):
        home.cli("audit", *EVERYTHING, *flags, "--report", "a.html")
        text = all_text((home.path / "a.html").read_text())
        words = ["secret", "secret title", "secret subject", commit]
        assert [word in text for word in words] == [is_told] * 4


def test_the_requests_of_the_cheapest_sessions_make_way_in_a_large_history(home, monkeypatch):
    home.add(Claude("cheap").turn(), wasteful("dear"))
    found = home.audit("explorer")
    whole = embedded.embedded(found)
    cheap, dear = whole.pop("details")
    monkeypatch.setattr(embedded, "ROOM", len(json.dumps(whole) + cheap + dear) - 1)
    assert embedded.embedded(found)["details"] == [None, dear]


def test_open_shows_a_private_page_that_forget_removes(home):
    home.add(wasteful())
    browser = home.write("browser", '#!/bin/sh\necho "$1" >> ~/opened\n')
    browser.chmod(0o755)
    env, page = {"BROWSER": str(browser)}, home.folders.report
    assert home.json("audit", *EVERYTHING, "--open", env=env)["file"] == str(page)
    home.cli("audit", *EVERYTHING, "--open", "--report", "a b.html", env=env)
    opened = (home.path / "opened").read_text().split()
    assert opened == [page.as_uri(), (home.path / "a b.html").as_uri()]
    assert page.stat().st_mode & 0o777 == 0o600
    home.run("forget", session="s1")
    assert not page.exists()
    assert "FILE.html" in home.cli("audit", "--open", "--report", "a.md", code=2).stderr


def test_json_beside_a_page_is_that_of_any_report(home):
    home.add(wasteful())
    page, text = (home.json("audit", *EVERYTHING, "--report", name) for name in ("a.html", "a.md"))
    assert page.keys() == text.keys()
    assert json.dumps(page["sessions"]) == json.dumps(text["sessions"])
