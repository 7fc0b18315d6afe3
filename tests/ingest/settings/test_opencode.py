import json
import sqlite3
from contextlib import closing

import pytest

from agentctx.ingest.sources import tuning as t

USER, PROJECT = ".config/opencode/opencode.json", "app/opencode.json"
LIMITS = {"context": 200_000, "output": 64_000}


def limited(form, **limit):
    return {form: {"acme": {"models": {"m": {"limit": limit}}}}}


def started(agent, version, **settings):
    opencode = agent("opencode", "m", version)
    opencode.write(USER, {"model": "acme/m", **settings})
    return opencode


def test_version_1_gets_the_other_limits_from_its_catalogue_and_never_a_guess(agent):
    opencode = started(agent, "1.19.5")
    assert "opencode models --refresh" in opencode.refusal(t.Compact(100_000))
    opencode.write(".cache/opencode/models.json", limited("all", **LIMITS)["all"])
    assert opencode.in_force().threshold is None
    assert "cannot hold" in opencode.refusal(t.Compact(190_000))
    written = opencode.grant(t.Compact(100_000))
    assert written.pop("$schema") and written == limited("provider", **LIMITS, input=120_000)
    assert opencode.in_force().threshold == 100_000


@pytest.mark.parametrize(
    ("compaction", "size"),
    [({}, 117_646), ({"buffer": 150_000}, 250_000), ({"buffer": "20%"}, 125_000)],
)
def test_version_2_gets_the_limit_on_input_alone(agent, compaction, size):
    opencode = started(agent, "2.2.5", compaction=compaction)
    assert opencode.grant(t.Compact(100_000))["providers"] == limited("p", input=size)["p"]
    assert opencode.in_force().threshold == 100_000


def test_version_2_keeps_a_provider_that_is_written_in_the_old_form(agent):
    opencode = started(agent, "2.2.5", provider={"acme": {"options": {"baseURL": "x"}}})
    assert opencode.change(t.Compact(100_000), everywhere=True).path.name == "opencode.jsonc"


def test_the_version_and_the_provider_come_from_its_database_if_they_are_not_given(agent):
    opencode = agent("opencode", "m")
    assert "is not known" in opencode.refusal(t.Compact(100_000))
    with (
        closing(sqlite3.connect(opencode.write(".local/share/opencode/opencode.db", b""))) as db,
        db,
    ):
        db.execute("CREATE TABLE session_v2 (id, model, time_updated)")
        model = json.dumps({"id": "m", "providerID": "acme"})
        db.execute("INSERT INTO session_v2 VALUES ('s', ?, 1)", [model])
    assert list(opencode.grant(t.Compact(100_000))["providers"]) == ["acme"]


@pytest.mark.parametrize(
    ("version", "entry"),
    [
        ("1.19.5", {"enabled": False}),
        ("2.2.5", {"type": "local", "command": ["turned-off-by-agentctx"], "enabled": False}),
    ],
)
def test_a_users_server_is_turned_off_in_one_project(agent, version, entry):
    opencode = started(agent, version, mcp={"a.b": {"type": "remote", "url": "https://secret"}})
    assert opencode.grant(t.ServerOff("a_b"))["mcp"] == {"a.b": entry}
    assert (opencode.in_force().off.servers, opencode.in_force(True).off.servers) == (
        {"a_b"},
        set(),
    )


def test_a_server_in_the_new_form_is_turned_off_in_that_form(agent):
    opencode = started(agent, "2.2.5", mcp={"servers": {"a": {"type": "local"}}})
    written = opencode.grant(t.ServerOff("a"), everywhere=True)
    assert written["mcp"] == {"servers": {"a": {"type": "local", "disabled": True}}}


def test_a_skill_is_denied_after_the_rules_that_allow_it_or_not_at_all(agent):
    opencode = started(agent, "1.19.5", permission={"*": "allow", "skill": {"*": "ask"}})
    opencode.grant(t.SkillsOff(("a",)))
    assert opencode.in_force().off.skills == {"a"}
    opencode.write(USER, {"permission": {"skill": {}, "*": "allow"}})
    assert opencode.in_force().off.skills == set()
    assert "A later rule" in opencode.refusal(t.SkillsOff(("a",)))


@pytest.mark.parametrize("permission", ["ask", {"skill": "ask"}])
def test_a_blanket_permission_is_not_replaced(agent, permission):
    opencode = started(agent, "1.19.5", permission=permission)
    assert '{"*": "ask"}' in opencode.refusal(t.SkillsOff(("a",)))


def test_a_release_that_would_refuse_to_start_gets_no_change(agent):
    assert "Update it" in started(agent, "1.4.3").refusal(t.Cap(8000))
