"""`improve`: each round's outcome, and the policy that came of them."""

import shlex
from collections.abc import Iterator

from agentctx.api.improve import Improved, Replayed, Search
from agentctx.api.rig import Outlook
from agentctx.core.formats import count, percent
from agentctx.views.blocks import Block, Command, Gap, Heading, Line, Note, Paragraph, Table
from agentctx.views.rig import outlook


def planned(plan: Outlook) -> list[Block]:
    return [Line(f"At most {line.text} Nothing was run.") for line in outlook(plan)]


def improved(result: Improved) -> Iterator[Block]:
    yield Heading(f"{result['training']:,} tasks in training, {result['held_out']:,} held out")
    yield from _search(result, [])


def replayed(result: Replayed) -> Iterator[Block]:
    yield Heading(f"{result['training']:,} reads in training, {result['held_out']:,} held out")
    if not result["enough"]:
        wider = "Try --days 0, or come" if result["days"] else "Come"
        yield Paragraph(
            f"Only {result['edited']} of Claude Code's whole-file reads were followed by an "
            f"edit, which is too few to judge by. {wider} back later."
        )
        return
    labels = "Whole files", "At the start", "At the end"
    covers = zip(labels, (result["whole"], result["start"], result["best"]), strict=True)
    rows = [[label, count(each["characters"]), percent(each["covered"])] for label, each in covers]
    table = Table(["Policy", "Characters", f"Edits in view, of {result['edited']}"], rows)
    caveat = Note(
        "This is a proxy: it shows that the edited lines would have been in view, not that an "
        "agent would have succeeded. `agentctx rig` can show that."
    )
    yield from _search(result, [table, Gap(), caveat])


def _search(result: Search, figures: list[Block]) -> Iterator[Block]:
    for number, each in enumerate(result["rounds"], 1):
        outcome = "accepted" if each["accepted"] else "rejected"
        yield Paragraph(f"{each['change']}: {outcome}, as {each['reason']}.", lead=f"{number}. ")
    yield Gap()
    yield from figures
    if result["policy"]:
        yield Line("To use the result:")
        yield Command(f"agentctx policy use {shlex.quote(result['policy'])}")
    elif not result["complete"]:
        yield Line("The search is not finished, and has accepted no policy so far.")
    else:
        yield Line("No policy passed the gate, so yours stands.")
