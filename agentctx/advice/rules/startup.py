"""Findings about what every request carries before any work is done."""

import re

from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence, amount
from agentctx.audit.waste import Entry
from agentctx.core.formats import count, plural


def unused_mcp_servers(evidence: Evidence) -> Advice | None:
    if not (unused := _servers(evidence, called=False)):
        return None
    largest = evidence.name(unused[0].subject)
    argument = largest if re.fullmatch(r"\w[\w.-]*", largest) else "NAME"  # It may be pasted.
    sessions = max(entry.sessions for entry in unused)
    return Advice(
        "MCP servers are loaded but never called",
        f"Never called: {evidence.listing(entry.subject for entry in unused)}"
        f"{f' and {len(unused) - 3} more' if unused[3:] else ''}. Their tool lists came to "
        f"{count(amount(unused)[0])} tokens, in up to {plural(sessions, 'session')}.",
        "Remove them from the agent's configuration, or enable them only in the projects that "
        "use them.",
        f"`agentctx whatif --drop-mcp {argument}` estimates the "
        "effect; `agentctx audit --layer startup` should stop listing them.",
        sessions,
        "session",
        amount(unused),
    )


def heavy_startup(evidence: Evidence) -> Advice | None:
    size, limit = evidence.metrics["startup_context"], evidence.thresholds.heavy_startup_tokens
    if size is None or size <= limit:
        return None
    # Removing the unused servers goes part of the way, and has its own finding.
    entries = [*evidence.pool("startup"), *_servers(evidence, called=True)]
    needed, unused = amount(entries)[0], amount(_servers(evidence, called=False))[0]
    excess = (1 - limit / size) * (needed + unused) - unused
    return Advice(
        "Sessions start with a heavy context",
        f"The first request of a session holds {count(size)} tokens on average, against a "
        f"threshold of {count(limit)}. Every later request sends them again.",
        "Shorten instruction files, and turn off the skills, plugins and MCP servers that a "
        "project does not need.",
        "`agentctx audit --layer startup` shows the parts; startup context should fall.",
        int(evidence.stats["started_sessions"]),
        "session",
        amount(entries, max(0, excess) / (needed or 1)),
    )


def _servers(evidence: Evidence, called: bool) -> list[Entry]:
    used = {entry.subject for entry in evidence.pool("called")}
    return [entry for entry in evidence.pool("server") if (entry.subject in used) == called]
