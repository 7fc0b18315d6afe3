"""The plan in force: the last one that the user approved, or else one that awaits an answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentctx.core.conversation import Entry
from agentctx.router.assents import accepts
from agentctx.router.todos import arguments

_TOOL = re.compile(r"exit_?plan|plan_exit|create_plan", re.I)
_FILE = re.compile(r"(?:/plans?/.+|/plan)\.md$", re.I)
_HANDED = "Implement the following plan"
_PROPOSED = re.compile(r"<proposed_plan>(.*?)</proposed_plan>", re.S)
_IN_RESULT = re.compile(r"## Approved Plan[^\n]*:\n(.*)", re.S)
_REFUSED = re.compile(r"rejected|not approved|declined|denied|requested (?:revision|change)", re.I)
_APPROVED = re.compile(r"\bapproved\b", re.I)
_SAVED = re.compile(r"(?:saved to|stored at): (\S+\.md)")


class Plan(NamedTuple):
    text: str
    approved: bool
    place: int  # Of its entry.
    file: str = ""
    quoted: int = -1  # The place of an approval that holds it.


def plans(entries: list[Entry]) -> Iterator[Plan]:
    """Yield the plans that were not turned down, oldest first."""
    drafted, file = "", ""  # Some agents write the plan to a file, and then only ask to go ahead.
    for place, entry in enumerate(entries):
        if entry.kind == "approval" and entry.text.startswith(_HANDED):
            yield Plan(entry.text.partition("\n")[2], True, place, quoted=place)
        elif entry.kind == "reply" and (found := _PROPOSED.search(entry.text)):
            answer = next((each for each in entries[place:] if each.kind == "typed"), None)
            if not answer or accepts(answer.text):
                yield Plan(found[1], bool(answer), place)
        elif not entry.call or entry.failed:
            continue
        elif _TOOL.search(entry.call.tool) and not _REFUSED.search(entry.text.partition("\n")[0]):
            given, shown = arguments(entry), _IN_RESULT.search(entry.text)
            text = str(
                shown[1] if shown else given.get("plan") or drafted or given.get("summary", "")
            )
            saved = _SAVED.search(entry.text)
            quoted = [each.kind for each in entries[place + 1 : place + 2]] == ["approval"]
            if quoted and not text:
                text = entries[place + 1].text
            approved = bool(_APPROVED.search(entry.text[:500]))
            if text.strip():
                yield Plan(
                    text, approved, place, saved[1] if saved else file, place + 1 if quoted else -1
                )
        elif paths := [
            t.path for t in entry.call.targets if t.action == "edit" and _FILE.search(t.path)
        ]:
            drafted, file = _written(drafted if paths[0] == file else "", entry), paths[0]


def _written(text: str, edit: Entry) -> str:
    """Return a file's text after an edit that writes all of it, or replaces a part."""
    given = {name.replace("_", "").lower(): str(value) for name, value in arguments(edit).items()}
    if whole := given.get("content") or given.get("filetext"):
        return whole
    old, new = (
        given.get(f"{side}string") or given.get(f"{side}str", "") for side in ("old", "new")
    )
    return text.replace(old, new, 1) if old else text
