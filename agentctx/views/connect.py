"""`connect` and `disconnect`: each entry before and after, and which agents were changed."""

import json
from collections.abc import Iterator

from agentctx.api.connect import Connections, Edit
from agentctx.views.blocks import Block, Line


def proposed(name: str, label: str, edit: Edit, is_pending: bool) -> Iterator[Block]:
    if not is_pending:
        yield Line(f"{name}: {'already' if edit['after'] else 'not'} connected.")
        return
    yield Line(f"{name}: {label} in {edit['path']}")
    for sign, entry in (("-", edit["before"]), ("+", edit["after"])):
        if entry is not None:
            yield Line(f"  {sign} {json.dumps(entry, ensure_ascii=False)}")


def done(result: Connections, adding: bool) -> Iterator[Block]:
    if agents := [
        row["agent"]
        for row in result["agents"]
        if any(edit and edit["changed"] for edit in (row, row.get("hook"), row.get("statusline")))
    ]:
        verb = "Connected" if adding else "Disconnected"
        yield Line(f"{verb} {', '.join(agents)}. It takes effect in the next session.")
