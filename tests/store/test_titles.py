"""Sessions' titles: where they come from, where they are shown, and how they go."""

import csv
import io
import json
import random
import sqlite3
from contextlib import closing

import pytest

from tests.support.transcripts import START, Claude, Codex, Gemini, jsonl

TITLE = "Descale the zanzibar kettle"
INDEX = ".codex/session_index.jsonl"


def named(session, title=TITLE, kind="ai"):
    session.lines.append({"type": f"{kind}-title", f"{kind}Title": title, "sessionId": session.id})
    return session


def titled(title=TITLE, id="s1", **more):
    return named(Claude(id, **more).prompt().read("a.py").edit("a.py").turn(), title)


def entry(id, name, at="2026-03-02T10:00:00Z"):
    return jsonl([{"id": id, "thread_name": name, "updated_at": at}])


def titles(home):
    return home.rows("session", "title")


def files_with_the_title(home):
    files = (path for path in home.folders.data.rglob("*") if path.is_file())
    return {path.suffix for path in files if b"zanzibar" in path.read_bytes()}


def test_the_users_own_title_beats_a_later_one_and_otherwise_the_last_holds(home):
    own = named(named(titled(id="own"), "Mine", "custom").turn(), "Later")
    home.add(own, named(titled(id="ai").turn(), "Later"), Claude("none").turn(), titled([1], "odd"))
    assert titles(home) == {"own": "Mine", "ai": "Later", "none": None, "odd": None}
    assert not home.skipped()


def test_a_summary_is_a_title_only_of_the_session_that_it_ends(home):
    own, other = Claude("own").turn(), Claude("other").turn()
    summary = {"type": "summary", "summary": TITLE, "leafUuid": own.lines[-1]["uuid"]}
    own.lines.append(summary)
    other.lines.append(summary)
    home.add(own, other)
    assert titles(home) == {"own": TITLE, "other": None}


def test_codex_names_a_thread_in_its_rollout_or_in_an_index_that_may_come_first(home):
    home.write(INDEX, entry("t2", "From the index"))
    assert titles(home) == {}
    first = Codex().say().count(100)
    first.add("event_msg", type="thread_name_updated", thread_id="t1", thread_name=TITLE)
    home.add(first, Codex("t2").say().count(200), first.fork("t3").say().count(300))
    assert titles(home) == {"t1": TITLE, "t2": "From the index", "t3": None}
    home.write(INDEX, entry("t1", "Renamed"), "ab")
    assert titles(home)["t1"] == "Renamed"


def test_gemini_adds_a_summary(home):
    chat = Gemini().prompt().reply({"input": 900, "output": 9})
    chat.lines.append({"$set": {"summary": TITLE}})
    home.add(chat)
    assert titles(home) == {"g1": TITLE}


def test_opencode_renames_a_session_without_touching_its_messages(home):
    path = home.write(".local/share/opencode/opencode.db", b"")
    message = {"role": "assistant", "modelID": "m", "tokens": {"input": 5}}
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(
            "CREATE TABLE session (id, title, time_created, time_updated);"
            "CREATE TABLE message (id, session_id, time_created, time_updated, data);"
            "CREATE TABLE part (id, message_id, session_id, time_updated, data);"
            "INSERT INTO session VALUES ('ses_1', 'New session - 2026-03-02', 1.77e12, 1.77e12)"
        )
        db.execute(
            "INSERT INTO message VALUES ('m1', 'ses_1', 1.77e12, 1.77e12, ?)", [json.dumps(message)]
        )
        assert titles(home) == {"ses_1": None}
        db.execute("UPDATE session SET title = ?", [TITLE + "!" * 9000])
    assert titles(home)["ses_1"].startswith(TITLE)


def test_cursor_names_a_conversation_in_its_database(home):
    path = home.write(".config/Cursor/User/globalStorage/state.vscdb", b"")
    composer = {"name": TITLE, "createdAt": 1.77e12, "conversation": [{"type": 1, "text": "Go"}]}
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("CREATE TABLE cursorDiskKV (key, value)")
        db.execute("INSERT INTO cursorDiskKV VALUES ('composerData:C1', ?)", [json.dumps(composer)])
    assert titles(home) == {"c1": TITLE}


@pytest.mark.parametrize("seed", range(4))
def test_the_title_does_not_depend_on_how_the_transcript_arrives(home, seed):
    rng, session, given = random.Random(seed), Claude().turn(), []
    for number in range(8):
        given.append((rng.choice(["ai", "ai", "ai", "custom"]), number))
        named(session.turn() if rng.random() < 0.5 else session, str(number), given[-1][0])
    for end in sorted(rng.sample(range(len(session.data)), 3)):
        home.write(session.name, session.data[:end])
        titles(home)
    home.add(session)
    assert titles(home) == {"s1": str(max(given)[1])}


def test_every_view_of_sessions_has_the_title_and_redacting_hides_it(home):
    home.add(titled())
    audit = "audit", "--all", "--days", "0"
    hidden = (*audit, "--session", "s1"), (*audit, "--layer", "orientation")
    for args in ("usage", "--by", "session"), ("digest", "--days", "0"), ("export",), *hidden:
        assert TITLE in home.cli(*args).stdout, args
    for args in hidden:
        assert "zanzibar" not in home.cli(*args, "--redact", "--json").stdout
    for op in "list_sessions", "report":
        assert TITLE in json.dumps(home.audit(op))
        assert "zanzibar" not in json.dumps(home.audit(op, redact=True))
    assert TITLE in home.cli("handoff", "s1").stderr
    assert TITLE in home.cli("alerts", "mute", "--session", "s1").stdout
    assert home.audit("list_sessions", containing="ZANZI")["total"] == 1
    assert home.audit("list_sessions", containing="teapot")["total"] == 0


def test_a_title_is_masked_and_stays_text(home):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    home.add(titled(f"=1+1\x1b[2J\n<script>x</script> [a](b) {'w' * 60} {secret}"))
    (title,) = titles(home).values()
    assert title == f"=1+1\ufffd[2J <script>x</script> [a](b) {'w' * 60} ***"
    rows = csv.DictReader(io.StringIO(home.cli("export").stdout))
    assert {row["title"] for row in rows} == {f"'{title}"}
    home.configure("[notify]\ndesktop = false")
    home.run("digest", days=0, send=True)
    page, text = (path.read_text() for path in sorted(home.folders.digests.iterdir()))
    assert "&lt;script&gt;x" in page
    assert r"\<script\>x" in text


def test_turning_titles_off_wipes_them_and_turning_them_on_reads_them_again(home):
    home.add(titled())
    home.configure("[notify]\ndesktop = false")
    home.run("digest", days=0, send=True)
    home.run("daily_backup")
    assert files_with_the_title(home) == {".db", ".html", ".md"}
    home.cli("store", "backup", copy := home.path / "copy.db")
    home.write(home.folders.report, TITLE)

    home.cli("config", "set", "titles", "false")
    assert not (files_with_the_title(home) or home.folders.report.exists())
    assert all("Top projects" in path.read_text() for path in home.folders.digests.iterdir())
    home.add(titled(id="s2"))
    home.run("store_merge", file=str(copy))
    assert titles(home) == {"s1": None, "s2": None}
    assert not files_with_the_title(home)

    home.cli("config", "unset", "titles")
    assert titles(home) == {"s1": TITLE, "s2": TITLE}


@pytest.mark.parametrize(
    "order", [{"session": "s1"}, {"project": "/work/kettle"}, {"until": START[:10]}]
)
def test_a_forgotten_title_stays_forgotten(home, order):
    session = titled().wait(days=1).turn()
    kept = titled("Kept", "s2", cwd="/work/teapot", at="2026-04-01T09:00:00+00:00")
    home.add(session, kept)
    home.configure("[notify]\ndesktop = false")
    home.run("digest", days=0, send=True)
    home.run("daily_backup")
    home.run("forget", **order)
    assert not files_with_the_title(home)
    home.add(named(session))
    home.run("usage", reingest=True)
    assert home.sql("SELECT text FROM title") == [("Kept",)]


def test_forgetting_a_project_takes_the_names_that_only_codexs_index_has(home):
    home.add(Codex().say().count(100))
    home.write(INDEX, entry("t1", TITLE) + entry("deleted", TITLE))
    home.run("forget", project="/work/kettle")
    home.write(INDEX, entry("t1", TITLE), "ab")
    home.run("usage")
    assert not home.sql("SELECT * FROM title")


def test_titles_outlive_their_transcripts_through_a_merge_and_a_rescue(home):
    path, other = home.add(titled()), home.another()
    home.cli("store", "backup", copy := home.path / "copy.db")
    other.run("store_merge", file=str(copy))
    assert titles(other) == {"s1": TITLE}

    path.unlink()
    home.store.write_bytes(bytes(16) + copy.read_bytes()[16:])
    home.cli("store", "rescue", "--yes")
    assert titles(home) == {"s1": TITLE}
