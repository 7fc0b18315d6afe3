"""Commits and pull requests with their cost, and the audit of one of them."""

from collections.abc import Iterator, Sequence
from typing import cast

from agentctx.api.commits import Basis, CommitRow, PullRow, WorkAudit
from agentctx.api.usage import REST, Fate, FateRow, Usage
from agentctx.core.formats import count, minute, money, percent, plural, session_name, spend
from agentctx.core.totals import PlainTotals
from agentctx.views import ledger
from agentctx.views.blocks import Block, Gap, Heading, Note, Paragraph, Table, Title
from agentctx.views.scope import DEMO, scope
from agentctx.views.totals import caveats, cost, headline, sums, tokens

FATES: dict[Fate, str] = {
    "kept": "Reached a commit",
    "reverted": "Committed, then reverted",
    "dropped": "Committed, but on no branch now",
    "uncommitted": "Edits that reached no commit",
    "no_edits": "No edit followed: questions, reviews",
    "no_repository": "Not in a git repository",
}
BASES: dict[Basis, str] = {
    "id": "git printed the commit's id in the session",
    "time": "it was made while the session ran `git commit`",
    "edits": "it took files that the session had edited",
    "nearby": "a guess, as the session had just worked on its files",
}
SPLIT = "Which commit a request served is estimated, from the edits and commits that followed it."
LISTED = 30  # Commits or sessions in an audit.


def usage(result: Usage) -> Iterator[Block]:
    totals, is_commits = result["totals"], result["by"] == "commit"
    commits = cast(list[CommitRow], result["rows"] if is_commits else [])
    yield table(result)
    yield Gap()
    yield fate_table(result["fates"], totals)
    yield Gap()
    yield from link_notes(commits) if commits else [Note(SPLIT)]
    yield Note(f"Look closer with `agentctx audit --{result['by']} {'ID' if commits else 'N'}`.")


def table(result: Usage) -> Table:
    if result["by"] == "commit":
        return by_commit(cast(list[CommitRow], result["rows"]), result["totals"])
    return by_pull(cast(list[PullRow], result["rows"]), result["totals"])


def by_commit(rows: Sequence[CommitRow], totals: PlainTotals) -> Table:
    several = _spans_projects(rows)
    cells = [
        [short(row["key"]), (row["at"] or "")[:10], _about(row, several), _link(row), *_spent(row)]
        for row in rows
    ]
    header = ["Commit", "Date", "Subject", "Link", "Requests", "Cost"]
    return Table(header, cells, ["Total", "", "", "", *_sums(totals)], "<<<<>>", 2)


def by_pull(rows: Sequence[PullRow], totals: PlainTotals) -> Table:
    several, cells = _spans_projects(rows), []
    for row in rows:
        if row["key"] == REST:
            cells.append([REST, "", "In no pull request", "", "", *_sums(row)])
            continue
        name = f"{_folder(row['project']) if several else ''}#{row['number']}"
        merged = (row["at"] or "")[:10] if row["merged"] else "not seen"
        counts = (str(len(each)) for each in (row["commits"], row["sessions"]))
        cells.append([name, merged, row["title"] or row["branch"], *counts, *_sums(row)])
    header = ["PR", "Merged", "Title", "Commits", "Sessions", "Requests", "Cost"]
    return Table(header, cells, ["Total", "", "", "", "", *_sums(totals)], "<<<>>>>", 2)


def fate_table(rows: Sequence[FateRow], totals: PlainTotals) -> Table:
    cells = [[FATES[row["key"]], *_sums(row), _share(row, totals)] for row in rows]
    return Table(["What became of it", "Requests", "Cost", "Share"], cells)


def link_notes(rows: Sequence[CommitRow]) -> Iterator[Note]:
    used = {row["basis"] for row in rows}
    if said := [f"`{basis}`: {meaning}" for basis, meaning in BASES.items() if basis in used]:
        yield Note(f"What links rest on. {'. '.join(said)}.")
        yield Note(SPLIT)


def audit(result: WorkAudit) -> Iterator[Block]:
    totals = result["totals"]
    yield Title(_title(result))
    yield Paragraph(scope(result["scope"]), "quiet")
    if not (result["sessions"] or result["commits"]):
        yield Paragraph("No session on this machine is linked to it.")
        return
    yield Paragraph(headline(totals, len(result["sessions"])))
    sessions = [
        [
            session_name(each["id"], each["title"]),
            each["agent"],
            minute(each["started"]),
            *sums(each["totals"]),
        ]
        for each in result["sessions"]
    ]
    header = ["Session", "Agent", "Started", "Requests", "Tokens", "Cost"]
    yield Gap()
    yield from _at_most(Table(header, sessions, align="<<<>>>"), "session")
    yield from _commits(result, result["commits"])
    if result["ledger"]:
        yield Gap()
        yield ledger.table(result, short=True)
        yield from ledger.carrying(result)
    yield Gap()
    yield from _left_out(result)
    yield from link_notes(result["commits"])
    yield from ledger.notes(result)


def report(result: WorkAudit) -> Iterator[Block]:
    """Yield the audit for others to read: it has no path, command, session or discarded commit."""
    totals = result["totals"]
    yield Heading(f"Agent cost of {_name(result)}")
    if result.get("demo"):
        yield Paragraph(DEMO, "bad")
    if not (result["sessions"] or result["commits"]):
        yield Paragraph("No agent session is linked to it.")
        return
    yield Paragraph(headline(totals, len(result["sessions"])), "strong")
    yield from _commits(result, [row for row in result["commits"] if row["state"] != "dropped"])
    if result["ledger"]:
        models = [[_model(each["key"]), *sums(each)] for each in result["models"]]
        yield Table(["Model", "Requests", "Tokens", "Cost"], models)
        causes = [
            [
                *(line["label"], count(line["tokens"]), cost(line["cost_usd"], totals)),
                percent(ledger.share(line, totals)),
            ]
            for line in ledger.shortened(result["ledger"])
            if line["tokens"]
        ]
        yield Table(["Where it went", "Tokens", "Cost", "Share"], causes)
    notes = [*_left_out(result), *link_notes(result["commits"])]
    public = result.copy()
    public["unmatched_prices"] = []
    public["unpriced_models"] = list(map(_model, result["unpriced_models"]))
    public["learned_models"] = list(map(_model, result["learned_models"]))
    said = caveats(public, result["metrics"]["unmeasured_sessions"])
    closing = "Counted by agentctx, from the sessions on one machine."
    yield Note(" ".join([*(note.text for note in notes), *said, closing]))


def short(commit: str) -> str:
    return commit if " " in commit or ".." in commit else commit[:7]


def _model(name: str) -> str:
    """Return a model's name without its path, which in an ARN identifies an account."""
    return name.rpartition("/")[2]


def _commits(result: WorkAudit, rows: list[CommitRow]) -> Iterator[Block]:
    if rows:
        yield Gap()
        yield from _at_most(by_commit(rows, result["totals"])._replace(footer=()), "commit")
    if any(row["key"] != "kept" for row in result["fates"]):
        yield Gap()
        yield fate_table(result["fates"], result["totals"])


def _at_most(table: Table, noun: str) -> Iterator[Block]:
    yield table._replace(rows=table.rows[:LISTED])
    if more := len(table.rows[LISTED:]):
        yield Note(f"... and {plural(more, f'more {noun}')}.")


def _left_out(result: WorkAudit) -> Iterator[Note]:
    if unlinked := result["unlinked_commits"]:
        yield Note(f"No session is linked to {plural(unlinked, 'other commit')} of it.")
    if (usd := result["elsewhere_usd"]) >= 0.005:
        yield Note(f"Its commits took {money(usd)} more, in requests made on other branches.")


def _name(result: WorkAudit) -> str:
    kind, name = result["work"]["kind"], result["work"]["name"]
    if kind == "commit":
        return f"commit{'s' if '..' in name else ''} {short(name).removeprefix('commit ')}"
    return f"pull request #{name}" if kind == "pr" else f"branch {name.removeprefix('branch ')}"


def _title(result: WorkAudit) -> str:
    return ": ".join(filter(None, [f"Audit of {_name(result)}", result["work"]["title"]]))


def _about(row: CommitRow, with_project: bool) -> str:
    if row["key"] == REST:
        return "In no commit"
    state = "" if row["state"] == "kept" else f"[{row['state']}] "
    return state + (f"{_folder(row['project'])}: " if with_project else "") + row["subject"]


def _link(row: CommitRow) -> str:
    others = len(row["sessions"]) - 1
    return (row["basis"] or "") + (f" +{others}" if others > 0 else "")


def _spent(row: CommitRow) -> list[str]:
    if row["counted_in"]:
        return ["", f"in {short(row['counted_in'])}"]
    return _sums(row)


def _sums(totals: PlainTotals) -> list[str]:
    return [f"{totals['requests']:,}", spend(totals)] if totals["requests"] else ["-", "-"]


def _share(part: PlainTotals, totals: PlainTotals) -> str:
    if totals["cost_usd"]:
        return percent(part["cost_usd"] / totals["cost_usd"])
    return percent(tokens(part) / tokens(totals) if tokens(totals) else None)


def _spans_projects(rows: Sequence[CommitRow] | Sequence[PullRow]) -> bool:
    return len({row["project"] for row in rows} - {None}) > 1


def _folder(project: str | None) -> str:
    return (project or "").rpartition("/")[2]
