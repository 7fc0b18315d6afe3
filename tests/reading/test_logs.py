import gzip
import io
import itertools
import re
import tracemalloc
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.core.errors import AgentctxError
from agentctx.reading.logs import blocks, digest

REAL = {path.stem: path.read_bytes() for path in sorted(Path(__file__).parent.glob("logs/*.log"))}
HEADER = re.compile(r"\[lines? (\d+)(?:-(\d+))?(, [\d,]+\+? times, \w+ at line [\d,]+| left out)?]")
NOISE = "".join(f"2025-03-01 10:00:00 INFO request {n} served\n" for n in range(200))
FRAME = '  File "/home/dev/project/shop.py", line {}, in price\n    return table[name]\n'
TRACEBACK = "Traceback (most recent call last):\n"


def read(log, **options):
    return digest(io.BytesIO(log if isinstance(log, bytes) else log.encode()), **options)


def clean(data):
    return b"".join(blocks.blocks(io.BytesIO(data))).decode()


def quoted(text):
    """The lines of a digest, by the numbers that their headers give them."""
    found, lines = {}, iter(text.split("\n")[:-1])
    for line in lines:
        if header := HEADER.fullmatch(line):
            if header[3] != " left out":
                for number in range(int(header[1]), int(header[2] or header[1]) + 1):
                    assert number > max(found, default=0)
                    found[number] = next(lines)
        else:
            assert line.startswith(("[Left out: ", "[More: "))
    return found


def distinct(count):
    return map("".join, itertools.islice(itertools.product("ghijklmnop", repeat=6), count))


@pytest.mark.parametrize(
    ("name", "errors", "warnings", "ranges"),
    [
        ("cargo", 2, 1, [(2, 8), (22, 28), (30, 33), (40, 40)]),
        ("gcc", 7, 1, [(2, 23), (25, 28)]),
        ("go", 2, 1, [(2, 10)]),
        ("go-test", 6, 0, [(2, 3), (9, 14), (16, 32)]),
        ("java", 2, 0, [(2, 17), (21, 36)]),
        ("javac", 2, 1, [(1, 13)]),
        ("jest", 2, 0, [(7, 22), (24, 35), (37, 38)]),
        ("mypy", 2, 0, [(1, 3)]),
        ("node", 2, 1, [(2, 16)]),
        ("pytest", 4, 1, [(15, 22), (24, 83), (86, 87), (95, 95)]),
        ("python", 4, 3, [(2, 17), (53, 62)]),
        ("rustc", 2, 1, [(2, 6), (8, 14), (16, 22), (27, 27)]),
        ("tsc", 3, 0, [(1, 5)]),
        ("tsc-pretty", 3, 0, [(1, 4), (6, 11), (13, 16), (19, 19)]),
    ],
)
def test_real_output_is_found_whole_far_from_the_tail(name, errors, warnings, ranges):
    found = read(REAL[name] + NOISE.encode())
    assert (found.errors, found.warnings) == (errors, warnings)
    lines, shown = clean(REAL[name]).split("\n"), quoted(found.text)
    for first, last in ranges:
        assert [shown.get(n) for n in range(first, last + 1)] == lines[first - 1 : last]
    assert "\x1b" not in found.text


@pytest.mark.parametrize(
    "line",
    [
        "0 errors",
        "Found 0 errors, 0 warnings",
        "done errors=0 warnings=0",
        "Errors: 0",
        "ERROR: 0",
        "error: none",
        "tests/test_a.py::test_error_handling PASSED [ 10%]",
        "tests/test_a.py::test_level[ERROR] PASSED [ 10%]",
        "    ✓ logs an ERROR when empty (2 ms)",
        "--- PASS: TestError (0.00s)",
        "test error::tests::fatal ... ok",
        "gcc -Werror -DLEVEL=ERROR -c error.c",
        "error.py",
        "copying docs/ERROR.md",
        "   Compiling thiserror v1.0.69",
        "2025-03-01 10:00:00 INFO recovered from ERROR: timeout",
        '2025-03-01 10:00:00 [Thread-1] INFO got {"level":"error"}',
        "INFO:root:ValueError: handled",
        "I0301 10:00:00.000 1 main.go:5] ERROR ignored",
        '{"msg":"an ERROR: here","level":"info"}',
        '{"msg":"ERROR without a level"}',
        'msg="no ERROR here" level=info',
        "<14>Mar  1 10:00:00 web shop: error: none left",
        "______ coverage: platform linux ______",
        "===== PASSES =====\n_____ test_a _____\nERROR    root:a.py:1 expected\n=== 1 passed in 1s",
    ],
)
def test_no_false_alarm(line):
    assert read(line)[2:] == (0, 0)


@pytest.mark.parametrize(
    "line",
    [
        "ERROR:root:no database",
        "10:00:00.123 [main] ERROR c.e.Shop - INFO endpoint is down",
        "2025-03-01 10:00:00,123 - shop - CRITICAL - no database",
        "2025-03-01T10:00:00Z\terror\tshop/main.go:5\tno database",
        "2025/03/01 10:00:00 [emerg] 7#7: bind() failed",
        "[2025-03-01 10:00:00] production.ERROR: no database",
        '{"severity": "ERROR", "message": "no database"}',
        'web-1 | {"level":"error","msg":"no database"}',
        'ts=1 msg="no database" level=error',
        "E0301 10:00:00.000 1 main.go:5] no database",
        "<11>Mar  1 10:00:00 web shop: no database",
        "Mar  1 10:00:00 web sshd[7]: error: no host key",
        "Mar  1 10:00:00 web kernel: Out of memory: Killed process 7 (shop)",
        "Mar  1 10:00:00 web systemd[1]: Failed to start shop.service.",
        "Segmentation fault (core dumped)",
        "fatal: not a git repository",
        "main.c:1:10: fatal error: 'a.h' file not found\n#include <a.h>\n         ^~~~~",
        "a.py::test_a FAILED [100%]\nFAILED a.py::test_a - assert 0",
        f"FAIL: test_a (a.Case.test_a)\n{'-' * 70}\n{TRACEBACK}{FRAME.format(1)}AssertionError",
    ],
)
def test_an_error_in_each_dialect(line):
    assert read(line)[2:] == (1, 0)


def test_repeats_fold_across_times_counters_ids_addresses_and_durations():
    log = "".join(
        f"{month} {n} 10:00:{n:02} web ERROR job {n * 37} of user_{n} on 10.0.0.{n}:80{n} "
        f"id={n * 0x1F2E3D4C5B:012x} at 0x{n * 0xABCDE:x} took {n * 1.5}s\n"
        for n, month in enumerate(["Mar"] * 30 + ["Apr"] * 7, 1)
    )
    assert read(log + NOISE).text.startswith("[line 1, 37 times, last at line 37]\nMar 1 ")


@pytest.mark.parametrize(
    "template",
    [
        "_____ test_total[{}] _____\nE   assert 0",
        "--- FAIL: TestTotal/{} (0.00s)",
        "  ● cart adds {}",
        "a.c:{}:1: error: expected ';'",
        "error[E030{}]: mismatched types",
        "error: mismatched types\n --> src/lib.rs:{}:1",
        "ERROR cannot read shard{}.csv",
        "ERROR upstream gave status 50{}",
        "Http40{}Error: refused",
        f"{TRACEBACK}{FRAME}KeyError: 'tea'",
    ],
)
def test_different_problems_stay_apart(template):
    text = read(NOISE + "".join(f"{template.format(n)}\n" for n in (1, 2)), tail=0).text
    assert template.format(1) in text
    assert template.format(2) in text


def test_whole_tracebacks_fold_and_one_in_the_tail_is_shown_once():
    found = read(f"{TRACEBACK}{FRAME.format(1)}KeyError: 'tea'\n" * 50)
    assert found.text.startswith("[lines 197-200, 50 times, first at line 1]\n")
    assert (found.text.count("KeyError"), found.errors) == (1, 50)


def test_repeats_in_the_tail_fold_into_the_last():
    assert quoted(read(NOISE + "done\n").text) == {200: NOISE.split("\n")[-2], 201: "done"}


def test_a_crash_after_a_warning_is_an_error():
    assert read(f"WARNING slow\n{TRACEBACK}{FRAME.format(1)}KeyError: 1\n")[2:] == (1, 1)


@pytest.mark.parametrize("log", ["", "one", "INFO up\n\x1b[31mERROR\x1b[0m down\n"])
def test_a_short_log_comes_back_whole(log):
    assert read(log)[:2] == (re.sub("\x1b.*?m", "", log), len(log.splitlines()))


def test_escapes_go_and_a_progress_bar_leaves_its_last_state():
    bar = "".join(f"\r\x1b[2K{n} of 9000" for n in range(9001))
    log = f"\x1b]0;title\x07\x1b]8;;file:a\x1b\\link\x1b(B\n{bar}\r\n1%\x1b[1Gdone\n"
    assert read(log).text == "link\n9000 of 9000\ndone\n"


def test_an_early_fatal_error_outlasts_any_noise():
    noise = "".join(f"WARNING {word}\nERROR {word}\n" for word in distinct(3000))
    found = read(f"{noise}FATAL disk is gone\n{noise}ERROR the last\n{NOISE}done\n", limit=2000)
    assert {"ERROR gggggg", "FATAL disk is gone", "ERROR the last", "done"} <= set(
        quoted(found.text).values()
    )
    assert "WARNING" not in found.text
    assert re.search(r'errors in lines \d+-\d+, 6,000 warnings in .* lines="\d+-\d+"', found.text)
    assert (found.errors, found.warnings) == (6002, 6000)


def test_a_huge_traceback_keeps_its_two_ends():
    frames = "".join(FRAME.format(n) for n in range(5000))
    text = read(f"{TRACEBACK}{frames}RecursionError: too deep\n{NOISE}").text
    assert {1, 2, 10001, 10002} <= set(quoted(text))
    assert " left out]" in text
    assert len(text) < 4000


def test_an_abridged_stack_keeps_its_causes():
    frames = "\tat shop.Cart.load(Cart.java:1)\n" * 300
    log = f"java.lang.Error: a\n{frames}Caused by: java.io.IOException: b\n{frames}{NOISE}"
    assert "Caused by: java.io.IOException: b" in read(log).text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends_give_the_same_digest(encoding, newline):
    log = f"{NOISE}ERROR café fermé\n{REAL['python'].decode()}"
    assert read(log.replace("\n", newline).encode(encoding)) == read(log)


def test_a_stray_byte_spoils_only_itself():
    assert "ERROR caf\ufffd, thé" in read(b"ERROR caf\xe9, " + f"thé\n{NOISE}".encode()).text


def test_gzip_is_read_even_if_unfinished():
    packed = gzip.compress(REAL["python"])
    assert read(packed) == read(packed[:-8]) == read(REAL["python"])
    with pytest.raises(AgentctxError, match="damaged"):
        read(packed[:10] + b"\xff" * 50)


def test_a_binary_file_is_refused():
    with pytest.raises(AgentctxError, match="binary"):
        read(b"\x7fELF\x02\x01\0\0\0\0\0\x03")


def test_what_is_written_during_the_reading_is_left_alone():
    class Growing(io.BytesIO):
        def read(self, size):
            data, at = super().read(size), self.tell()
            if at > 3:
                self.seek(0, io.SEEK_END)
                self.write(b"ERROR more\n")
                self.seek(at)
            return data

    assert digest(Growing(NOISE.encode())) == read(NOISE)


@pytest.mark.parametrize("kind", ["line", "traceback", "errors"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_log(kind):
    log = {
        "line": lambda: "error " * 2_000_000,
        "traceback": lambda: TRACEBACK + FRAME.format(1) * 150_000,
        "errors": lambda: "".join(f"ERROR {word} {'z' * 500}\n" for word in distinct(15_000)),
    }[kind]().encode()
    tracemalloc.start()
    try:
        read(log)
        assert tracemalloc.get_traced_memory()[1] < 7_000_000 < len(log)
    finally:
        tracemalloc.stop()


LINES = [line for log in REAL.values() for line in log.splitlines(keepends=True)]
PIECES = st.one_of(
    st.binary(max_size=20),
    st.sampled_from([b"\r", b"\n", b"\x1b[", b"\xe9", b"\xff\xfe", b"\x1f\x8b\x08", b"x" * 9000]),
    st.builds(lambda at, n: b"".join(LINES[at : at + n]), st.integers(0, 400), st.integers(1, 99)),
    st.builds(bytes.__mul__, st.sampled_from(LINES), st.sampled_from([1, 3, 200, 2000])),
)


@settings(max_examples=150)
@given(
    st.lists(PIECES, max_size=12).map(b"".join),
    st.integers(0, 100),
    st.sampled_from([0, 30, 100, 300, 1000, 3000, 12_000]),
    st.integers(20, 3000),
)
def test_any_bytes_give_a_faithful_digest_whatever_the_block_size(data, tail, limit, block):
    try:
        found = read(data, tail=tail, limit=limit)
    except AgentctxError:
        return
    with mock.patch.object(blocks, "BLOCK", block):
        assert read(data, tail=tail, limit=limit) == found
    whole = clean(data)
    lines = whole.removesuffix("\n").split("\n") if whole else []
    assert found.lines == len(lines)
    assert len(found.text) <= min(limit, len(whole))
    if found.text != whole:
        for number, text in quoted(found.text).items():
            line, parts = lines[number - 1], text.split(blocks.CUT)
            assert text == line or (
                len(parts) > 1 and line.startswith(parts[0]) and line.endswith(parts[-1])
            )
