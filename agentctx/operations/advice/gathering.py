"""Gathers the evidence that advice rests on: the sessions, the settings and what is set up."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from agentctx.advice.evidence import Evidence, Setup
from agentctx.advice.history import History
from agentctx.advice.instructions import restoring
from agentctx.advice.listing import Listing
from agentctx.advice.outcomes import OutcomeFile
from agentctx.advice.present import LATEST
from agentctx.advice.profiles import Profile
from agentctx.advice.records import USER, Applied, Records
from agentctx.advice.rehearsal import rehearse
from agentctx.advice.replayers import Replayers
from agentctx.advice.replays import Replays
from agentctx.advice.rules import advise
from agentctx.audit.limits import rates
from agentctx.audit.limits.shares import Learned
from agentctx.audit.limits.windows import WEEK
from agentctx.audit.metrics import metrics
from agentctx.audit.selection import EVERYTHING
from agentctx.connect import guard, settings_file, user_files
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.errors import AgentctxError
from agentctx.ingest.sources.tuning import Where
from agentctx.operations.advice import replaying
from agentctx.operations.context import checkouts, gotchas
from agentctx.operations.scoping import AuditQuery
from agentctx.store.queries import Scope, Session


def advice_for(query: AuditQuery, learned: Learned | None = None) -> Listing:
    """Return the advice for a prepared query. Call it within a snapshot."""
    project, thresholds, sessions = query.scope.project, query.rules.thresholds, query.sessions()
    stats = query.collector.total(sessions, query.selection)
    evidence = Evidence(stats, metrics(stats, thresholds), thresholds, query.name)
    if project is None or os.path.isdir(project):
        replayers = Replayers(query.collector, query.selection)
        replays = replays_for(query, sessions, replayers)
        evidence = evidence._replace(replays=replays, setup=_setup(query))
        if due := rehearse(evidence, replayers):
            replaying.share_out(query.context, replayers, due)
    return Listing(evidence, query.asked, project, advise(evidence), _weekly(query, learned or {}))


def _weekly(query: AuditQuery, learned: Learned) -> dict[str, float]:
    """Return the points of each weekly limit that a dollar saved in the scope frees in a week."""
    found, (since, until) = {}, query.selection[:2]
    for agent, histories in learned.items():
        known = next((rates.now(each) for each in histories if each.limit == ("", WEEK)), None)
        if known and (own := [each for each in query.sessions() if each.agent == agent]):
            span = min(until, max(each.last_at for each in own)) - max(since, own[0].first_at)
            found[agent] = known.of_savings / max(1, span / (WEEK * clock.MINUTE))
    return found


def replays_for(
    query: AuditQuery, sessions: list[Session], replayers: Replayers | None = None
) -> list[Replays]:
    """Return the replays of each agent that has requests among the query's sessions."""
    grouped: defaultdict[str, defaultdict[str, list[Session]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for session in sessions:
        grouped[session.agent][session.project].append(session)
    where, found = Where(query.context.caller, query.scope.project), []
    replayers = replayers or Replayers(query.collector, query.selection)
    file = OutcomeFile(query.context.folders.replays)
    query.context.at_end.callback(file.close)
    for key in (key for key in AGENTS if key in grouped):
        projects = grouped[key].values()
        histories = [History(each, replayers, file) for each in projects]
        if histories := [history for history in histories if history.profiles]:
            last_at = max(history.profiles[-1].last_at for history in histories)
            later = _later(query, key, last_at, file)
            found.append(Replays(histories, later, where, query.context.prices))
    return found


def checkout_of(query: AuditQuery) -> str:
    """Return the top of the working tree that the query is about, or "" if it is about all."""
    context, repo = query.context, query.asked.repo
    if query.scope.project is None:
        return ""
    return (context.here() if repo is None else context.place(repo)).checkout


def is_still_set(applied: Applied) -> bool:
    """Return whether a fix's settings are in their file. If that cannot be told, they are."""
    with suppress(AgentctxError):
        if applied.offer.moves:
            return restoring.is_in_place(Path(applied.checkout), applied.offer.moves)
        if applied.backup and (settings := applied.offer.settings):
            path = Path(applied.backup.path)
            return settings_file.holds(path, user_files.read(path), settings)
    return True


def _later(query: AuditQuery, agent: str, last_at: int, file: OutcomeFile) -> list[Profile]:
    """Return the profiles of the agent's latest sessions, if they ended after that time."""
    sessions = query.sessions(Scope(last_at + 1, agent=agent))
    latest = sorted(sessions, key=lambda session: session.last_at)[-LATEST:]
    histories = (History([each], Replayers(query.collector, EVERYTHING), file) for each in latest)
    return [profile for history in histories for profile in history.profiles]


def _setup(query: AuditQuery) -> Setup:
    context, project = query.context, query.scope.project
    records = Records(context.folders).load([], project or USER)
    setup = Setup(
        guarded=frozenset(key for key in AGENTS if guard.is_guarded(key, context.caller)),
        applied=frozenset(each.offer.id for each in records if is_still_set(each)),
    )
    if project is None:
        return setup
    setup = setup._replace(checkout=checkout_of(query))
    try:
        workspace = checkouts.workspace(context, project)
        if workspace.is_initialised:
            return setup._replace(lessons=gotchas.pending(context, workspace))
        return setup._replace(lacks_context=bool(workspace.repository))
    except AgentctxError as error:
        if not query.asked.redact:
            context.warn(str(error))
        return setup
