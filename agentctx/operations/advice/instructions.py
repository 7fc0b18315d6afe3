"""`audit --layer instructions`, and the moves that `whatif` replays."""

from pathlib import Path

from agentctx.advice.instructions.survey import Judged, Survey
from agentctx.advice.replays import Replays
from agentctx.advice.rules.instructions import scenarios
from agentctx.api.layer import Layer, LayerRow, Month
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import subject
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.masking import masked
from agentctx.core.totals import dollars
from agentctx.operations.advice.gathering import checkout_of, replays_for
from agentctx.operations.scoping import AuditQuery

MONTH = 30  # Days.
FEWEST_DAYS = 7  # One busy day says little about the other six.


def layer(query: AuditQuery, stats: SessionStats) -> Layer:
    """Return the sections, the most expensive first. One that projects share has one row."""
    result: Layer = {
        **query.frame(),
        "layer": "instructions",
        "totals": stats.totals.plain(),
        "rows": [],
        "month": None,
    }
    if not (agents := replays_for(query, query.sessions())):
        return result
    checkout, month = checkout_of(query), _month(query, agents)
    found: dict[tuple[Path, int], list[tuple[Survey, Judged]]] = {}
    for project in sorted({history.project for each in agents for history in each.histories}):
        survey = Survey(agents, project, checkout or project)
        for each in survey.judged():
            found.setdefault((each.file.path, each.section.start), []).append((survey, each))
    rows = [_row(query, alike, month) for alike in found.values()]
    rows.sort(key=lambda row: (-row["cost_usd"], -row["tokens"]))
    return {**result, "rows": rows, "month": month}


def moves_for(query: AuditQuery, agents: list[Replays]) -> dict[Replays, Scenario]:
    """Return for each agent the scenario in which all that can move has moved."""
    if (project := query.scope.project) is None:
        raise UsageError("--move-instructions is about one repository. Leave out --all.")
    survey = Survey(agents, project, checkout_of(query)) if agents else None
    if not (survey and (moves := survey.moves())):
        query.context.warn("No section can move. `agentctx audit --layer instructions` says why.")
        return {}
    return scenarios(survey, moves)


def _month(query: AuditQuery, agents: list[Replays]) -> Month:
    sessions = [
        each for agent in agents for history in agent.histories for each in history.sessions
    ]
    first = max(query.selection.since, min(each.first_at for each in sessions))
    last = min(query.selection.until - 1, max(each.last_at for each in sessions))
    since, until = (clock.local(at, query.context.zone).date() for at in (first, last))
    days = max(FEWEST_DAYS, (until - since).days + 1)
    return {"since": since.isoformat(), "until": until.isoformat(), "days": days}


def _row(query: AuditQuery, alike: list[tuple[Survey, Judged]], month: Month) -> LayerRow:
    survey, judged = max(alike, key=lambda pair: pair[1].verdict != "outside")
    name, path, section = query.name, judged.file.path, judged.section
    cost = sum(each.cost for _, each in alike)
    shown, home = str(path), Path(query.context.caller.home).resolve()
    if query.scope.project and path.is_relative_to(survey.root):
        shown = str(path.relative_to(survey.root))
    elif path.is_relative_to(home):
        shown = f"~/{path.relative_to(home)}"
    return {
        "file": name.hide("file", shown),
        "line": section.start + 1,
        "section": section.title and name(subject("name", masked(section.title))),
        "level": section.level if section.title else 0,
        "agents": sorted({a for s, each in alike for a in each.file.readers if a in s.sessions}),
        "tokens": section.tokens,
        "cost_usd": dollars(round(cost)),
        "month_usd": dollars(round(cost * MONTH / month["days"])),
        "paths": [name.hide("file", each) for each in judged.paths],
        "sessions": sum(each.sessions for _, each in alike),
        "touched_share": judged.touched / judged.sessions if judged.paths else None,
        "verdict": judged.verdict,
        "moves_to": judged.move and name.hide("file", judged.move.home.file),
    }
