"""Which lanes a block may take. Whether one is cheaper is for `routing` to find out."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Literal

from agentctx.core.formats import plural
from agentctx.router.blocks import ContextBlock, RouterConfig

Lane = Literal["exact", "cache", "crumb", "image", "summary"]

_COMPARED = 32  # Later reads of one file, which keeps the time linear.
_BINDING = frozenset("tool_schema policy instruction approval citation".split())
_STABLE = frozenset("reference docs memory system_reference".split())
_MEMORY = frozenset("crumb memory handoff project_map".split())
_STRUCTURE = re.compile(r"[][{}=:|]|->")


def protection(block: ContextBlock, config: RouterConfig) -> str:
    """Return why the block must stay exact, or "" if it need not."""
    if block.role in ("system", "developer"):
        return f"It is {block.role} text."
    if block.authoritative:
        return "It is marked authoritative."
    if block.kind in _BINDING:
        return f"Its kind is {block.kind}, whose wording matters."
    if block.role == "user" and not block.is_output and block.kind not in _STABLE | _MEMORY:
        return "A person typed it." if block.kind == "message" else "It may hold instructions."
    if block.age_turns <= config.recent_turns:
        return f"It is recent: {plural(block.age_turns, 'turn')} old."
    return ""


def choice(block: ContextBlock, config: RouterConfig) -> tuple[Lane, str]:
    """Return the lane for a block that nothing protects, and the reason."""
    # A session makes hundreds of calls, and an old edit is in the file by now.
    if len(block.content) < config.minimum_compress_chars / (3 if block.kind == "tool_call" else 1):
        return "exact", "It is too short to be worth shrinking."
    if block.kind in _STABLE and block.reuse_count >= config.cache_reuse_threshold:
        return "cache", "It is stable and reused, so it goes whole, marked for the cache."
    if block.kind in _MEMORY:
        return "crumb", "It is old project memory."
    if not block.is_output:
        if block.role == "user":
            return "exact", "It is the user's, and may hold instructions."
        return "summary", "It is an old reply."
    large = len(block.content) >= config.image_min_chars
    if config.vision_allowed and large and _is_dense(block.content):
        return "image", "It is old, dense tool output."
    return "summary", "It is old tool output."


def _is_dense(text: str) -> bool:
    lines = text.split("\n")
    structured = sum(bool(_STRUCTURE.search(line)) for line in lines)
    return structured >= 0.28 * len(lines) or len(text) >= 90 * len(lines)


def superseded(blocks: Sequence[ContextBlock]) -> dict[str, str]:
    """Return the ids of reads whose lines were all read again, each with the later read's id."""
    found, later = {}, defaultdict[str, deque[ContextBlock]](lambda: deque(maxlen=_COMPARED))
    for block in sorted(blocks, key=lambda each: -each.age_turns)[::-1]:
        if isinstance(path := block.metadata.get("reads"), str):
            if latest := next((each for each in later[path] if _covers(each, block)), None):
                found[block.id] = latest.id
            else:
                later[path].append(block)
    return found


def _covers(later: ContextBlock, earlier: ContextBlock) -> bool:
    # An agent may answer a second read with a note that the file is unchanged.
    if 2 * len(later.content) < len(earlier.content):
        return False
    outer, inner = _lines(later), _lines(earlier)
    return bool(outer and inner and outer[0] <= inner[0] and inner[1] <= outer[1])


def _lines(block: ContextBlock) -> tuple[int, float] | None:
    match block.metadata.get("lines", [0, 0]):
        case [int(first), int(last)] if first >= 0:
            return max(first, 1), last or math.inf
    return None
