"""The exact values that a session turned on, out of the thousands that passed through it."""

import re
from dataclasses import dataclass

from agentctx.core.conversation import Entry
from agentctx.router import anchors, commands
from agentctx.router.directions import WHOLE

SHORT = 1500  # Characters of output. A longer one is a listing, not an answer.
FEW = 3
LATELY = 80  # Entries. What came up once before that was said in passing.
NOTE = 90

# Kinds that mean nothing without their sentence, and that nobody can look up again by name.
_NEEDS_CONTEXT = set("sha_or_hex uuid ulid long_number money host_port version ticket".split())
_HARD_TO_RECOVER = set("url git_remote email test_id host_port uuid ulid sha_or_hex money".split())
# An address that leads nowhere: it has no host, or stands for any.
_PLACEHOLDER = re.compile(
    r"://$|noreply|[/@](?:host|server)(?:$|[:/])|[:/](?:user|owner|org)/repo|[<{$]|\*$|\.\.\."
)


@dataclass
class Value:
    value: str
    kind: str
    source: str  # Who brought it up first: "user", "agent" or "tool".
    score: float = 0
    note: str = ""  # The agent's own words around it.
    mentions: int = 0
    place: int = 0  # Of the last entry that has it.


def key_values(entries: list[Entry], cwd: str) -> list[Value]:
    """Return values, best first: what the user gave, the agent repeated, or what came late."""
    found: dict[str, Value] = {}
    for place, entry in enumerate(entries):
        lateness = 0.5 + place / len(entries)
        for source, text, weight in _texts(entry):
            here = {each.value: each for each in anchors.find(text) if _stands_alone(each, text)}
            rare = [each for each in here.values() if each.kind in _HARD_TO_RECOVER]
            for anchor in here.values() if weight >= 1 else rare:
                name = (cwd and anchor.value.removeprefix(cwd + "/")) or anchor.value
                name = name.removesuffix("**")  # The end of bold text.
                value = found.setdefault(name, Value(name, anchor.kind, source))
                value.mentions, value.place = value.mentions + 1, place
                # A hash that nobody took up, or one value of many in a listing, tells nothing.
                if source != "tool" or (len(rare) <= FEW and anchor.kind != "sha_or_hex"):
                    value.score += weight * lateness * (3 if anchor.kind in _HARD_TO_RECOVER else 1)
                if entry.kind == "reply" and anchor.kind in _NEEDS_CONTEXT:
                    value.note = _around(anchor, text)
    kept = (each for each in found.values() if each.score and _is_needed(each, len(entries)))
    return sorted(kept, key=lambda each: -each.score)


def _is_needed(value: Value, end: int) -> bool:
    """Return whether a value is the user's own, or one that no search of the project would find.

    Lines move with each edit, and git knows its ids and its authors.
    """
    if _PLACEHOLDER.search(value.value):
        return False
    if value.kind not in _HARD_TO_RECOVER:
        return value.source == "user" and not re.search(r"\.\w+:\d+", value.value)
    if value.source == "user":
        return True
    is_gits = value.kind == "sha_or_hex" and (len(value.value) < 12 or not value.note)
    is_gits |= value.kind == "email" and value.source == "tool"
    return not is_gits and (value.mentions > 1 or end - value.place <= LATELY)


def _texts(entry: Entry) -> list[tuple[str, str, float]]:
    if entry.kind == "typed":
        return [("user", entry.text, 4 if len(entry.text) <= WHOLE else 0.9)]  # Else it is pasted.
    if entry.kind in ("reply", "approval"):  # Most of an approval is the agent's plan or question.
        return [("agent", entry.text, 2)]
    if not entry.call:
        return []
    texts = [("agent", entry.call.command, 0.5)]
    answered = entry.call.kind in ("shell", "mcp") and not entry.failed and len(entry.text) <= SHORT
    if answered and not commands.is_check(entry.call.command):
        texts.append(("tool", entry.text, 0.25))
    return texts


def _stands_alone(anchor: anchors.Anchor, text: str) -> bool:
    """Return whether the value is of use alone: not a flag, and neither masked nor cut."""
    edges = text[max(anchor.start - 1, 0) : anchor.end + 1]
    framing = text.endswith("Chunk ID: ", 0, anchor.start)  # Codex numbers each piece of output.
    whole = len(anchor.value) <= 200 and "*" * 3 not in anchor.value and "…" not in edges
    if not anchor.start and re.fullmatch(r"/[\w:-]+", anchor.value):
        return False  # A slash command.
    if anchor.kind == "relative_path" and re.fullmatch("[A-Za-z/]+", anchor.value):
        return False  # More often "start/stop/status" than a folder.
    return whole and anchor.kind != "flag" and not framing


def _around(anchor: anchors.Anchor, text: str) -> str:
    before = text[max(anchor.start - NOTE, 0) : anchor.start].rpartition("\n")[2]
    after = text[anchor.end : anchor.end + NOTE].partition("\n")[0]
    if len(before) == NOTE:
        before = "…" + before[NOTE // 2 :].partition(" ")[2]
    if len(after) == NOTE:
        after = after[: NOTE // 2].rpartition(" ")[0] + "…"
    return (before + anchor.value + after).replace("`", "").replace("**", "").strip(" -*#|")
