"""`sources`: each agent's folders, and what had to be skipped in them."""

import shlex
from collections.abc import Iterator

from agentctx.api import sources as api
from agentctx.api.sources import Checked, CheckedAgent, Difference, Sampled, Sources
from agentctx.core.agents import AGENTS
from agentctx.core.formats import minute, plural, some
from agentctx.views.blocks import Block, Command, Gap, Heading, Line, Note, Paragraph, Table

SHOWN = 10  # Differences.


def sources(result: Sources) -> Iterator[Block]:
    rows = [
        [root["agent"], root["path"], f"{root['transcripts']:,}", f"{root['bytes'] / 1e6:,.1f}"]
        if root["exists"]
        else [root["agent"], root["path"], "absent", ""]
        for root in sorted(result["roots"], key=lambda root: not root["exists"])
    ]
    yield Table(["Agent", "Place", "Files", "MB"], rows, align="<<>>", flexible=1)
    yield Gap()
    yield Line(f"Store:    {result['store']}")
    yield Line(f"Settings: {result['settings']}")
    yield from (Note(each["note"]) for each in result["not_recorded"])
    skipped = result["skipped"]
    if skipped["files"]:
        yield Heading(f"Skipped: {reasons(skipped['reasons'])}")
    for file in skipped["files"]:
        yield Line(file["path"])
        yield Paragraph(file["error"] or reasons(file["reasons"]), indent=2)
    if more := skipped["file_count"] - len(skipped["files"]):
        yield Paragraph(f"... and {more:,} more files.")


def check(result: Checked) -> Iterator[Block]:
    for each in result["agents"]:
        if each["transcripts"]:
            yield Paragraph(f"{AGENTS[each['agent']].title}: {_verdict(each)}")
    if unused := [AGENTS[a["agent"]].title for a in result["agents"] if not a["transcripts"]]:
        yield Note(f"No transcripts: {', '.join(unused)}.")
    if not (found := result["differences"]):
        return
    yield Heading("Where they differ")
    for one in found[:SHOWN]:
        yield Line(f"{minute(one['at'])}  {one['agent']}  {one['session']}")
        yield Paragraph(f"We count {'; '.join(map(_gap, one['gaps']))}.", indent=2)
    if len(found) > SHOWN:
        yield Paragraph(f"... and {len(found) - SHOWN:,} more, which --json lists.")
    yield Gap()
    yield Paragraph(
        "Either the agent has changed its format, or a file of the session was deleted before we "
        "read it. Upgrade agentctx, which then reads the transcripts again. If that does not "
        "help, report it with a sample, which has none of your text:"
    )
    yield Command(f"agentctx sources --sample {shlex.quote(found[0]['session'])} --out sample.zip")


def sample(result: Sampled) -> Iterator[Block]:
    yield Paragraph(
        f"Wrote {plural(len(result['files']), 'file')} to {result['out']}, laid out as a home "
        "folder. Counts, sizes, times and the names of public models are kept. Text, paths, names "
        "and ids are replaced."
    )


def miscount(found: list[Difference]) -> str:
    """Return the sentence by which the doctor and the digest tell of differences."""
    titles = some(dict.fromkeys(AGENTS[each["agent"]].title for each in found))
    sessions = plural(len(found), "recent session")
    return f"Our count differs from the agent's own totals in {sessions} of {titles}."


def _gap(gap: api.Gap) -> str:
    theirs = (
        "which its totals no longer have" if gap["theirs"] is None else f"not {gap['theirs']:,}"
    )
    return f"{gap['kind'].replace('_', ' ')} {gap['ours']:,}, {theirs}"


def _verdict(agent: CheckedAgent) -> str:
    if agent["basis"] is None:
        return "not checked, as it writes no totals."
    if not agent["compared"]:
        return f"nothing to check. We compare with {agent['basis']}."
    outcome = f"{agent['differing']:,} DIFFER" if agent["differing"] else "all agree"
    return f"{agent['compared']:,} checked, {outcome}. We compare with {agent['basis']}."


def reasons(counts: dict[str, int]) -> str:
    """Return the most frequent reasons for skipping, each with its count."""
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    more = [f"{len(ranked) - 4} other kinds"] if len(ranked) > 4 else []
    return ", ".join([*(f"{reason} ({count:,})" for reason, count in ranked[:4]), *more])
