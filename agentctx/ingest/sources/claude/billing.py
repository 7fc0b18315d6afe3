"""What a Claude Code record says was billed, and an estimate of the output where it does not."""

from collections.abc import Iterator

from agentctx.core.events import CostRecord, Request
from agentctx.core.fingerprints import fingerprint
from agentctx.core.model_names import bare
from agentctx.core.rates import US_ONLY
from agentctx.core.totals import PICO
from agentctx.ingest.sources.claude.records import Line, Usage

# Output tokens, fitted to complete responses. `benchmarks/unlogged.py` checks them.
PER_CHARACTER = 0.35  # Of text and of tool calls' arguments.
PER_CALL = 65
PER_THINKING_CHARACTER = 0.28  # Thinking is often hidden, but its signature grows with it.
SIGNATURE_OVERHEAD = 250  # Characters.

_STANDARD = (None, "", "standard")
_LIST_PRICE_REGIONS = (None, "", "global", "not_available")


def request(seq: int, at: int, usage: Usage, model: str | None) -> Request:
    """Return a request with this usage, and as yet without a key."""
    write, hour = usage.cache_creation_input_tokens or 0, 0
    if split := usage.cache_creation:
        hour = split.ephemeral_1h_input_tokens or 0
        write = max(write or hour + (split.ephemeral_5m_input_tokens or 0), hour)
    fresh, read = usage.input_tokens or 0, usage.cache_read_input_tokens or 0
    made = Request(seq, at, 0, model or "", fresh, read, write, hour, usage.output_tokens or 0)
    tier = usage.service_tier if usage.speed in _STANDARD else usage.speed
    if tier and tier != "standard":
        made.tier = tier
    if usage.inference_geo not in _LIST_PRICE_REGIONS:
        made.tier = f"{usage.inference_geo}+{made.tier}".rstrip("+")
    if usage.server_tool_use:
        made.searches = usage.server_tool_use.web_search_requests or 0
    return made


def split_iterations(main: Request, iterations: list[Usage]) -> Iterator[Request]:
    """Note in `main` what its iterations show, and yield the requests that are billed on top.

    The top-level usage sums the passes of the model that answered. Beside it stand an advisor's
    calls, and the attempts of a model that wrote something and then declined.
    """
    fallbacks = (n for n, part in enumerate(iterations) if part.type == "fallback_message")
    fell_back = max(fallbacks, default=0)
    for index, part in enumerate(iterations):
        billed = request(0, main.at, part, part.model or main.model)
        if part.type == "advisor_message":
            billed.key = fingerprint(f"{main.key} advisor {index}")
        elif index < fell_back:
            billed.key = fingerprint(f"{main.key} attempt {index}")
        else:
            main.last_pass = min(billed.context, main.tokens - main.output)
            main.model = billed.model if part.type == "fallback_message" else main.model
        if billed.key and (billed.output or part.type == "advisor_message"):
            if not billed.tier and main.tier.partition("+")[0] == US_ONLY:
                billed.tier = US_ONLY
            billed.purpose, billed.branch, billed.copied = "aside", main.branch, main.copied
            billed.cwd = main.cwd
            yield billed


def thinking_tokens(text: int, signature: int) -> float:
    """Estimate a block of thinking from the lengths of its text and its signature."""
    return PER_THINKING_CHARACTER * max(text, signature - SIGNATURE_OVERHEAD)


def costs(line: Line, at: int) -> Iterator[CostRecord]:
    """Yield the running totals of a `cost-state` record, unless Claude Code was guessing too."""
    for model, total in ({} if line.has_unknown_model_cost else line.model_usage or {}).items():
        if total.cost:
            yield CostRecord(
                at,
                bare(model),
                total.input_tokens or 0,
                total.cache_read_input_tokens or 0,
                total.cache_creation_input_tokens or 0,
                total.hourly or 0,
                total.output_tokens or 0,
                total.web_search_requests or 0,
                round(total.cost * PICO),
            )
