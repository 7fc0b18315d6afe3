"""The digest: twenty seconds of reading, on the terminal, in a document or in a notification."""

from collections.abc import Iterator

from agentctx.api.digest import CurrentDigest, Digest, DigestFiles
from agentctx.core.formats import count, percent, plural, session_name, spend
from agentctx.core.totals import PlainTotals
from agentctx.views import advice, follow_up, limits, sources
from agentctx.views.blocks import Block, Card, Gap, Heading, Line, Note, Paragraph, Table, Title
from agentctx.views.totals import caveats, tokens

RECENT = 3  # Saved digests that are named after the current one.
CONTEXTS = "Context that needs attention"


def digest(result: CurrentDigest) -> Iterator[Block]:
    yield from summary(result, document=False)
    if result["past"]:
        yield from saved(result["past"][:RECENT])
    if more := result["past"][RECENT:]:
        yield Note(f"... and {len(more)} more, which --list shows.")


def saved(files: list[DigestFiles]) -> Iterator[Block]:
    yield Line("Saved digests, each also as .html:" if files else "No digest has been saved yet.")
    yield from (Line(f"  {each['markdown']}") for each in files)


def summary(made: Digest, document: bool = True) -> Iterator[Block]:
    """Yield the digest. A document has room for headings, and for the top finding in full."""
    days = made["scope"]["days"]
    yield Title(f"Token digest for {_span(days) if days else 'all time'} to {made['made_at'][:10]}")
    fixes = list(follow_up.follow_ups(made))
    if fixes and document:
        yield Heading("Fixes")
    yield from fixes
    if fixes:
        yield Heading("Spend") if document else Gap()
    yield Paragraph(_trend(made))
    yield from map(Paragraph, _miscounts(made))
    if made["projects"]:
        yield Gap()
        yield _projects(made)
    if made["sessions"]:
        yield Gap()
        yield _sessions(made)
    if made["limits"]:
        yield Heading("Limits") if document else Gap()
        yield from limits.for_digest(made["limits"])
    yield from _top_fix(made, short=not document)
    yield from advice.plan(made)
    if problems := context_problems(made):
        yield Heading(CONTEXTS)
        yield from (Paragraph(problem, lead="- ") for problem in problems)
    yield Gap()
    yield from map(Note, caveats(made, made["metrics"]["unmeasured_sessions"]))


def notification(made: Digest) -> tuple[str, str]:
    """Return its title and its text."""
    lines = [follow_up.follow_up(each).heading() for each in made["follow_ups"][:1]]
    lines += [
        _trend(made),
        *_miscounts(made),
        *(limits.news(made["limits"])[:1] if made["limits"] else ()),
    ]
    lines += [card.heading() for card in _top_fix(made)]
    if problems := context_problems(made):
        lines.append(f"{CONTEXTS}: {plural(len(problems), 'project')}.")
    more = f"More: agentctx digest, or agentctx {' '.join(opening(made['scope']['days'] or 0))}"
    return "agentctx: your token digest", "\n".join([*lines, more])


def opening(days: int) -> list[str]:
    """Return the arguments that open the report on a digest's period."""
    return ["audit", "--all", "--days", str(days), "--open"]


def context_problems(made: Digest) -> list[str]:
    troubled = (each for each in made["contexts"] if each["problems"])
    return [f"{each['root']}: {' '.join(each['problems'])}" for each in troubled]


def _miscounts(made: Digest) -> list[str]:
    found = made["miscounts"]
    return [f"{sources.miscount(found)} See `agentctx sources --check`."] if found else []


def _top_fix(made: Digest, short: bool = True) -> list[Card]:
    return [advice.card(finding, "Top fix: ", short) for finding in made["findings"][:1]]


def _span(days: int) -> str:
    return "the week" if days == 7 else f"the {plural(days, 'day')}"


def _trend(made: Digest) -> str:
    totals, before, days = made["totals"], made["previous"], made["scope"]["days"]
    if not made["metrics"]["sessions"]:
        return "No sessions."
    sessions = plural(made["metrics"]["sessions"], "session")
    if not totals["requests"]:
        return f"{sessions}, with no usage recorded."
    priced = _compare_by_cost(totals, before or totals)
    amount = spend(totals) if priced else f"{count(tokens(totals))} tokens"
    if not (before and days):
        return f"{amount} in {sessions}."
    if not before["requests"]:
        return f"{amount} in {sessions}; nothing {_span(days)} before."
    base = spend(before) if priced else count(tokens(before))
    return f"{amount} in {sessions}, {_change(totals, before)} on {_span(days)} before ({base})."


def _projects(made: Digest) -> Table:
    rows = []
    for each in made["projects"]:
        change = _change(each, each["previous"]) if made["previous"] else ""
        rows.append([each["key"], spend(each), change, count(tokens(each))])
    return Table(["Top projects", "Cost", "Change", "Tokens"], rows)


def _sessions(made: Digest) -> Table:
    # In a saved digest, `forget` looks for the project, and `store/titles.py` for the heading.
    rows = [
        [session_name(each["key"], each["title"], 44), each["project"], spend(each)]
        for each in made["sessions"]
    ]
    return Table(["Top sessions", "Project", "Cost"], rows, align="<<>", flexible=1)


def _compare_by_cost(*periods: PlainTotals) -> bool:
    """Return whether the periods compare in dollars, as they do only where few are missing."""
    return all(
        each["cost_usd"] and each["unpriced_requests"] < each["requests"] / 20
        for each in periods
        if each["requests"]
    )


def _change(now: PlainTotals, before: PlainTotals) -> str:
    if not before["requests"]:
        return "new"
    if _compare_by_cost(now, before):
        change = now["cost_usd"] / before["cost_usd"] - 1
    else:
        change = tokens(now) / tokens(before) - 1
    if abs(change) < 0.005:
        return "level"
    return f"{'up' if change > 0 else 'down'} {percent(abs(change))}"
