"""Checks our count against the totals that the agents keep themselves."""

from collections import Counter
from collections.abc import Iterable

from agentctx.api.sources import CHECK_SOURCES, Checked, Difference, SourcesParams
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.ingest import checking, discovery, parsers
from agentctx.operations.base import Context, handles


@handles(CHECK_SOURCES)
def check_sources(context: Context, asked: SourcesParams) -> Checked:
    context.catch_up(asked.reingest)
    files = discovery.scan(context.roots).files
    compared = list(checking.compare(context.db, files))
    found = differences(context, compared)
    transcripts = Counter(file.agent for file in files.values())
    threads = Counter(agent for agent, _ in {each[:2] for each in compared})
    differing = Counter(each["agent"] for each in found)
    return {
        "ok": not found,
        "agents": [
            {
                "agent": agent,
                "basis": reader.BASIS if (reader := parsers.totals(agent)) else None,
                "transcripts": transcripts[agent],
                "compared": threads[agent],
                "differing": differing[agent],
            }
            for agent in AGENTS
        ],
        "differences": found,
    }


def lately(context: Context, since: int) -> list[Difference]:
    """Return the differences since then in the newest transcripts, which the store has read."""
    compared = checking.compare(context.db, checking.newest(discovery.scan(context.roots).files))
    return differences(context, (each for each in compared if each.at >= since))


def differences(context: Context, compared: Iterable[checking.Compared]) -> list[Difference]:
    """Return each thread's latest difference, the latest first."""
    ordered = sorted((each for each in compared if each.gaps), key=lambda each: each.at)
    latest = sorted({each[:2]: each for each in ordered}.values(), key=lambda each: -each.at)
    return [
        {
            "agent": each.agent,
            "session": each.thread,
            "path": each.path.decode(errors="replace"),
            "at": clock.iso(each.at, context.zone),
            "gaps": [{"kind": g.kind, "ours": g.ours, "theirs": g.theirs} for g in each.gaps],
        }
        for each in latest
    ]
