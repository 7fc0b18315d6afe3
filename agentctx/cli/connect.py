"""`agentctx connect`, and what `disconnect` shares with it."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from agentctx.cli import options
from agentctx.cli.output import Result, confirm, warn
from agentctx.cli.quick import Argument, Option
from agentctx.core import caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text import safe

if TYPE_CHECKING:
    from agentctx.connect.entry import Entry

Which = Annotated[
    Literal["claude", "codex", "cursor", "gemini", "opencode", "all"],
    Argument(metavar="AGENT", help="claude, codex, cursor, gemini, opencode, or all that you use."),
]
Key = tuple[str, str]  # An agent, and which part of ours: "" for the server.


class Wishes(NamedTuple):
    tools: str | None = None
    parts: tuple[str, ...] = ()  # Of Claude Code's, besides the server.
    replace: bool = False


def connect(
    agent: Which,
    tools: Annotated[
        Literal["core", "all"] | None, Option(help="Which tools to offer; at first, core.")
    ] = None,
    hooks: Annotated[
        bool,
        Option("--hooks", help="Claude Code: also restore your instructions after a compaction."),
    ] = False,
    statusline: Annotated[
        bool, Option("--statusline", help="Claude Code: also show costs in its status line.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="With --statusline: replace the one that you have.")
    ] = False,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Register agentctx's MCP server with an agent."""
    parts = [part for part, asked in (("hook", hooks), ("statusline", statusline)) if asked]
    if parts and agent not in ("claude", "all"):
        flag = "--hooks" if hooks else "--statusline"
        raise UsageError(f"{flag} is only for Claude Code. Leave it out to connect {agent}.")
    if replace and not statusline:
        raise UsageError("--replace is about the status line. Add --statusline, or leave it out.")
    change(agent, True, yes, dry_run, as_json, Wishes(tools, tuple(parts), replace))


def change(
    agent: str,
    adding: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    wishes: Wishes,
) -> None:
    """Shows every change, asks once, and goes on past a file that has to be left alone."""
    from agentctx.client import life
    from agentctx.service.spec import launcher

    asking = caller.current()
    command, chosen = launcher(asking.home), _chosen(agent, adding, asking, wishes)
    out = sys.stderr if as_json else sys.stdout
    rows: dict[Key, Result] = {}
    for key, entry in chosen.items():
        row = rows[key] = {"path": str(entry.path), "changed": False}
        try:
            row["before"] = entry.current()
            row["after"] = entry.wanted(command) if adding else entry.restored()
            print(*map(safe, _described(key, row, entry.label)), sep="\n", file=out)
        except AgentctxError as error:
            row["error"] = str(error)
    for part in wishes.parts:
        if ("claude", part) not in chosen:
            print(f"Claude Code was not found, so no {part} is added.", file=out)

    pending = [key for key, row in rows.items() if row.get("before") != row.get("after")]
    pending = [] if dry_run else [key for key in pending if "error" not in rows[key]]
    if pending:
        out.flush()
        confirm("Make this change?", yes)
        if adding:
            life.remember(asking, replace=False)
    # Undone last to first, so that a folder is empty when the entry that made it goes.
    # Of two entries in one file, only the later can be undone byte for byte at first.
    if not adding:
        pending.sort(key=lambda key: (bool(key[1]), chosen[key].is_last_change()))
    for key in pending if adding else reversed(pending):
        try:
            chosen[key].connect(command) if adding else chosen[key].disconnect()
            rows[key]["changed"] = True
        except AgentctxError as error:
            rows[key]["error"] = str(error)
    if done := dict.fromkeys(name for (name, _), row in rows.items() if row["changed"]):
        verb = "Connected" if adding else "Disconnected"
        print(f"{verb} {', '.join(done)}. It takes effect in the next session.", file=out)
    if not adding and ("claude", "") in chosen:
        _mention_an_edited_status_line(asking)
    if as_json:
        print(json.dumps({"agents": _by_agent(rows)}))
    if errors := [row["error"] for row in rows.values() if "error" in row]:
        raise AgentctxError("\n".join(errors))


def _chosen(agent: str, adding: bool, asking: caller.Caller, wishes: Wishes) -> dict[Key, "Entry"]:
    from agentctx.connect import agents
    from agentctx.connect.registration import Registration
    from agentctx.connect.restore_hook import RestoreHook
    from agentctx.connect.status_line import StatusLine

    records = agents.records(asking.home)
    chosen: dict[Key, Entry] = {}
    for name, config in agents.configs(asking).items():
        if name == agent or (agent == "all" and agents.is_present(name, config)):
            chosen[name, ""] = Registration(config, records, wishes.tools)
            if name == "claude":
                settings = agents.claude_files(asking).settings
                extras: dict[str, RestoreHook | StatusLine] = {
                    "hook": RestoreHook(settings, records),
                    "statusline": StatusLine(settings, records, wishes.replace),
                }
                for part, entry in extras.items():
                    if part in wishes.parts or (not adding and entry.is_mentioned()):
                        chosen[name, part] = entry
    if adding and not chosen:
        raise AgentctxError("No agent was found here. Name one, as in `agentctx connect claude`.")
    return chosen


def _mention_an_edited_status_line(asking: caller.Caller) -> None:
    from agentctx.connect import agents
    from agentctx.connect.status_line import StatusLine

    line = StatusLine(agents.claude_files(asking).settings, agents.records(asking.home))
    if line.is_edited():
        warn(
            f"The status line in {line.path} still calls agentctx. It is not as agentctx would "
            "write it, so it was left alone: change or remove `statusLine` there yourself."
        )


def _by_agent(rows: dict[Key, Result]) -> list[Result]:
    """Each agent's row is about its server, and has a field for any other part."""
    agents: dict[str, Result] = {}
    for (name, part), row in rows.items():
        public = row | {side: _shown(row[side]) for side in ("before", "after") if side in row}
        agents.setdefault(name, {"agent": name}).update({part: public} if part else public)
    return list(agents.values())


def _shown(entry: object) -> object:
    """An entry's variables may be secret."""
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if key in ("type", "command", "args")}


def _described(key: Key, row: Result, label: str) -> list[str]:
    name = " ".join(key).strip()
    if row["before"] == row["after"]:
        return [f"{name}: {'already' if row['after'] else 'not'} connected."]
    return [
        f"{name}: {label} in {row['path']}",
        *(
            f"  {sign} {json.dumps(_shown(row[side]), ensure_ascii=False)}"
            for sign, side in (("-", "before"), ("+", "after"))
            if row[side] is not None
        ),
    ]
