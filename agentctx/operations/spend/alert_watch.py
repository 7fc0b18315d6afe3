"""Applies the alert rules to the sessions that are under way, and announces what is due."""

from collections.abc import Callable
from functools import partial

from agentctx.audit import cache
from agentctx.audit.alerts import budgets, limits, pacing, rules
from agentctx.audit.limits import windows
from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import session_name
from agentctx.core.totals import Totals
from agentctx.operations.base import Context
from agentctx.service import notify
from agentctx.store import alerts as alert_store
from agentctx.store import queries, quotas, timelines, titles
from agentctx.store.alerts import Alert, Raised
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session

RunJob = Callable[[str, Callable[[], object]], None]

RECENT = 300  # Requests.
READING_LAG = (
    5000  # Milliseconds. A status line's reading arrives after its transcript has changed.
)
_TITLES = {
    "loop": "agentctx: an agent is stuck in a loop",
    "storm": "agentctx: the cache keeps breaking",
    "unattended": "agentctx: an agent is spending with no edits",
    "expiry": "agentctx: a cache is about to expire",
    "budget": "agentctx: budget",
    "limit": "agentctx: a limit will run out before its reset",
}


class Watch:
    """Remembers each live session's findings, so that only one that changed is loaded again."""

    def __init__(self, run_job: RunJob) -> None:
        """Make a watch. `run_job` runs each rule, and decides what becomes of its failure."""
        self._run_job = run_job
        self._found: dict[tuple[Session, str], list[Alert]] = {}
        self.due = clock.FOREVER  # When to look again although nothing has changed.

    def check(self, context: Context) -> list[Raised]:
        """Apply the rules, announce what is due, and return what was announced."""
        self.due = clock.FOREVER
        if not context.settings.alerts.enabled:
            return []
        with snapshot(context.db):
            live = queries.sessions(context.db, Scope(clock.now() - cache.LONG_TTL))
            found = self._find(context, live)
        if not live:
            return []
        now, examined = clock.now(), {"", *(session.native for session in live)}
        self.due = pacing.next_due(found, now)
        if any(0 <= now - session.last_at < READING_LAG for session in live):
            self.due = min(self.due, now + READING_LAG)
        # Recorded before it is sent, so that a crash sends nothing twice.
        with alert_store.changing(context.folders) as state:
            due = pacing.advance(state, found, examined, context.settings, now, context.zone)
        for raised in due:
            _announce(context, raised)
        return due

    def _find(self, context: Context, live: list[Session]) -> list[Alert]:
        wanted = context.settings.alerts
        terms = repr((wanted, context.settings.prices, context.prices.learned))
        before, self._found = self._found, {}
        for session in live:
            key = session, terms
            self._found[key] = before[key] if key in before else self._examine(context, session)

        def usage(since: int, until: int) -> list[Totals]:
            return [sums for _, sums in queries.usage(context.db, Scope(since, until), "model")]

        now = clock.now()
        times = (each.last_at for each in live if each.last_at <= now + pacing.FRESH)
        latest = min(max(times, default=0), now)
        periods = budgets.period_alerts(usage, wanted, latest, now, context.zone)
        found = [alert for alerts in self._found.values() for alert in alerts] + periods
        for agent in sorted({session.agent for session in live}) if wanted.limit.enabled else ():
            self._run_job("limit alert", partial(self._add_limits, context, agent, found))
        return found

    def _add_limits(self, context: Context, agent: str, found: list[Alert]) -> None:
        db, now, least = context.db, clock.now(), context.settings.alerts.limit.min_percent
        lately = quotas.since(db, agent, now - cache.LONG_TTL)
        if not (high := [r for r in lately if r.used_percent >= least and r.resets_at > now]):
            return
        start = min(r.resets_at - (r.minutes or windows.WEEK) * clock.MINUTE for r in high)
        stored = [r for r in quotas.since(db, agent, start - quotas.JITTER) if r.resets_at > now]
        for limit, group in windows.of_readings(stored).items():
            if (window := windows.present(group, now)) and window.used >= least:
                spenders = partial(quotas.spenders, db, agent, limit.minutes)
                if alert := limits.running_out(agent, window, spenders, context.zone):
                    found.append(alert)

    def _examine(self, context: Context, session: Session) -> list[Alert]:
        found: list[Alert] = []
        threads: list[timelines.Timeline] = []

        def apply(kind: alert_store.Kind) -> None:
            wanted = context.settings.alerts
            found.extend(rules.apply(kind, session, threads, wanted, context.prices))

        self._run_job("alerts", lambda: threads.extend(_recent(context, session)))
        for kind in rules.RULES:
            self._run_job(f"{kind} alert", partial(apply, kind))
        return found


def _recent(context: Context, session: Session) -> list[timelines.Timeline]:
    """Return the end of a session, which is all that rules need unless it has a budget."""
    wanted = context.settings.alerts
    span = 2 * max(wanted.unattended.minutes, wanted.storm.minutes) * clock.MINUTE
    since = min(timelines.start_of_last(context.db, session.id, RECENT), session.last_at - span)
    return timelines.load(context.db, session.id, 0 if wanted.budget.session_usd else max(0, since))


def _announce(context: Context, raised: Raised) -> None:
    alert = raised.alert
    project = alert.project.rpartition("/")[2]
    # Only the body may hold a user's text: some desktops read markup in the title too.
    name = session_name(alert.session, titles.by_session(context.db).get(alert.session))
    where = f"{project} ({name}): " if alert.session else ""
    try:
        notify.desktop(_TITLES[alert.kind], f"{where.lstrip()}{alert.line}. {alert.advice}")
    except AgentctxError as error:
        raised.error = str(error)
        with alert_store.changing(context.folders) as state:
            for each in state.raised:
                if each.alert == alert:
                    each.error = raised.error
