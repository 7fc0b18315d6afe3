"""What Claude Code puts into the context by itself: attachments, reminders and tool schemas."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from agentctx.core.events import ItemKind
from agentctx.ingest.sources.claude.records import Attachment, Line, Shape
from agentctx.ingest.sources.fields import size_of, text_of
from agentctx.ingest.sources.tools import server_of

Piece = tuple[ItemKind, int, str]  # Kind, size and label.

# Older versions do not record what an attachment rendered to. These kinds never reach the model.
_NOT_SENT = {"hook_success", "hook_system_message", "prompt_snapshot", "command_permissions"}
_KINDS: dict[str, ItemKind] = {
    "skill_listing": "skills",
    "invoked_skills": "skills",
    "nested_memory": "instructions",
    "instructions": "instructions",
    "queued_command": "prompt",
}
_TAGS = (
    "<system-reminder",
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<ide_",
)


def typed(line: Line, text: str) -> Piece:
    """Text in a user record, much of which no person wrote."""
    if line.is_compact_summary:
        return "summary", len(text), ""
    if text.startswith("Base directory for this skill:"):
        return "skills", len(text), text.partition("\n")[0].rpartition("/")[2][:80]
    if text.startswith(_TAGS):
        return "injected", len(text), text[1:40].partition(">")[0].partition(" ")[0]
    if line.is_meta or text.startswith("[Request interrupted"):
        return "injected", len(text), "command"
    return "prompt", len(text), ""


def attached(line: Line, attachment: Attachment) -> Iterator[Piece]:
    if attachment.type == "deferred_tools_delta":
        sizes: Counter[str] = Counter()
        for name in attachment.added_names:
            sizes[server_of(name)] += len(name) + 1
        yield from (("tools", size, server) for server, size in sizes.items())
    elif attachment.type == "mcp_instructions_delta":
        for name, block in zip(attachment.added_names, attachment.added_blocks, strict=False):
            # Tool names spell the server with underscores where its own name has punctuation.
            yield "tools", len(block), "".join(c if c.isalnum() or c == "-" else "_" for c in name)
    elif size := _sent(line, attachment):
        kind = _KINDS.get(attachment.type, "injected")
        named = kind == "instructions" and isinstance(attachment.path, str)
        yield kind, size, attachment.path if named else attachment.type


def schemas(shape: Shape) -> dict[str, int]:
    """The size of the tool schemas, by MCP server."""
    sizes: Counter[str] = Counter()
    for tool in shape.tools:
        sizes[server_of(str(tool.get("name")))] += len(msgspec.json.encode(tool))
    return dict(sizes)


def _sent(line: Line, attachment: Attachment) -> int:
    if line.rendered is not None:
        return sum(len(text_of(part.content)) for part in line.rendered)
    if attachment.type in _NOT_SENT:
        return 0
    return size_of(
        [attachment.content, attachment.snippet, attachment.prompt, attachment.added_lines]
    )
