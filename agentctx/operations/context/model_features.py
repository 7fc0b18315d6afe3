"""The uses of a model that a user can opt in to. Each returns None where the model does not help.

Only what is committed, or what the caller has named, is ever sent, and that without secrets.
"""

import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked
from agentctx.models.protocol import Message, Prompt
from agentctx.operations.base import Context

if TYPE_CHECKING:
    from agentctx.models.access import Setup

LONGEST = 200_000  # Characters in a prompt.

_OVERVIEW = (
    "Below is a generated map of a repository. In at most 150 words of plain prose, say what the "
    "project is and how its parts fit together. State nothing that the map does not show."
)
_RERANK = (
    "Below are a task and candidate files with what they define. Reply with a JSON list of the "
    "paths, the likeliest to need changing first."
)
_MINE = (
    "Below are commit messages. Find those that record a lasting design decision. Reply with a "
    'JSON list of {"commit": id, "decision": one sentence}, which may be empty.'
)
_SUMMARY = (
    "Summarise the file below in at most {} characters, for a programmer who asks: {}\n"
    "Keep names, values and signatures exact."
)


def setup(context: Context) -> "Setup":
    from agentctx.models.access import Setup

    return Setup(context.caller, context.settings, context.folders, context.prices)


def is_wanted(context: Context, use: str) -> bool:
    return use in context.settings.models.uses


def overview(context: Context, drawn: str) -> str | None:
    return _ask(context, "architecture", _OVERVIEW, drawn, 400)


def reranked(context: Context, task: str, files: dict[str, str]) -> list[str] | None:
    """Return the model's order of `files`, which has what each defines. It can add no path."""
    listed = "\n".join(f"{path}: {names[:600]}" for path, names in files.items())
    named = _as_list(_ask(context, "rerank", _RERANK, f"Task: {task}\n\n{listed}", 500))
    known = (path for path in named or () if isinstance(path, str) and path in files)
    return list(dict.fromkeys(known)) or None


def decisions(context: Context, messages: dict[str, str]) -> dict[str, str] | None:
    """Return a sentence for each of these commits that records a decision."""
    # Masked before they are cut, as half a key is not recognised.
    listed = "\n\n".join(f"commit {id[:12]}\n{masked(text)[:600]}" for id, text in messages.items())
    if (found := _as_list(_ask(context, "mining", _MINE, listed, 2000))) is None:
        return None
    said = {str(e.get("commit"))[:12]: e.get("decision") for e in found if isinstance(e, dict)}
    return {
        id: text[:300]
        for id in messages
        if isinstance(text := said.get(id[:12]), str) and text.strip()
    }


def summary(context: Context, text: str, query: str, characters: int) -> str | None:
    instruction = _SUMMARY.format(min(characters, 4000), query[:2000] or "what is in it?")
    return _ask(context, "summarize", instruction, text, 1200) if len(text) <= LONGEST else None


def _ask(context: Context, use: str, instruction: str, material: str, tokens: int) -> str | None:
    """Return the model's reply. On a failure, add a warning to the context and return None."""
    if not is_wanted(context, use):
        return None
    from agentctx.models.access import chosen, open_model

    messages = Message("system", instruction), Message("user", material[:LONGEST])
    try:
        model = open_model(chosen(setup(context)), setup(context), apart=True)
        reply = model.complete(Prompt(messages, tokens))
    except AgentctxError as error:
        context.warnings.append(f"Done without a model. {error}")
        return None
    if reply.cut:
        context.warnings.append(f"Done without a model. The reply of {model.name} was cut short.")
        return None
    return f"(Simulated.) {reply.text}".strip() if reply.simulated else reply.text.strip() or None


def _as_list(reply: str | None) -> list[Any] | None:
    for start in [found.start() for found in re.finditer(r"\[", reply or "")][:10]:
        with suppress(ValueError, RecursionError):
            return list(json.JSONDecoder().raw_decode(reply or "", start)[0])
    return None
