"""The rows of `usage --by prompt`, `skill`, `subagent` and `tool`."""

from collections import defaultdict
from collections.abc import Iterator
from operator import sub

from agentctx.api.units import PromptRow, Unit, UnitRow, prompt_key
from agentctx.api.usage import REST, Row
from agentctx.audit.selection import Selection
from agentctx.audit.units.costs import Units, Used
from agentctx.core import clock
from agentctx.core.totals import Totals, add_up
from agentctx.operations import summarising
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.queries import Scope, Session


class UnitLedger:
    """The units of a scope's sessions. Make it outside a snapshot, and ask it within one."""

    def __init__(self, context: Context, scope: Scope) -> None:
        self._context, self._scope = context, scope
        self._collector = summarising.collector_of(context)
        summarising.prepare(context, scope, ["units"])

    def rows(self, unit: Unit, totals: Totals) -> list[Row]:
        """Return the rows, the most expensive first, and then one for the rest of the totals."""
        found = list(self._prompts() if unit == "prompt" else self._named(unit))
        found.sort(key=lambda pair: (-pair[0].cost, -pair[0].tokens, pair[1]["key"]))
        rest = Totals(*map(sub, totals, add_up(own for own, _ in found)))
        last = [Row(key=REST, **rest.plain())] if totals.requests else []
        return [row for _, row in found] + last

    def _prompts(self) -> Iterator[tuple[Totals, Row]]:
        for session, units in self._each():
            for prompt in units.prompts:
                row = PromptRow(
                    key=prompt_key(session.native, prompt.number),
                    **prompt.totals.plain(),
                    session=session.native,
                    title=session.title or None,
                    number=prompt.number,
                    at=clock.iso(prompt.at, self._context.zone),
                    subagents=prompt.subagents,
                )
                yield prompt.totals, row

    def _named(self, unit: Unit) -> Iterator[tuple[Totals, Row]]:
        found: defaultdict[str, list[Used]] = defaultdict(list)
        for _, units in self._each():
            for name, used in units.named[unit].items():
                found[name].append(used)
        for name, parts in found.items():
            totals = add_up(each.totals for each in parts)
            yield totals, UnitRow(key=name, **totals.plain(), uses=sum(each.uses for each in parts))

    def _each(self) -> Iterator[tuple[Session, Units]]:
        selection = Selection(self._scope.since, self._scope.until)
        for session in queries.sessions(self._context.db, self._scope):
            yield session, self._collector.units(session, selection)
