"""Claude Code's running totals, which it writes whenever a process leaves the session."""

from collections.abc import Iterator
from typing import Any

from agentctx.core.clock import FOREVER, instant
from agentctx.core.model_names import bare
from agentctx.ingest.sources.fields import Record, Stamp
from agentctx.ingest.sources.stated import Figures, Stated, added, figures, gained, surely_logged
from agentctx.ingest.sources.whole_file import Source

BASIS = "its totals at each exit, which older versions lack"


class _Block(Record):
    name: Any = None


class _Message(Record):
    model: Any = None
    content: str | list[_Block] | None = None


class _Line(Record, rename="camel"):
    type: str = ""
    session_id: str | None = None
    request_session_id: str | None = None
    timestamp: Stamp = None
    entrypoint: Any = None
    message: _Message | str | None = None
    model_usage: dict[str, Any] | None = None
    start_time: Stamp = None
    total_duration: float = 0


def stated(source: Source) -> Iterator[Stated]:
    """Yield what each process added to the totals."""
    found: list[Stated] = []
    before: dict[str, Figures] = {}
    models, at, ended, elapsed, is_fork, is_whole = set(), 0, 0, 0.0, False, True
    for line in source.records(_Line):
        if (stamp := instant(line.timestamp)) > at == ended and found:  # The next process begins.
            found[-1] = found[-1]._replace(until=min(found[-1].until, stamp - 1))
        at = max(at, stamp)
        is_fork |= line.request_session_id not in (None, line.session_id)
        if isinstance(message := line.message, _Message) and line.type == "assistant":
            models.add(bare(str(message.model)))
            # The calls for titles and behind web tools are in no transcript.
            is_whole &= line.entrypoint == "sdk-cli" and not _uses_web(message)
        if line.model_usage and at > ended:
            now = {bare(model): _figures(usage) for model, usage in line.model_usage.items()}
            new = {model: gained(now[model], before.get(model, {})) for model in now}
            # A fork begins with its parent's totals.
            least = {} if is_fork and not found else _logged(new, models, is_whole)
            # A process that crashed has added nothing, so look no further than this one lasted.
            lasted = int(
                line.total_duration - elapsed if line.total_duration > elapsed else FOREVER
            )
            since = max(found[-1].until + 1 if found else 0, instant(line.start_time), at - lasted)
            session = line.session_id or source.name
            found.append(Stated(session, least, added(new.values()), since, at + lasted, True))
            before, ended, elapsed, is_whole = now, at, line.total_duration, True
    return iter(found)


def _logged(by_model: dict[str, Figures], seen: set[str], is_whole: bool) -> Figures:
    """Return the least that transcripts must show. Other models may have served only side calls."""
    counts = added(by_model[model] for model in by_model.keys() & seen or by_model)
    return counts if is_whole else surely_logged(counts)


def _uses_web(message: _Message) -> bool:
    blocks = message.content if isinstance(message.content, list) else []
    return any(str(block.name).startswith("Web") for block in blocks)


def _figures(usage: object) -> Figures:
    return figures(
        usage,
        input="inputTokens",
        cache_read="cacheReadInputTokens",
        cache_write="cacheCreationInputTokens",
        output="outputTokens",
    )
