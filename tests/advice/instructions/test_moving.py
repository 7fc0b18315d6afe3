"""The price of each section, and the fix that moves some, as a user meets them."""

import shlex

import pytest

from agentctx.core.errors import AgentctxError
from tests.advice.instructions.shop import BILLING, POLICY, TEXT, Shop, facts

RULE = ".claude/rules/billing.md"


@pytest.fixture
def shop(home):
    return Shop(home)


def test_each_section_has_a_price_and_a_verdict(shop, home):
    home.write(".claude/CLAUDE.md", "# Mine\n\nBe brief.\n")
    rows = shop.sections()
    assert {name: (row["verdict"], row["touched_share"]) for name, row in rows.items()} == {
        "Mine": ("outside", None),
        "Shop": ("general", None),
        "Commits": ("general", None),
        "Billing": ("move", 0),
        "Pages": ("in use", 1),
    }
    # Each of 12 sessions writes a token to the cache once, and reads it five times.
    cost = rows["Billing"]["tokens"] * 12 * (3.75 + 5 * 0.3) / 1e6
    assert rows["Billing"]["cost_usd"] == pytest.approx(cost, rel=0.01)
    assert rows["Billing"]["month_usd"] == pytest.approx(cost * 30 / 7, rel=0.01)
    assert "apply move-instructions" in " ".join(
        shop.cli("audit", "--layer", "instructions").stdout.split()
    )
    hidden = str(shop.run("layer", name="instructions", redact=True)).lower()
    assert "billing" not in hidden + str(shop.run("audit", redact=True)).lower()


def test_the_saving_is_the_replays_and_the_plan_leaves_the_move_out(shop):
    audit = shop.run("audit")
    (found,) = [each for each in audit["findings"] if each["fix_id"] == "move-instructions"]
    replayed = shop.json(*shlex.split(found["verify"].split("`")[1])[1:])
    assert found["saving_usd"] == shop.offers()[0]["saving_usd"] == replayed["saving_usd"]
    assert 0 < found["saving_low_usd"] == replayed["saving_low_usd"] < found["saving_usd"]
    assert not found["in_plan"]


def test_nothing_moves_unless_its_diff_is_approved(shop):
    before = shop.state()
    refused = shop.cli("fix", "apply", "move-instructions", code=2)
    assert "-- Fact 39 of the ledger" in refused.stdout and shop.state() == before
    shown = shop.move(dry_run=True)["diff"]
    shop.write({"CLAUDE.md": TEXT.replace("Fact 7 of the ledger", "Fact seven")})
    with pytest.raises(AgentctxError, match="no longer the one shown"):
        shop.move(approved=shown)
    assert not (shop.root / RULE).exists()


@pytest.mark.parametrize(("sessions", "touching", "verdict"), [(9, 0, "early"), (9, 3, "in use")])
def test_a_move_takes_enough_sessions_that_do_without(home, sessions, touching, verdict):
    shop = Shop(home, sessions=sessions)
    for number in range(touching):
        home.add(shop.session(f"b{number}").shell("wc -l billing/tax.py").turn())
    assert (shop.sections()["Billing"]["verdict"], shop.offers()) == (verdict, [])


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"CLAUDE.md": f"<!-- BEGIN tool -->\n\n{BILLING}<!-- END tool -->\n"}, "managed"),
        ({"CLAUDE.md": f"{BILLING}@more.md\n", "more.md": "More.\n"}, "tied"),
        ({"CLAUDE.md": "@README.md\n", "README.md": TEXT}, "document"),
        ({"CLAUDE.md": (TEXT + "Café\n").encode("cp1252")}, "encoding"),
        ({"CLAUDE.md": TEXT, ".gitignore": ".claude/\nbilling/*.md\n"}, "nowhere"),
        ({".gitignore": "*.local.md\n"}, "personal"),
    ],
)
def test_a_section_stays_where_a_move_would_do_harm(home, files, verdict):
    shop = Shop(home, files)
    if verdict == "personal":
        shop.write({"CLAUDE.local.md": TEXT})
    assert (shop.sections()["Billing"]["verdict"], shop.offers()) == (verdict, [])


def test_claude_code_gets_a_rule_whose_links_still_work(home):
    more = "Ask [the owners](OWNERS.md).\n\nNever round twice.\n\n"
    shop = Shop(home, {"CLAUDE.md": TEXT.replace(BILLING, BILLING + more)})
    shop.move()
    rule, left = shop.read(RULE), shop.read("CLAUDE.md")
    assert rule.startswith("---\npaths:\n- billing/**\n---\n") and facts("ledger") in rule
    assert "(../../OWNERS.md)" in rule and "Never round twice." in rule
    assert f"read `{RULE}`, unless it is loaded already.\n\nNever round twice.\n\n## Pages" in left
    assert POLICY in left and "ledger" not in left
    assert shop.addable() == [RULE, "CLAUDE.md"]
    assert (shop.sections()["Billing"]["verdict"], shop.offers()) == ("moved", [])


def test_a_shared_file_gets_one_copy_that_each_agent_loads(home):
    files = {"AGENTS.md": TEXT, "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@./AGENTS.md\n"}
    shop = Shop(home, files).with_codex()
    assert shop.sections()["Billing"]["agents"] == ["claude", "codex"]
    shop.move()
    assert facts("ledger") in shop.read("billing/AGENTS.md")
    assert shop.read("billing/CLAUDE.md") == shop.read("billing/GEMINI.md") == "@./AGENTS.md\n"


def test_a_link_out_of_the_repository_is_not_followed(home):
    shop = Shop(home, {})
    (shop.root / "CLAUDE.md").symlink_to(home.write("elsewhere.md", TEXT))
    assert (shop.sections(), shop.offers()) == ({}, [])


def test_undoing_keeps_what_was_written_since(shop, home):
    shop.move()
    home.write(shop.root / "CLAUDE.md", "\nA new line.\n", "ab")
    home.write(shop.root / RULE, "\nA new fact.\n", "ab")
    shop.undo()
    assert shop.read("CLAUDE.md") == f"{TEXT}\nA new line.\n"
    assert "A new fact." in shop.read(RULE) and "ledger" not in shop.read(RULE)


@pytest.mark.parametrize("name", [RULE, "CLAUDE.md"])
def test_undoing_refuses_to_lose_a_change_within_the_section(home, name):
    shop = Shop(home, {"CLAUDE.md": f"{BILLING}Never round twice.\n"})
    shop.move()
    shop.write({name: shop.read(name).replace("twice", "at all")})
    before = shop.state()
    with pytest.raises(AgentctxError, match="by hand"):
        shop.undo()
    assert shop.state() == before


@pytest.mark.parametrize(
    ("startup", "path", "effect", "sign"),
    [
        (9400, "web/page0.py", "in effect", 1),
        (9400, "billing/tax.py", "in effect", -1),
        (10_000, "web/page0.py", "ignored", 0),
    ],
)
def test_the_follow_up_goes_by_what_later_sessions_began_with(shop, startup, path, effect, sign):
    shop.move()
    shop.home.add(*(shop.session(f"n{n}", path, -0.001, startup) for n in range(3)))
    found = shop.run("fixes")["follow_ups"][0]["realised"]
    assert (found["effect"], (found["saving_usd"] > 0) - (found["saving_usd"] < 0)) == (
        effect,
        sign,
    )
