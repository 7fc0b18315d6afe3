import json
import os
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from agentctx.core import locks
from agentctx.operations.doctor import environment, integrity, table
from tests.doctor.support import check, examine, expect, follow, snapshot, unprivileged
from tests.support.home import PROGRAM
from tests.support.transcripts import Claude


@pytest.fixture
def stored(home):
    home.add(Claude().turn())
    home.run("usage")
    return home


def test_a_new_user_has_nothing_failing_and_is_left_no_file(home):
    done = home.cli("doctor")
    assert all(f" {id} " in done.stdout for id in table.CHECKS)
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert snapshot(home) == {}


@pytest.mark.slow
def test_everything_broken_at_once_still_gives_every_check(home):
    home.configure("[audit\n")
    home.write(home.store, "not a database" * 100)
    result = home.json("doctor", "--fix", env={"PATH": "/nowhere"}, code=1)
    assert {each["id"] for each in result["checks"]} == set(table.CHECKS)
    assert [each["id"] for each in result["checks"] if each["status"] == "fail"] == [
        "settings",
        "store",
    ]
    assert "is not a check" in home.cli("doctor", "--only", "stor", code=2).stderr


def test_a_check_that_hangs_or_breaks_stops_no_other(home, monkeypatch):
    over = threading.Event()
    monkeypatch.setitem(table.CHECKS, "settings", table.Check(lambda _: over.wait(), 0.01))
    monkeypatch.setitem(table.CHECKS, "store", table.Check(lambda _: 1 / 0))
    hung, broken, last = examine(home, "settings", "store", "git")["checks"]
    over.set()
    assert "did not end" in hung["found"]
    assert "ZeroDivisionError" in broken["found"]
    assert [each["status"] for each in (hung, broken, last)] == ["fail", "fail", "ok"]


def test_bad_settings_fail_once_and_skip_what_needs_them(home):
    expect(home, "settings", "fail", "Mars", env={"TZ": "Mars/Olympus"})
    expect(home, "settings", "fail", "CRAM_PROVIDER", env={"CRAM_PROVIDER": "x"})
    home.configure("colour = 1")
    expect(home, "settings", "fail", "colour")
    expect(home, "roots", "skipped")
    home.folders.settings.unlink()
    os.mkfifo(home.folders.settings)
    expect(home, "settings", "fail", "not a file")


@pytest.mark.parametrize("start", [0, 4096 * 3])
def test_a_damaged_store_is_only_described_and_the_remedy_works(stored, start):
    with stored.store.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 4096)
    before = snapshot(stored)
    row = expect(stored, "store", "fail", "damaged", fix=True)
    expect(stored, "formats", "ok")
    assert snapshot(stored) == before
    follow(stored, row)
    expect(stored, "store", "ok")
    assert stored.totals()["requests"] == 1


def test_garbled_events_are_damage_too(stored):
    stored.sql("UPDATE segment SET events = x'c1c1'")
    expect(stored, "store", "fail", "events cannot be read")


@pytest.mark.slow
def test_a_long_command_can_be_pasted_from_the_screen(home):
    store = home.write(f"it's a {'very ' * 20}long name/store.db", "")
    store.chmod(0o400)
    command = [*unprivileged(), PROGRAM, "doctor", "--only", "store"]
    env = home.env | {"AGENTCTX_AUDIT_DB": str(store)}
    text = subprocess.run(command, env=env, capture_output=True, text=True).stdout
    subprocess.run(text[text.index("chmod") :].partition("\n")[0], shell=True, check=True)
    assert store.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("pragma", "words"), [("user_version = 99", "format 99"), ("application_id = 1", "another")]
)
def test_a_store_that_is_not_for_this_version_is_left_alone(stored, pragma, words):
    stored.sql(f"PRAGMA {pragma}")
    before = snapshot(stored)
    expect(stored, "store", "fail", words, fix=True)
    assert snapshot(stored) == before


def test_a_locked_store(stored, monkeypatch):
    monkeypatch.setattr(integrity, "TIMEOUT_SECONDS", 0.05)
    with closing(sqlite3.connect(stored.store)) as db:
        db.execute("BEGIN IMMEDIATE")
        expect(stored, "store", "fail", "locked")
    with locks.holding(f"{stored.store}.lock"):
        expect(stored, "store", "warn", "no progress")
    expect(stored, "store", "ok", "1 request")


@pytest.mark.slow
def test_a_read_only_store_and_an_unreadable_root(stored):
    def failing(*more):
        command = [
            *unprivileged(),
            PROGRAM,
            "doctor",
            "--json",
            "--only",
            "permissions,store,roots",
        ]
        done = subprocess.run([*command, *more], capture_output=True)
        return [c["id"] for c in json.loads(done.stdout)["checks"] if c["status"] == "fail"]

    stored.store.chmod(0o400)
    (root := stored.path / ".claude/projects").chmod(0)
    assert failing() == ["store", "roots"]
    assert failing("--fix") == ["roots"]
    root.chmod(0o700)
    assert failing() == []


def test_a_store_that_others_can_read_is_made_private(stored):
    stored.store.chmod(0o644)
    expect(stored, "permissions", "warn", "other users")
    expect(stored, "permissions", "ok", fix=True)
    assert stored.store.stat().st_mode & 0o777 == 0o600


def test_roots_that_are_empty_or_misspelt(home):
    expect(home, "roots", "warn", "No transcripts")
    home.add(Claude().turn())
    expect(home, "roots", "ok", "claude 1")
    expect(home, "roots", "warn", "CODEX_HOME", env={"CODEX_HOME": "~/typo"})
    home.configure('[roots]\nclaude = ["~/typo"]')
    expect(home, "roots", "warn", "[roots]")


def test_what_the_store_has_not_read_yet_is_checked_without_changing_it(stored):
    expect(stored, "formats", "ok")
    stored.write(Claude().name, '{"type": "hologram", "input_tokens": 5}\n{torn\n', "ab")
    before = snapshot(stored)
    unknown, torn = examine(stored, "formats")["checks"]
    assert "changed its format: unknown record 'hologram' with token counts (1)" in unknown["found"]
    assert torn["found"].startswith("Skipped:")
    assert snapshot(stored) == before


def test_a_long_unread_history_is_sampled_and_says_so(home, monkeypatch):
    monkeypatch.setattr(environment, "UNREAD", 1)
    home.add(Claude("a").turn(), Claude("b").turn())
    assert "Not looked at: 1 older transcript" in check(home, "formats")["found"]


def test_an_unpriced_model_is_priced_by_the_remedy(home):
    home.add(Claude(model="kettle-9.5").turn())
    row = expect(home, "prices", "warn", "kettle-9.5 (1)")
    home.configure(row["remedy"].split("`")[1] + "\ninput = 1\noutput = 2")
    expect(home, "prices", "ok")
