"""Listing, applying and undoing fixes, and following them up."""

import os
import shlex

from agentctx.api.base import Ingested, Reply
from agentctx.api.fix import (
    APPLY_FIX,
    DAYS,
    FIXES,
    UNDO_FIX,
    Fix,
    FixChange,
    Fixes,
    FixesParams,
    FixParams,
    FollowUp,
    OfferedFix,
)
from agentctx.audit.collect import Collector
from agentctx.audit.selection import EVERYTHING
from agentctx.audit.sessions import Rules
from agentctx.core import clock
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.advice import fix_changes
from agentctx.operations.advice.fix_offers import AGENT, offered
from agentctx.operations.base import Context, handles
from agentctx.remedies import followup
from agentctx.remedies.offer import Applied, Offer
from agentctx.remedies.records import Records
from agentctx.store import queries
from agentctx.store.database import snapshot

_URGENCY = followup.HURT, followup.HELPED, followup.EARLY


@handles(FIXES)
def fixes(context: Context, asked: FixesParams) -> Fixes:
    days, repo = asked
    ingest, project = context.catch_up(), _project(context, repo)
    offers, sessions = offered(context, project, days)
    return {
        "project": project,
        "sessions": sessions,
        "fixes": [{**_plain(offer, project), "sessions": sessions} for offer in offers],
        "follow_ups": follow_ups(context, project),
        **Ingested(ingest=ingest),
    }


@handles(APPLY_FIX)
def apply_fix(context: Context, asked: FixParams) -> FixChange:
    id, days, repo, dry_run = asked
    project, records = _project(context, repo), Records(context.folders)
    offers = {offer.id: offer for offer in offered(context, project, days)[0]}
    with records.changing():
        if any(each.offer.id == id for each in records.load(context.warnings, project)):
            raise UsageError(f"{id} is applied already. `agentctx fix undo {id}` takes it back.")
        if id not in offers:
            raise UsageError(
                f"No fix called {id} is on offer for {project}. `agentctx fix` lists those that are"
                + (f": {', '.join(offers)}." if offers else ".")
            )
        change = fix_changes.applying(context, project, offers[id])
        applied = Applied(offers[id], project, clock.now(), change.backup)
        if not dry_run:
            records.save(applied)  # First, so that no change is ever without its backup.
            try:
                change.make()
            except AgentctxError:
                records.remove(applied)
                raise
    return _changed(applied, change, dry_run)


@handles(UNDO_FIX)
def undo_fix(context: Context, asked: FixParams) -> FixChange:
    id, _, repo, dry_run = asked
    project, records = _project(context, repo), Records(context.folders)
    with records.changing():
        known = {each.offer.id: each for each in records.load(context.warnings, project)}
        if id not in known:
            raise UsageError(
                f"No fix called {id} is applied in {project}. `agentctx digest` lists the applied "
                "fixes of all projects, each with the command that undoes it."
            )
        change = fix_changes.undoing(context, known[id])
        if not dry_run:
            change.make()
            records.remove(known[id])
            for other in known.keys() - {id}:
                records.save(fix_changes.rebased(known[other], known[id]))
    return _changed(known[id], change, dry_run)


def next_best(context: Context, projects: list[str]) -> OfferedFix | None:
    """The largest what-if saving in these projects."""
    best: list[OfferedFix] = []
    for project in filter(os.path.isdir, projects):
        offers, sessions = offered(context, project, DAYS)
        estimated = [offer for offer in offers if offer.basis == "what-if"]
        best += [{**_plain(offer, project), "sessions": sessions} for offer in estimated]
    return max(best, key=lambda offer: offer["saving_usd"] or 0, default=None)


def follow_ups(context: Context, project: str | None = None) -> list[FollowUp]:
    """From what is stored. Harm comes first."""
    records = Records(context.folders)
    found = [_followed(context, records, a) for a in records.load(context.warnings, project)]
    return sorted(found, key=lambda each: _URGENCY.index(each["verdict"]))


def _followed(context: Context, records: Records, applied: Applied) -> FollowUp:
    def day(at: int) -> int:
        return clock.local(at, context.zone).toordinal()

    start = applied.at - followup.BASELINE * clock.DAY
    scope = queries.Scope(start, project=applied.project, agent=AGENT)
    rules = Rules(context.prices, context.settings.audit)
    collector = Collector(context.db, rules, context.progress)
    collector.prepare(scope)
    metric = applied.offer.metric
    samples: dict[str, tuple[list[tuple[int, float]], ...]] = {
        name: ([], []) for name in (metric, "cost_usd")
    }
    with snapshot(context.db):
        for session, figures in collector.each(queries.sessions(context.db, scope), EVERYTHING):
            if session.first_at < applied.at <= session.last_at:
                continue  # It ran under both settings.
            for name, sides in samples.items():
                if (value := followup.METRICS[name][1](figures)) is not None:
                    sides[session.first_at >= applied.at].append((day(session.first_at), value))
    target, cost = (followup.judge(s[0], s[1], day(clock.now())) for s in samples.values())
    return {
        "id": applied.offer.id,
        "title": applied.offer.title,
        "project": applied.project,
        "applied_at": clock.iso(applied.at, context.zone),
        "metric": metric,
        "metric_label": followup.METRICS[metric][0],
        **target,
        "cost": cost,
        "basis": "observational",
        "rig": _trial(records, applied),
    }


def _trial(records: Records, applied: Applied) -> str | None:
    """The command that compares runs with and without it, on tasks from the project's history."""
    offer = applied.offer
    if offer.kind in ("readers", "context"):
        arms = [f"baseline,{offer.kind}"]
    elif offer.arm:
        arms = ["baseline,trial", "--arms-file", str(records.arms(applied))]
    else:
        return None
    mine = ["agentctx", "rig", "mine", "--repo", applied.project, "--out", "rig-corpus"]
    run = ["agentctx", "rig", "rig-corpus/corpus.json", "--runner", AGENT, "--arms", *arms]
    return f"{shlex.join(mine)} && {shlex.join(run)}"


def _project(context: Context, repo: str | None) -> str:
    return (context.here() if repo is None else context.place(repo)).project


def _plain(offer: Offer, project: str) -> Fix:
    return {
        "id": offer.id,
        "title": offer.title,
        "evidence": offer.evidence,
        "risk": offer.risk,
        "metric": offer.metric,
        "saving_usd": offer.saving_usd,
        "basis": offer.basis,
        "project": project,
    }


def _changed(applied: Applied, change: fix_changes.PlannedEdit, dry_run: bool) -> FixChange:
    fix = _plain(applied.offer, applied.project)
    return {**Reply(), **fix, "path": change.path, "diff": change.diff, "dry_run": dry_run}
