"""Turns a tool call into a `Call`. Agents differ only in the names of tools and arguments."""

import re
import shlex
from typing import Any, Literal
from zlib import crc32

import msgspec

from agentctx.core.events import Call, CallKind, Target
from agentctx.core.fingerprints import local_id
from agentctx.core.masking.commands import abridged
from agentctx.core.shell import locate, shell_script

Role = Literal["path", "folder", "start", "end", "count", "patch", "name"]

# The names that several agents use, in lower case for tools. An agent's folder adds its own.
_USUAL_TOOLS: dict[CallKind, str] = {
    "read": "read read_file",
    "search": "grep glob ls list list_dir grep_search",
    "edit": "edit multiedit write write_file apply_patch",
    "shell": "bash shell",
    "agent": "task agent subagent",
    "web": "webfetch websearch web_fetch web_search",
    "skill": "skill",
}
_USUAL_ARGUMENTS: dict[Role, str] = {
    "path": "file_path filePath path",
    "folder": "workdir cwd",
    "start": "offset start_line",
    "end": "end_line",
    "count": "limit",
    "patch": "input patch",
    "name": "skill subagent_type agent name",
}
_PATCHED = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+)")
_EXIT_CODE = re.compile(r"xit(?:ed with)? [Cc]ode:? (-?\d{1,9})\b")
_PAGES = re.compile(r"([0-9]{1,6})(?:-([0-9]{1,6}))?.*")
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_encode = msgspec.json.Encoder().encode


class Tools:
    """One agent's names for its tools and their arguments, with spaces between the names."""

    def __init__(self, tools: dict[CallKind, str], arguments: dict[Role, str]) -> None:
        pairs = *_USUAL_TOOLS.items(), *tools.items()
        self._kinds = {name.lower(): kind for kind, names in pairs for name in names.split()}
        self._names = {
            role: f"{names} {arguments.get(role, '')}".split()
            for role, names in _USUAL_ARGUMENTS.items()
        }

    def argument_names(self) -> list[str]:
        return [name for names in self._names.values() for name in names]

    def kind_of(self, tool: str) -> CallKind:
        return self._kinds.get(tool.lower(), "other")

    def call(self, seq: int, at: int, id: str, tool: str, args: Any, cwd: str) -> tuple[Call, int]:
        """Return the call, and how many characters the model wrote to make it."""
        encoded, names = _encoded(args), self._names
        made = Call(seq, at, local_id(id), tool, self.kind_of(tool), crc32(encoded))
        named = args if isinstance(args, dict) else {"input": args}
        if made.kind == "shell":
            _shell(made, command_of(named), _text(named, names["folder"]), cwd)
        elif tool.startswith("mcp__"):
            made.kind, made.server = "mcp", server_of(tool)
        elif made.kind == "read":
            paths = named.get("paths")
            paths = paths if isinstance(paths, list) else [_text(named, names["path"])]
            made.targets = tuple(
                Target("read", locate(path, cwd), *self._lines(named))
                for path in paths
                if path and isinstance(path, str)
            )
        elif made.kind == "edit":
            path = _text(named, names["path"])
            patch = "" if path else _text(named, names["patch"])
            made.targets = edits([path] if path else _PATCHED.findall(patch), cwd)
        elif made.kind in ("skill", "agent"):
            made.command = _text(named, names["name"])[:80]
        return made, len(encoded) + len(tool)

    def _lines(self, args: dict[str, Any]) -> tuple[int, int]:
        if len(args) == 1:  # Only the path.
            return 0, 0
        if "pages" in args and (pages := _PAGES.fullmatch(_text(args, ["pages"]))):
            return int(pages[1]), int(pages[2] or pages[1])
        start = _number(args, self._names["start"], signed=True)
        end = _number(args, self._names["end"])
        if start < 0:
            return start, 0
        if limit := _number(args, self._names["count"]):
            end = max(start, 1) + limit - 1
        return (max(start, 1), end) if end or start > 1 else (0, 0)


def size_of_call(tool: str, args: Any) -> int:
    """Return the size that `Tools.call` would give, without making the call."""
    return len(_encoded(args)) + len(tool)


def edits(paths: list[str], cwd: str) -> tuple[Target, ...]:
    return tuple(Target("edit", locate(path, cwd)) for path in paths)


def server_of(tool: str) -> str:
    """Return the server in "mcp__server__tool", or an empty string for a built-in tool."""
    return tool.split("__")[1] if tool.startswith("mcp__") else ""


def exit_code(text: str) -> int | None:
    found = _EXIT_CODE.search(text)
    return int(found[1]) if found else None


def command_of(args: dict[str, Any]) -> str:
    """Return a shell tool's command as one text, also where it was given as a list."""
    command = args.get("command") or args.get("cmd") or ""
    if isinstance(command, list):
        argv = [str(word) for word in command if not isinstance(word, dict | list)]
        return shell_script(argv) or shlex.join(argv)
    return "" if isinstance(command, dict) else str(command)


def _encoded(args: Any) -> bytes:
    try:
        return _encode(args)
    except RecursionError:  # The decoder, a few calls higher up, had just enough room.
        return b""


def _shell(made: Call, command: str, folder: str, cwd: str) -> None:
    made.cwd = locate(folder, cwd) if folder and folder != cwd else cwd
    # Agents describe each attempt in new words, so only the command says whether it is the same.
    made.digest = crc32(f"{made.cwd} {command}".encode())
    if "*** Begin Patch" in command and "apply_patch" in command[:200]:
        made.kind, made.targets = "edit", edits(_PATCHED.findall(command), made.cwd)
    else:
        made.command = abridged(command)


def _number(args: dict[str, Any], names: list[str], signed: bool = False) -> int:
    for name in names:
        if name in args and _NUMBER.fullmatch(value := str(args[name])):
            return int(value) if signed else max(0, int(value))
    return 0


def _text(args: dict[str, Any], names: list[str]) -> str:
    for name in names:
        if (value := args.get(name)) and isinstance(value, str):
            return value
    return ""
