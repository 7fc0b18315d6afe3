"""Codex's tool calls: direct ones, and those that a script makes in code mode."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agentctx.core.events import Call, Result
from agentctx.core.fingerprints import local_id
from agentctx.ingest.sources import fields, git_output, tools
from agentctx.ingest.sources.codex.records import TOOLS, Action, Payload

REMEMBERED = 64  # Calls that were interrupted never get an output, so the tables are bounded.
_CHARACTERS = 4  # In a token, by Codex's reckoning.
_SCRIPTS = ("exec", "wait")
_CUT = ("Total output lines:", "Warning: truncated output")
_ORIGINAL = re.compile(r"Original token count: (\d{1,9})\b")
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_JSON_EXIT = re.compile(r'"exit_code": ?(-?\d{1,9})\b')
_REFUSED = (
    *("apply_patch verification failed", "exec_command failed", "write_stdin failed"),
    *("failed to parse function arguments", "unsupported call", "patch rejected", "Script failed"),
)


class Calls(Struct, array_like=True):
    """Calls whose output has not come yet."""

    waiting: dict[str, Call] = {}
    running: dict[str, Call] = {}  # By the session number that polls refer to.
    scripted: list[Result] = []  # What the current script has done so far.

    def begin(self, seq: int, at: int, payload: Payload, cwd: str) -> tuple[Call | None, int]:
        """Return the call and its size. A script's is held back: its actions stand in for it."""
        name = payload.name or payload.type.removesuffix("_call")
        if payload.namespace and payload.namespace.startswith("mcp__"):
            name = f"{payload.namespace.rstrip('_')}__{name}"
        args = _decoded(payload.arguments) or payload.input or payload.action or {}
        id = payload.call_id or payload.id or f"{at} {seq}"
        call, size = TOOLS.call(seq, at, id, name, args, cwd)
        polls = call.kind == "poll" and isinstance(args, dict)
        if polls and (polled := self.running.get(str(args.get("session_id")))):
            call.command, call.cwd = polled.command, polled.cwd
        _remember(self.waiting, id, call)
        return (None if name in _SCRIPTS else call), size

    def acted(self, seq: int, at: int, action: Action, cwd: str) -> Call | None:
        if not action.id.startswith("exec-"):
            return None  # The same as a direct call, which has its own records.
        failed = action.status in ("failed", "declined") or bool(action.exit_code)
        if action.type == "CommandExecution":
            folder = unquote((action.cwd or "").removeprefix("file://"))
            args = {"command": action.command, "workdir": folder}
            call, _ = TOOLS.call(seq, at, action.id, "exec_command", args, cwd)
            size = len(action.aggregated_output or "")
        elif action.type == "FileChange":
            paths = [c if isinstance(c, str) else str(c.get("path")) for c in action.changes or ()]
            call, size = Call(seq, at, local_id(action.id), "apply_patch", "edit"), 0
            call.targets = tools.edits(paths, cwd)
        elif action.type == "McpToolCall":
            name = f"mcp__{spelt(str(action.server))}__{action.tool}"
            call, _ = TOOLS.call(seq, at, action.id, name, action.arguments, cwd)
            size = fields.size_of(action.result)
        else:
            return None
        result = Result(seq, at, call.id, size + 1, failed, action.exit_code)
        self.scripted.append(git_output.noted(result, action.aggregated_output or ""))
        return call

    def end(self, seq: int, at: int, payload: Payload, cap: int = 0) -> Iterable[Call | Result]:
        """Return the events for a call's output, counting no more than `cap` tokens, if given.

        The rollout also keeps the text that was cut off.
        """
        output = payload.output_text()
        call = self.waiting.pop(payload.call_id or "", None)
        result = Result(seq, at, call.id if call else local_id(payload.call_id or ""), 0)
        result.size = min(len(output), cap * _CHARACTERS) if cap > 0 else len(output)
        result.omitted, result.images = len(output) - result.size, fields.images_in(payload.output)
        if call and call.tool in _SCRIPTS:
            return self._end_script(call, result, output)
        if call and call.kind in ("shell", "poll", "edit"):
            end = output.find("\nOutput:\n")
            header = output[max(0, end - 300) : end] if end >= 0 else output[:300]
            result.cut = output.startswith(_CUT, end + 9)
            if result.cut and (whole := _ORIGINAL.search(header)):
                result.omitted = max(result.omitted, int(whole[1]) * _CHARACTERS - result.size)
            if output.startswith('{"output"'):
                found = _JSON_EXIT.search(output[-200:])
                result.exit_code = int(found[1]) if found else None
            elif (code := tools.exit_code(header)) is not None:
                result.exit_code = code
            elif running := _RUNNING.search(header):
                _remember(self.running, running[1], call)
        result.failed = bool(result.exit_code) or output.startswith(_REFUSED)
        result.cut |= result.size < len(output)
        return (git_output.noted(result, output),)

    def _end_script(self, call: Call, result: Result, text: str) -> Iterator[Call | Result]:
        """Yield the results of a script's actions, which share the output that the model saw."""
        done, self.scripted = self.scripted, []
        # A rejected patch leaves no item behind.
        if text.startswith("Script failed") and _REFUSED[0] in text:
            call.kind, call.tool = "edit", "apply_patch"
        if not done or call.kind == "edit":
            result.failed = text.startswith("Script failed")
            yield call
            done.append(Result(0, 0, call.id, 100, result.failed))
        left, weight = result.size, sum(each.size for each in done)
        for each in done:
            share = left * each.size // weight
            left, weight = left - share, weight - each.size
            each.images = result.images if each is done[-1] else 0
            each.omitted = max(0, each.size - 1 - share)
            yield replace(each, seq=result.seq, at=result.at, size=share, cut=each.omitted > 0)


def spelt(server: str) -> str:
    """Return a server's name as it stands in the names of its tools."""
    return re.sub(r"\W", "_", server, flags=re.A)


def _decoded(arguments: Any) -> Any:
    try:
        return msgspec.json.decode(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def _remember(table: dict[str, Call], key: str, call: Call) -> None:
    table[key] = call
    if len(table) > REMEMBERED:
        del table[next(iter(table))]
