"""Findings about work that had to be done again."""

from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence, amount, occurrences
from agentctx.audit.call_analysis import EDITS_ALLOWED
from agentctx.core.formats import plural

FEW_FAILURES = 3
HIGH_CHURN = 2


def failed_calls(evidence: Evidence) -> Advice | None:
    entries, sessions = evidence.pool("failed"), evidence.metrics["sessions"]
    if (failures := occurrences(entries)) < max(FEW_FAILURES, sessions):
        return None
    return Advice(
        "Tool calls often fail",
        f"{plural(failures, 'call')} failed, {failures / sessions:.1f} a session. Most expensive: "
        f"{evidence.listing(entry.subject for entry in entries)}.",
        "Write the working build and test commands, and their set-up, in CLAUDE.md or AGENTS.md.",
        "`agentctx audit --layer retries` should show fewer failures for new sessions.",
        failures,
        "call",
        amount(entries),
    )


def same_call_retries(evidence: Evidence) -> Advice | None:
    entries = evidence.pool("retry")
    if (retries := occurrences(entries)) < 2:
        return None
    return Advice(
        "The same failing call is tried again",
        f"{plural(retries, 'call')} repeated one that had failed, with no edit between, and "
        f"failed again: {evidence.listing(entry.subject for entry in entries)}.",
        "Repair that command or document its alternative, and tell the agent to stop and ask "
        "after a second identical failure.",
        "The Retries column of `agentctx audit --layer retries` should be 0 for new sessions.",
        retries,
        "call",
        amount(entries),
    )


def edit_churn(evidence: Evidence) -> Advice | None:
    entries = evidence.pool("churn")
    if not (edits := occurrences(entries)) or (evidence.metrics["edit_churn"] or 0) < HIGH_CHURN:
        return None
    return Advice(
        "Files are edited over and over",
        f"{plural(edits, 'edit')} went to a file already changed {EDITS_ALLOWED} times in that "
        f"session: {evidence.listing(entry.subject for entry in entries)}.",
        "Ask for a plan first, and state the acceptance test up front.",
        "`agentctx audit --layer churn` should show fewer edits for each file.",
        edits,
        "edit",
        amount(entries),
    )
