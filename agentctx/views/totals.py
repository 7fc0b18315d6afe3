"""The words for totals and what qualifies them, which many views share."""

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from agentctx.api.base import BesideTotals, Coverage, Qualified, Unlogged
from agentctx.core.formats import count, minute, money, plural, spend
from agentctx.core.totals import PlainTotals

if TYPE_CHECKING:
    from agentctx.api.sessions import Turn


def tokens(totals: PlainTotals) -> int:
    return totals["input"] + totals["cache_read"] + totals["cache_write"] + totals["output"]


def is_priced(totals: PlainTotals) -> bool:
    return totals["requests"] > totals["unpriced_requests"]


def cost(usd: float, totals: PlainTotals) -> str:
    """Return the cost of a part of the totals."""
    return money(usd) if is_priced(totals) else "unpriced"


def sums(totals: PlainTotals) -> list[str]:
    """Return the cells for requests, tokens and cost."""
    return [f"{totals['requests']:,}", count(tokens(totals)), spend(totals)]


def incomplete(result: BesideTotals) -> set[str]:
    """Return the classes of tokens that some agent in the totals does not record in full."""
    return {name for each in result["not_recorded"] for name in each["classes"]}


def token_classes(usage: "PlainTotals | Turn", lacking: Container[str]) -> list[str]:
    """Return the cells for the four classes. One that is `lacking` is a lower bound, or unknown."""
    counts = {
        "input": usage["input"],
        "cache_read": usage["cache_read"],
        "cache_write": usage["cache_write"],
        "output": usage["output"],
    }
    return [
        count(number) if name not in lacking else f"{count(number)}+" if number else "n/a"
        for name, number in counts.items()
    ]


def headline(totals: PlainTotals, sessions: int | None = None) -> str:
    within = "" if sessions is None else f" in {plural(sessions, 'session')}"
    if not totals["requests"]:
        return f"Usage not recorded{within}"
    used = f"{plural(totals['requests'], 'request')}, {count(tokens(totals))} tokens"
    return f"{spend(totals).capitalize()}{within}: {used}"


def caveats(result: Qualified, unmeasured: int) -> Iterator[str]:
    """Yield what a reader must know about the totals."""
    totals = result["totals"]
    if totals["requests"]:
        yield "Costs are API list prices; a subscription is not billed this way."
    if (usd := result["unlogged_usd"] or 0) >= 0.005 and result["unlogged"]:
        parts = ", ".join(_unlogged(result["unlogged"]))
        yield f"Not logged, so not in the total: about {money(usd)} for {parts}."
    yield from (each["note"] for each in result["not_recorded"])
    if learned := result["learned_models"]:
        yield (
            "Not listed yet, so learned from the agent's own cost records: the price of "
            f"{', '.join(learned)}."
        )
    if unmatched := result["unmatched_prices"]:
        yield (
            f"No stored request matches {', '.join(unmatched)} under [prices]. "
            "`agentctx usage --by model` has the names."
        )
    if unpriced := totals["unpriced_requests"]:
        yield (
            f"Unpriced, so missing from the cost: {plural(unpriced, 'request')} to "
            f"{', '.join(result['unpriced_models'])}. Add prices under [prices] in the settings."
        )
    if unmeasured:
        yield f"Usage is not recorded for {plural(unmeasured, 'session')}."


def team_coverage(team: Coverage) -> str:
    """Return how fresh a team's figures are, which is only as fresh as its machines' pushes."""
    machines = team["machines"]
    if not machines:
        return f"Nothing has been pushed to {team['server']} yet. Run `agentctx team push`."
    times = [time for each in machines if (time := each["pushed_at"])]
    said = [f"From {plural(len(machines), 'machine')} on {team['server']}."]
    if unfinished := len(machines) - len(times):
        said.append(f"{unfinished} of them did not finish a first push.")
    else:
        said.append(f"Each has pushed since {minute(min(times))}.")
    if partial := team.get("partial_sessions"):
        said.append(f"The figures of {plural(partial, 'session')} are scaled to the part counted.")
    return " ".join(said)


def _unlogged(counts: Unlogged) -> Iterator[str]:
    if counts["responses"]:
        yield f"the output of {plural(counts['responses'], 'response')}"
    if counts["compactions"]:
        yield plural(counts["compactions"], "compaction")
    if searches := counts["searches"]:
        yield f"{searches:,} web search{'es' if searches > 1 else ''}"
