"""`setup`: what it would change and what it did, each way, and the first audit."""

from collections.abc import Iterator

from agentctx.api.audit import FirstAudit
from agentctx.api.connect import AgentEdits, Edit
from agentctx.api.setup import SetUp
from agentctx.core.agents import AGENTS
from agentctx.views import audit, connect
from agentctx.views.blocks import Block, Gap, Heading, Line, Paragraph
from agentctx.views.scope import with_tilde

# Each part's name, and what it is for.
PARTS = {
    "": ("MCP server", "tools that find and read only the code that matters"),
    "statusline": ("status line", "the session's cost and your limits, as you work"),
    "guard": ("guard", "hooks that say when a fresh start pays. They stop nothing until you ask"),
    "skill": ("skill", 'answers "why was today so expensive?" in the conversation'),
}
_OWN = {
    "statusline": "Your own status line stays as it is. docs/guides/statusline.md shows how it "
    "can show your costs too, and record your limits.",
    "skill": "A skill named agentctx is not as agentctx wrote it, so it stays as it is.",
}
_EDITED_LINE = "The status line is no longer the one that setup wrote, so it stays as it is."


def proposed(result: SetUp, found: list[str]) -> Iterator[Block]:
    titles = ", ".join(AGENTS[agent].title for agent in found)
    yield Paragraph(
        f"Agents found: {titles}." if found else "No agent was found. Run this again later."
    )
    daemon = result["daemon"]
    if daemon["needed"]:
        yield Heading("The daemon: keeps your history, and sends alerts and a weekly digest")
        if daemon["manager"]:
            yield Line(f"  start it now and at every login, with {daemon['manager']}")
            yield from (Line(f"  write {with_tilde(file)}") for file in daemon["files"])
        else:
            yield Line("  start it now. There is no service manager, so later your agents start it")
    for row in result["agents"]:
        yield from _agent(row, "add {} to {}", "update {} in {}")
    if added := {part for row in result["agents"] for part, _ in _pending(row)}:
        yield Gap()
        yield from (
            Paragraph(use, lead=f"{name}: ") for part, (name, use) in PARTS.items() if part in added
        )
    if given := [PARTS[part][0] for row in result["agents"] for part in row.get("by_plugin", ())]:
        yield Gap()
        yield Paragraph(f"Claude Code has these from the plugin: {', '.join(given)}.")
    for part in dict.fromkeys(result["left_alone"]):
        yield Gap()
        yield Paragraph(_OWN[part])
    yield Gap()
    if added or daemon["needed"]:
        yield Paragraph("`agentctx setup --undo` restores every file.")
    else:
        yield Paragraph("There is nothing more to set up.")


def proposed_undo(result: SetUp) -> Iterator[Block]:
    if (daemon := result["daemon"])["needed"]:
        yield Heading("The daemon")
        yield Line("  leave it as it was before setup: stopped, or running")
        yield from (Line(f"  restore or remove {with_tilde(file)}") for file in daemon["files"])
    for row in result["agents"]:
        yield from _agent(row, "remove {} from {}", "restore {} in {}")
    for part in dict.fromkeys(result["left_alone"]):
        yield Paragraph(_EDITED_LINE if part == "statusline" else _OWN[part])
    if not (daemon["needed"] or any(map(_pending, result["agents"]))):
        yield Paragraph(
            "There is nothing of `agentctx setup` to undo. `agentctx disconnect all` and "
            "`agentctx daemon uninstall` remove what was set up in other ways."
        )


def done(result: SetUp) -> Iterator[Block]:
    if result["daemon"]["changed"]:
        yield Gap()
        yield Line("The daemon is running.")
    yield from connect.done(result, adding=True)
    for row in result["agents"]:
        hooks = AGENTS[row["agent"]].guard
        if hooks and hooks.trust and any(edit["changed"] for edit in row.get("guard", ())):
            yield Paragraph(hooks.trust, "warning")


def undone(result: SetUp) -> Iterator[Block]:
    edits = (edit for row in result["agents"] for _, edit in connect.edits(row))
    if result["daemon"]["changed"] or any(edit["changed"] for edit in edits):
        yield Gap()
        yield Paragraph(
            "Undone. Your history stays, and so do fixes that you applied. "
            "`agentctx daemon uninstall --purge` deletes the history."
        )


def first_audit(result: FirstAudit) -> Iterator[Block]:
    return audit.or_latest(result, with_metrics=False)


def _agent(row: AgentEdits, whole: str, changing: str) -> Iterator[Block]:
    """Yield the changes by file. `whole` is for entries that come or go, `changing` for others."""
    files: dict[tuple[str, str], dict[str, None]] = {}
    for part, edit in _pending(row):
        sentence = changing if edit["before"] and edit["after"] else whole
        files.setdefault((sentence, with_tilde(edit["path"])), {})[PARTS[part][0]] = None
    broken = {with_tilde(edit["path"]) for _, edit in connect.edits(row) if "error" in edit}
    if files or broken:
        yield Heading(AGENTS[row["agent"]].title)
    for (sentence, file), names in files.items():
        yield Line("  " + sentence.format(f"the {' and the '.join(names)}", file))
    for file in sorted(broken):
        yield Line(f"  leave {file} alone, as it cannot be changed safely", "warning")


def _pending(row: AgentEdits) -> list[tuple[str, Edit]]:
    return [(part, edit) for part, edit in connect.edits(row) if edit["needed"]]
