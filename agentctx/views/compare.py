"""`audit --compare`: two groups of sessions side by side."""

from collections.abc import Callable, Iterator

from agentctx.api.compare import Comparison, Difference
from agentctx.core.formats import count, decimal, money, percent
from agentctx.views.blocks import Block, Gap, Note, Paragraph, Table, Title
from agentctx.views.totals import headline

_ROWS: dict[str, tuple[str, Callable[[float], str]]] = {
    "cost_usd": ("Cost", money),
    "requests": ("Requests", count),
    "effective_tokens": ("Effective tokens", count),
    "startup_context": ("Startup context", count),
    "pre_edit_share": ("Pre-edit share", percent),
    "reads_before_first_edit": ("Reads before edit", decimal),
    "edits": ("Edits", decimal),
    "redundant_reads": ("Redundant reads", decimal),
    "carried_tokens": ("Carried tokens", count),
    "failed_calls": ("Failed calls", decimal),
    "cache_breaks": ("Cache breaks", decimal),
}


def compare(result: Comparison) -> Iterator[Block]:
    is_bounded = result["scope"]["since"] and result["kind"] != "period"  # It has its own bounds.
    none = "No sessions; `--days 0` looks at all time." if is_bounded else "No sessions."
    for side, group in ("A", result["a"]), ("B", result["b"]):
        spent = headline(group["totals"], group["sessions"])
        yield Title(f"{side}: {result['kind']} {group['label']}")
        yield Paragraph(spent if group["sessions"] else none, indent=3)
    yield Gap()
    header = ["Per session", "A mean ± sd", "n", "B mean ± sd", "n", "B - A", "B is"]
    yield Table(header, list(map(_cells, result["rows"])), align="<>>>>><")
    yield Gap()
    yield Note(
        "A difference is called lower or higher when its 95% interval excludes zero, with at least "
        "five sessions a side. The tasks differed too, so it does not show a cause."
    )


def _cells(row: Difference) -> list[str]:
    label, show = _ROWS[row["metric"]]
    cells = [label]
    for side in (row["a"], row["b"]):
        spread = "" if side["sd"] is None else f" ± {show(side['sd'])}"
        cells += ["n/a" if side["mean"] is None else show(side["mean"]) + spread, str(side["n"])]
    change = row["difference"]
    signed = "n/a" if change is None else ("-" if change < 0 else "+") + show(abs(change))
    return [*cells, signed, row["verdict"]]
