"""The fixes on offer for a project, from its sessions and from how it is set up."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.api.audit import Finding
from agentctx.api.scope import ScopeParams
from agentctx.audit import sessions
from agentctx.audit.findings import findings
from agentctx.audit.findings.base import Case
from agentctx.audit.metrics import metrics
from agentctx.connect import agents, user_files
from agentctx.connect.agents import claude_files
from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import count, plural
from agentctx.operations.base import Context
from agentctx.operations.context import checkouts, gotchas
from agentctx.operations.scoping import AuditQuery
from agentctx.remedies import catalogue, settings_file
from agentctx.remedies.offer import Offer
from agentctx.remedies.records import Records
from agentctx.store.database import snapshot
from agentctx.store.queries import Session

AGENT = "claude"  # The one whose settings have been checked.
LATEST = 100  # Sessions that are replayed.
GOTCHAS = 3


def offered(context: Context, project: str, days: int) -> tuple[list[Offer], int]:
    """The best first, and the number of sessions that they rest on."""
    query = AuditQuery(context, ScopeParams(days, repo=project, agent=AGENT))
    query.prepare()
    survey = catalogue.Survey(context.prices)
    with snapshot(context.db):
        found = query.sessions()[-LATEST:]
        for session in found:
            survey.add(sessions.replay(context.db, session, context.prices, query.selection))
        advice = _findings(query, found)
    if not os.path.isdir(project):
        return [], len(found)
    servers = _servers(context, project)
    offers = [offer for offer in survey.offers(servers) if not _is_set(context, offer, project)]
    if "agentctx" not in servers:
        offers += _readers(advice)
    try:
        offers += _in_repository(context, project, advice)
    except AgentctxError as error:
        context.warnings.append(str(error))
    applied = {each.offer.id for each in Records(context.folders).load([], project)}
    return catalogue.ranked(offer for offer in offers if offer.id not in applied), len(found)


def _findings(query: AuditQuery, found: list[Session]) -> dict[str, Finding]:
    figures, limits = query.collector.total(found, query.selection), query.rules.thresholds
    case = Case(figures, metrics(figures, limits), limits, query.name)
    return {finding["id"]: finding for finding in findings(case)}


def _is_set(context: Context, offer: Offer, project: str) -> bool:
    """In the settings that are in force. A file that cannot be used hides no offer."""
    if not (setting := offer.setting):
        return False
    shared = _inside(project, settings_file.NAME, ".claude/settings.json")
    for path in (*shared, claude_files(context.caller).settings):
        with suppress(AgentctxError):
            data = user_files.read(path)
            if settings_file.holds(path, data, setting):
                return True
            # Lists are merged across the files. Of other values the nearest counts.
            match settings_file.value(path, data, setting.path), setting.value:
                case int(cap) | float(cap), int(offered):
                    return cap <= offered
                case str(), _:
                    return False
    return False


def _servers(context: Context, project: str) -> dict[str, Any]:
    """Claude Code's, from the user's, the shared and the project's own list."""
    own = agents.configs(context.caller)[AGENT].path
    shared: list[tuple[Path, list[str]]] = [(path, []) for path in _inside(project, ".mcp.json")]
    servers: dict[str, Any] = {}
    for path, within in ((own, []), *shared, (own, ["projects", project])):
        with suppress(AgentctxError):
            listed = settings_file.value(path, user_files.read(path), [*within, "mcpServers"])
            servers |= listed if isinstance(listed, dict) else {}
    return servers


def _inside(project: str, *names: str) -> Iterator[Path]:
    """A clone's links may lead anywhere, and those that leave it are not followed."""
    for name in names:
        with suppress(AgentctxError):
            yield confined(Path(project).resolve(), name)


def _readers(advice: dict[str, Finding]) -> Iterator[Offer]:
    if found := [advice[id] for id in advice if id in ("repeated-reads", "oversized-results")]:
        yield Offer(
            "readers",
            "readers",
            "Give Claude Code the smart readers",
            found[0]["evidence"],
            "The readers come in all projects, cost tokens to list, and may be ignored.",
            "result_tokens",
            sum(finding["cost_usd"] for finding in found),
            "ceiling",
        )


def _in_repository(context: Context, project: str, advice: dict[str, Finding]) -> Iterator[Offer]:
    workspace = checkouts.workspace(context, project)
    if workspace.is_initialised:
        for lesson in gotchas.lessons(context, project)[:GOTCHAS]:
            yield Offer(
                f"gotcha-{lesson['id']}",
                "gotcha",
                f"Record a gotcha: {lesson['text']}",
                f"{plural(lesson['failures'], 'failure')} in "
                f"{plural(lesson['sessions'], 'session')} "
                f"took {count(lesson['wasted_tokens'])} tokens.",
                "The text comes from your sessions, and agents will act on it: read it first.",
                "failed_calls",
                None,
                "ceiling",
                lesson=lesson["id"],
                arm={"instructions": lesson["text"]},
            )
    elif workspace.repository and (finding := advice.get("high-orientation")):
        yield Offer(
            "context",
            "context",
            "Set up the context layer",
            finding["evidence"],
            "It helps once agents get its briefs. Undoing removes the hooks and keeps the folder.",
            "reads_before_first_edit",
            finding["cost_usd"],
            "ceiling",
        )
