import json
import sqlite3
from contextlib import closing

import msgspec
import pytest

from agentctx.ingest.sources import tools
from agentctx.store import alerts, backups
from agentctx.store.remasking import rows
from agentctx.views.render import markdown, markup
from tests.faults.old_store import restore
from tests.support.transcripts import Claude, Codex

SECRET = "Zq7xV9w2Lm4Tb8Kp"
COMMAND = f"export API_KEY2={SECRET}; ./deploy 'a private remark'"


def traces(home):
    files = [path for path in home.folders.data.rglob("*") if path.is_file()]
    wanted = SECRET.encode(), b"private remark"
    return sorted(path.name for path in files if any(map(path.read_bytes().__contains__, wanted)))


@pytest.fixture
def stored_as_typed(home, monkeypatch):
    """Ingests as an earlier release did, and then deletes the transcripts."""

    def store(*transcripts):
        paths = [home.add(each) for each in transcripts]
        with monkeypatch.context() as earlier:
            earlier.setattr(tools, "abridged", str)
            audit = home.audit()
        home.sql("DELETE FROM fact WHERE name = 'masking'")
        for path in paths:
            path.unlink()
        return audit

    return store


def test_old_commands_are_masked_though_their_transcripts_are_gone(home, stored_as_typed):
    work = Claude().prompt().shell(COMMAND, failed=True).shell("cat > a <<EOF\ncat b.py").turn()
    waiting = Codex().say("Go", "user").run(COMMAND, 5000, "Process running with session ID 7")
    before = stored_as_typed(work, waiting)
    holders = (
        "SELECT events FROM segment",
        "SELECT state FROM reading",
        "SELECT figures FROM summary",
    )
    assert all(SECRET in str(home.sql(query)) for query in holders)

    after = home.audit()
    assert traces(home) == []
    assert (after["totals"], after["metrics"]) == (before["totals"], before["metrics"])
    first, second = home.timelines()["s1"].calls.values()
    assert first.command.startswith("export API_KEY2=***; ./deploy …")
    assert [target.path for target in second.targets] == ["/work/kettle/a", "/work/kettle/b.py"]

    home.add(waiting.run("", 5100, tool="write_stdin", session_id=7))
    *_, poll = home.timelines()["t1"].calls.values()
    assert poll.command == first.command and home.totals()["requests"] == 5


def test_the_log_is_emptied_once_no_reader_needs_it(home, stored_as_typed):
    stored_as_typed(Claude().prompt().shell(COMMAND))
    with closing(sqlite3.connect(home.store, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM segment").fetchall()
        assert home.totals()["requests"] == 1 and traces(home)
        reader.execute("COMMIT")
        home.totals()
        assert traces(home) == []


def test_a_rewrite_that_was_interrupted_is_taken_up_again(home, stored_as_typed, monkeypatch):
    stored_as_typed(*(Claude(f"s{n}").prompt().shell(f"{COMMAND} {n}") for n in range(3)))
    monkeypatch.setattr(rows, "STRIDE", 1)
    abridge = rows.abridged_again

    def interrupted(command):
        if command.endswith("1"):
            raise KeyboardInterrupt
        return abridge(command)

    with monkeypatch.context() as dying, pytest.raises(KeyboardInterrupt):
        dying.setattr(rows, "abridged_again", interrupted)
        home.totals()
    assert traces(home)
    assert home.totals()["requests"] == 3 and traces(home) == []
    assert home.sql("SELECT name FROM fact WHERE name LIKE 'masking%'") == [("masking",)]


def test_alerts_digests_and_records_of_fixes_are_masked_and_otherwise_kept(home, stored_as_typed):
    stored_as_typed(Claude().prompt().turn())
    evidence = f'Most: DB_PASS_2="a&b" make, echo {SECRET} | verc…, a_b.py'
    kept = 'Most: DB_PASS_2="***" make, echo *** | verc…, a_b.py'

    def documents(text):
        return {
            "digests/1.md": f"# Digest\n\n- **Evidence:** {markdown.escape(text)}\n",
            "digests/1.html": markup.page("Digest", [markup.tag("p", text)]),
            "fixes/1.json": json.dumps({"offer": {"evidence": text}, "before": "TOKEN=for-undo"}),
        }

    for name, text in documents(evidence).items():
        home.write(home.folders.data / name, text)
    alert = alerts.Alert("loop", "1", 0, 0, f"`./deploy {SECRET}` failed 4 times in a row", "")
    home.write(home.folders.alerts, msgspec.json.encode(alerts.State([alerts.Raised(alert, 0)])))
    home.sql("INSERT INTO delivery VALUES ('1', 'command', 0, ?)", f"Bad token: {SECRET}")

    home.totals()
    assert traces(home) == []
    for name, text in documents(kept).items():
        assert (home.folders.data / name).read_text() == text
    assert alerts.load(home.folders).raised[0].alert.line.endswith("` failed 4 times in a row")


def test_an_upgrade_masks_the_backup_of_the_older_format_too(home):
    restore(home)
    home.totals()
    (backup,) = backups.listed(home.store)
    for path in home.store, backup.path:
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("SELECT 1 FROM fact WHERE name = 'masking'").fetchone()


def test_stored_titles_follow_newer_rules(home, stored_as_typed):
    stored_as_typed(Claude().turn().add("ai-title", aiTitle="Deploy"))
    home.sql("UPDATE title SET text = ?", f"Deploy with API_KEY={SECRET}")
    assert home.rows("session", "title") == {"s1": "Deploy with API_KEY=***"}
