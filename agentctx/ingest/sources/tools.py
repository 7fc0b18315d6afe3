"""Turns any agent's tool call into a `Call`. Agents differ only in names."""

import re
import shlex
from typing import Any
from zlib import crc32

import msgspec

from agentctx.core.events import Call, CallKind, Target, local_id
from agentctx.core.masking.commands import abridged
from agentctx.core.shell import locate, shell_script

_NAMES: dict[CallKind, str] = {
    "read": "read notebookread read_file readfile read_file_v2 read_many_files view_image",
    "search": "grep glob ls list grep_files list_dir list_dir_v2 list_directory grep_search rg"
    " search_file_content ripgrep_raw_search glob_file_search file_search codebase_search"
    " semanticsearch codesearch",
    "edit": "edit multiedit write notebookedit replace write_file strreplace edit_file edit_file_v2"
    " search_replace delete delete_file editnotebook apply_patch applypatch patch",
    "shell": "bash shell exec_command shell_command local_shell container.exec run_shell_command"
    " run_terminal_cmd run_terminal_command run_terminal_command_v2",
    "poll": "bashoutput write_stdin",
    "agent": "task agent subagent taskoutput invoke_agent delegate_to_agent spawn_agent wait_agent"
    " close_agent send_input followup_task task_v2",
    "web": "webfetch websearch web_fetch web_search google_web_search",
    "skill": "skill activate_skill",
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PATHS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path"),
    *("target_file", "targetFile", "relativeWorkspacePath"),
)
_PATCHED = re.compile(r"\n\*\*\* (?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+)")
_EXIT_CODE = re.compile(r"xit(?:ed with)? [Cc]ode:? (-?\d{1,9})\b")
_PAGES = re.compile(r"([0-9]{1,6})(?:-([0-9]{1,6}))?.*")
_NUMBER = re.compile(r"[0-9]{1,9}")
_encode = msgspec.json.Encoder().encode


def call(seq: int, at: int, id: str, tool: str, args: Any, cwd: str) -> tuple[Call, int]:
    """The call, and how many characters the model wrote to make it."""
    encoded = _encode(args)
    made = Call(seq, at, local_id(id), tool, KINDS.get(tool.lower(), "other"), crc32(encoded))
    named = args if isinstance(args, dict) else {"input": args}
    if made.kind == "shell":
        _shell(made, named, cwd)
    elif tool.startswith("mcp__"):
        made.kind, made.server = "mcp", server_of(tool)
    elif made.kind == "read":
        paths = named.get("paths")
        paths = paths if isinstance(paths, list) else [_text(named, *_PATHS)]
        made.targets = tuple(
            Target("read", locate(path, cwd), *_lines(named))
            for path in paths
            if path and isinstance(path, str)
        )
    elif made.kind == "edit":
        path = _text(named, *_PATHS)
        patch = "" if path else _text(named, "input", "patch", "patchText")
        made.targets = edits([path] if path else _PATCHED.findall(patch), cwd)
    elif made.kind in ("skill", "agent"):
        names = "skill", "subagent_type", "agent_type", "agent_name", "agent", "name"
        made.command = _text(named, *names)[:80]
    return made, len(encoded) + len(tool)


def edits(paths: list[str], cwd: str) -> tuple[Target, ...]:
    return tuple(Target("edit", locate(path, cwd)) for path in paths)


def server_of(tool: str) -> str:
    """The server in "mcp__server__tool"; empty for a built-in tool."""
    return tool.split("__")[1] if tool.startswith("mcp__") else ""


def exit_code(text: str) -> int | None:
    found = _EXIT_CODE.search(text)
    return int(found[1]) if found else None


def _shell(made: Call, args: dict[str, Any], cwd: str) -> None:
    command = args.get("command") or args.get("cmd") or ""
    if isinstance(command, list):
        argv = [str(word) for word in command]
        command = shell_script(argv) or shlex.join(argv)
    command = str(command)
    folder = _text(args, "workdir", "dir_path", "working_directory", "cwd")
    made.cwd = locate(folder, cwd) if folder and folder != cwd else cwd
    # Agents describe each attempt in new words, so only the command says whether it is the same.
    made.digest = crc32(f"{made.cwd} {command}".encode())
    if "*** Begin Patch" in command and "apply_patch" in command[:200]:
        made.kind, made.targets = "edit", edits(_PATCHED.findall(command), made.cwd)
    else:
        made.command = abridged(command)


def _lines(args: dict[str, Any]) -> tuple[int, int]:
    if len(args) == 1:  # Only the path.
        return 0, 0
    if "pages" in args and (pages := _PAGES.fullmatch(_text(args, "pages"))):
        return int(pages[1]), int(pages[2] or pages[1])
    start = _number(args, "offset", "start_line", "start_line_one_indexed")
    end = _number(args, "end_line", "end_line_one_indexed_inclusive")
    if limit := _number(args, "limit"):
        end = max(start, 1) + limit - 1
    return (max(start, 1), end) if end or start > 1 else (0, 0)


def _number(args: dict[str, Any], *names: str) -> int:
    for name in names:
        if name in args and _NUMBER.fullmatch(value := str(args[name])):
            return int(value)
    return 0


def _text(args: dict[str, Any], *names: str) -> str:
    for name in names:
        if (value := args.get(name)) and isinstance(value, str):
            return value
    return ""
