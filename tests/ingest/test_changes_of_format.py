"""New places, new record types and corrected parsers."""

import json

import pytest

from tests.support.transcripts import Claude, Codex


def test_the_desktop_apps_and_xcodes_folders_are_read(home):
    for n, top in enumerate(["Library/Application Support", ".config"]):
        task = f"{top}/Claude/local-agent-mode-sessions/org/account/local_{n}"
        home.write(f"{task}/.claude/projects/p/{n}.jsonl", Claude(f"task{n}").turn().data)
        for other in ("audit.jsonl", "outputs/notes.jsonl", "outputs/.claude/projects/x.jsonl"):
            home.write(f"{task}/{other}", Claude("other").turn().data)
    xcode = "Library/Developer/Xcode/CodingAssistant"
    home.write(f"{xcode}/ClaudeAgentConfig/projects/p/x.jsonl", Claude("x").turn().data)
    home.write(f"{xcode}/codex/sessions/rollout-y.jsonl", Codex("y").say().count(5).data)
    assert home.rows("session") == {"task0": 1, "task1": 1, "x": 1, "y": 1}


def test_cursors_transcripts_follow_its_data_folder_and_not_its_settings(home):
    line = json.dumps({"role": "user", "message": {"content": "Hello"}})
    for folder in (".cursor", "moved"):
        home.write(f"{folder}/projects/p/agent-transcripts/{folder[-3:]}/{folder[-3:]}.jsonl", line)
    assert list(home.rows("session", env={"CURSOR_CONFIG_DIR": "~/moved"})) == ["sor"]
    assert "ved" in home.rows("session", env={"CURSOR_DATA_DIR": "~/moved"})


def test_a_new_record_type_without_usage_is_no_warning(home):
    quoting = 'The field "input_tokens": 5 is only quoted here.'
    home.add(Claude().turn().add("hologram", text=quoting, usage={"input_tokens": 0}))
    assert home.cli("usage").stderr == ""
    assert "unknown record 'hologram' (1)" in home.cli("sources").stdout


def test_a_skip_that_may_shorten_the_totals_is_said_once(home):
    home.add(Claude().turn().add("meter").add("meter", spent={"outputTokens": 12}))
    assert "unknown record 'meter' with token counts (1)" in home.cli("usage").stderr
    home.add(Claude("s2").turn().add("meter", tokens={"in": 3}))
    assert home.cli("usage").stderr == home.cli("audit", "--all").stderr == ""
    assert home.json("usage")["ingest"]["skipped"]["may_be_short"]
    home.write(Claude("s2").name, "{torn\n", "ab")
    assert "Skipped: bad line (1)." in home.cli("usage").stderr


def misread(home):
    """Leave the store as an older parser might have: counts too high, and a request too many."""
    home.totals()
    home.sql("UPDATE reading SET parser = 0")
    home.sql("UPDATE sighting SET output = 999")
    home.sql("CREATE TABLE extra AS SELECT * FROM sighting GROUP BY thread")
    home.sql("UPDATE extra SET key = key + 1")
    home.sql("INSERT INTO sighting SELECT * FROM extra")
    home.sql("UPDATE thread SET dirty = 1, dirty_since = 0")


@pytest.mark.parametrize("grown", [False, True])
def test_a_corrected_parser_corrects_what_it_can_read_again_and_keeps_the_rest(home, grown):
    kept = Claude("kept").turn().turn()
    home.add(kept)
    gone = home.add(Claude("gone").turn())
    misread(home)
    gone.unlink()
    if grown:
        home.add(kept.turn())
    assert home.rows("session", "output") == {"kept": 150 if grown else 100, "gone": 2 * 999}
    assert home.audit()["totals"] == home.totals()


def test_a_corrected_parser_keeps_what_a_shortened_file_has_lost(home):
    session = Claude().turn().turn()
    home.add(session)
    home.totals()
    home.sql("UPDATE reading SET parser = 0")
    home.sql("UPDATE sighting SET output = 999")
    del session.lines[0]
    home.add(session)
    assert home.totals()["output"] == 999 + 50


def test_an_old_reading_of_a_fork_does_not_undo_the_correction_of_its_original(home):
    first = Claude().turn()
    home.add(first)
    fork = home.add(first.fork("s2").turn())
    home.totals()
    home.sql("UPDATE reading SET parser = 0")
    home.sql("UPDATE sighting SET output = 999")
    home.sql("UPDATE thread SET dirty = 1, dirty_since = 0")
    fork.unlink()
    assert home.rows("session", "output") == {"s1": 50, "s2": 999}
