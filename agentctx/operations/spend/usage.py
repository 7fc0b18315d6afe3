"""Billed tokens and their cost, grouped."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from agentctx.api.units import UNITS
from agentctx.api.usage import (
    USAGE,
    Row,
    SessionRow,
    UnmeasuredRow,
    Usage,
    UsageExtras,
    UsageParams,
)
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.memo import Memo
from agentctx.core.totals import Totals, add_up
from agentctx.operations import skims
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import five_hour_windows, gaps
from agentctx.store import queries, titles, unchanged
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope

UNKNOWN = "(unknown)"
PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(days=day.weekday())).isoformat(),
    "month": lambda day: day.isoformat()[:7],
}
_SESSION_FIELDS = {"agent": "agent", "project": "project", "session": "native"}
COMMITTED = ("commit", "pr")
TEAM_ONLY = ("user", "host")

Source = Callable[[str], list[tuple[int | str, Totals]]]

# These have few rows, and depend on neither the clock nor git.
_REMEMBERED = (*PERIODS, "agent", "model", "project", "branch")
_answers: Memo[Usage] = Memo(4)


@handles(USAGE)
def usage(context: Context, asked: UsageParams) -> Usage:
    by, since, until, agent, repo, reingest, session = asked
    if by in TEAM_ONLY:
        raise UsageError(f"--by {by} is about a team. Add --team.")
    start, end = clock.period(since, until, context.zone)
    report = context.catch_up(reingest, 0 if by in (*UNITS, *COMMITTED) else clock.FOREVER)
    skims.complete_later(context)
    scope = Scope(start, end, None if repo is None else context.place(repo).project, agent)
    work = partial(usage_in, context, scope, by, session)
    if by not in _REMEMBERED:
        return {**work(), "ingest": report}
    given = context.settings, context.caller.env, context.zone
    found = unchanged.answer(context.db, _answers, (scope, by, session), work, given)
    return {**found, "ingest": report}


def usage_in(context: Context, scope: Scope, by: str, session: str | None) -> Usage:
    """Return the usage within the scope, or of the one session in it whose id begins so."""
    if session is not None:
        if by in ("block", *COMMITTED):
            raise UsageError(f"--by {by} looks across sessions. Leave out --session.")
        scope = scope._replace(session=queries.find_session(context.db, session).id)
    if by in COMMITTED:
        from agentctx.operations.spend.commits import CommitLedger  # It loads the whole audit.

        ledger = CommitLedger(context, scope)
    elif by in UNITS:
        from agentctx.operations.spend.units import UnitLedger

        units = UnitLedger(context, scope)
    with snapshot(context.db):
        groups = grouped(context, scope, by if by in (*PERIODS, *queries.COLUMNS) else "agent")
        unmeasured = queries.unmeasured_sessions(context.db, scope)
        totals = add_up(groups.values())
        unpriced = unpriced_models(context, scope) if totals.unpriced_requests else []
        silent = Counter(getattr(each, _SESSION_FIELDS.get(by, "agent")) for each in unmeasured)
        rows = as_rows(by, groups, silent)
        if by in UNITS:
            rows = units.rows(by, totals)
        elif by == "session":
            titled = titles.by_session(context.db)
            rows = [SessionRow(**row, title=titled.get(row["key"])) for row in rows]
        result: Usage = {
            "by": by,
            "totals": totals.plain(),
            **gaps.beside_totals(context, scope),
            "rows": [*five_hour_windows.rows(context, scope)] if by == "block" else rows,
            "unmeasured_sessions": len(unmeasured),
            "unpriced_models": unpriced,
            **UsageExtras(),
        }
        if by in (*PERIODS, *queries.COLUMNS):
            mark_incomplete(result, lambda agent: grouped(context, scope._replace(agent=agent), by))
        if by in COMMITTED:
            linked = ledger.rows()
            result["rows"] = [*linked.commits()] if by == "commit" else [*linked.pulls()]
            result["fates"] = linked.fates()
    if by == "block":
        result["rate_limits"] = five_hour_windows.limits(context, scope)
    return result


def as_rows(by: str, groups: dict[str, Totals], unmeasured: Counter[str]) -> list[Row]:
    """Return the groups as sorted rows. `unmeasured` counts each group's sessions without usage."""
    named = by in (*_SESSION_FIELDS, *TEAM_ONLY)
    silent = {key or UNKNOWN: count for key, count in unmeasured.items() if named}
    rows = {key: groups.get(key, Totals()) for key in sorted({*groups, *silent})}
    order = rows if by in PERIODS else sorted(rows, key=lambda k: (-rows[k].cost, -rows[k].tokens))
    return [
        UnmeasuredRow(key=key, **rows[key].plain(), unmeasured_sessions=silent[key])
        if key in silent
        else Row(key=key, **rows[key].plain())
        for key in order
    ]


def mark_incomplete(result: Usage, groups_of: Callable[[str], dict[str, Totals]]) -> None:
    """Note for each row the classes of tokens that one of its agents does not record in full."""
    for omitted in (each for each in result["not_recorded"] if each["classes"]):
        marks = result.setdefault("incomplete", {})
        for key in groups_of(omitted["agent"]):
            marks[key] = sorted({*marks.get(key, ()), *omitted["classes"]})


def grouped(context: Context, scope: Scope, by: str) -> dict[str, Totals]:
    if by in PERIODS:
        return totals_by(
            context, lambda _: queries.daily_usage(context.db, scope, context.zone), by
        )
    return totals_by(context, partial(queries.usage, context.db, scope), by)


def totals_by(context: Context, ask: Source, by: str) -> dict[str, Totals]:
    """Return the totals of each group. Days are made from quarter hours, in the caller's zone."""
    if by not in PERIODS:
        return {str(key or UNKNOWN): row for key, row in ask(by)}
    days: defaultdict[date, list[Totals]] = defaultdict(list)
    for bucket, row in ask("bucket"):
        days[clock.local(int(bucket), context.zone).date()].append(row)
    periods: defaultdict[str, list[Totals]] = defaultdict(list)
    for day, rows in days.items():
        periods[PERIODS[by](day)] += rows
    return {key: add_up(rows) for key, rows in periods.items()}


def unpriced_models(context: Context, scope: Scope) -> list[str]:
    return unpriced_among(grouped(context, scope, "model"))


def unpriced_among(models: dict[str, Totals]) -> list[str]:
    return sorted(model for model, totals in models.items() if totals.unpriced_requests)
