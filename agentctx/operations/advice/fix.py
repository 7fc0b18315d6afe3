"""Listing the fixes and the plan, and applying or undoing them."""

from collections.abc import Callable

from agentctx.advice.advice import Advice
from agentctx.advice.listing import Listing
from agentctx.advice.records import FIRST_AGENT, USER, Applied, Offer, Records
from agentctx.api import fix as api
from agentctx.api.advice import Finding
from agentctx.api.scope import ScopeParams
from agentctx.core import clock
from agentctx.core.agents import SESSION_VARIABLES
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations import limit_history
from agentctx.operations.advice import follow_ups
from agentctx.operations.advice.changes import Changes, rebased
from agentctx.operations.advice.gathering import advice_for, is_still_set
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery, Query
from agentctx.store import queries
from agentctx.store.database import snapshot


@handles(api.FIXES)
def fixes(context: Context, asked: ScopeParams) -> api.Fixes:
    query, listed = _listed(context, asked, with_limits=True)
    project, sessions = query.scope.project, listed.evidence.metrics["sessions"]
    return {
        **query.frame(empty=not sessions),
        "project": project,
        "sessions": sessions,
        "fixes": listed.fixes(),
        **listed.advised(),
        **follow_ups.followed(context, project),
    }


@handles(api.SHOW_PLAN)
def show_plan(context: Context, asked: ScopeParams) -> api.ShownPlan:
    query, listed = _listed(context, asked, with_limits=True)
    return {
        **query.frame(empty=not listed.evidence.metrics["sessions"]),
        **listed.plan(),
        "blocked": _blocked(listed),
    }


@handles(api.APPLY_FIX)
def apply_fix(context: Context, asked: api.FixParams) -> api.FixChange:
    listed = _listed(context, asked.scope)[1]
    id, project = asked.id, listed.project or USER
    if id in listed.evidence.setup.applied:
        undo = follow_ups.undo_command(id, project)
        raise UsageError(f"{id} is applied already. `{undo}` takes it back.")
    if blocked := next((each.blocked for each in listed.advice if each.id == id), ""):
        raise AgentctxError(blocked)
    if not (chosen := [each for each in listed.advice if each.action and each.action.id == id]):
        offered = ", ".join(each["id"] for each in listed.fixes())
        raise UsageError(
            f"No fix called {id} is on offer for {project or 'all projects'}. `agentctx fix` lists "
            "those that are, with the same --days" + (f": {offered}." if offered else ".")
        )
    (edit,) = _apply(context, listed, chosen, asked)
    return {**_done(asked, project), **edit}


@handles(api.APPLY_PLAN)
def apply_plan(context: Context, asked: api.FixParams) -> api.PlanChange:
    query, listed = _listed(context, asked.scope)
    plan = listed.plan()
    ids = {fix["id"] for fix in plan["fixes"]}
    chosen = [each for each in listed.advice if each.action and each.action.id in ids]
    frame = query.frame(empty=not listed.evidence.metrics["sessions"])
    return {
        **_done(asked, listed.project or USER),
        "fixes": _apply(context, listed, chosen, asked),
        "saving_usd": plan["saving_usd"],
        "saving_low_usd": plan["saving_low_usd"],
        "blocked": _blocked(listed),
        "sessions_elsewhere": frame.get("sessions_elsewhere"),
    }


@handles(api.UNDO_FIX)
def undo_fix(context: Context, asked: api.FixParams) -> api.FixChange:
    project = Query(context, asked.scope).project() or USER
    (edit,) = _undo(context, project, asked, lambda applied: applied.offer.id == asked.id)
    return {**_done(asked, project), **edit}


@handles(api.UNDO_PLAN)
def undo_plan(context: Context, asked: api.FixParams) -> api.PlanChange:
    project, agent = Query(context, asked.scope).project() or USER, asked.scope.agent
    edits = _undo(context, project, asked, lambda a: a.in_plan and agent in (None, a.offer.agent))
    return {
        **_done(asked, project),
        "fixes": edits,
        "saving_usd": None,
        "saving_low_usd": None,
        "blocked": [],
        "sessions_elsewhere": None,
    }


def _listed(
    context: Context, asked: ScopeParams, with_limits: bool = False
) -> tuple[AuditQuery, Listing]:
    query = AuditQuery(context, asked)
    query.prepare()
    learned = limit_history.of_agents(context, asked.agent) if with_limits else {}
    with snapshot(context.db):
        return query, advice_for(query, learned=learned)


def _blocked(listed: Listing) -> list[Finding]:
    return [each for each in listed.advised()["findings"] if each["blocked"]]


def _apply(
    context: Context, listed: Listing, chosen: list[Advice], asked: api.FixParams
) -> list[api.Edit]:
    if chosen and asked.approved is None and not asked.dry_run:
        _refuse_agents(context)
    records, changes = Records(context.folders), Changes(context)
    project, now = listed.project or USER, clock.now()
    with records.changing():
        standing = {each.offer.id: each for each in records.load([], project)}
        made, edits = [], []
        for order, advice in enumerate(chosen):
            applied = Applied(
                _offer(listed, advice), project, now, None, asked.id == api.PLAN, order
            )
            if (old := standing.get(applied.offer.id)) and is_still_set(old):
                raise UsageError(f"{old.offer.id} has just been applied.")
            path, diff = changes.apply(applied, advice.action.file if advice.action else "")
            made.append(applied)
            edits.append(_edit(applied, path, diff))
        _check(asked, edits)
        if asked.dry_run:
            return edits
        try:
            for applied in made:  # First, so that no change is ever without its backup.
                records.save(applied)
            changes.make()
        except BaseException:
            for applied in made:
                records.remove(applied)
            raise
    return edits


def _refuse_agents(context: Context) -> None:
    """Raise if one of the user's agents runs this command. Its `--yes` is not the user's."""
    for name, agent in SESSION_VARIABLES.items():
        session = context.caller.env.get(name, "")
        if session == "1" or (session and queries.session_of(context.db, session)):
            raise AgentctxError(
                f"Nothing was changed: this runs inside {agent.title}, and only the user applies a "
                "fix. Give the user this command, for their own terminal."
            )


def _undo(
    context: Context, project: str, asked: api.FixParams, is_meant: Callable[[Applied], bool]
) -> list[api.Edit]:
    records, changes = Records(context.folders), Changes(context)
    with records.changing():
        known = records.load(context.warnings, project)
        if not (meant := [each for each in known if is_meant(each)]):
            what = "plan" if asked.id == api.PLAN else f"fix called {asked.id}"
            raise UsageError(
                f"No {what} is applied in {project or 'all projects'}. `agentctx digest` lists the "
                "applied fixes of all projects, each with the command that undoes it."
            )
        edits = [_edit(each, *changes.undo(each)) for each in meant]
        _check(asked, edits)
        if not asked.dry_run:
            changes.make()
            others = [each for each in known if not is_meant(each)]
            for undone in meant:
                records.remove(undone)
                others = [rebased(other, undone) for other in others]
            for other in others:
                records.save(other)
    return edits


def _check(asked: api.FixParams, edits: list[api.Edit]) -> None:
    if asked.approved not in (None, [line for edit in edits for line in edit["diff"]]):
        raise AgentctxError("The change is no longer the one shown, so it was not made. Try again.")


def _offer(listed: Listing, advice: Advice) -> Offer:
    fix, action = listed.fix(advice), advice.action
    assert action
    words = fix["title"], fix["evidence"], fix["risk"], fix["metric"]
    return Offer(
        action.id,
        action.kind,
        *words,
        fix["saving_usd"],
        fix["basis"],
        lesson=action.lesson,
        arm=action.arm,
        agent=advice.agent or next(iter(action.levers or [FIRST_AGENT])),
        settings=list(action.settings),
        lever=action.lever,
        saving_low_usd=fix["saving_low_usd"],
        moves=list(action.moves),
        levers=action.levers or {},
    )


def _edit(applied: Applied, path: str, diff: list[str]) -> api.Edit:
    offer = applied.offer
    return {
        **follow_ups.name_of(applied),
        "evidence": offer.evidence,
        "risk": offer.risk,
        "saving_usd": offer.saving_usd,
        "saving_low_usd": offer.saving_low_usd,
        "path": path,
        "diff": diff,
    }


def _done(asked: api.FixParams, project: str) -> api.Done:
    is_here = asked.scope.repo is None
    return {"dry_run": asked.dry_run, "undo": follow_ups.undo_command(asked.id, project, is_here)}
