"""`daemon status`: whether it runs, what is stored, and how its scheduled work has gone."""

from collections.abc import Iterator

from agentctx.api.schedule import DaemonStatus, Liveness
from agentctx.core.formats import minute, plural, spend
from agentctx.views.blocks import Block, Line


def liveness(result: Liveness) -> Iterator[Block]:
    if not result["running"]:
        yield Line(
            "The daemon is not running. `agentctx daemon start` starts it; `install` keeps it up."
        )
        return
    how = {None: "", "detached": ", detached"}.get(result["under"], f" under {result['under']}")
    yield Line(f"The daemon is running{how} (process {result['pid']}).")
    if not result["serves_caller"]:
        yield Line("It does not serve this shell: it is stuck, another version, or has other agent")
        yield Line("folders. `agentctx doctor` says which, and how to bring it in line.")


def status(result: DaemonStatus) -> Iterator[Block]:
    yield from liveness(result)
    stored = plural(result["requests"], "request")
    rows = {"Socket": result["socket"], "Log": result["log"], "Stored": stored}
    if audit := result["last_audit"]:
        found = plural(len(audit["findings"]), "finding")
        rows["Last audit"] = f"{minute(audit['at'])}: {spend(audit['totals'])} in 30 days, {found}"
    if result["running"]:
        rows["Next digest"] = minute(result["next_digest"] or "off")
    yield from (Line(f"{name + ':':<13}{value}") for name, value in rows.items())
    for failure in result["failed_deliveries"]:
        yield Line(f"The {failure['channel']} notification of {minute(failure['at'])} failed:")
        yield Line(f"  {failure['error']}")
    if result["failed_deliveries"]:
        yield Line("`agentctx doctor --notify` tries each channel, and names the remedy.")
