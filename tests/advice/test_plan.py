"""The plan, and the one list of advice that every command shows."""

import json
import shlex
from collections import Counter

import pytest

from agentctx.advice import history, replayers
from agentctx.audit.collect import Collector
from agentctx.core import worker
from agentctx.core.errors import AgentctxError
from agentctx.core.memo import Memo
from agentctx.views import fix, spending
from agentctx.views.render import text
from tests.support.home import git, repository
from tests.support.long_sessions import days_ago, long
from tests.support.transcripts import Claude, Codex

OWN = b'\xef\xbb\xbf{\r\n\t"model" : "opus"\r\n}'


def codex_session(id, cwd):
    session = Codex(id, cwd, days_ago(9)).say("Go", "user")
    for step in range(100):
        session.say().count(10_000 + 2300 * step, 7700 + 2300 * step if step else 0)
    return session


class Team:
    def __init__(self, home):
        self.home, self.path = home, repository(home.path / "café app")
        self.settings = self.path / ".claude/settings.local.json"
        for number in range(3):
            session = Claude(f"s{number}", self.path, days_ago(15)).tools(idle=40_000).prompt()
            home.add(session.shell("make", size=25_000).turn(), long(f"l{number}", self.path, 90))

    def run(self, op, **params):
        return self.home.run(op, cwd=self.path, **params)

    def planned(self, **params):
        return {each["id"]: each for each in self.run("show_plan", **params)["fixes"]}


@pytest.fixture
def team(home):
    return Team(home)


def test_every_command_shows_the_same_advice_with_the_same_amounts(team, home):
    audit, fixes = team.run("audit"), team.run("fixes")
    listed = team.run("whatif", change={})["advice"]
    for part in ("findings", "trade_offs", "plan"):
        assert audit[part] == fixes[part] == listed[part] == team.run("spending")["project"][part]
        assert home.run("digest", days=30)[part] == home.run("fixes", everywhere=True)[part]
    offered = {each["id"]: each["saving_usd"] for each in fixes["fixes"]}
    assert offered == {f["fix_id"]: f["saving_usd"] for f in audit["findings"] if f["fix_id"]}
    savings = [each["saving_usd"] or 0 for each in audit["findings"]]
    assert savings == sorted(savings, reverse=True)
    assert (audit["findings"][0]["id"], audit["findings"][0]["fix_id"]) == (
        "context-bloat",
        "compact",
    )
    assert audit["plan"]["command"] in text.render(spending.spending(team.run("spending")))


def test_each_saving_is_what_its_own_what_if_gives(team, home):
    audit = team.run("audit")
    for finding in [each for each in audit["findings"] + audit["trade_offs"] if each["saving_usd"]]:
        replayed = home.json(*shlex.split(finding["verify"].split("`")[1])[1:], cwd=team.path)
        assert replayed["saving_usd"] == pytest.approx(finding["saving_usd"])
        assert 0 < finding["saving_low_usd"] == pytest.approx(replayed["saving_low_usd"])
        assert finding["risk"] and finding["command"]


def test_the_plan_is_one_joint_replay_and_trades_no_quality(team):
    plan, audit = team.run("show_plan"), team.run("audit")
    assert {"compact", "disable-mcp-idle"} <= {each["id"] for each in plan["fixes"]}
    assert (
        plan["bill_usd"]
        == audit["totals"]["cost_usd"]
        > plan["saving_usd"]
        > plan["saving_low_usd"]
    )
    threshold = max(audit["findings"][0]["curve"], key=lambda each: each["saving_low_usd"])
    assert plan["saving_low_usd"] > 0.98 * threshold["saving_low_usd"]
    assert audit["trade_offs"] and all("agentctx rig" in f["command"] for f in audit["trade_offs"])
    assert not any(each["in_plan"] or each["fix_id"] for each in audit["trade_offs"])


def test_an_audit_ends_with_the_plans_amount_and_command(team, home):
    lines = home.cli("audit", "--days", "0", cwd=team.path).stdout.splitlines()
    assert lines[-1].strip() == "agentctx fix apply plan --days 0" and "saves $" in lines[-2]


@pytest.mark.parametrize("original", [None, OWN])
@pytest.mark.parametrize("everywhere", [False, True])
def test_the_plan_is_applied_whole_and_undone_byte_for_byte(team, home, original, everywhere):
    file = home.path / ".claude/settings.json" if everywhere else team.settings
    if original:
        home.write(file, original)
    before, planned = git(team.path, "status", "--porcelain"), team.planned(everywhere=everywhere)
    applied = team.run("apply_plan", everywhere=everywhere)
    assert [each["id"] for each in applied["fixes"]] == list(planned)
    assert {"autoCompactWindow", "deniedMcpServers"} <= json.loads(file.read_bytes()).keys()
    assert (team.planned(), git(team.path, "status", "--porcelain")) == ({}, before)
    team.run("undo_plan", everywhere=everywhere)
    assert (file.read_bytes() if file.exists() else None) == original
    assert team.settings.parent.exists() == bool(original and not everywhere)
    assert not team.run("fixes")["follow_ups"]


def test_undo_keeps_a_link_and_deletes_the_file_that_was_made_behind_it(team, home):
    link, target = home.path / ".claude/settings.json", home.path / "dotfile.json"
    link.symlink_to(target)
    team.run("apply_plan", everywhere=True)
    assert "autoCompactWindow" in target.read_text()
    team.run("undo_plan", everywhere=True)
    assert link.is_symlink() and not target.exists()


def test_applying_a_plan_says_what_it_leaves_out_and_why(team, home):
    home.add(codex_session("c", team.path))
    home.write(".claude/settings.json", "{ // mine\n}")
    shown = home.cli("fix", "apply", "plan", "--all", "--yes", cwd=team.path).stdout
    assert "Apply: Compact Codex" in shown and "Left out: Compact Claude Code" in shown
    assert "does not parse" in " ".join(shown.split())


def test_applying_the_plan_of_an_empty_period_says_where_the_sessions_are(team, home):
    said = home.cli("fix", "apply", "plan", "--days", "1", "--yes", cwd=team.path).stdout
    assert said == "No sessions. `--days 0` would cover 6 sessions. Nothing was changed.\n"
    assert not team.settings.exists()


def test_one_fix_of_a_plan_can_be_undone_before_the_rest(team, home):
    home.write(team.settings, OWN)
    team.run("apply_plan")
    team.run("undo_fix", id="compact")
    team.run("undo_plan")
    assert team.settings.read_bytes() == OWN


def test_if_one_file_cannot_be_written_none_is_changed(team, home, monkeypatch):
    home.add(codex_session("c", team.path))
    home.write(".claude/settings.json", OWN)
    assert "codex-compact" in team.planned(everywhere=True)
    # A link into a file is a place that not even root can write to.
    (home.path / ".codex/config.toml").symlink_to("/proc/self/missing/config.toml")
    with pytest.raises(AgentctxError, match=r"config\.toml"):
        team.run("apply_plan", everywhere=True)
    assert (home.path / ".claude/settings.json").read_bytes() == OWN
    assert not home.run("digest")["follow_ups"]


def test_only_the_change_that_was_shown_is_made(team):
    with pytest.raises(AgentctxError, match="no longer the one shown"):
        team.run("apply_plan", approved=["+ autoCompactWindow: 1"])
    assert not team.settings.exists()


def test_a_setting_that_would_be_ignored_says_why_and_is_left_out(team, home):
    home.add(codex_session("c", team.path))
    (blocked,) = [each for each in team.run("show_plan")["blocked"] if each["agent"] == "codex"]
    assert "trust" in blocked["blocked"] and "codex-compact" not in team.planned()
    with pytest.raises(AgentctxError, match="trust"):
        team.run("apply_fix", id="codex-compact")


def test_a_threshold_that_loses_at_the_low_end_is_not_offered(home):
    path = repository(home.path / "app")
    home.add(*(long(f"s{n}", path, steps=24) for n in range(5)))
    result = home.run("whatif", cwd=path, change={"compact_at": 80_000})
    assert result["compactions_added"] and result["saving_low_usd"] < 0
    assert home.run("show_plan", cwd=path)["fixes"] == []


def test_what_the_settings_save_already_is_not_promised_again(team, home):
    whole = team.planned()["compact"]["saving_usd"]
    home.write(".claude/settings.json", '{"autoCompactWindow": 283000}')
    assert 0 < team.planned()["compact"]["saving_usd"] < 0.5 * whole
    home.write(".claude/settings.json", '{"autoCompactWindow": 100000}')
    assert "compact" not in team.planned()


def test_what_an_update_saves_already_is_not_promised_again(home):
    path = repository(home.path / "app")
    home.add(
        *(long(f"s{n}", path, 130, model="claude-opus-4-7", version="2.1.150") for n in range(2))
    )
    before = home.run("show_plan", cwd=path)
    home.add(long("new", "/work/other", 2, ago=1, model="claude-opus-5-6", version="2.1.358"))
    after = home.run("show_plan", cwd=path)
    then = home.run("whatif", cwd=path, change={"model": "claude-opus-5-6", "compact_at": 367_000})
    assert (
        after["bill_usd"] == before["bill_usd"] and after["saving_usd"] < before["saving_usd"] / 3
    )
    assert after["now_usd"] == pytest.approx(then["replayed_usd"])


def test_a_project_that_overrides_the_user_gains_nothing_from_the_users_fix(team, home):
    other = repository(home.path / "other")
    home.add(long("o", other, 90))
    home.write(team.settings, '{"autoCompactWindow": 900000}')
    alone = home.run("show_plan", cwd=other)["fixes"][0]
    assert team.planned(everywhere=True)["compact"]["saving_usd"] == alone["saving_usd"]


def test_only_skills_that_nothing_used_are_unlisted(home):
    path = repository(home.path / "app")
    for number in range(4):
        names = ["idle", "chosen", "typed", "agentctx", *(["new"] if number == 3 else [])]
        session = Claude(f"s{number}", path, days_ago(9 - number)).skills(*names)
        home.add(
            session.prompt("<command-name>/typed</command-name>")
            .turn("Skill", skill="chosen")
            .turn()
        )
    assert home.run("apply_fix", cwd=path, id="disable-skills")["diff"] == [
        '+ skillOverrides.idle: "user-invocable-only"'
    ]


def test_a_redacted_audit_names_no_server_and_no_folder(team):
    said = json.dumps(team.run("audit", redact=True, repo=str(team.path)), ensure_ascii=False)
    assert "compact" in said and "mcp-idle" not in said and "mcp idle" not in said
    assert "café" not in said


def test_the_ledger_tells_what_was_new_from_what_was_sent_again(home):
    home.add(Claude().read("a.py", size=4000).turn().turn().turn())
    lines = {line["cause"]: line for line in home.audit()["ledger"]}
    output, read = lines["model_output"], lines["file_reads"]
    assert (output["new"]["tokens"], output["carried"]["tokens"]) == (200, 300)
    assert (read["new"]["tokens"], read["carried"]["tokens"]) == (1000, 2000)
    assert read["new"]["cost_usd"] == pytest.approx(1000 * 3.75e-6)


def test_a_plan_that_has_not_acted_yet_is_followed_up_as_one(team, home):
    applied = team.run("apply_plan")["fixes"]
    shown = text.render(fix.fixes(team.run("fixes")))
    assert shown.count("Too early to tell") == 1 and f"{len(applied)} fixes of the plan" in shown
    assert shlex.join(["agentctx", "fix", "undo", "plan", "--repo", str(team.path)]) in shown


def test_the_plan_is_the_same_whatever_became_of_the_kept_replays(team, home):
    def plan():
        return json.loads(home.cli("fix", "plan", "--all", "--json").stdout)

    first, file = plan(), home.folders.replays
    kept = file.read_bytes()
    assert plan() == first and file.read_bytes() == kept, "nothing was replayed again"
    file.write_bytes(b"damaged" * 1000)
    assert plan() == first
    home.add(long("l0", team.path, 130))
    grown = plan()
    file.unlink()
    assert plan() == grown and grown["saving_usd"] > first["saving_usd"]
    home.cli("forget", "--project", str(team.path), "--yes")
    assert not file.exists()


def test_an_agent_of_the_users_cannot_apply_a_fix(home):
    home.add(long("s1"))
    apply = "fix", "apply", "plan", "--all", "--days", "0", "--yes"
    for inside in ({"CLAUDE_CODE_SESSION_ID": "s1"}, {"GEMINI_CLI": "1"}):
        assert "only the user applies" in home.cli(*apply, env=inside, code=1).stderr
    assert not (settings := home.path / ".claude/settings.json").exists()
    home.cli(*apply, env={"CLAUDE_CODE_SESSION_ID": "of another home"})
    assert settings.exists()


def test_a_history_too_long_for_memory_gives_the_same_advice_in_few_passes(team, home, monkeypatch):
    def audited(cores):
        monkeypatch.setattr(worker, "count", lambda: cores)
        monkeypatch.setattr(history, "_days", Memo(100))
        monkeypatch.setattr(history, "_totals", Memo(100))
        monkeypatch.setattr(history, "_divided", Memo(100))
        home.folders.replays.unlink(missing_ok=True)
        loads.clear()
        return home.audit(), loads.total()

    loads, course = Counter(), Collector.course
    monkeypatch.setattr(Collector, "course", lambda c, s: loads.update([s.id]) or course(c, s))
    expected, _ = audited(1)
    monkeypatch.setattr(replayers, "ROOM", 0)
    alone, loaded_alone = audited(1)
    assert max(loads.values()) <= 4, "its profile, its baseline, the rehearsal, and all the rest"
    helped, loaded_with_help = audited(2)
    assert expected["plan"]["fixes"] and alone == helped == expected
    assert loaded_with_help < loaded_alone
