import csv
import json
import os
import pty
import stat
import subprocess
from datetime import datetime

import pytest

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.spend.export_formats import COLUMNS, COUNTS
from tests.support.home import samples
from tests.support.transcripts import Claude

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1", "\u3000\uff20a"]


def exported(home, format="jsonl", **params):
    file = home.path / f"rows.{format}"
    home.run("export", out=str(file), **params)
    if format == "parquet":
        from pyarrow import parquet

        return parquet.read_table(file).to_pylist()
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines) if format == "csv" else map(json.loads, lines))


def assert_equal_to_usage(home, format, **params):
    rows = exported(home, format, **params)
    costs = [float(row["cost_usd"]) for row in rows if row["cost_usd"] not in ("", None)]
    sums = {name: sum(int(row[name]) for row in rows) for name in COUNTS}
    sums |= {"requests": len(rows), "unpriced_requests": len(rows) - len(costs)}
    assert sums | {"cost_usd": pytest.approx(sum(costs), abs=1e-9)} == home.totals(**params)
    assert len({row["request_id"] for row in rows}) == len(rows)
    return rows


@pytest.fixture
def history(home):
    first = Claude().reply(input=5, read=100, write=40, hour=10)
    other = Claude("s3", "/work/lid", "2026-03-01T23:30:00+00:00", model="house-1")
    helper = first.subagent("a1").reply(input=7)
    home.add(first, helper, first.fork("s2").reply(input=250_000), other.reply(input=9))


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_rows_add_up_to_usage_under_every_filter(home, history, format):
    narrowed = [
        ({}, 4),
        ({"since": "2026-03-02"}, 3),
        ({"until": "2026-03-01", "env": {"TZ": "Asia/Tokyo"}}, 0),
        ({"repo": "/work/lid"}, 1),
        ({"agent": "codex"}, 0),
        ({"env": {"CRAM_PRICE_INPUT_PER_MTOK": "7", "CRAM_PRICE_OUTPUT_PER_MTOK": "9"}}, 4),
    ]
    for params, count in narrowed:
        assert len(assert_equal_to_usage(home, format, **params)) == count


def test_rows_are_in_order_of_time_and_keep_their_ids(home, history):
    rows = exported(home, env={"TZ": "Asia/Kolkata"})
    assert [row["input"] for row in rows] == [9, 5, 7, 250_000]
    assert rows[0]["time"] == "2026-03-02T05:00:01.000+05:30"
    assert rows[0]["cost_usd"] is None
    assert [(row["session"], bool(row["subagent"])) for row in rows[1:3]] == [
        ("s1", False),
        ("s1", True),
    ]
    home.store.unlink()
    assert exported(home, env={"TZ": "Asia/Kolkata"}, reingest=True) == rows
    assert exported(home, "parquet")[0]["time"] == datetime.fromisoformat(rows[0]["time"])


def test_formulas_stay_text_in_csv_and_exact_elsewhere(home):
    names = [*FORMULAS, 'é,"a"\nb=1']
    home.add(*(Claude(f"s{n:02}", branch=name).reply() for n, name in enumerate(names)))
    quoted = [f"'{name}" for name in FORMULAS] + names[-1:]
    assert [row["branch"] for row in exported(home, "csv")] == quoted
    for format in ("jsonl", "parquet"):
        assert [row["branch"] for row in exported(home, format)] == names


def test_a_failure_leaves_the_old_file_and_success_its_link_and_permissions(home, history):
    old = home.write("kept/old.csv", "old")
    old.chmod(0o640)
    (link := home.path / "link.csv").symlink_to(old)
    with pytest.raises(UsageError):
        home.run("export", out=str(link), repo="/no/such")
    assert (old.read_text(), os.listdir(old.parent)) == ("old", ["old.csv"])
    home.run("export", out=str(link))
    assert old.read_text().startswith("time,")
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


def test_destinations_that_make_no_sense_are_refused(home, history):
    for out, why in [(home.store, "store"), (home.path, "folder"), ("a.xlsx", "--format")]:
        with pytest.raises(AgentctxError, match=why):
            home.run("export", out=str(out), format=None if why == "--format" else "csv")


def test_with_nothing_found_standard_output_has_only_the_header(home):
    done = home.cli("export")
    assert done.stdout == ",".join(COLUMNS) + "\n"
    assert "No transcripts found" in done.stderr
    assert exported(home, "parquet") == []


@pytest.mark.slow
def test_pipes_terminals_and_the_summary(home):
    from pyarrow import BufferReader, parquet

    summary = home.json("export", "--demo", "--out", "demo.jsonl")
    count = len((home.path / "demo.jsonl").read_text().splitlines())
    assert summary["totals"]["requests"] == count > 0
    assert "--out" in home.cli("export", "--json", code=2).stderr

    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for format in ("jsonl", "parquet"):
        process = home.spawn("export", "--demo", "--format", format, **piped)
        process.stdout.close()
        assert process.stderr.read() == b""

    home.add(Claude().reply())
    os.mkfifo(fifo := home.path / "fifo")
    home.spawn("export", "--format", "parquet", "--out", str(fifo))
    assert parquet.read_table(BufferReader(fifo.read_bytes())).num_rows == 1

    with home.write("all.txt", "before\n").open("a") as file:
        assert home.spawn("export", "--out", "/dev/stdout", stdout=file).wait() == 0
    assert (home.path / "all.txt").read_text().startswith("before\ntime,")

    ours, theirs = pty.openpty()
    assert home.spawn("export", "--format", "parquet", stdout=theirs).wait() == 2
    os.close(ours), os.close(theirs)


@pytest.mark.slow
@pytest.mark.parametrize("sample", list({each.id: each for each in samples("homes/*/.*")}.values()))
def test_real_homes_add_up_to_usage(home, sample):
    home.fill_from(sample)
    assert assert_equal_to_usage(home, "csv")
    assert_equal_to_usage(home, "parquet", env={"AGENTCTX_PROVIDER": "openai"})
