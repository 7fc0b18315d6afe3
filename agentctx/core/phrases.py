"""The sentences that the terminal, the reports and the digest all use for an audit's result."""

from collections.abc import Mapping
from typing import Any

from agentctx.core.formats import count, decimal, minute, money, percent, plural, spend

Plain = Mapping[str, Any]

DEMO = "DEMO: generated sessions, not yours."
SPLIT = "Totals are measured. How one request's new tokens divide among causes is estimated."


def scope(covered: Plain) -> str:
    if covered["days"]:
        when = f"last {plural(covered['days'], 'day')}"
    elif covered["since"] or covered["until"]:
        when = f"{(covered['since'] or 'the start')[:10]} to {(covered['until'] or 'now')[:10]}"
    else:
        when = "all time"
    return ", ".join(filter(None, [covered["project"] or "all projects", covered["agent"], when]))


def tokens(totals: Plain) -> int:
    return int(sum(totals[name] for name in ("input", "cache_read", "cache_write", "output")))


def headline(totals: Plain, sessions: int | None = None) -> str:
    within = "" if sessions is None else f" in {plural(sessions, 'session')}"
    if not totals["requests"]:
        return f"Usage not recorded{within}"
    return (
        f"{spend(totals).replace('unpriced', 'Unpriced')}{within}: "
        f"{plural(totals['requests'], 'request')}, {count(tokens(totals))} tokens"
    )


def is_priced(totals: Plain) -> bool:
    return bool(totals["requests"] > totals["unpriced_requests"])


def weight(totals: Plain) -> str:
    """The field by which parts are compared: dollars, unless there are none."""
    return "cost_usd" if totals["cost_usd"] else "tokens"


def share(part: Plain, totals: Plain) -> float:
    whole = totals["cost_usd"] or tokens(totals)
    return float(part[weight(totals)] / whole) if whole else 0.0


def cost(usd: float, totals: Plain) -> str:
    return money(usd) if is_priced(totals) else "unpriced"


def largest(line: Plain) -> str:
    """The label of the largest thing within a line of the ledger."""
    labels = []
    while children := line.get("children"):
        line = children[0]
        labels.append(line["label"])
    return str(labels[-1]) if labels and "/" in labels[-1] else ": ".join(labels)


def worth(finding: Plain) -> str:
    if not finding["tokens"]:
        return "cost not recorded"
    amount = (
        money(finding["cost_usd"]) if finding["cost_usd"] else f"{count(finding['tokens'])} tokens"
    )
    return f"{amount} extra" if finding["basis"] == "measured" else f"up to {amount}"


def sample(finding: Plain) -> str:
    return f"{finding['basis']}, from {plural(finding['sample_size'], finding['sample_unit'])}"


def caveats(result: Plain, unmeasured: int) -> list[str]:
    """Return what a reader must know about the totals."""
    notes, totals = [], result["totals"]
    if totals["requests"]:
        notes.append("Costs are API list prices; a subscription is not billed this way.")
    if (result["unlogged_usd"] or 0) >= 0.005:
        notes.append(unlogged(result))
    if learned := result["learned_models"]:
        notes.append(
            f"Not listed yet, so learned from the agent's own cost records: the price of "
            f"{', '.join(learned)}."
        )
    if unmatched := result["unmatched_prices"]:
        notes.append(
            f"No stored request matches {', '.join(unmatched)} under [prices]. "
            "`agentctx usage --by model` has the names."
        )
    if unpriced := totals["unpriced_requests"]:
        notes.append(
            f"Unpriced, so missing from the cost: {plural(unpriced, 'request')} to "
            f"{', '.join(result['unpriced_models'])}. Add prices under [prices] in the settings."
        )
    if unmeasured:
        notes.append(f"Usage is not recorded for {plural(unmeasured, 'session')}.")
    return notes


def unlogged(result: Plain) -> str:
    counts = result["unlogged"]
    parts = [
        text
        for name, text in (
            ("responses", f"the output of {plural(counts['responses'], 'response')}"),
            ("compactions", plural(counts["compactions"], "compaction")),
            (
                "searches",
                f"{counts['searches']:,} web search{'es' if counts['searches'] > 1 else ''}",
            ),
        )
        if counts[name]
    ]
    amount = money(result["unlogged_usd"])
    return f"Not logged, so not in the total: about {amount} for {', '.join(parts)}."


def audit_caveats(result: Plain) -> list[str]:
    return caveats(result, result["metrics"]["unmeasured_sessions"])


def team_coverage(team: Plain) -> str:
    """A team's figures are only as fresh as its machines' pushes."""
    machines = team["machines"]
    if not machines:
        return f"Nothing has been pushed to {team['server']} yet. Run `agentctx team push`."
    times = [each["pushed_at"] for each in machines]
    said = [f"From {plural(len(machines), 'machine')} on {team['server']}."]
    if all(times):
        said.append(f"Each has pushed since {minute(min(times))}.")
    else:
        said.append(f"{times.count(None)} of them did not finish a first push.")
    if partial := team.get("partial_sessions"):
        said.append(f"The figures of {plural(partial, 'session')} are scaled to the part counted.")
    return " ".join(said)


def metric_rows(m: Plain, totals: Plain) -> list[tuple[str, str, str]]:
    """Each metric's name, value and a remark."""
    ratio, startup, growth = m["read_to_edit_ratio"], m["startup_context"], m["context_growth"]
    band = "" if ratio is None else "good" if ratio < 2 else "normal" if ratio < 5 else "high"
    sampled = plural(m["measured_edit_sessions"], "edit session")
    measured = m["measured_sessions"]
    return [
        (
            "Sessions",
            f"{m['sessions']:,}",
            f"{measured:,} measured, {m['unmeasured_sessions']} not",
        ),
        ("Startup context", "n/a" if startup is None else count(startup), "tokens, on average"),
        ("Reads before first edit", decimal(m["reads_before_first_edit"]), "a session"),
        ("Edits per session", decimal(m["edits_per_session"]), ""),
        ("Read-to-edit ratio", decimal(ratio), band),
        (
            "Pre-edit share",
            percent(m["pre_edit_share"]),
            sampled + (", preliminary" if m["pre_edit_preliminary"] else ""),
        ),
        (
            "Repeated files",
            "n/a" if m["repeated_files"] is None else f"{m['repeated_files']:,}",
            "read in two or more sessions",
        ),
        ("Redundant reads", f"{m['redundant_reads']:,}", f"of {m['main_thread_reads']:,}"),
        (
            "Carried results",
            count(m["carried_tokens"]) if measured else "n/a",
            f"tokens, from {plural(m['oversized_results'], 'oversized result')}",
        ),
        (
            "Failed calls",
            f"{m['failed_calls']:,}" if measured or m["failed_calls"] else "n/a",
            f"{m['retries']:,} of them retries",
        ),
        ("Edit churn", decimal(m["edit_churn"]), "further edits to a file, a session"),
        (
            "Context growth",
            "n/a" if growth is None else f"{growth:.1f}x",
            "peak over first request",
        ),
        (
            "Cache engagement",
            f"{m['cache_engaged_sessions']:,}/{measured:,}" if measured else "n/a",
            f"sessions; {m['cache_blind_sessions']:,} cache-blind",
        ),
        (
            "Cache breaks",
            f"{m['cache_breaks']:,}" if measured else "n/a",
            f"{money(m['cache_break_extra_usd'])} extra" if is_priced(totals) else "",
        ),
    ]


def nothing_here(elsewhere: Plain) -> str:
    for count_of, flags in (
        ("at_other_times", "--days 0"),
        ("in_all_projects", "--all"),
        ("in_all", "--all --days 0"),
    ):
        if sessions := elsewhere[count_of]:
            return f"No sessions. `{flags}` would cover {plural(sessions, 'session')}."
    return "No sessions."
