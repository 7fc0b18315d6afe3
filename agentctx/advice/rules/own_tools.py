"""Fixes that set up our own tools. They change what the agent does, so no replay prices them."""

from collections.abc import Iterator, Mapping

from agentctx.advice.actions import Action
from agentctx.advice.advice import Advice, Waste
from agentctx.advice.evidence import Evidence
from agentctx.advice.records import FIRST_AGENT
from agentctx.client import claude_plugin
from agentctx.connect.entry import NAME
from agentctx.core.formats import count, plural

GOTCHAS = 3
OURS = {NAME, claude_plugin.SERVER}


def own_tools(evidence: Evidence, findings: Mapping[str, Advice]) -> Iterator[Advice]:
    replays = next((each for each in evidence.replays if each.agent.key == FIRST_AGENT), None)
    reading = [id for id in ("repeated-reads", "oversized-results") if id in findings]
    if replays and reading and OURS.isdisjoint(replays.in_force.servers):
        yield findings[reading[0]]._replace(
            title=f"Give {replays.agent.title} the smart readers",
            fix="Connect agentctx, whose tools return only the wanted part of a file.",
            waste=Waste(),
            risk="The readers come in all projects, cost tokens to list, and may be ignored.",
            id="readers",
            answers=tuple(reading),
            agent=FIRST_AGENT,
            action=Action("readers", "readers", "result_tokens"),
        )
    if evidence.setup.lacks_context and (finding := findings.get("high-orientation")):
        yield finding._replace(
            title="Set up the context layer",
            fix="Keep a short map of the repository, and brief each task with its files.",
            risk="It helps once agents get its briefs. Undoing it keeps the folder.",
            id="context",
            answers=("high-orientation",),
            action=Action("context", "context", "reads_before_first_edit"),
        )
    for lesson in evidence.setup.lessons[:GOTCHAS]:
        id, arm = f"gotcha-{lesson['id']}", {"instructions": lesson["text"]}
        yield Advice(
            f"Record a gotcha: {evidence.name.hide('gotcha', lesson['text'])}",
            f"{plural(lesson['failures'], 'failure')} in {plural(lesson['sessions'], 'session')} "
            f"took {count(lesson['wasted_tokens'])} tokens.",
            "Add it to GOTCHAS.md, so that briefs carry it.",
            "`agentctx audit --layer retries` should show fewer failures for new sessions.",
            lesson["failures"],
            "call",
            risk="The text comes from your sessions, and agents will act on it: read it first.",
            id=id,
            action=Action(id, "gotcha", "failed_calls", lesson=lesson["id"], arm=arm),
        )
