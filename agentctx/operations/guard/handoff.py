"""Which session was cleared, and its handoff."""

from agentctx.api import guard as api
from agentctx.audit import cache
from agentctx.core import clock, tokens
from agentctx.core.agents import AGENTS
from agentctx.guard import notes
from agentctx.operations.base import Context, handles
from agentctx.operations.guard.sessions import catch_up, stored
from agentctx.operations.reading import handoff
from agentctx.store import queries
from agentctx.store.queries import Scope


@handles(api.GUARD_HANDOFF)
def guard_handoff(context: Context, params: api.ClearedParams) -> api.Background:
    where, text = params.where, ""
    if not context.settings.guard.handoff:
        return {"sessions": [], "text": "", "tokens": 0}
    cleared = [params.previous] if params.previous else _cleared(context, where)
    if len(cleared) == 1:
        catch_up(context, api.HookSession(where.agent, cleared[0]))
        if session := stored(context, where.agent, cleared[0]):
            text = handoff.background(context, session)
    return {"sessions": cleared, "text": text, "tokens": tokens.estimate(text)}


def _cleared(context: Context, where: api.HookSession) -> list[str]:
    """Return the sessions that this one may have replaced. No agent says which one it was."""
    others = notes.Notes(context.caller.home, where.agent).all()
    new, hooks = others.pop(where.session, notes.Note()), AGENTS[where.agent].guard
    if hooks and hooks.shares_process:
        catch_up(context, where)
        cleared_at = queries.opened_at(context.db, where.agent, where.session) or new.seen_at
        found = notes.cleared_in_server(new, others, cleared_at)
    else:
        found = notes.cleared_in_terminal(new, others)
    if found:
        return found
    # The guard has only just been connected, and so has not seen the old session.
    catch_up(context, where, since := clock.now() - cache.LONG_TTL)
    recent = queries.sessions(context.db, Scope(since, project=context.here().project))
    own = (each.native for each in recent if each.agent == where.agent)
    return [native for native in own if native not in (*others, where.session)]
