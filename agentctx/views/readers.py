"""`read`, `log`, `search` and `policy`."""

from collections.abc import Iterator

from agentctx.api import readers as api
from agentctx.api.base import Text
from agentctx.core.formats import plural
from agentctx.views.blocks import Block, Line, Verbatim


def text(result: Text) -> Iterator[Block]:
    if result["text"]:
        yield Verbatim(result["text"].removesuffix("\n"))


def policy_checked(result: api.PolicyText) -> Iterator[Block]:
    yield Line(f"{result['name']} is valid, with {plural(len(result['rules']), 'rule')}.")


def policy_set(result: api.PolicySet) -> Iterator[Block]:
    yield Line(f"The policy is now {result['name']}, as set in {result['file']}.")
