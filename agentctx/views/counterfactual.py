"""`counterfactual`: the comparison on the terminal, as a page, and as a card to share."""

from collections.abc import Iterator

from agentctx.api.counterfactual import ARMS, Answers, Counterfactual, Recall
from agentctx.core.formats import percent, plural, shorten
from agentctx.views import blocks as b
from agentctx.views.render.html import element
from agentctx.views.render.markup import tag

LABELS = "Whole", "Routed"
MOST_MISSES = 10  # On the terminal. The page has all.
LONGEST = 20_000  # Characters of an answer on the page. Its file has all of it.
SIMULATED = (
    "Simulated: no model was called. The mock repeats what it finds in the text that it is sent, "
    "and its tokens are estimates that nobody billed."
)


def comparison(result: Counterfactual, whole_page: bool = False) -> Iterator[b.Block]:
    yield b.Title(f"Whole against routed context: {result['name']} ({_scope(result)})")
    if result["simulated"]:
        yield b.Paragraph(SIMULATED, "warning")
    whole, routed, basis = _tokens(result)
    size = percent(abs(routed / whole - 1) if whole else None)
    what = f"{'more' if routed > whole else 'fewer'} input tokens ({basis})"
    shared = percent(result["similarity"])
    tiles = [
        (size, what),
        (_recalled(result["routed"]["exact"]), "exact values, routed"),
        (_recalled(result["routed"]["rules"]), "rules, routed"),
        (shared, "of the answers' words are shared"),
    ]
    yield b.Picture([element(b.Tiles(tiles))], [b.Gap()])
    first, second = (_column(result[arm], result["simulated"]) for arm in ARMS)
    yield b.Table(["", *LABELS], [[label, cell, second[label]] for label, cell in first.items()])
    if missed := list(_misses(result)):
        yield b.Heading("Missed")
    for who, text in missed if whole_page else missed[:MOST_MISSES]:
        yield b.Paragraph(text if whole_page else shorten(text, 300), lead=f"{who}: ", quotes=True)
    if len(missed) > MOST_MISSES and not whole_page:
        yield b.Note(f"The report has {len(missed) - MOST_MISSES} more.")
    yield b.Gap()
    yield b.Paragraph(f"Routing sent {size} {what}. The answers share {shared} of their words.")
    yield b.Paragraph(_verdict(result), "strong")
    yield b.Note(" ".join(_caveats(result)))
    if "report" in result:
        yield b.Gap()
        yield b.Line(f"Report: {result['report']}")


def page(result: Counterfactual, task: str, answers: list[str]) -> Iterator[b.Block]:
    yield from comparison(result, whole_page=True)
    yield b.Heading("Answers of the first pair" if result["pairs"] > 1 else "Answers")
    figures = (
        tag("figure", tag("strong", label), element(_quoted(text)))
        for label, text in zip(LABELS, answers, strict=True)
    )
    yield b.Picture([tag("div", figures, class_="columns")])
    yield b.Card("Task", "the last message of both requests", [_quoted(task)])
    hashes = [
        ("Task", result["task_sha256"]),
        *((f"{arm}-request.json", result[arm]["request_sha256"]) for arm in ARMS),
        ("Cache key", result["controls"]["prompt_cache_key_sha256"]),
    ]
    yield b.Heading("SHA-256")
    yield b.Table((), [[name, tag("code", digest)] for name, digest in hashes if digest])
    link = {"href": "routed-artifacts/report.html", "style": "color:var(--accent)"}
    plan = tag("a", "How each block was routed", **link)
    yield b.Picture(
        [tag("footer", plan, ". This page quotes the context, so share only the card.")]
    )


def card(result: Counterfactual) -> tuple[str, int, int, list[str]]:
    """Return the card's title, two sizes and lines. Nothing of the context is in them."""
    whole, routed, basis = _tokens(result)
    exact, rules = _recalled(result["routed"]["exact"]), _recalled(result["routed"]["rules"])
    verdict = f"{_scope(result)}: {result['verdict']['verdict']}"
    lines = [f"Exact values: {exact}. Rules: {rules}.", verdict]
    return f"Whole against routed context ({basis})", whole, routed, lines


def _quoted(text: str) -> b.Verbatim:
    return b.Verbatim(f"{text[:LONGEST]}…" if len(text) > LONGEST else text)


def _scope(result: Counterfactual) -> str:
    return f"{result['model']}, {plural(result['pairs'], 'pair')} of requests"


def _tokens(result: Counterfactual) -> tuple[int, int, str]:
    """Return the input of one request under each arm, and where the figures come from."""
    if (first := result["baseline"]["usage"]) and (second := result["routed"]["usage"]):
        whole, routed = (round(usage["context"] / usage["requests"]) for usage in (first, second))
        return whole, routed, "simulated" if result["simulated"] else "reported"
    return result["plan"]["original_tokens"], result["plan"]["routed_tokens"], "estimated"


def _recalled(recall: Recall) -> str:
    return f"{recall['found']} of {recall['expected']}" if recall["expected"] else "not checked"


def _column(arm: Answers, simulated: bool) -> dict[str, str]:
    """Return one arm's cells by their labels. Tokens and cost are for one request."""
    sent = read = written = output = cost = "not reported"
    if usage := arm["usage"]:
        sums = usage["context"], usage["cache_read"], usage["cache_write"], usage["output"]
        sent, read, written, output = (f"{each / usage['requests']:,.0f}" for each in sums)
        usd = usage["cost_usd"] / usage["requests"]
        cost = "unpriced" if usage["unpriced_requests"] else f"${usd:,.4f}"
    mark = " (simulated)" if simulated else ""
    cells = {
        f"Input tokens{mark}": sent,
        "Of those, read from the cache": "" if simulated else read,
        "Of those, written to the cache": "" if simulated else written,
        f"Output tokens{mark}": output,
        "Cost": "" if simulated else cost,
        f"Latency{mark}": f"{arm['seconds']:.2f} s",
        "Exact values": _recalled(arm["exact"]),
        "Rules": _recalled(arm["rules"]),
        "Valid JSON": {True: "yes", False: "no", None: "not checked"}[arm["json_valid"]],
        "Runs complete": f"{arm['completed']} of {arm['runs']}",
    }
    return {label: cell for label, cell in cells.items() if cell}


def _verdict(result: Counterfactual) -> str:
    found = result["verdict"]
    mark = " (simulated)" if found["simulated"] else ""
    text = f"Verdict on routing{mark}: {found['verdict']}. {found['reason']}"
    if found["runs_needed"] and not found["simulated"]:
        text += f" About {found['runs_needed']} pairs could settle it (--repeats)."
    return text


def _misses(result: Counterfactual) -> Iterator[tuple[str, str]]:
    """Yield whose answer lacked something, and what it lacked."""
    for check in ("exact", "rules"):
        whole, routed = result["baseline"][check]["missed"], result["routed"][check]["missed"]
        yield from (("Routed only", each) for each in routed if each not in whole)
        yield from (("Both" if each in routed else "Whole only", each) for each in whole)


def _caveats(result: Counterfactual) -> Iterator[str]:
    if result["derived"]:
        yield result["derived"]
    if not (result["baseline"]["exact"]["expected"] or result["baseline"]["rules"]["expected"]):
        yield "No value or rule is checked, so a complete run need not be a right one."
    if result["pairs"] > 1:
        yield "Figures are for one request. A value counts only if every run had it."
        if result["controls"]["cache"] and not result["simulated"]:
            yield "Repeats find the provider's cache warm, which a cold start would not."
    if result["verdict"]["basis"] == "tokens" and not result["simulated"]:
        yield "Not every call has a cost, so the verdict goes by tokens."
    yield "This is one task on one context, and says nothing of others."
