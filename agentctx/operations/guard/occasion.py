"""Whether a fresh start would pay now, with both prices."""

from agentctx.advice import occasions
from agentctx.api import guard as api
from agentctx.audit.collect import Collector
from agentctx.audit.sessions import Rules
from agentctx.audit.whatif.habits import LATEST
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.operations.base import Context, handles
from agentctx.operations.guard.sessions import catch_up, stored
from agentctx.store import queries, timelines
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session


@handles(api.GUARD_OCCASION)
def guard_occasion(context: Context, params: api.OccasionParams) -> api.Counsel:
    wanted, found = context.settings.guard, None
    # A prompt that will be held is announced then, and not before.
    if wanted.advise and not (wanted.hold and params.moment == "resume"):
        catch_up(context, params.where)
        with snapshot(context.db):
            found = _occasion(context, params)
    return {"occasion": found, "hold": wanted.hold, "has_handoff": wanted.handoff}


def _occasion(context: Context, params: api.OccasionParams) -> api.Occasion | None:
    if not (session := stored(context, params.where.agent, params.where.session)):
        return None
    pause = occasions.pause(timelines.load(context.db, session.id)[0], clock.now())
    if not pause or (params.moment == "resume" and not pause.is_cold):
        return None
    outlook = outlook_for(context, session, clock.FOREVER)
    return occasions.occasion(pause, outlook, context.prices, context.settings.guard.min_usd)


def outlook_for(context: Context, session: Session, before: int) -> occasions.Outlook:
    """Return the outlook of the project's latest other sessions that ended before that time.

    Only those count that an audit or the daemon has summarised: there is no time to do it now.
    """
    collector = Collector(
        context.db, Rules(context.prices, context.settings.audit), context.progress
    )
    scope = Scope(project=session.project, agent=session.agent)
    left_out = {session.id, *(each.id for each in collector.stale(scope))}
    others = (each for each in queries.sessions(context.db, scope) if each.id not in left_out)
    latest = [each for each in others if each.last_at < before][-LATEST:]
    return occasions.outlook(AGENTS[session.agent], [collector.course(each) for each in latest])
