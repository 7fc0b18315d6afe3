import json
import shutil
import socket

import pytest

from agentctx.core.errors import AgentctxError
from tests.doctor.support import expect
from tests.support.home import repository, until
from tests.support.postgres import PASSWORD
from tests.support.transcripts import SONNET, Claude, jsonl
from tests.team.support import clone, rows, sent

pytestmark = pytest.mark.slow


def test_a_push_sends_only_what_is_new(team):
    member, session = team.join(), Claude().prompt().turn().turn()
    member.add(session, Claude("other").turn())
    assert sent(member) == (3, 0)
    assert (sent(member), member.run("team_push", yes=True)["sessions"]) == ((0, 0), 0)
    member.add(session.turn())
    assert sent(member) == (1, 0)
    assert rows(member, "session") == {"s1": 3, "other": 1}


def test_later_corrections_are_carried(team):
    member, parent = team.join(), Claude("parent").prompt().turn()
    fork = parent.fork("fork").reply(id="msg_streaming", read=5, output=1)
    member.add(fork)
    assert sent(member) == (2, 0)
    member.add(parent, fork.reply(id="msg_streaming", read=5, output=900))
    assert sent(member) == (2, 1)
    assert rows(member, "session", "output") == {"fork": 900, "parent": 50}
    team.join(home=member, more=f'[prices."{SONNET}"]\ninput = 0\noutput = 1000')
    assert sent(member) == (2, 0)
    assert member.run("team_usage")["totals"]["cost_usd"] == 0.95


def test_price_variables_change_nothing_that_is_sent(team):
    (member := team.join()).add(Claude().turn())
    member.run("team_push", yes=True, env={"AGENTCTX_PROVIDER": "local"})
    assert member.run("team_usage")["totals"] == member.totals()
    assert sent(member) == (0, 0)


def test_history_stays_when_its_transcripts_and_even_its_store_are_gone(team):
    member = team.join()
    member.add(Claude("kept").turn())
    old = member.add(Claude("old").turn())
    sent(member)
    old.unlink()
    shutil.rmtree(member.store.parent)
    assert sent(member) == (1, 0)
    assert rows(member, "session") == {"kept": 1, "old": 1}


def test_a_server_that_was_emptied_is_filled_again(team):
    (member := team.join()).add(Claude().turn())
    sent(member)
    team.sql("DROP SCHEMA agentctx CASCADE")
    assert "team push" in member.cli("usage", "--team", code=1).stderr
    assert sent(member) == (1, 0)


@pytest.mark.parametrize("pushed_before", [True, False])
def test_forget_reaches_the_server_and_that_users_other_machines(team, pushed_before):
    private = Claude("private", cwd="/work/hideaway", branch="quiet-branch").read("a.py").turn()
    laptop, box = team.join(), team.join(host="box")
    for member in (laptop, box):
        member.add(private, private.subagent("a1").turn(), Claude("open").turn())
        member.run("team_push", yes=True) if pushed_before else member.totals()
    laptop.run("forget", session="private")
    for member in (laptop, box, laptop):
        sent(member)
    assert rows(box, "session") == {"open": 1}
    assert box.audit("team_audit")["metrics"]["sessions"] == 1
    assert not any(word in team.dump() for word in ("private", "hideaway", "quiet-branch"))


def test_forget_leaves_a_colleagues_copy_and_the_rest_of_a_session(team):
    session = Claude().turn().wait(days=2).turn()
    ann, bo = team.join("ann"), team.join("bo")
    for member in (ann, bo):
        member.add(session)
        sent(member)
    assert rows(ann, "user") == {"ann": 2}
    ann.run("forget", until="2026-03-02")
    assert sent(ann) == (0, 1)
    assert rows(ann, "user") == {"ann": 1, "bo": 1}


def test_no_prompt_title_path_or_command_leaves_the_machine(team):
    member = team.join()
    folder = clone(member, "hidden-place/kettle", "https://ann:tok3n@example.com/Tea/Kettle.git")
    session = Claude(cwd=folder).tools(hidden_server=900).prompt("hidden words")
    session.read("hidden.py", size=90_000).edit("hidden.py").turn("mcp__hidden_server__hidden")
    session.shell("hidden-tool x", failed=True).turn("HiddenTool").turn("Skill", skill="hidden")
    session.add("ai-title", aiTitle="hidden title")
    member.add(session.turn(), session.subagent("a1").read("hidden2.py").turn())
    planned = member.json("team", "push", "--dry-run")
    assert team.dump() == "[]"
    assert sent(member) == (planned["requests"], 0) == (len(planned["rows"]["requests"]), 0)
    assert planned["projects"] == ["example.com/tea/kettle"]
    for text in (team.dump(), json.dumps(planned)):
        assert "file_reads" in text
        assert not any(word in text.lower() for word in ("hidden", "tok3n", member.path.name))
    assert "Nothing new" in member.cli("team", "push", "--dry-run").stdout


def test_projects_are_matched_by_remote_and_keep_their_name_when_deleted(team):
    laptop, box = team.join(), team.join("bo", "box")
    here = clone(laptop, "code/kettle", "git@example.com:tea/kettle.git")
    there = clone(box, "k é", "https://example.com/tea/kettle")
    laptop.add(Claude("a", cwd=here).turn(), Claude("c", cwd="/work/no remote").turn())
    box.add(Claude("b", cwd=there).turn())
    sent(laptop), sent(box)
    shutil.rmtree(there)
    box.add(Claude("d", cwd=there).turn())
    sent(box)
    assert rows(box, "project") == {"example.com/tea/kettle": 3, "no remote": 1}
    assert rows(laptop, "host", repo=str(here)) == {"box": 2, "laptop": 1}
    shown = laptop.cli("audit", "--team", "--days", "0", cwd=here).stdout
    assert "Team audit: example.com/tea/kettle" in shown
    assert "in 3 sessions" in shown
    hidden = laptop.cli("audit", "--team", "--days", "0", "--redact", "--json", cwd=here).stdout
    assert not any(word in hidden for word in ("kettle", "laptop", "127.0"))


def test_an_excluded_folder_is_never_sent_and_is_taken_back(team):
    member = team.join()
    member.add(Claude("a", cwd="/own/diary").turn(), Claude("b", cwd="/owned/kettle").turn())
    sent(member)
    team.join(home=member, more='exclude = ["/own"]')
    assert sent(member) == (0, 1)
    assert rows(member, "project") == {"kettle": 1}
    assert "diary" not in team.dump()


def test_sessions_without_usage_are_counted_but_not_as_zero(team):
    line = {"role": "user", "message": {"content": [{"type": "text", "text": "Hello"}]}}
    for member in (team.join(), team.join(host="box")):
        member.write(".cursor/projects/work/agent-transcripts/c1/c1.jsonl", jsonl([line]))
        sent(member)
    assert member.run("team_usage", by="agent")["rows"] == member.run("usage", by="agent")["rows"]
    assert member.audit("team_audit")["metrics"]["unmeasured_sessions"] == 1


def test_names_stay_text(team):
    member = team.join("ann'; --", "bôx")
    member.add(Claude(branch="a\tb\\N\0\x1b[31m%s").turn())
    sent(member)
    assert rows(member, "user") == {"ann'; --": 1}
    assert rows(member, "branch") == {"a\tb\\N\x1b[31m%s": 1}
    assert "\x1b" not in member.cli("usage", "--team", "--by", "branch").stdout


def test_the_password_comes_from_pgpass_and_is_never_shown(team):
    (member := team.join()).add(Claude().turn())
    del member.env["PGPASSWORD"]
    assert ".pgpass" in member.cli("team", "push", code=1).stderr
    assert "wr0ng" not in member.cli("team", "push", env={"PGPASSWORD": "wr0ng"}, code=1).stderr
    whole = team.url.replace("@", f":{PASSWORD}@")
    assert PASSWORD not in member.cli("team", "push", "-y", env={"AGENTCTX_TEAM_URL": whole}).stdout
    member.write(".pgpass", f"*:*:*:owner:{PASSWORD}\n").chmod(0o600)
    assert member.json("team", "status")["team"]["machines"][0]["this"]
    kept = [path for path in member.path.rglob("*") if path.is_file() and path.name != ".pgpass"]
    assert not any(PASSWORD.encode() in path.read_bytes() for path in kept)


def test_a_server_that_is_down_blocks_nothing_and_gets_everything_later(team):
    (member := team.join()).add(Claude().turn())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = {"AGENTCTX_TEAM_URL": f"postgresql://127.0.0.1:{closed.getsockname()[1]}/team"}
        assert "Nothing is lost" in member.cli("team", "push", env=down, code=1).stderr
        assert member.json("usage", env=down)["totals"]["requests"] == 1
        assert member.json("team", "push", "--dry-run", env=down)["requests"] == 1
        assert member.json("team", "status", env=down, code=1)["last_push"]["error"]
    assert sent(member) == (1, 0)
    assert member.run("team_status")["last_push"]["error"] is None


def test_the_daemon_pushes_on_its_schedule(team):
    member = team.join(more='every_minutes = 30\nprojects = ["kettle"]')
    member.add(Claude().turn())
    member.write(".pgpass", f"*:*:*:owner:{PASSWORD}\n").chmod(0o600)
    daemon = member.start_daemon()
    until(lambda: "pushed to the team" in member.log())
    daemon.terminate()
    assert rows(member, "host") == {"laptop": 1}
    assert not member.run("team_push_due")["due"]
    assert PASSWORD not in member.log()


def test_a_second_role_works_with_the_documented_grants(team):
    (first := team.join()).add(Claude("a").turn())
    sent(first)
    team.sql(f"CREATE ROLE bo LOGIN PASSWORD '{PASSWORD}'")
    (second := team.join("bo")).add(Claude("b").turn())
    second.env["AGENTCTX_TEAM_URL"] = team.url.replace("owner@", "bo@")
    with pytest.raises(AgentctxError, match=r"docs/guides/team\.md"):
        sent(second)
    team.sql("GRANT USAGE ON SCHEMA agentctx TO bo")
    team.sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA agentctx TO bo")
    assert sent(second) == (1, 0)
    assert rows(second, "user") == {"ann": 1, "bo": 1}


def test_a_newer_server_is_refused_untouched(team):
    member = team.join()
    sent(member)
    team.sql("UPDATE agentctx.format SET version = 99")
    member.add(Claude().turn())
    before = team.dump()
    assert "newer agentctx" in member.cli("team", "push", code=1).stderr
    assert team.dump() == before


def test_an_exclusion_covers_a_folder_within_a_repository(team):
    member = team.join(more='exclude = ["kettle/diary"]')
    (diary := repository(member.path / "kettle") / "diary").mkdir()
    member.add(Claude("a", cwd=diary).turn(), Claude("b", cwd=diary.parent).turn())
    sent(member)
    assert rows(member, "session") == {"b": 1}


def test_doctor_tries_the_server_and_knows_of_a_failed_push(team):
    member = team.join()
    expect(member, "team", "warn", "Nothing has been pushed")
    assert team.dump() == "[]"
    member.cli("team", "push", env={"PGPASSWORD": "wr0ng"}, code=1)
    said = member.cli("doctor", "--only", "team", env={"PGPASSWORD": "wr0ng"}, code=1).stdout
    assert ".pgpass" in said and "wr0ng" not in said
    assert ".pgpass" in expect(member, "team", "warn", "The last push")["found"]
    sent(member)
    expect(member, "team", "ok", "1 machine")
    team.join(home=member, more="every_minutes = 30")
    expect(member, "team", "warn", "no daemon runs")
    member.configure("[team]\nevery_minutes = 30")
    member.env["AGENTCTX_TEAM_URL"] = team.url
    expect(member, "team", "warn", "only in this shell")
    team.sql("UPDATE agentctx.format SET version = 99")
    expect(member, "team", "fail", "newer agentctx")


def test_a_server_without_tls_is_refused_with_a_remedy_where_tls_is_required(team):
    strict = {"AGENTCTX_TEAM_URL": f"{team.url}?sslmode=require"}
    assert "Turn on TLS" in team.join().cli("team", "push", env=strict, code=1).stderr
