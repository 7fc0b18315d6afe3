"""Sentences about a repository's context, the same on the terminal and over MCP."""

from agentctx.core.formats import money, plural, shorten
from agentctx.core.phrases import Plain

MOST_OUTDATED = 5
BUDGET_COLUMNS = ["File", "Tokens", "Budget", ""]
DELIVERY_COLUMNS = ["In the context", "Tokens", "Cached", "Uncached"]


def staleness(stale: Plain) -> str:
    behind = f", {plural(stale['commits'], 'structural commit')} behind" if stale["commits"] else ""
    return f"Staleness {stale['score']}/10 ({stale['band']}){behind}."


def budget_rows(health: Plain) -> list[list[str]]:
    return [
        [
            each["file"],
            f"{each['tokens']:,}",
            f"{each['budget']:,}" if each["budget"] else "none",
            "" if each["state"] == "ok" else each["state"],
        ]
        for each in health["budgets"]
    ]


def counting(health: Plain) -> str:
    if all(each["basis"] == "tiktoken" for each in health["budgets"]):
        return "Tokens are counted by tiktoken (o200k_base). Other vendors' counts differ."
    return "Tokens are estimated, as tiktoken's vocabulary is not here. `agentctx init` fetches it."


def knowledge(health: Plain) -> str:
    waiting = health["pending_decisions"]
    pending = f" {waiting} pending: `agentctx decisions` lists them." if waiting else ""
    decisions, gotchas = (plural(health[f"{kind}s"], kind) for kind in ("decision", "gotcha"))
    if learned := health["pending_gotchas"]:
        pending += f" {plural(learned, 'learned gotcha')} pending the user's review"
        pending += ": `agentctx gotchas`."
    return f"{decisions}, {gotchas}.{pending}"


def hooks(health: Plain) -> str:
    """Empty if git will run them all."""
    if not health["enrolled"]:
        return "This clone is not synced by itself. `agentctx init` sets that up."
    absent = ", ".join(hook for hook, runs in health["hooks"].items() if not runs)
    remedy = "`agentctx hook install` mends that; if not, `agentctx doctor` says why."
    return absent and f"Not hooked: {absent}. {remedy}"


def outdated(health: Plain) -> list[str]:
    lines = []
    for each in health["outdated"][:MOST_OUTDATED]:
        entry = each["id"] or f'"{shorten(each["title"], 60)}" in {each["file"]}'
        fate = f"renamed to {each['renamed_to']}" if each["renamed_to"] else "removed"
        lines.append(f"{entry} names {each['name']}, which commit {each['commit'][:7]} {fate}.")
    if more := len(health["outdated"]) - len(lines):
        lines.append(f"`agentctx status --json` has {more} more.")
    return [*lines, "Update or delete such entries."] if lines else []


def delivery_title(result: Plain) -> str:
    return (
        f"Estimated cost of carrying context through {plural(result['requests'], 'request')}, "
        f"at the prices of {result['model']}"
    )


def delivery_rows(result: Plain) -> list[list[str]]:
    return [
        [each["name"], f"{each['tokens']:,}", money(each["cost_usd"]), money(each["uncached_usd"])]
        for each in result["deliveries"]
    ]


DELIVERY_CAVEAT = (
    "These are estimates of cost, not savings: no agent loads a whole repository, and a brief "
    "pays only if it spares other reading. `agentctx audit --compare` shows whether it did."
)
