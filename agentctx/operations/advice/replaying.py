"""Shares the replays of a long history among the cores. What a helper fails at is left undone."""

from contextlib import ExitStack, closing, suppress
from functools import partial

from agentctx.advice.history import Due
from agentctx.advice.outcomes import Outcomes
from agentctx.advice.replayers import Key, Replayers
from agentctx.audit.selection import Selection
from agentctx.core import worker
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.operations import base, summarising
from agentctx.store import summaries
from agentctx.store.database import snapshot
from agentctx.store.queries import Session


def share_out(context: base.Context, replayers: Replayers, due: list[Due]) -> None:
    count = 1 if context.caller.store() == MEMORY else min(worker.count(), len(due))
    stamp = replayers.collector.stamp
    with ExitStack() as stack:
        helpers = []
        for share in (due[start::count] for start in range(1, count)):
            days = [(each.sessions, each.keys) for each in share]
            work = partial(_help, context.caller, context.folders, replayers.selection, stamp, days)
            helper = stack.enter_context(closing(worker.Worker("the plan", work)))
            helper.start(background=False)
            helpers.append((helper, share))
        for each in due[::count]:
            each.keep(replayers.outcomes(each.sessions, each.keys))
        for helper, share in helpers:
            with suppress(AgentctxError):
                for each, outcomes in zip(share, helper.wait(), strict=True):
                    each.keep(outcomes)


def _help(
    caller: Caller,
    folders: Folders,
    selection: Selection,
    stamp: int,
    days: list[tuple[list[Session], dict[bytes, Key]]],
) -> list[Outcomes]:
    """Return each day's outcomes, or none if a session has changed since the question was asked."""
    with base.opened(caller, folders) as context, snapshot(context.db):
        replayers = Replayers(summarising.collector_of(context), selection, keeps=False)
        if replayers.collector.stamp != stamp:  # The prices have.
            return [{} for _ in days]
        is_same = partial(summaries.has, context.db, stamp=stamp, parts=["course"])
        return [
            replayers.outcomes(day, keys) if all(map(is_same, day)) else {} for day, keys in days
        ]
