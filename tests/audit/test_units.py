"""`usage --by prompt`, `skill`, `subagent` and `tool`."""

import json
import random

import pytest

from agentctx.api.units import UNITS
from tests.support.agent import Agent
from tests.support.home import samples
from tests.support.transcripts import Claude, Codex, Gemini, mixed_history

REST = "(rest)"


def use(name, **args):
    return {"type": "tool_use", "id": f"toolu_{name}{args}", "name": name, "input": args}


def words(home, **params):
    keys = [key for key in home.rows("prompt", **params) if key != REST]
    return home.run("prompt_words", prompts=keys)["words"]


def assert_adds_up(result):
    for field, total in result["totals"].items():
        parts = [row[field] for row in result["rows"]]
        assert sum(parts) == pytest.approx(total, rel=1e-12), (result["by"], field)
        assert min(parts, default=0) >= 0
    assert all(row["cache_write_1h"] <= row["cache_write"] for row in result["rows"])


def test_a_prompt_has_its_subagents_even_when_they_outlast_it(home):
    main = Claude().turn().prompt("/model").prompt().turn("Agent", subagent_type="Explore")
    helper = main.subagent("a1").prompt().turn()
    main.turn().wait(seconds=30).prompt().turn()
    helper.wait(minutes=5).turn("Agent", subagent_type="Plan")
    home.add(main, helper, helper.subagent("a2").prompt().turn())
    assert home.rows("prompt") == {"s1#1": 5, "s1#2": 1, REST: 1}
    assert home.rows("subagent") == {"Explore": 2, "Plan": 1, REST: 4}
    first = home.run("usage", by="prompt")["rows"][0]
    assert (first["number"], first["at"][11:19], first["subagents"]) == (1, "09:00:03", 2)


def test_more_work_for_a_subagent_belongs_to_the_prompt_that_asked_for_it(home):
    main = Codex().say("Go", "user").run("", 100, tool="spawn_agent", agent_type="explorer")
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": "t1", "agent_role": "explorer"}}}
    helper = Codex("t2", at=main.now.isoformat(), source=spawn).say("Look", "user").say().record(20)
    main.wait(minutes=1).say("More", "user").run("", 300, tool="send_input", id="t2")
    home.add(main, helper.wait(minutes=2).say("Again", "user").say().record(40))
    assert home.rows("prompt", "input") == {"t1#1": 120, "t1#2": 340, REST: 0}
    assert home.rows("subagent", "input") == {"explorer": 60, REST: 400}


def test_a_review_of_codex_is_a_prompt_of_its_own(home):
    main = Codex().say("Go", "user").say().count(100).wait(minutes=1)
    about = {"source": {"subagent": "review"}, "parent_thread_id": "t1"}
    review = Codex("t2", at=main.now.isoformat(), **about).say("Review it", "user").say().record(70)
    home.add(main, review)
    assert home.rows("skill", "input") == {"review": 70, REST: 100}
    assert words(home) == {"t1#1": "Go", "t1#2": "Review it"}


def test_a_subagents_kind_is_what_its_records_say_and_is_not_guessed_among_several(home):
    calls = use("Agent", subagent_type="Explore"), use("Agent", subagent_type="Plan")
    main = Claude().prompt().reply(*calls)
    marked, described, silent = (main.subagent(id).prompt() for id in "abc")
    home.write(described.name.replace(".jsonl", ".meta.json"), '{"agentType": "Plan"}')
    home.add(main, marked.reply(attributionAgent="Explore"), described.reply(), silent.reply())
    assert home.rows("subagent") == {"Explore": 1, "Plan": 1, "(unnamed)": 1, REST: 1}


def test_a_compaction_that_is_logged_apart_goes_with_the_thread_that_was_active(home):
    def compacted(thread):
        came = {"requestId": thread.stamp(), "usage": {"output_tokens": 9}}
        log.now = thread.now
        log.add("attachment", attachment={"type": "model_call", "source": "compact", "came": came})

    main = Claude().prompt().turn("Agent", subagent_type="Explore")
    helper, log = main.subagent("a1").prompt().turn(), main.subagent("model-calls")
    compacted(helper)
    compacted(main.wait(minutes=1).prompt().turn())
    home.add(main, helper, log)
    assert home.rows("prompt") == {"s1#1": 3, "s1#2": 2, REST: 0}
    (row, _) = home.run("usage", by="subagent")["rows"]
    assert (row["key"], row["uses"], row["requests"]) == ("Explore", 1, 2)


def test_a_prompt_keeps_its_number_in_a_period_and_a_fork_has_only_its_own(home):
    session = Claude().prompt("One").turn().wait(days=1).turn().prompt("Two").turn().wait(days=1)
    home.add(session.turn(), session.fork("s2").prompt("Three").turn())
    assert home.rows("prompt", since="2026-03-04") == {"s1#2": 1, "s2#1": 1, REST: 0}
    assert home.rows("prompt", session="s1") == {"s1#1": 2, "s1#2": 2, REST: 0}
    assert words(home) == {"s1#1": "One", "s1#2": "Two", "s2#1": "Three"}


def test_a_skill_lasts_from_its_loading_to_the_next_prompt_or_the_final_reply(home):
    main = Claude().prompt("<command-name>/ship</command-name>").turn("Agent")
    helper = main.subagent("a1").prompt().turn()
    main.prompt("<command-name>/model</command-name>").prompt().turn(
        "Skill", skill="a", failed=True
    )
    main.turn("Skill", skill="lint").turn().turn().prompt().read(".claude/skills/b/SKILL.md").turn()
    codex = Codex().say("Go", "user").run("cat /u/.agents/skills/pdf/SKILL.md", 10).say().count(20)
    codex.say("$ship", "user").say("<skill>\n<name>ship</name>\n</skill>", "user").say().count(30)
    chat = Gemini().prompt().reply({"input": 9}, "activate_skill", name="pdf").reply({"input": 9})
    home.add(main, helper, codex, chat)
    assert home.rows("skill") == {"ship": 3, "lint": 1, "pdf": 2, REST: 7}


def test_the_agents_own_word_on_a_skill_holds(home):
    session = Claude().prompt("<command-name>/tidy</command-name>")
    home.add(session.reply(attributionSkill="kit:tidy").reply(attributionSkill="kit:tidy").reply())
    assert home.rows("skill") == {"kit:tidy": 2, REST: 1}


def test_a_request_is_divided_among_its_calls(home):
    calls = use("Read", file_path="a"), use("Read", file_path="b"), use("mcp__db__query")
    home.add(Claude().prompt().reply(*calls, input=3001, output=0).reply(input=5, output=0))
    rows = home.run("usage", by="tool")["rows"]
    assert [(r["key"], r.get("uses"), r["requests"], r["input"]) for r in rows] == [
        ("Read", 2, 1, 2001),
        ("mcp__db__query", 1, 0, 1000),
        (REST, None, 1, 5),
    ]
    assert "mcp__db__query 1 0 1k <$0.01" in " ".join(
        home.cli("usage", "--by", "tool").stdout.split()
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_unit_adds_up_under_every_filter(home, seed):
    rng, sessions = random.Random(seed), mixed_history()
    for id in "xyz":
        model = rng.choice(["claude-sonnet-4-6", "unlisted"])
        sessions.append(session := Claude(id, f"/work/{id}", model=model).prompt())
        for n in range(12):
            names = rng.choices(["Read", "Skill", "Agent"], k=rng.randint(0, 3))
            calls = [use(name, skill=f"{n} {index}") for index, name in enumerate(names)]
            write, searches = rng.randint(1, 300_000), {"web_search_requests": n % 2}
            usage = {"write": write, "hour": write - 1, "usage": {"server_tool_use": searches}}
            session.wait(hours=rng.randint(0, 9)).reply(*calls, **usage)
            if "Agent" in names:
                sessions.append(session.subagent(f"a{n}").prompt().turn().wait(days=1).turn())
            if rng.random() < 0.3:
                session.prompt()
    home.add(*sessions)
    day = {"since": "2026-03-03", "until": "2026-03-03", "env": {"TZ": "Asia/Kathmandu"}}
    other_prices = {"env": {"AGENTCTX_PROVIDER": "openai"}}
    for filters in (
        {},
        day,
        {"agent": "claude"},
        {"repo": "/work/x"},
        {"session": "y"},
        other_prices,
    ):
        results = [home.run("usage", by=by, **filters) for by in UNITS]
        for result in results:
            assert result["totals"] == home.totals(**filters)
            assert_adds_up(result)
        assert (results[0]["totals"] != home.totals()) == bool(filters)
        if filters is not other_prices and filters:  # Only Codex's forks have no prompt.
            assert not any(list(results[0]["rows"][-1].values())[1:])


@pytest.mark.slow
@pytest.mark.parametrize("sample", samples("homes/*/expected.json"))
def test_recordings_of_real_agents_add_up_and_have_their_words(home, sample):
    home.fill_from(sample)
    for by in UNITS:
        assert_adds_up(home.run("usage", by=by))
    assert "(unnamed)" not in home.rows("subagent")
    assert (found := words(home)) and all(found.values())


def test_words_are_read_on_request_masked_and_never_stored(home):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    path = home.add(Claude().prompt(f"Fix zanzibar\x1b[2J\nwith {secret}").turn())
    home.add(Gemini().prompt("Boil it").reply({"input": 9}))
    asked = "usage", "--by", "prompt"
    assert "zanzibar" not in home.cli(*asked, "--json").stdout
    shown = home.cli(*asked, "--words").stdout
    assert "Fix zanzibar\ufffd[2J with ***" in shown and "Boil it" in shown
    files = (path for path in home.folders.data.rglob("*") if path.is_file())
    assert not any(b"zanzibar" in path.read_bytes() for path in files)
    path.unlink()
    assert [row["words"] for row in home.json(*asked, "--words")["rows"][:2]] == [None, "Boil it"]


def test_the_demo_has_words_too(home):
    rows = home.json("usage", "--by", "prompt", "--words", "--demo", "--agent", "codex")["rows"]
    assert rows[1:] and all(row["words"] for row in rows[:-1])


def test_a_long_list_is_cut_and_still_adds_up(home):
    home.add(*(Claude(f"s{n}").prompt().reply(input=10_000, output=0) for n in range(30)))
    shown = " ".join(home.cli("usage", "--by", "prompt").stdout.split())
    assert "5 more 5 50k $0.15 17% Total 30 300k $0.90 100%" in shown


@pytest.mark.parametrize(
    ("args", "remedy"),
    [
        ("--words", "Add --by prompt"),
        ("--by commit --session s1", "Leave out --session"),
        ("--by tool --team", "has no --team"),
        ("--by tool --session zz", "No session's id begins"),
    ],
)
def test_options_that_do_not_go_together_are_refused(home, args, remedy):
    assert remedy in home.cli("usage", *args.split(), code=2).stderr


def test_an_agent_is_told_the_prompts_of_its_own_project_alone(home):
    home.add(Claude(cwd=home.path).prompt("Mend it").turn(), Claude("far").prompt("Hidden").turn())
    arguments = {"days": 0, "by": "prompt", "words": True}
    said = json.dumps(Agent(home).ask("tools/call", name="get_usage", arguments=arguments))
    assert "Project by prompt" in said and "| 1 | Mend it | 1 |" in said
    assert "Hidden" not in said
