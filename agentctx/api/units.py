"""Usage by prompt, skill, subagent and tool."""

from typing import Literal, NamedTuple, get_args

from agentctx.api.base import Op, Reply
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.api.usage import Row, Usage

Unit = Literal["prompt", "skill", "subagent", "tool"]
UNITS: tuple[Unit, ...] = get_args(Unit)


class UnitRow(Row):
    """A skill, a kind of subagent or a tool."""

    uses: int  # The prompts that used the skill, the subagents that ran, or the tool's calls.


class PromptRow(Row):
    """`key` is the session's id, "#" and the number. The row for the rest is a plain `Row`."""

    session: str
    title: str | None
    number: int
    at: str
    subagents: int


class WordedRow(PromptRow):
    words: str | None  # None if the transcript is gone.


class UnitParams(NamedTuple):
    by: str
    session: str | None = None  # A prefix. It takes the place of the scope.
    scope: ScopeParams = ScopeParams()


class UnitUsage(Usage, Scoped):
    pass


class WordsParams(NamedTuple):
    prompts: list[str]  # Their keys.


class Words(Reply):
    words: dict[str, str | None]


# `usage` within the scope of an audit.
UNIT_USAGE = Op("unit_usage", UnitParams, UnitUsage)
# A whole transcript would stay in the daemon's memory.
WORDS = Op("prompt_words", WordsParams, Words, runs="caller")


def prompt_key(session: str, number: int) -> str:
    return f"{session}#{number}"
