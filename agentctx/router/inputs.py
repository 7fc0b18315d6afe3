"""Makes blocks out of block JSON, or out of a conversation."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from agentctx.core.conversation import Conversation, Entry, Kind
from agentctx.core.errors import UsageError
from agentctx.router.blocks import ContextBlock, Role, checked

LARGEST = 200_000_000  # Bytes.

_SHAPE = 'Give a list of blocks, or {"blocks": [...]}, as docs/guides/router.md shows.'
_PLACES: dict[Kind, tuple[Role, str]] = {
    "typed": ("user", "message"),
    "approval": ("user", "approval"),
    "system": ("system", "instruction"),
    "developer": ("developer", "instruction"),
    "instructions": ("user", "instruction"),
    "injected": ("user", "injected"),
    "summary": ("user", "handoff"),
    "reply": ("assistant", "message"),
    "tool": ("tool", "tool_call"),
}


def from_json(document: object) -> list[ContextBlock]:
    listed = document.get("blocks") if isinstance(document, dict) else document
    if not isinstance(listed, list) or not listed:
        raise UsageError(f"The input has no blocks. {_SHAPE}")
    return [_block(number, given) for number, given in enumerate(listed)]


def _block(number: int, given: object) -> ContextBlock:
    if not isinstance(given, dict):
        raise UsageError(f"blocks[{number}] is not an object. {_SHAPE}")
    fields: dict[str, Any] = {"id": f"block-{number}", "role": "user", "kind": "message"}
    fields |= {name: value for name, value in given.items() if value is not None}
    for name in ("age_turns", "reuse_count"):  # pandas writes 9.0 in a column that has a gap.
        if isinstance(count := fields.get(name), float) and count.is_integer():
            fields[name] = int(count)
    return checked(fields, number)


def from_conversation(conversation: Conversation) -> list[ContextBlock]:
    """Return a block for each entry. Its age is the number of responses that came after it."""
    last = max((entry.turn for entry in conversation.entries), default=0)
    return [
        ContextBlock(
            f"{entry.kind}-{number}",
            *_PLACES[entry.kind],
            content=_content(entry),
            age_turns=last - entry.turn,
            metadata=dict(_metadata(entry)),
        )
        for number, entry in enumerate(conversation.entries, 1)
    ]


def with_contents(blocks: Iterable[ContextBlock], texts: Iterable[str]) -> list[ContextBlock]:
    """Return the blocks, each with the next of the texts as its content."""
    return [replace(block, content=text) for block, text in zip(blocks, texts, strict=False)]


def _content(entry: Entry) -> str:
    if entry.call is None:
        return entry.text
    return (
        f"{entry.call.tool}{' (failed)' if entry.failed else ''}: {entry.arguments}\n{entry.text}"
    )


def _metadata(entry: Entry) -> Iterator[tuple[str, Any]]:
    if entry.phase:
        yield "phase", entry.phase
    call = entry.call
    if call and call.kind == "read" and len(call.targets) == 1 and not entry.failed:
        yield "reads", call.targets[0].path
        yield "lines", [call.targets[0].start, call.targets[0].end]
