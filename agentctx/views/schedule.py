"""What is stored, and how the daemon's scheduled work has gone."""

from collections.abc import Iterator

from agentctx.api.schedule import Status
from agentctx.core.formats import minute, plural, spend
from agentctx.views.blocks import Block, Line


def status(result: Status, socket: str, running: bool) -> Iterator[Block]:
    rows = {"Socket": socket, "Log": result["log"], "Stored": plural(result["requests"], "request")}
    if audit := result["last_audit"]:
        found = plural(len(audit["findings"]), "finding")
        rows["Last audit"] = f"{minute(audit['at'])}: {spend(audit['totals'])} in 30 days, {found}"
    if running:
        rows["Next digest"] = minute(result["next_digest"] or "off")
    yield from (Line(f"{name + ':':<13}{value}") for name, value in rows.items())
    for failure in result["failed_deliveries"]:
        yield Line(f"The {failure['channel']} notification of {minute(failure['at'])} failed:")
        yield Line(f"  {failure['error']}")
    if result["failed_deliveries"]:
        yield Line("`agentctx doctor --notify` tries each channel, and names the remedy.")
