"""The page that explains a routing plan."""

from agentctx.core.formats import count
from agentctx.router.plan import Plan, Routed
from agentctx.views.render.markup import Html, page, table, tag

_SHOWN = 3000  # Characters of what is sent for a block.
_LARGEST = 200  # Blocks that can be opened.


def html(plan: Plan) -> str:
    described = plan.to_dict()
    totals = described["totals"]
    tiles = {
        "tokens, whole": count(totals["original_tokens"]),
        "tokens, routed": count(totals["routed_tokens"]),
        "smaller": f"{totals['estimated_reduction_percent']}%",
        "exact values taken out": count(totals["exact_anchor_count"]),
    }
    lanes = [
        _figures(lane, [each for each in plan.blocks if each.lane == lane])
        for lane in totals["lanes"]
    ]
    opened = {e.number for e in sorted(plan.blocks, key=lambda e: -e.original_tokens)[:_LARGEST]}
    blocks = [_row(each, each.number in opened) for each in plan.blocks]
    return page(
        "Routing plan",
        [
            tag("header", tag("h1", "Routing plan"), tag("p", "What the next request would carry")),
            tag(
                "div",
                (tag("div", tag("strong", v), tag("span", name)) for name, v in tiles.items()),
                class_="tiles",
            ),
            tag("p", described["disclaimer"], class_="note"),
            tag("h2", "Lanes"),
            table(["Lane", "Blocks", "Whole", "Routed"], lanes, "<>>>"),
            tag("h2", "Blocks"),
            table(["Block", "Role", "Lane", "Whole", "Routed", "Why"], blocks, "<<<>><"),
        ],
    )


def _figures(lane: str, blocks: list[Routed]) -> list[str]:
    sizes = sum(e.original_tokens for e in blocks), sum(e.routed_tokens for e in blocks)
    return [lane, *(f"{number:,}" for number in (len(blocks), *sizes))]


def _row(each: Routed, opens: bool) -> list[str]:
    why = _details(each) if opens else each.reason
    sizes = f"{each.original_tokens:,}", f"{each.routed_tokens:,}"
    return [each.block.id[:40], each.block.role, each.lane, *sizes, why]


def _details(each: Routed) -> Html:
    lines = each.text[:_SHOWN].split("\n") + ["… routed.txt has the rest."] * (
        len(each.text) > _SHOWN
    )
    links = (tag("div", tag("a", name, href=name)) for name in each.page_files)
    sent = (tag("div", tag("code", line)) for line in lines)
    return tag("details", tag("summary", each.reason), links, sent)
