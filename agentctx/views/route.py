"""`route`: what became of the blocks, and where the bundle is."""

from collections.abc import Iterator

from agentctx.api.route import RoutePlan
from agentctx.core.formats import plural
from agentctx.core.text import shown
from agentctx.views.blocks import Block, Line


def route(result: RoutePlan) -> Iterator[Block]:
    totals = result["totals"]
    if "checks" in result:
        yield Line(f"Self-check: {'PASS' if result['passed'] else 'FAIL'}")
        for name, held in result["checks"].items():
            yield Line(f"  {'ok    ' if held else 'FAILED'} {name.replace('_', ' ')}")
    yield Line(
        f"{totals['original_tokens']:,} tokens become {totals['routed_tokens']:,}: "
        f"{totals['estimated_reduction_percent']}% fewer, estimated from what would be sent."
    )
    yield Line("Blocks: " + ", ".join(f"{n:,} {lane}" for lane, n in totals["lanes"].items()))
    yield Line(f"{plural(totals['exact_anchor_count'], 'exact value')} taken out and kept as text.")
    if set(totals["lanes"]) == {"exact"}:
        yield Line("Only what is old can shrink: see `age_turns`, --recent-turns, and each reason.")
    if totals["images"]:
        yield Line(f"Send {plural(totals['images'], 'image')} with routed.txt, or add --no-images.")
    yield Line(f"Bundle: {shown(result['out'])} (private, as it holds the conversation)")
