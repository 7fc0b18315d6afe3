"""What Claude Code puts into the context by itself: attachments, reminders and tool schemas."""

import re
from collections import Counter
from collections.abc import Iterator

from agentctx.core.conversation import Kind
from agentctx.core.events import ItemKind
from agentctx.ingest.sources import authorship
from agentctx.ingest.sources.authorship import Sized
from agentctx.ingest.sources.claude import prompts
from agentctx.ingest.sources.claude.records import NOT_SENT, Attachment, Line
from agentctx.ingest.sources.fields import size_of, skills_in, text_of
from agentctx.ingest.sources.tools import server_of

_COMMAND = re.compile(r"<command-name>/?([\w.:-]{1,80})<")
_TOO_LARGE = re.compile(r"Output too large \((\d{1,6}(?:\.\d{1,3})?) ?([KM])B\)")
_KINDS: dict[str, ItemKind] = {
    "skill_listing": "skills",
    "invoked_skills": "skills",
    "nested_memory": "instructions",
    "instructions": "instructions",
}


def said(line: Line, text: str) -> list[Sized]:
    """Return the items in a user record's text, much of which no person wrote."""
    if line.is_compact_summary:
        return [("summary", len(text), "")]
    return authorship.sizes(text, prompts.classify(text, prompts.is_generated(line)), _describe)


def _describe(kind: Kind, text: str) -> tuple[ItemKind, str] | None:
    if text.startswith("Base directory for this skill:"):
        return "skills", text.partition("\n")[0].rpartition("/")[2][:80]
    return ("injected", authorship.tag_of(text) or "command") if kind == "injected" else None


def attached(line: Line, attachment: Attachment) -> Iterator[Sized]:
    if attachment.type == "deferred_tools_delta":
        sizes: Counter[str] = Counter()
        for name in attachment.added_names:
            sizes[server_of(name)] += len(name) + 1
        yield from (("tools", size, server) for server, size in sizes.items())
    elif attachment.type == "mcp_instructions_delta":
        for name, block in zip(attachment.added_names, attachment.added_blocks, strict=False):
            # Tool names spell the server with underscores where its own name has punctuation.
            yield "tools", len(block), "".join(c if c.isalnum() or c == "-" else "_" for c in name)
    elif attachment.type == "queued_command":
        text = prompts.plain_text(attachment.prompt)
        pieces = prompts.classify(text, prompts.is_generated(attachment))
        yield from authorship.sizes(_rendered(line) or text, pieces, _describe)
    elif size := _sent(line, attachment):
        kind = _KINDS.get(attachment.type, "injected")
        named = kind == "instructions" and isinstance(attachment.path, str)
        yield kind, size, attachment.path if named else attachment.type


def listed(attachment: Attachment) -> dict[str, int] | None:
    """Return the size of each entry, if the attachment lists skills or kinds of subagent."""
    if attachment.type == "skill_listing" and isinstance(attachment.content, str):
        return skills_in(attachment.content)
    lines = zip(attachment.added_types, attachment.added_lines, strict=False)
    return {f"agent:{name[:80]}": len(line) for name, line in lines} or None


def command_in(text: str) -> str:
    """Return the name of the command or skill that the user typed with a slash, if any."""
    found = _COMMAND.search(text, 0, 400) if text.startswith("<command-") else None
    return found[1] if found else ""


def omitted_from(text: str) -> int:
    """Return how many characters of a result went only to a file, going by its preview."""
    found = _TOO_LARGE.search(text, 0, 100)
    return (
        max(0, round(float(found[1]) * 1024 ** "KM".index(found[2]) * 1024) - len(text))
        if found
        else 0
    )


def _rendered(line: Line) -> str:
    return "".join(text_of(part.content) for part in line.rendered or ())


def _sent(line: Line, attachment: Attachment) -> int:
    if line.rendered is not None:
        return len(_rendered(line))
    if attachment.type in NOT_SENT:
        return 0
    return size_of(
        [attachment.content, attachment.snippet, attachment.prompt, attachment.added_lines]
    )
