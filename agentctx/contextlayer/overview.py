"""A model's prose about the architecture. Its own block keeps the map repeatable."""

from collections.abc import Callable

from agentctx.contextlayer import blocks
from agentctx.contextlayer.blocks import OVERVIEW
from agentctx.contextlayer.workspace import ARCHITECTURE, Workspace
from agentctx.core.text import shown

LONGEST = 1500  # Characters.


def refresh(workspace: Workspace, write: Callable[[str], str | None], map_changed: bool) -> bool:
    """Write the overview if there is none or the map changed: a model never repeats itself."""
    name = workspace.own(ARCHITECTURE)
    text = workspace.text(name)
    drawn, has_one = blocks.inside(text, name), blocks.inside(text, name, OVERVIEW) is not None
    if not drawn or (has_one and not map_changed) or not (prose := write(drawn)):
        return False
    body = "## Overview\n" + shown(" ".join(prose.split())[:LONGEST]).replace("<!--", "<\\!--")
    with workspace.changing():
        return workspace.edit(
            name, lambda old, end: blocks.with_block(old, end, name, body, OVERVIEW)
        )
