"""The limits on a transcript, through the real command, with its memory and time capped."""

import resource
import sys
from contextlib import ExitStack

import pytest

from agentctx.ingest.transcript import zstd
from tests.support.transcripts import Claude, Codex, Gemini, jsonl

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS"),
]
MB = 1 << 20
packings = pytest.mark.parametrize("ending", ["", ".zst"], ids=["plain", "compressed"])


def usage(home, megabytes):
    """The output tokens that were counted, and why anything was skipped."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    result = home.json("usage", preexec_fn=cap)
    return result["totals"]["output"], result["ingest"]["skipped"]["reasons"]


def write(home, name, pieces):
    with ExitStack() as stack:
        file = stack.enter_context((path := home.write(name, b"")).open("wb"))
        if name.endswith(".zst"):
            file = stack.enter_context(zstd().ZstdFile(file, "w"))
        for piece in pieces:
            file.write(piece)
    return path


def around_a_line_of(size):
    """Three requests, of 1, 10 and 100 tokens. The size includes the middle line's newline."""
    chat = Claude().reply(output=1).reply({"type": "text", "text": "@"}, output=10)
    start, end = jsonl(chat.reply(output=100).lines[1:2]).split(b"@")
    whole, rest = divmod(size - len(start + end), MB)
    filler = [b"x" * MB] * whole + [b"x" * rest]
    return [jsonl(chat.lines[:1]), start, *filler, end, jsonl(chat.lines[2:])]


@packings
def test_a_line_of_128_mb_is_counted(home, ending):
    write(home, Claude().name + ending, around_a_line_of(128 * MB))
    assert usage(home, 600) == (111, {})


@packings
@pytest.mark.parametrize("size", [128 * MB + 1, 512 * MB], ids=["one byte over", "far over"])
def test_a_longer_line_is_a_reported_skip_that_loses_no_other(home, ending, size):
    write(home, Claude().name + ending, around_a_line_of(size))
    assert usage(home, 300) == (101, {"line over 128 MB": 1})


def claude():
    """A value to be nested stands as "@", and the only request comes after them all."""
    chat = Claude().reply({"type": "tool_use", "name": "Bash", "input": {"command": "@"}}, output=0)
    chat.add("user", message={"content": [{"type": "tool_result", "content": "@"}]})
    return chat.add("attachment", attachment={"type": "file", "content": "@"}).reply(output=7)


def codex():
    chat = Codex().item("function_call", name="shell", arguments={"command": "@"})
    chat.item("function_call_output", output={"content": "@"})
    return chat.add("compacted", message="@").count(5, output=7)


def gemini():
    return Gemini().reply(None, "run_shell_command", command="@").reply({"output": 7})


def nested(depth):
    return b'{"a":' * depth + b"0" + b"}" * depth


@packings
def test_a_line_nested_200_deep_is_counted(home, ending):
    chat = Claude().reply({"type": "tool_use", "name": "Task", "input": "@"}, output=7)
    write(home, chat.name + ending, [chat.data.replace(b'"@"', nested(200 - 4))])
    assert usage(home, 300) == (7, {})


@pytest.mark.parametrize(
    ("make", "ending"),
    [(claude, ""), (claude, ".zst"), (codex, ""), (codex, ".zst"), (gemini, "")],
)
def test_a_deeper_line_is_counted_or_a_reported_skip_and_loses_no_other(home, make, ending):
    """Where decoding gives up depends on the Python, and no parser may give up before it."""
    chat, depths = make(), [201, 500, *range(940, 1010), 1500, 5000, 100_000]
    lines = [
        line.replace(b'"@"', nested(depth))
        for line in chat.data.splitlines(keepends=True)
        for depth in (depths if b'"@"' in line else [0])
    ]
    write(home, chat.name + ending, lines)
    output, skipped = usage(home, 300)
    assert (output, list(skipped)) == (7, ["bad line"])


def test_a_transcript_that_expands_a_thousandfold_is_read_in_constant_memory(home):
    def lines():
        chat = Codex()
        for _ in range(1024):
            yield chat.say("x" * MB).record(5000, output=1).data
            chat.id, chat.lines = str(chat.total), []  # For a new response id.

    path = write(home, Codex().name + ".zst", lines())
    assert path.stat().st_size < MB
    assert usage(home, 200) == (1024, {})
