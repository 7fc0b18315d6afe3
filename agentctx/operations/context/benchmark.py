"""An estimate of what each way of giving an agent context costs. It measures no saving."""

from agentctx.api.context import BENCHMARK, Benchmark, BenchmarkParams
from agentctx.contextlayer import catalog, notes, sync, tasks, worktree
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.workspace import SYMBOLS
from agentctx.core import clock, tokens
from agentctx.core.errors import UsageError
from agentctx.core.text_files import text_of
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts

MODEL = "claude-sonnet-4-5"
SAMPLE = 60  # Files that are read to estimate the tokens in all of them.


@handles(BENCHMARK)
def benchmark(context: Context, params: BenchmarkParams) -> Benchmark:
    """Price each way to deliver context: written to the cache once, then read by each request."""
    workspace, model = checkouts.workspace(context, params.repo), params.model or MODEL
    requests = params.requests
    if (rates := context.prices.rates_for(model, "", clock.now(), 0)) is None:
        raise UsageError(f"{model} has no known price. Give it one under [prices] in the settings.")
    written = [notes.in_force(workspace, kind) for kind in notes.KINDS]
    texts = [sync.current_map(workspace), *written, workspace.text(workspace.own(SYMBOLS))]
    counted = workspace.tokenizer.count([*texts, tasks.saved(workspace)])
    *counts, current = (each.tokens for each in counted)
    sizes = {"All source and test files": catalog.consult(workspace, _code_tokens)}
    if workspace.is_initialised:
        sizes["The map, the notes and the symbols"] = sum(counts)
        sizes["The map and the notes"] = sum(counts[:-1])
    brief = "The current task's brief" if current else "A brief, at its budget"
    sizes[brief] = current or workspace.settings.budgets.task
    cached = rates.cache_write + (requests - 1) * rates.cache_read
    return {
        "basis": "estimate",
        "model": model,
        "requests": requests,
        "deliveries": [
            {
                "name": name,
                "tokens": size,
                "cost_usd": dollars(size * cached),
                "uncached_usd": dollars(size * requests * rates.input),
            }
            for name, size in sizes.items()
        ],
    }


def _code_tokens(known: Catalog, index: Index) -> int:
    sizes = {p: e.size for p, e in known.entries.items() if known.roles[p] in ("source", "test")}
    sample = sorted(sizes)[:: 1 + len(sizes) // SAMPLE]
    text = "".join(text_of(worktree.read(known.root, path) or b"")[:10_000] for path in sample)
    return round(sum(sizes.values()) * tokens.estimate(text) / max(1, len(text)))
