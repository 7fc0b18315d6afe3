"""Finds whole-file reads in Claude Code's transcripts, and the lines that were edited after each.

The store keeps no text, so this needs the transcripts themselves. Nothing of them is kept.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from agentctx.ingest.sources.fields import text_of

QUESTION = 600  # Characters of what the agent had said, and of what it had been asked.
_NUMBERED = re.compile(r"^ *\d+[\t→](.*)$", re.M)
_SHORTEST_LINE = 8  # Characters. A shorter line, such as a brace, could be anywhere.


@dataclass
class Read:
    id: str
    path: str
    text: str
    query: str
    edited: set[int] = field(default_factory=set)  # Line numbers.


def reads_in(path: bytes) -> list[Read]:
    reads: list[Read] = []
    latest: dict[str, Read] = {}
    calls: dict[str, tuple[str, dict[str, Any], str]] = {}
    asked = said = ""
    for role, block in _blocks(path):
        if block["type"] == "text" and role == "assistant":
            said = " ".join(str(block["text"]).split())[-QUESTION:]
        elif block["type"] == "text" and not str(block["text"]).startswith("<"):
            asked, said = " ".join(str(block["text"]).split())[:QUESTION], ""
        elif block["type"] == "tool_use" and isinstance(block.get("input"), dict):
            calls[str(block.get("id"))] = str(block.get("name")), block["input"], f"{said}\n{asked}"
        elif (id := str(block.get("tool_use_id"))) in calls and not block.get("is_error"):
            tool, given, query = calls.pop(id)
            file = str(given.get("file_path"))
            if tool == "Read" and not (given.get("offset") or given.get("limit")):
                if lines := _NUMBERED.findall(text_of(block.get("content"))):
                    reads.append(Read(id, file, "\n".join(lines), query.strip()))
                    latest[file] = reads[-1]
            elif tool in ("Edit", "MultiEdit") and file in latest:
                for edit in given.get("edits") or [given]:
                    latest[file].edited |= _edited_lines(edit, latest[file].text)
    return reads


def _blocks(path: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    with suppress(OSError), open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                content = (record := json.loads(line))["message"]["content"]
                blocks = (
                    [{"type": "text", "text": content}] if isinstance(content, str) else content
                )
                yield from (
                    (record["type"], each)
                    for each in blocks
                    if each["type"] != "text" or "text" in each
                )


def _edited_lines(edit: Any, text: str) -> set[int]:
    """Return the numbers of the lines that an edit replaces: none if they came after the read."""
    old = str(edit.get("old_string") or "") if isinstance(edit, dict) else ""
    if not old or (at := text.find(old)) < 0:
        return set()
    first = text.count("\n", 0, at) + 1
    return {
        n for n, line in enumerate(old.split("\n"), first) if len(line.strip()) >= _SHORTEST_LINE
    }
