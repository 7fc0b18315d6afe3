"""`audit`: what was spent, on what, and the three best things to change."""

from collections.abc import Iterator

from agentctx.api.audit import Audit, Explained, FirstAudit, LatestHistory, TeamAudit
from agentctx.core.formats import count, decimal, money, percent, plural
from agentctx.views import advice, ledger
from agentctx.views.blocks import Block, Gap, Heading, Note, Paragraph, Table, Title
from agentctx.views.scope import no_sessions, scope
from agentctx.views.totals import headline, is_priced, team_coverage


def audit(result: Audit, with_metrics: bool = True) -> Iterator[Block]:
    yield title(result)
    yield from overview(result, "with --report", with_metrics=with_metrics)
    if result["metrics"]["sessions"] and with_metrics:
        yield Note("Look closer with --layer NAME, --session last or --report report.html.")
    yield from advice.plan(result)


def or_latest(result: FirstAudit, with_metrics: bool = True) -> Iterator[Block]:
    """Yield the audit or, if it is empty, that of the latest history."""
    if latest := result.get("latest"):
        why = instead(latest, asked_for_all=result["scope"]["project"] is None)
        yield Paragraph(f"{why} {_more(result)}".strip(), "warning")
        yield Gap()
    yield from audit(latest["audit"] if latest else result, with_metrics)


def instead(latest: LatestHistory, asked_for_all: bool) -> str:
    """Return why other history is shown than the last 30 days of this project."""
    if not latest["since"]:
        return "This folder has no sessions, so this is the latest history of all projects."
    shown = f"the 30 days up to {latest['last_day']}"
    if latest["all_projects"] and not asked_for_all:
        return (
            f"This folder has no sessions, so this is the latest history of all projects: {shown}."
        )
    return f"The last 30 days have no sessions, so this is the latest history: {shown}."


def _more(result: FirstAudit) -> str:
    latest, counts = result["latest"], result["sessions_elsewhere"]
    flags, sessions = "--days 0", counts["at_other_times"]
    if latest["all_projects"]:
        flags, sessions = "--all --days 0", counts["in_all"]
    is_more = sessions > latest["audit"]["metrics"]["sessions"]
    return f"`{flags}` covers all {plural(sessions, 'session')}." if is_more else ""


def title(result: Audit) -> Title:
    return Title(f"Audit: {scope(result['scope'])}")


def team_audit(result: TeamAudit) -> Iterator[Block]:
    yield Title(f"Team audit: {scope(result['scope'])}")
    yield from overview(result, "with --json")
    if result["metrics"]["sessions"]:
        yield Note(team_coverage(result["team"]))


def overview(
    result: Audit, in_full: str, short: bool = True, with_metrics: bool = True
) -> Iterator[Block]:
    """Yield the audit below its title. `in_full` says where all the findings are."""
    if "sessions_elsewhere" in result:
        yield Paragraph(no_sessions(result["sessions_elsewhere"]))
        return
    yield Paragraph(headline(result["totals"], result["metrics"]["sessions"]))
    if result["ledger"]:
        yield Gap()
        yield ledger.table(result, short)
        yield from ledger.carrying(result)
    yield from advice.top(result, in_full)
    if with_metrics:
        yield from metrics(result)
    yield Gap()
    yield from ledger.notes(result)
    if any(each["saving_usd"] for each in result["findings"]):
        yield Note(advice.REPLAYED)


def metrics(result: Explained) -> Iterator[Block]:
    yield Heading("Metrics")
    yield Table((), list(_metric_rows(result)), align="<><", flexible=2)


def _metric_rows(result: Explained) -> Iterator[tuple[str, str, str]]:
    """Yield each metric's name, its value and a remark."""
    m = result["metrics"]
    measured, startup, growth = m["measured_sessions"], m["startup_context"], m["context_growth"]
    yield "Sessions", f"{m['sessions']:,}", f"{measured:,} measured, {m['unmeasured_sessions']} not"
    yield "Startup context", "n/a" if startup is None else count(startup), "tokens, on average"
    yield "Reads before first edit", decimal(m["reads_before_first_edit"]), "a session"
    yield "Edits per session", decimal(m["edits_per_session"]), ""
    ratio = m["read_to_edit_ratio"]
    band = "" if ratio is None else "good" if ratio < 2 else "normal" if ratio < 5 else "high"
    yield "Read-to-edit ratio", decimal(ratio), band
    sample = plural(m["measured_edit_sessions"], "edit session")
    sample += ", preliminary" if m["pre_edit_preliminary"] else ""
    yield "Pre-edit share", percent(m["pre_edit_share"]), sample
    repeated = "n/a" if m["repeated_files"] is None else f"{m['repeated_files']:,}"
    yield "Repeated files", repeated, "read in two or more sessions"
    yield "Redundant reads", f"{m['redundant_reads']:,}", f"of {m['main_thread_reads']:,}"
    oversized = f"tokens, from {plural(m['oversized_results'], 'oversized result')}"
    yield "Carried results", count(m["carried_tokens"]) if measured else "n/a", oversized
    failed = f"{m['failed_calls']:,}" if measured or m["failed_calls"] else "n/a"
    yield "Failed calls", failed, f"{m['retries']:,} of them retries"
    yield "Edit churn", decimal(m["edit_churn"]), "further edits to a file, a session"
    yield "Context growth", "n/a" if growth is None else f"{growth:.1f}x", "peak over first request"
    engaged = f"{m['cache_engaged_sessions']:,}/{measured:,}" if measured else "n/a"
    yield "Cache engagement", engaged, f"sessions; {m['cache_blind_sessions']:,} cache-blind"
    extra = f"{money(m['cache_break_extra_usd'])} extra" if is_priced(result["totals"]) else ""
    yield "Cache breaks", f"{m['cache_breaks']:,}" if measured else "n/a", extra
