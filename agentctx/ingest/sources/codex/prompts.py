"""Who wrote what in Codex's user messages, which also carry what it injects."""

import re
from collections.abc import Iterator

from agentctx.core.conversation import Kind
from agentctx.ingest.sources.authorship import Piece, inside, peel

_TAGS: dict[str, Kind] = dict.fromkeys(
    """environment_context subagent_notification turn_aborted skill user_action hook_prompt
    goal_context codex_internal_context recommended_plugins in-app-browser-context""".split(),
    "injected",
)
_TAGS["user_instructions"] = "instructions"
_SUMMARY = "Another language model started to solve this problem"
_ADDED = re.compile(
    r"</?image(?: name=[^\n]*)?>$|Warning: (?:apply_patch was requested via|The maximum number of"
    r" unified exec)|You are performing a CONTEXT CHECKPOINT COMPACTION"
)
# Codex adds new elements often. Only an event can show that a person typed one.
ELEMENT = re.compile(r"<([a-z]+(?:[_ ][a-z]+)+)[ >].*</\1>\s*", re.S)
_EDITOR = re.compile(
    r"(\s*# (?:Context from my IDE setup|Files mentioned by the user|In app browser):.*?"
    r"## My request(?: for Codex)?:\n)(.*)",
    re.S,
)


def classify(text: str) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    if text.startswith("# AGENTS.md instructions"):
        yield "instructions", text
    elif text.startswith(_SUMMARY):
        yield "summary", text
    elif _ADDED.match(text):
        yield "injected", text
    elif text.startswith("<user_shell_command>"):
        command, tag, result = text.partition("<result>")
        yield "typed", "!" + inside("command", command).strip("\n")
        yield "injected", (tag + result).removesuffix("</user_shell_command>")
    elif found := _EDITOR.match(text):
        yield from (("injected", found[1]), ("typed", found[2]))
    else:
        yield from peel(text, _TAGS)
