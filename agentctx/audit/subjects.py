"""Keys for what tokens were spent on. Parts that come from transcripts are marked as such.

A key is a string, because sums by key are merged across thousands of sessions.
"""

import os
from typing import Literal

from agentctx.core.events import Call
from agentctx.store.timelines import Timeline

Kind = Literal["file", "command", "server", "name"]
SEPARATOR = "\x1f"
_MARK = "\x1e"
_KINDS = {"f": "file", "c": "command", "s": "server", "n": "name"}


def key(*parts: str) -> str:
    return SEPARATOR.join(parts)


def subject(kind: Kind, text: str) -> str:
    return _MARK + kind[0] + text.replace(SEPARATOR, " ")


def without_names(key: str) -> str:
    """Return the key, up to its first part that comes from a transcript."""
    return key.partition(_MARK)[0].removesuffix(SEPARATOR)


def file(path: str, timeline: Timeline, project: str) -> str:
    """Return a file's subject, which is the same in all of a repository's worktrees."""
    checkout = timeline.checkout
    inside = checkout and path.startswith(checkout + "/")
    return subject("file", project + path[len(checkout) :] if inside else path)


def call_subject(call: Call, timeline: Timeline, project: str) -> str:
    if call.kind == "mcp":
        return subject("server", call.server)
    if call.targets and call.kind in ("read", "edit"):
        return file(call.targets[0].path, timeline, project)
    if call.id in timeline.names:
        return subject("command", " ".join(call.command.split())[:160])
    return subject("name", f"{call.tool} {call.command}") if call.command else tool(call)


def tool(call: Call) -> str:
    """Return a tool's subject. A known tool's name gives nothing away, so it is not marked."""
    return subject("name", call.tool) if call.kind in ("other", "mcp") else call.tool


class Namer:
    """Turns marked parts into text for people, or with `redact` into numbered placeholders."""

    def __init__(self, projects: set[str], redact: bool = False) -> None:
        self._projects = sorted(filter(None, projects), key=len, reverse=True)
        self._placeholders: dict[str, dict[str, int]] | None = {} if redact else None

    def __call__(self, part: str) -> str:
        if not part.startswith(_MARK):
            return part
        kind, text = _KINDS[part[1]], part[2:]
        return self.hide(kind, self._shortened(text) if kind == "file" else text)

    def hide(self, kind: str, text: str) -> str:
        if self._placeholders is None:
            return text
        numbers = self._placeholders.setdefault(kind, {})
        return f"{kind} {numbers.setdefault(text, len(numbers) + 1)}"

    def title(self, text: str) -> str | None:
        """Return a session's title, or None if it has none or it is to be hidden."""
        return (text or None) if self._placeholders is None else None

    def model(self, name: str) -> str:
        """Return a model's name, hidden if it holds a path: an ARN identifies an account."""
        return self.hide("model", name) if "/" in name else name

    def _shortened(self, path: str) -> str:
        for project in self._projects:
            if path.startswith(project) and path[len(project) : len(project) + 1] == "/":
                above = os.path.dirname(project) if self._projects[1:] else project
                return path[len(above) :].lstrip("/")
        return path
