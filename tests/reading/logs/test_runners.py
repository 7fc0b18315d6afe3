import io
import random
import re
from pathlib import Path

import pytest

from agentctx.reading.logs import digest

LOGS = {path.stem: path.read_text() for path in sorted(Path(__file__).parent.glob("*.log"))}
LOGS["golangci"] = "a/x.go:10:5: Sleep must not be called (noctx)\n\tSleep()\n\t^\n"
LOGS["golangci"] += "a/y.go:7: File is not formatted (gofmt)\n"
LOGS["flake8"] = "a/x.py:10:5: E501 line too long\n"
LOGS["eslint"] = "/app/a.js\n  1:10  error  x is unused  no-unused-vars\n\n"
LOGS["ruff"] = "F401 [*] `os` is unused\n --> a.py:1:8\n  |\n1 | import os\n  |\n"
PREFIXES = [
    "[lint:go] ",
    "[a]       ",
    "[test:ci] [test:debug] ",
    "@shop/web:test: ",
    "packages/web test: ",
    "#12 {n}.456 ",
    "10:00:{n:02} web.1  | ",
    "10:00:{n:02}  ",
    "test (linux)\tRun tests\t2026-03-01T10:00:{n:02}.1234567Z ",
    "2026-03-01T10:00:{n:02}.123Z [lint] ",
    "[CI/build]   | ",
    "[pod/web-7d9f8c6b5-x2x4z/app] ",
    "➤ YN0000: [web]: ",
    "web │ ",
    "web\t",
]
INDENTED = "     [java] "  # It must not make the whole log one record.


def read(text):
    return digest(io.BytesIO(text.encode() + b"more\n" * 200), 0)


@pytest.mark.parametrize("name", LOGS)
def test_a_runners_prefix_hides_nothing(name):
    plain, lines = read(LOGS[name]), LOGS[name].splitlines(keepends=True)
    assert plain.errors
    for prefix in [INDENTED, *random.Random(name).sample(PREFIXES, 6)]:
        found = read("".join(prefix.format(n=n % 60) + line for n, line in enumerate(lines)))
        assert (found.errors, found.warnings) == (plain.errors, plain.warnings), prefix
        kept = [line for line in plain.text.splitlines() if not re.match(r"\[[Ll]", line)]
        assert [line for line in kept if line not in found.text] == [], prefix


def test_the_findings_of_tasks_that_run_side_by_side_are_all_quoted_as_they_are():
    findings = [f"[lint:go] a/x.go:{n}:5: Sleep must not be called (noctx)" for n in range(5)]
    findings.append("[lint:py] a/x.py:1:1: W291 trailing space")
    found = read("".join(f"{line}\n[build] compiled\n" for line in findings))
    assert found.errors == 6 and set(findings) <= set(found.text.splitlines())


def test_a_routine_line_that_quotes_a_finding_is_none():
    assert read("[web] INFO retrying: a/x.go:1:5: undefined: y\n" * 5).errors == 0
