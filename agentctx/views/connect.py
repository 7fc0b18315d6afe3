"""`connect` and `disconnect`: each entry before and after, and which agents were changed."""

import json
from collections.abc import Iterator

from agentctx.api.connect import AgentEdits, Connections, Edit
from agentctx.core.agents import AGENTS
from agentctx.views.blocks import Block, Line, Paragraph


def proposed(name: str, label: str, edit: Edit, by_plugin: bool) -> Iterator[Block]:
    if by_plugin:
        yield Line(f"{name}: connected by the plugin.")
        return
    if not edit["needed"]:
        yield Line(f"{name}: {'already' if edit['after'] else 'not'} connected.")
        return
    yield Line(f"{name}: {label} in {edit['path']}")
    for sign, entry in (("-", edit["before"]), ("+", edit["after"])):
        if entry is not None:
            yield Line(f"  {sign} {json.dumps(entry, ensure_ascii=False)}")


def done(result: Connections, adding: bool) -> Iterator[Block]:
    if agents := [
        row["agent"] for row in result["agents"] if any(edit["changed"] for _, edit in edits(row))
    ]:
        verb = "Connected" if adding else "Disconnected"
        yield Line(f"{verb} {', '.join(agents)}. It takes effect in the next session.")


def about_guard(result: Connections) -> Iterator[Block]:
    """Yield what is still to do for the guard, and what each agent does not allow."""
    for row in result["agents"]:
        agent = AGENTS[row["agent"]]
        if not agent.guard:
            yield Paragraph(no_guard(agent.key))
        elif any(edit["changed"] for edit in row.get("guard", ())):
            if not agent.guard.steps:
                yield Paragraph(
                    f"{agent.title} does not let a hook end a subagent, so there a budget that "
                    "stops only refuses the next prompt."
                )
            if agent.guard.trust:
                yield Paragraph(agent.guard.trust)


def no_guard(agent: str) -> str:
    return f"{AGENTS[agent].title} has no command hooks that the guard can use."


def edits(row: AgentEdits) -> list[tuple[str, Edit]]:
    """Return each edit of an agent's files, after the name of its part."""
    found = [("", row), ("hook", row.get("hook")), ("statusline", row.get("statusline"))]
    found += [*(("guard", edit) for edit in row.get("guard", ())), ("skill", row.get("skill"))]
    return [(part, edit) for part, edit in found if edit]
