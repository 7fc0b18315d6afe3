"""The page that explains a routing plan. It quotes each block, which the plan's JSON does not."""

from collections.abc import Iterator

from agentctx.core.formats import count
from agentctx.router.plan import Plan, Routed, sizes
from agentctx.views.blocks import Block, Heading, Note, Table, Tiles, Title
from agentctx.views.render.html import render
from agentctx.views.render.markup import Html, tag

_SHOWN = 3000  # Characters of what is sent for a block.
_LARGEST = 200  # Blocks that can be opened.


def html(plan: Plan) -> str:
    return render(_page(plan))


def _page(plan: Plan) -> Iterator[Block]:
    described = plan.to_dict()
    totals = described["totals"]
    yield Title("Routing plan: What the next request would carry")
    yield Tiles(
        [
            (count(totals["original_tokens"]), "tokens, whole"),
            (count(totals["routed_tokens"]), "tokens, routed"),
            (f"{totals['estimated_reduction_percent']}%", "smaller"),
            (count(totals["exact_anchor_count"]), "exact values taken out"),
        ]
    )
    yield Note(described["disclaimer"])
    yield Heading("Lanes")
    lanes = [
        [lane, f"{number:,}", *_tokens([each for each in plan.blocks if each.lane == lane])]
        for lane, number in totals["lanes"].items()
    ]
    yield Table(["Lane", "Blocks", "Whole", "Routed"], lanes)
    yield Heading("Blocks")
    opened = {e.number for e in sorted(plan.blocks, key=lambda e: -e.original_tokens)[:_LARGEST]}
    rows = [_row(each, each.number in opened) for each in plan.blocks]
    yield Table(["Block", "Role", "Lane", "Whole", "Routed", "Why"], rows, align="<<<>><")


def _tokens(blocks: list[Routed]) -> list[str]:
    total = sizes(blocks)
    return [f"{total['original_tokens']:,}", f"{total['routed_tokens']:,}"]


def _row(each: Routed, opens: bool) -> list[str]:
    why = _details(each) if opens else each.reason
    return [each.block.id[:40], each.block.role, each.lane, *_tokens([each]), why]


def _details(each: Routed) -> Html:
    lines = each.text[:_SHOWN].split("\n")
    if len(each.text) > _SHOWN:
        lines.append("… routed.txt has the rest.")
    links = (tag("div", tag("a", name, href=name)) for name in each.page_files)
    sent = (tag("div", tag("code", line)) for line in lines)
    return tag("details", tag("summary", each.reason), links, sent)
