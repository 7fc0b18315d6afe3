import gzip
import io
import random
import tarfile
from unittest import mock

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.reading import streams
from agentctx.reading.logs import blocks, plain
from tests.reading.test_logs import FRAME, NOISE, REAL, TRACEBACK, quoted, read

STACK = TRACEBACK + FRAME.format(1)
DIFF = "AssertionError: Lists differ\n\nFirst differing element 0:\n3\n4\n\n- [3]\n+ [4]\n"
CHAINED = f"\nThe above exception was the direct cause of the following exception:\n\n{STACK}"
PREFIXES = ["2026-01-02T03:04:05.678Z ", "web-1  | ", "db | 2026-01-02T03:04:05.123456789Z "]
LOG = f"{NOISE}ERROR café fermé\n{NOISE}"


def prefixed(log, prefix):
    return "".join(f"{prefix}{line}\n" for line in log.splitlines())


def tar():
    packed, member = io.BytesIO(), tarfile.TarInfo("shop.log")
    member.size = len(NOISE)
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(member, io.BytesIO(NOISE.encode()))
    return packed.getvalue()


def test_plain_strips_escapes_and_nothing_else():
    assert plain("\x1b[1;31mcafé\x1b[0m\t\x1b]8;;file:a\x1b\\link\udce9") == "café\tlink\udce9"
    assert plain("[31m as it is") == "[31m as it is"


@pytest.mark.parametrize(
    ("failure", "after"),
    [
        ("not ok 1 - a\n  ---\n  error: |-\n    differ\n    \n    + 1\n  ...\n", "ok 2 - b\n"),
        ("  not ok 1 - a\n    ---\n    differ\n\n    + 1\n    ...\n", "  ok 2 - b\n"),
        ("--- FAIL: TestA (0.00s)\n    a_test.go:5: differ\n\n        want 1\n", "next\n"),
        (f"FAIL: test_a (a.A)\n{'-' * 70}\n{STACK}{DIFF}\nmore\n", f"\n{'-' * 70}\nRan 1 test\n"),
        ("ERROR: refused (db)\n", "next\n"),
        (STACK + DIFF, "next\n"),
        (f"{STACK}KeyError: 1\n", "next\n"),
        (f"{STACK}OSError: it said:\nno room\n", ""),
        (f"{STACK}OSError: one\ntwo\n\nthree\n{CHAINED}KeyError: 1\n", "next\n"),
        (f"2025-03-01 10:00:00 ERROR lost\n{STACK}OSError: one\ntwo\n\nthree\n", ""),
        (f"{STACK}ValidationError: 2 validation errors for A\nb\n  lost\nc\n  lost\n", "next\n"),
        ("AssertionError: differ\n\n" + "+ 1\n" * 9 + "\n    at a (a.js:1:1)\n", "next\n"),
        ("thread 'a' panicked at a.rs:1:1:\none\n\ntwo\nnote: run with it\n", "next\n"),
        ("panic: one\n\ntwo\n\ngoroutine 1 [running]:\nmain.a()\n\ta.go:1\n", "next\n"),
    ],
)
def test_a_failure_goes_on_past_blank_lines_and_no_further(failure, after):
    found = read(failure + after + NOISE, tail=0)
    assert list(quoted(found.text).values()) == failure.splitlines()
    assert found.errors == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("end", ["", "done\n"])
def test_cr_line_ends_are_numbered_as_a_range_reads_them(encoding, end):
    data = (LOG.replace("\n", "\r") + end).encode(encoding)
    found, lines = read(data), list(streams.lines_in(io.BytesIO(data)))
    assert found == read(gzip.compress(data)) == read(LOG + end)
    assert (found.lines, quoted(found.text)[201]) == (len(lines), lines[200])


def test_a_long_progress_bar_at_the_start_is_still_one_line():
    assert read("1%\r" * 9000 + "done\n" + LOG) == read("done\n" + LOG)


@pytest.mark.parametrize("at", [0, 7, 500])
@pytest.mark.parametrize("count", [1, 6, 4097, 600_000])
def test_nuls_in_a_text_are_passed_over(at, count):
    at += 50 * (at > 0 and count > 4097)  # A whole line must be seen before a hole so long.
    assert read(LOG[:at] + "\0" * count + LOG[at:]) == read(LOG)


@pytest.mark.parametrize("hole", [0, 40_000])
@pytest.mark.parametrize(
    "data",
    [tar(), random.Random(0).randbytes(9000), b"\0" * 9, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"],
    ids=["tar", "random", "zeros", "png"],
)
def test_binaries_are_still_refused(data, hole):
    with pytest.raises(AgentctxError, match="binary"):
        read(b"\0" * hole + data)


@pytest.mark.parametrize("limit", [150, 300, 12_000])
def test_the_footer_names_the_tool_that_reads_a_range(limit):
    assert 'read_smart, lines="' in read(LOG, limit=limit).text.splitlines()[-1]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("name", REAL)
def test_a_prefix_on_every_line_changes_nothing_but_is_quoted(name, prefix):
    log = REAL[name].decode() + NOISE
    bare, found = (read(each, tail=0, limit=50_000) for each in (log, prefixed(log, prefix)))
    assert found[1:] == bare[1:]
    assert quoted(found.text) == {n: prefix + line for n, line in quoted(bare.text).items()}
    with mock.patch.object(blocks, "BLOCK", 100):
        assert read(prefixed(log, prefix), tail=0, limit=50_000) == found


def test_both_ends_of_a_huge_record_keep_their_own_prefixes():
    lines = (TRACEBACK + FRAME.format(1) * 70_000 + "KeyError: 1\n").splitlines()
    lines = [f"web-{n} | {line}" for n, line in enumerate(lines)]
    shown = quoted(read("\n".join(lines)).text)
    assert {1, len(lines)} <= set(shown)
    assert all(lines[n - 1] == line for n, line in shown.items())


def test_the_same_error_in_two_services_stays_apart():
    assert len(quoted(read(f"web | ERROR a\ndb  | ERROR a\n{NOISE}", tail=0).text)) == 2


def test_the_command_digests_an_archive_that_is_still_being_written(project):
    project.write({"run.log.gz": gzip.compress(b"ERROR no water\n")[:-8]})
    assert project.run("log", path="run.log.gz")["errors"] == 1
