"""A subscription's limits: each window, who took its points, and what a point costs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from agentctx.api.limits import (
    LIMITS,
    CausePoints,
    Forecast,
    LimitName,
    Limits,
    LimitsInBrief,
    LimitsParams,
    LimitSummary,
    LimitWindow,
    Missing,
)
from agentctx.api.scope import ScopeParams
from agentctx.audit.causes import LABELS
from agentctx.audit.limits import changes, pace, rates, windows, work
from agentctx.audit.limits.shares import History, Learned, Split
from agentctx.audit.limits.windows import Window
from agentctx.audit.selection import Selection
from agentctx.audit.subjects import SEPARATOR
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.formats import minute, plural
from agentctx.core.totals import add_up
from agentctx.ingest import parsers
from agentctx.operations import limit_history
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store import queries, quotas
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope

UNREAD = 20  # Requests since the last reading, from which on the readings seem to have stopped.


@handles(LIMITS)
def limits(context: Context, asked: LimitsParams) -> Limits:
    days, since, until, agent, redact, causes = asked
    query = AuditQuery(context, ScopeParams(days, since, until, True, agent=agent, redact=redact))
    learned = limit_history.of_agents(context, agent, query.selection.since)
    if causes and any(learned.values()):
        query.prepare()
    return described(query, learned, causes)


def described(query: AuditQuery, learned: Learned, causes: bool = False) -> Limits:
    """Return the windows that reach into the query's period. They are of all projects."""
    context, (since, until) = query.context, query.selection[:2]
    at = clock.iso(clock.now(), context.zone)
    result = Limits(at=at, windows=[], limits=[], changes=[], missing=[], ingest=query.ingest)
    shown = []
    with snapshot(context.db):
        describer = _Describer(query, causes)
        for agent, histories in learned.items():
            for history in histories:
                name = _name(agent, history)
                within = [w for w in history.windows if w.resets_at > since and w.starts_at < until]
                shown += [(w.resets_at, describer.window(name, history, w)) for w in within]
                if within:
                    result["limits"].append(describer.summary(name, history, within))
                result["changes"] += [
                    {**name, "at": describer.iso(at), "ratio": round(ratio, 3)}
                    for at, ratio in (changes.cuts(history.weights) if history.weights else ())
                    if since <= at < until
                ]
        used = [a for a in learned if learned[a] or queries.sessions(context.db, Scope(agent=a))]
        for agent in used or learned:
            result["missing"] += _missing(context, agent, learned[agent])
    result["windows"] = [window for _, window in sorted(shown, key=lambda pair: pair[0])]
    return result


def in_brief(query: AuditQuery, learned: Learned) -> LimitsInBrief | None:
    if not any(learned.values()) or not (full := described(query, learned))["windows"]:
        return None
    present = [each for each in full["windows"] if each["forecast"]]
    return {
        "at": full["at"],
        "windows": present,
        "limits": full["limits"],
        "changes": full["changes"],
    }


def _name(agent: str, history: History) -> LimitName:
    return {"agent": agent, "limit": history.limit.name or None, "minutes": history.limit.minutes}


class _Describer:
    def __init__(self, query: AuditQuery, causes: bool) -> None:
        self._query, self._wants_causes, self._now = query, causes, clock.now()
        self._sessions = {each.id: each for each in queries.sessions(query.context.db, Scope())}

    def iso(self, at: int) -> str:
        return clock.iso(at, self._query.context.zone)

    def _maybe(self, at: int | None) -> str | None:
        return None if at is None else self.iso(at)

    def window(self, name: LimitName, history: History, window: Window) -> LimitWindow:
        split = history.splits.get(window)
        points = split.sessions if split else {}
        points = {id: share for id, share in points.items() if id in self._sessions}
        projects: defaultdict[str, float] = defaultdict(float)
        for id, share in points.items():
            projects[self._project(id)] += share
        is_present = self._now < window.resets_at and window is windows.present(
            history.windows, self._now
        )
        return {
            **name,
            "starts_at": self.iso(window.starts_at),
            "resets_at": self.iso(window.resets_at),
            "used_percent": window.used,
            "read_at": self.iso(window.read_at),
            "ran_out_at": self._maybe(window.ran_out_at),
            "refused": window.refused,
            "forecast": self._forecast(window, split.unread if split else 0)
            if is_present
            else None,
            "elsewhere_points": round(split.elsewhere, 2) if split else None,
            "sessions": [
                {
                    "id": self._sessions[id].native,
                    "title": self._query.name.title(self._sessions[id].title),
                    "project": self._project(id),
                    "points": round(share, 2),
                }
                for id, share in sorted(points.items(), key=lambda pair: -pair[1])
            ],
            "projects": [{"project": key, "points": share} for key, share in _ranked(projects)],
            "causes": self._causes(window, split, points) if split and self._wants_causes else [],
        }

    def _project(self, session: int) -> str:
        return self._query.name.hide("project", self._sessions[session].project)

    def _forecast(self, window: Window, unread: float) -> Forecast:
        found = pace.of_window(window, unread, self._now)
        return {
            "used_percent": round(found.used, 1),
            "points_per_hour": round(found.per_hour, 2),
            "runs_out_at": self._maybe(found.runs_out_at),
            "earliest": self._maybe(found.earliest),
            "latest": self._maybe(found.latest),
        }

    def _causes(self, window: Window, split: Split, points: dict[int, float]) -> list[CausePoints]:
        """Return the points by cause. A session's are split as its cost in the window is."""
        during = Selection(window.starts_at - clock.MINUTE, split.until + 1)
        found: defaultdict[str, float] = defaultdict(float)
        for id, share in points.items():
            ledger = self._query.collector.one(self._sessions[id], during).ledger
            column = 1 if any(row[1] for row in ledger.values()) else 0  # Its cost, or its tokens.
            amounts = Counter[str]()
            for cause, row in ledger.items():
                amounts[cause.partition(SEPARATOR)[0]] += row[column]
            amounts = +amounts or Counter(unattributed=1)
            for cause, amount in amounts.items():
                found[cause] += share * amount / amounts.total()
        return [{"cause": c, "label": LABELS[c], "points": share} for c, share in _ranked(found)]

    def summary(self, name: LimitName, history: History, within: list[Window]) -> LimitSummary:
        waits = [w.resets_at - at for w in within if (at := history.stopped_at(w))]
        known, prices = rates.now(history), self._query.context.prices
        by_model = dict(known.by_model if known else {})
        overall = by_model.pop(rates.ALL, None)
        usd = {
            model: round(1 / rate, 4) if prices.schedule_for(model, "", self._now) else None
            for model, rate in sorted(by_model.items())
        }
        return {
            **name,
            "windows": len(within),
            "stopped": len(waits),
            "stopped_minutes": sum(waits) // clock.MINUTE,
            "usd_per_point": round(1 / overall, 4) if overall and any(usd.values()) else None,
            "models": [
                {"model": self._query.name.model(model), "usd_per_point": each}
                for model, each in usd.items()
            ],
        }


def _ranked(points: Mapping[str, float]) -> list[tuple[str, float]]:
    return [(key, round(points[key], 2)) for key in sorted(points, key=lambda k: (-points[k], k))]


def _missing(context: Context, agent: str, histories: list[History]) -> Iterator[Missing]:
    title, reader = AGENTS[agent].title, parsers.limits(agent)
    remedy, latest = (
        reader.source(context.caller) if reader else "",
        quotas.latest(context.db, agent),
    )
    if not histories:
        what = f"No reading of {title}'s limits is stored."
        if latest:
            what = f"{title}'s readings do not say when a window resets."
            remedy = "Newer versions of it do."
        yield {"agent": agent, "what": what, "remedy": remedy}
        return
    if not any(each.weights for each in histories):
        what = (
            f"Too few readings to tell what a point of {title}'s limits costs, and so who took the "
            f"points. That takes readings over {3 * work.STRETCH} points of work on this machine."
        )
        yield {"agent": agent, "what": what, "remedy": remedy}
    since = Scope(latest - latest % clock.BUCKET + clock.BUCKET, agent=agent)
    unread = add_up(row for _, row in queries.usage(context.db, since, "agent")).requests
    if unread >= UNREAD:
        what = (
            f"{title}'s last reading is from {minute(clock.iso(latest, context.zone))}, and "
            f"{plural(unread, 'request')} came after it."
        )
        yield {"agent": agent, "what": what, "remedy": remedy}
