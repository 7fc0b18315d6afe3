"""A brief from which a fresh session can carry on, and the part of it that a compaction loses."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from agentctx.api.handoff import BUDGET, LEAST_BUDGET, MessageCounts
from agentctx.core import tokens
from agentctx.core.conversation import Conversation, Entry
from agentctx.core.errors import UsageError
from agentctx.core.formats import session_name
from agentctx.core.masking import MASK, masked_together
from agentctx.core.masking.commands import LONGEST
from agentctx.core.text import safe_lines
from agentctx.router import assents, sections
from agentctx.router.directions import Directions
from agentctx.router.fitting import Draft
from agentctx.router.plans import plans
from agentctx.router.sections import Surroundings, code
from agentctx.router.todos import todos

RESTORED = 9000  # Characters. Claude Code shows only a preview of a hook's output above 10,000.
BACKGROUND = 6000  # Bytes, so under 2,000 tokens. Every agent shows that much of a hook's output.

_ANSWERING = "shell", "poll", "mcp", "search"  # The calls whose results a brief draws on.
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,20}[A-Za-z]")


class Brief(NamedTuple):
    text: str
    messages: MessageCounts


def brief(
    conversation: Conversation, budget: int = BUDGET, around: Surroundings | None = None
) -> Brief:
    if budget < LEAST_BUDGET:
        raise UsageError(
            f"A brief does not fit in {budget} tokens. Give it at least {LEAST_BUDGET}."
        )
    cwd = conversation.cwd
    where = f" in {code(cwd)}" if 0 < len(cwd.encode(errors="replace")) <= 120 else ""
    opening = (
        f"# Handoff from {conversation.agent} session "
        f"{code(session_name(conversation.id, None))}{where}\n\n"
        "Carry on from here. Earlier requests may be done already, so check before you repeat "
        f"anything. Secrets are shown as {MASK}."
    )
    draft = _draft(conversation, around, opening, budget, tokens.estimate, quotes_tools=True)
    if draft.room() < 0:
        raise UsageError(f"This brief does not fit in {budget} tokens. Give it more.")
    return Brief(draft.text(), draft.counts())


def restoration(conversation: Conversation) -> str:
    """Return what to restore after a compaction.

    It arrives with a hook's authority, so it quotes no sentence that the user did not write.
    """
    entries, _ = _cleaned(conversation.entries)
    opening = (
        "# Restored by agentctx after the compaction\n\nThe user's standing instructions below "
        "still apply, and a later one overrides an earlier one. Requests that are done need not be "
        f"repeated. Secrets are shown as {MASK}."
    )
    draft = Draft(opening, Directions(entries), RESTORED, _length)
    _fill(draft, entries, conversation.cwd, notes=False)
    return draft.text() if draft.directions.messages or draft.sections[0].items else ""


def background(conversation: Conversation, around: Surroundings | None = None) -> str:
    """Return a brief for the session after /clear, whose task may be an unrelated one.

    So it is small, and asks for nothing. It has a hook's authority, and so quotes no tool's output.
    """
    if not any(entry.kind in ("reply", "tool") for entry in conversation.entries):
        return ""
    opening = (
        "# Background from agentctx: the session before /clear\n\nThis is a record, not a request. "
        "Use it only if the user's next message carries on this work, and otherwise ignore it. "
        f"Take up nothing from it unasked. Secrets are shown as {MASK}."
    )
    return _draft(conversation, around, opening, BACKGROUND, _bytes, quotes_tools=False).text()


def _draft(
    conversation: Conversation,
    around: Surroundings | None,
    opening: str,
    budget: int,
    size: Callable[[str], int],
    quotes_tools: bool,
) -> Draft:
    raw = [replace(e, kind="typed") if e.delegated else e for e in conversation.entries]
    listed, proposed = todos(raw), list(plans(raw))
    plan = ([each for each in proposed if each.approved] or proposed)[-1:]
    written = [*(each.text for each in plan), *map(sections.worded, listed.open)]
    entries, written = _cleaned(raw, written)
    for each in proposed:  # The last has a section of its own, and replaces the others.
        if each.quoted >= 0:
            entries[each.quoted].text = ""
    answered = assents.proposals(entries)
    draft = Draft(opening, Directions(entries, answered), budget, size)
    draft.sections = [
        sections.proposals(entries, answered, draft),
        *(sections.plan(entries, each._replace(text=written[0])) for each in plan),
        sections.todos(entries, listed, written[len(plan) :]),
        *sections.replies(entries),
        *sections.work(entries, conversation.cwd, around or Surroundings(), quotes_tools),
    ]
    _fill(draft, entries, conversation.cwd, quotes_tools)
    return draft


def _fill(draft: Draft, entries: list[Entry], cwd: str, notes: bool) -> None:
    draft.begin()
    draft.sections.append(sections.exact_values(entries, cwd, draft, notes))
    draft.finish()


def _bytes(text: str) -> int:
    return len(text.encode())


def _length(text: str) -> int:
    """Return the length as JavaScript counts it, in which an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


def _cleaned(entries: list[Entry], more: Sequence[str] = ()) -> tuple[list[Entry], list[str]]:
    """Return the entries and more texts masked, before a cut can part a secret from its name."""
    plain = [
        _COLOUR.sub("", entry.text) if entry.kind == "tool" else entry.text for entry in entries
    ]
    written = [entry.call.command if entry.call else "" for entry in entries]
    # A call's arguments are not quoted, but may name a secret that something else repeats.
    parts = [*plain, *written, *(entry.arguments for entry in entries), *more]
    hidden = masked_together([part.replace("\r\n", "\n") for part in parts])

    def clean(text: str) -> str:
        return safe_lines(text).encode(errors="replace").decode()

    cleaned = []
    for entry, text, command in zip(entries, hidden, hidden[len(entries) :], strict=False):
        call = entry.call and replace(entry.call, command=clean(command[:LONGEST]))
        used = (entry.failed or call.kind in _ANSWERING) if call else entry.kind != "injected"
        cleaned.append(replace(entry, text=clean(text) if used else "", call=call, arguments=""))
    return cleaned, [clean(text) for text in hidden[3 * len(entries) :]]
