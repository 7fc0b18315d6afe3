"""What happens to transcripts on disk, and what is wrong with them."""

import os

import pytest

from agentctx.ingest import catchup, planning, transcript
from agentctx.ingest.transcript import zstd
from tests.support.home import git, repository
from tests.support.transcripts import Claude, Codex, Gemini, actions, mixed_history


def test_only_appended_bytes_are_read(home):
    session = Claude().turn().read("a.py", size=9000).turn().turn()
    path = home.add(session)
    assert home.totals()["requests"] == 4
    old = path.read_bytes()
    # Whoever read the middle again would find a broken line there.
    path.write_bytes(old.replace(b"xxxx", b'x"xx', 1) + session.turn().data[len(old) :])
    assert (home.totals()["requests"], home.skipped()) == (5, {})


@pytest.mark.parametrize("reingest", [False, True])
def test_a_deleted_or_truncated_transcript_keeps_its_history(home, reingest):
    gone = home.add(Claude("gone").read("a.py"))
    cut = home.add(Claude("cut").turn().read("b.py").turn())
    before = home.timelines()
    gone.unlink()
    cut.write_bytes(cut.read_bytes().splitlines(keepends=True)[0])
    assert home.rows("session", reingest=reingest) == {"gone": 1, "cut": 3}
    assert home.timelines() == before


def test_a_replaced_transcript_adds_to_the_history(home):
    path = home.add(Claude().read("a.py"))
    home.totals()
    later = Claude("s2").read("b.py").turn()
    home.write("new", later.data).replace(path)
    assert home.rows("session") == {"s1": 1, "s2": 2}


def test_an_edit_that_keeps_the_size_is_noticed(home):
    path = home.add(Claude().read("a", size=900).reply(id="msg_a", input=5).read("b", size=900))
    home.totals()
    path.write_bytes(path.read_bytes().replace(b"msg_a", b"msg_b"))
    os.utime(path, (1e9, 1e9))
    assert home.totals()["requests"] == 4


def test_reingest_keeps_what_has_become_unreadable(home):
    path = home.add(Claude().read("a.py", size=900).turn().read("b.py", size=900))
    before = home.totals()
    lines = path.read_bytes().splitlines(keepends=True)
    lines[2] = b"?" * (len(lines[2]) - 1) + b"\n"
    path.write_bytes(b"".join(lines))
    assert home.totals(reingest=True) == before


def test_reingest_and_a_new_parser_change_nothing_and_leave_no_copies(home, monkeypatch):
    home.add(*mixed_history())
    before = home.timelines(), home.sql("SELECT count(*) FROM sighting")
    home.totals(reingest=True)
    monkeypatch.setitem(planning.PARSERS, "claude", 99)
    assert (home.timelines(), home.sql("SELECT count(*) FROM sighting")) == before
    assert home.sql("SELECT count(*) FROM reading WHERE parser = 99 AND path NOT NULL") == [(3,)]


def test_a_rollout_is_followed_through_archiving_compression_and_resuming(home):
    thread = Codex().run("cat a.py", 100)
    path = home.add(thread)
    home.totals()
    path.unlink()
    packed = zstd().compress(thread.say().count(200).data)
    archived = home.write(f".codex/archived_sessions/{path.name}.zst", packed)
    assert home.totals()["requests"] == 2
    archived.unlink()
    home.add(thread.say().count(300))
    assert home.totals()["requests"] == 3
    assert home.sql("SELECT count(*) FROM sighting") == [(3,)]
    assert len(actions(home.timelines()["t1"])["reads"]) == 1


def test_a_compressed_rollout_that_is_cut_short_keeps_its_whole_lines_and_is_reported(home):
    thread = Codex().say().count(100)
    first = thread.data
    rest = thread.say().count(200).data.removeprefix(first)
    name, packed = (
        ".codex/sessions/rollout-t1.jsonl.zst",
        zstd().compress(first) + zstd().compress(rest),
    )
    home.write(name, packed[:-20])
    assert (home.totals()["requests"], home.skipped()) == (1, {"unreadable file": 1})
    home.write(name, packed)
    assert (home.totals()["requests"], home.skipped()) == (2, {})


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n", b"\n\n  \n"),
        lambda data: data.replace(b"\n", b"\n\0\0\0"),
        lambda data: data.decode().encode("utf-16"),
    ],
    ids=["crlf", "cr", "bom", "no final newline", "blank lines", "nuls", "utf-16"],
)
def test_a_file_as_users_save_it_gives_the_same_result(home, resave):
    clean = home.another()
    for each in mixed_history():
        clean.add(each)
        home.write(each.name.replace("slug", "é \udcff b"), resave(each.data))
    assert (home.timelines(), home.skipped()) == (clean.timelines(), {})


def test_flawed_lines_are_counted_and_cost_only_themselves(home):
    lines = Claude().turn().prompt("LONE").turn().turn().turn().data.splitlines()
    lines[1] = lines[1].replace(b"LONE", b"\\ud83d \xff")
    lines[2] = lines[2].replace(b'"main"', b"NaN")
    lines[3] = lines[3].replace(b'"main"', b"7")
    lines[4:4] = [b'{"type": "assistant", "mess', b"[1]", b"[" * 5000, b'{"type": "hologram"}']
    home.write(".claude/projects/p/s.jsonl", b"\n".join(lines) + b"\n")
    assert home.totals()["requests"] == 4
    odd = {"field of an unexpected type": 1, "unknown record 'hologram'": 1}
    assert home.skipped() == {"bad line": 3, **odd}
    assert "bad line (3)" in home.cli("usage", "--json").stderr
    assert "p/s.jsonl" in home.cli("sources").stdout


def test_a_line_over_the_limit_is_skipped(home, monkeypatch):
    monkeypatch.setattr(transcript, "CHUNK", 1000)
    monkeypatch.setattr(transcript, "LONGEST_LINE", 5000)
    monkeypatch.setattr(transcript, "BATCH", 2000)
    session = Claude().turn().prompt("x" * 20_000).turn().turn()
    home.add(session)
    assert (home.totals()["requests"], home.skipped()) == (3, {"line over 128 MB": 1})
    home.add(session.turn())
    assert (home.totals()["requests"], home.sql("SELECT count(*) FROM reading")) == (4, [(1,)])


def test_unreadable_files_are_reported_and_fail_nothing_else(home):
    folder = home.add(Claude().turn()).parent
    home.write(".codex/sessions/rollout-x.jsonl.zst", b"not zstandard")
    home.write(".local/share/opencode/opencode.db", b"not SQLite" * 99)
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    (folder / "up").symlink_to("..")
    os.mkfifo(folder / "pipe.jsonl")
    assert (home.totals()["requests"], home.skipped()) == (1, {"unreadable file": 3})


def test_workers_store_what_one_process_does(home, monkeypatch):
    alone = home.another()
    for target in (home, alone):
        target.add(*mixed_history())
    expected = alone.timelines()
    monkeypatch.setattr(catchup, "HEAVY", 0)
    home.write("agentctx/__init__.py", "raise SystemExit(9)")  # In the current directory.
    assert home.timelines() == expected


@pytest.mark.parametrize(
    ("variable", "made", "inside"),
    [
        ("CLAUDE_CONFIG_DIR", Claude().turn(), "projects/p/s.jsonl"),
        ("CODEX_HOME", Codex().count(9), "sessions/rollout-1.jsonl"),
        ("GEMINI_CLI_HOME", Gemini().reply({"input": 9}), ".gemini/tmp/p/chats/s.jsonl"),
    ],
)
def test_an_agents_home_override_is_honoured(home, variable, made, inside):
    home.write(f"moved/{inside}", made.data)
    assert home.totals()["requests"] == 0
    assert home.totals(env={variable: str(home.path / "moved")})["requests"] == 1


def test_worktrees_fold_into_their_repository_even_once_removed(home):
    main = repository(home.path / "my café")
    git(main, "worktree", "add", "../elsewhere")
    (main / "src").mkdir()
    home.add(Claude("a", main / "src").turn(), Claude("b", home.path / "elsewhere").turn())
    home.add(Claude("c", main / ".claude/worktrees/gone").turn())
    assert home.rows("project") == {str(main): 3}
    git(main, "worktree", "remove", "../elsewhere")
    home.add(Claude("d", home.path / "elsewhere").turn())
    assert home.rows("project", reingest=True) == {str(main): 4}
    assert home.run("audit", cwd=main / "src", days=0)["metrics"]["sessions"] == 4


@pytest.mark.parametrize(
    ("zone", "day"),
    [("UTC", "2026-03-01"), ("Asia/Kathmandu", "2026-03-02"), ("<+0545>-5:45", "2026-03-02")],
)
def test_days_are_those_of_the_users_zone(home, zone, day):
    home.add(Claude(at="2026-03-01T18:15:00Z").turn())
    assert home.rows("day", env={"TZ": zone}) == {day: 1}
    assert home.rows("month", env={"TZ": zone}, since=day, until=day) == {"2026-03": 1}
    assert list(home.rows("week", env={"TZ": zone})) == [day.replace("03-01", "02-23")]
