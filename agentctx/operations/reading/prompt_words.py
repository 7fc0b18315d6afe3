"""The words of prompts, read from the transcripts on request."""

from collections import defaultdict
from functools import cache, partial

from agentctx.api.units import WORDS, Words, WordsParams, prompt_key
from agentctx.audit.units.costs import units_of
from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked_together
from agentctx.core.text import one_line
from agentctx.operations.base import Context, handles
from agentctx.operations.reading.find_conversation import conversation_in
from agentctx.store import queries, timelines
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session

LONGEST = 1000  # Characters of a prompt's words.
NEAR = 2000  # Milliseconds. An agent may write a prompt twice, a moment apart.


@handles(WORDS)
def prompt_words(context: Context, asked: WordsParams) -> Words:
    """Return the prompts' words, masked. They are read from the transcripts, and never stored."""
    context.catch_up()
    words: dict[str, str | None] = dict.fromkeys(asked.prompts)
    natives = {key.rpartition("#")[0] for key in words}
    for session in (s for s in queries.sessions(context.db, Scope()) if s.native in natives):
        with snapshot(context.db):
            threads = timelines.load(context.db, session.id)
        read = cache(partial(_said, context, session))
        for prompt in units_of(threads, session.agent, context.prices).prompts:
            if (key := prompt_key(session.native, prompt.number)) in words:
                words[key] = _nearest(read(prompt.thread), prompt.at)
    return {"words": words}


def _said(context: Context, session: Session, thread: str) -> dict[int, str]:
    """Return what the user said in a thread, by its time; nothing if its transcript is gone."""
    id = queries.thread_id(context.db, session.agent, thread)
    try:
        entries = conversation_in(context, session._replace(id=id, native=thread)).entries
    except AgentctxError:
        return {}
    # A thread that the user's command started is otherwise like a subagent's.
    own = "typed" if thread == session.native else "injected"
    # A reply can show that the next message is a secret.
    entries = [each for each in entries if each.kind in (own, "reply")]
    said: defaultdict[int, str] = defaultdict(str)
    for entry, text in zip(entries, masked_together([each.text for each in entries]), strict=True):
        if entry.kind == own:
            said[entry.at] += f"{text} "
    return said


def _nearest(said: dict[int, str], at: int) -> str | None:
    nearest = min(said, key=lambda other: abs(other - at), default=0)
    return one_line(said[nearest], LONGEST) if abs(nearest - at) <= NEAR else None
