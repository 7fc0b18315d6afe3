"""Carries a session forward: into a fresh one, or across a compaction."""

from pathlib import Path

from agentctx.api import handoff as api
from agentctx.api.base import Text
from agentctx.api.scope import ScopeParams
from agentctx.audit import cache
from agentctx.core import clock, tokens
from agentctx.core.conversation import Conversation
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.events import Item, Request
from agentctx.core.totals import dollars
from agentctx.ingest import conversations
from agentctx.operations.base import Context, handles
from agentctx.operations.reading import find_conversation, surroundings
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend.own_session import calling_session
from agentctx.router import handoff as briefs
from agentctx.store import queries, timelines
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session
from agentctx.store.timelines import Timeline


@handles(api.RESTORATION)
def restoration(context: Context, params: api.RestorationParams) -> Text:
    conversation = conversations.read(Path(context.caller.absolute(params.transcript)))
    return {"text": briefs.restoration(conversation)}


@handles(api.HANDOFF)
def handoff(context: Context, params: api.HandoffParams) -> api.Handoff:
    session, budget, confined = params
    stored: Session | None
    if confined:
        stored = _project_session(context, session)
        conversation = find_conversation.conversation_in(context, stored)
    else:
        conversation, stored = find_conversation.conversation_of(context, session)
        stored = stored or _stored(context, conversation)
    if not any(entry.kind in ("typed", "reply", "tool") for entry in conversation.entries):
        raise AgentctxError(
            f"Nothing was said or done in {session}, so there is nothing to hand off. "
            "`agentctx usage --by session` lists the other sessions."
        )
    with snapshot(context.db):
        threads = timelines.load(context.db, stored.id) if stored else []
    around = surroundings.of(conversation, threads[1:], context.caller.home)
    brief = briefs.brief(conversation, budget, around)
    size = tokens.estimate(brief.text)
    if conversation.skipped:
        context.warnings.append(f"Unreadable records left out: {conversation.skipped:,}.")
    return {
        "session": conversation.id,
        "title": (stored and stored.title) or None,
        "agent": conversation.agent,
        "text": brief.text,
        "tokens": size,
        "budget": budget,
        "messages": brief.messages,
        "cost": _cost(context, threads[0], size) if threads else None,
    }


@handles(api.PREVIOUS_SESSION)
def previous_session(context: Context, params: api.AskerParams) -> api.PreviousSession:
    """Return the project's latest session, other than the fresh one that is asking."""
    own = calling_session(AuditQuery(context, ScopeParams(0)), params.thread, params.call)
    found = queries.sessions(context.db, Scope(project=context.here().project))
    if not (others := [each for each in found if not own or each.id != own.id]):
        raise UsageError("No other session has run in this project, so none can be handed off.")
    return {"session": max(others, key=lambda each: each.last_at).native}


def background(context: Context, session: Session) -> str:
    """Return the small handoff with which a session begins after /clear."""
    with snapshot(context.db):
        threads = timelines.load(context.db, session.id)
    conversation = find_conversation.conversation_in(context, session)
    around = surroundings.of(conversation, threads[1:], context.caller.home)
    return briefs.background(conversation, around)


def _project_session(context: Context, name: str) -> Session:
    """Return a session of the caller's project. Not even an error may name another project's."""
    context.catch_up()
    if name == find_conversation.LAST:
        return find_conversation.latest(context)
    own = queries.sessions(context.db, Scope(project=context.here().project))
    found = queries.named(own, name)
    if len(found) != 1:
        latest = sorted(own, key=lambda each: -each.last_at)[:5]
        known = f" The latest: {', '.join(each.described() for each in latest)}." if own else ""
        raise UsageError(f"{name[:80]!r} does not name one session of this project.{known}")
    return found[0]


def _stored(context: Context, conversation: Conversation) -> Session | None:
    context.catch_up()
    known = queries.sessions(context.db, Scope(agent=conversation.agent))
    return next((each for each in known if each.native == conversation.id), None)


def _cost(context: Context, thread: Timeline, brief: int) -> api.ResumeCost | None:
    """Price the first request either way. The last request already holds the start-up context."""
    turns = [e for e in thread.events if isinstance(e, Request) and not e.purpose and e.context]
    if not turns:
        return None
    last, ttl = turns[-1], cache.SHORT_TTL
    for turn in turns:
        ttl = cache.ttl_after(turn, ttl)
    items = [event for event in thread.events if isinstance(event, Item)]
    # A fork's first request holds its parent's history, which hides what the agent starts with.
    forked = any(item.kind == "inherited" for item in items)
    startup = None if forked else turns[0].context

    def side(size: int | None) -> api.FirstRequest:
        rates = size and context.prices.rates_for(last.model, last.tier, clock.now(), size)
        if not size or not rates:
            return {"tokens": size, "cost_usd": None}
        rate = rates.cache_write_1h if ttl == cache.LONG_TTL else rates.cache_write
        return {"tokens": size, "cost_usd": dollars(size * rate)}

    return {
        "model": last.model,
        "startup_tokens": startup,
        "resume": side(last.context),
        "fresh": side(startup and startup + brief),
        "warm": clock.now() - last.at < ttl,
        "compacted_since": any(i.kind == "compaction" and i.at > last.at for i in items),
    }
