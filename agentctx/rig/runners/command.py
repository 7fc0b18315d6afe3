"""Any agent, as a shell command: it gets the prompt as input, and prints its usage last."""

import re
from contextlib import suppress
from typing import IO, Annotated

import msgspec
from msgspec import Meta, Struct

from agentctx.api.rig import Means
from agentctx.core import clock, processes
from agentctx.core.errors import AgentctxError
from agentctx.core.totals import Totals
from agentctx.models.access import Setup
from agentctx.rig.runners.runner import Assignment, Outcome
from agentctx.rig.trials import cost_of

INSTRUCTIONS = "AGENTS.md"
WATCHED = 1 << 16  # Bytes at the end of the output.

_USAGE_LINE = re.compile(r'\s*\{.*"(?:in|out)put"')
Tokens = Annotated[float, Meta(ge=0, le=1e12)]


class _Usage(Struct):
    input: Tokens
    output: Tokens
    cache_read: Tokens | None = None
    cache_write: Tokens | None = None
    cache_write_1h: Tokens | None = None
    model: str | None = None


def lacks(means: Means, setup: Setup) -> str:
    return (
        "" if means.command else "--runner command needs --command, as in --command './agent.sh'."
    )


def run(job: Assignment) -> Outcome:
    def watch(output: IO[bytes]) -> None:
        if so_far := _latest(job, processes.end_of(output, WATCHED)):
            job.meter(so_far)

    env = job.env | {"AGENTCTX_MCP_CONFIG": str(job.server_file())}
    if job.allowance is not None:
        env["AGENTCTX_USD_LEFT"] = f"{job.allowance:.4f}"
    job.charge(None)
    argv = ["sh", "-c", job.means.command]
    ended = processes.run(argv, job.work, env, job.seconds, job.prompt, watch)
    lines = ended.output.rstrip().split("\n")
    earlier = [line for line in lines[:-1] if not _latest(job, line)]
    reply = "\n".join(earlier if _USAGE_LINE.match(lines[-1]) else [*earlier, lines[-1]])
    try:
        usage = _usage(job, lines[-1])
    except (ValueError, RecursionError) as error:
        if ended.code and not ended.output and _cannot_start(ended):
            job.charge(0)
            raise AgentctxError(
                f"The command cannot be run: {ended.last_words}. It starts in the task's "
                "workspace, so give it a full path."
            ) from None
        said = f" (it said: {ended.last_words})" if ended.errors.strip() else ""
        return Outcome(
            reply, None, ended.code is None, f"its last line is not usage: {error}{said}"
        )
    if not usage.tokens:
        return Outcome(reply, None, ended.code is None, "it reported no tokens")
    job.charge(cost_of(usage))
    failed = ended.code and ended.errors.strip()
    return Outcome(reply, usage, ended.code is None, ended.last_words if failed else "")


def _latest(job: Assignment, output: str) -> Totals | None:
    """Return the usage on the latest line that has it. A command may print it as it goes."""
    for line in filter(_USAGE_LINE.match, reversed(output.split("\n"))):
        with suppress(ValueError, RecursionError):
            return _usage(job, line)
    return None


def _usage(job: Assignment, line: str) -> Totals:
    given = msgspec.json.decode(line, type=_Usage)
    written = given.cache_write or 0
    counts = (
        given.input,
        given.cache_read or 0,
        written,
        min(written, given.cache_write_1h or 0),
        given.output,
    )
    usage = Totals(1, *map(round, counts))
    model = given.model or job.means.model
    rates = job.setup.prices.rates_for(model, "", clock.now(), 0) if model else None
    return usage._replace(cost=rates.cost(usage)) if rates else usage._replace(unpriced_requests=1)


def _cannot_start(ended: processes.Ended) -> bool:
    """Return whether the shell's exit code, or an interpreter, says that nothing was run."""
    absent = re.match(r".*: (?:can't open file|\d+: cannot open) ", ended.errors)
    return ended.code in (126, 127) or bool(absent)
