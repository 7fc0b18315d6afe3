"""Fixes to apply or undo, and the findings behind them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from agentctx.api import fix as api
from agentctx.api.scope import ScopeParams
from agentctx.core.formats import plural
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Listing, Message, no_sessions
from agentctx.views import advice, follow_up
from agentctx.views import fix as views
from agentctx.views.blocks import Block, Note, Paragraph, Table, Tone
from agentctx.views.render.terminal import Page

OFFERED, APPLIED, FINDING, TRADE_OFF = "on offer", "applied", "finding", "trade-off"
HINT = Paragraph("Press a to see the change.", "accent")
_TONES: dict[str, Tone] = {OFFERED: "accent", APPLIED: "good"}


class Entry(NamedTuple):
    state: str
    id: str
    title: str
    worth: str
    details: list[Block]
    scope: ScopeParams | None = None  # Where it is applied, if that may not be what is shown.


class Fixes(Listing[api.Fixes, Entry]):
    TITLE = "Fixes"
    BINDINGS = [("a", "change(True)", "Apply"), ("u", "change(False)", "Undo")]

    def request(self, filters: Filters) -> Request[api.Fixes]:
        return Call(api.FIXES, filters.scope())

    def show(self, result: api.Fixes) -> Message:
        entries = list(_entries(result))
        rows = [[each.state, each.title, each.worth] for each in entries]
        self.fill(
            Table(["State", "What to change", "Worth"], rows, align="<<<", flexible=1),
            {(each.id, each.scope and each.scope.repo): each for each in entries},
            [_TONES.get(each.state, "") for each in entries],
        )
        if rows:
            return None
        if "sessions_elsewhere" in result:
            return no_sessions(result)
        sessions = plural(result["sessions"], "session")
        return f"No findings, and nothing to offer from {sessions}. Press d to look further back."

    def describe(self, item: Entry) -> Page:
        return Page(item.details)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needed = OFFERED if parameters == (True,) else APPLIED
        return action != "change" or (self.item is not None and self.item.state == needed)

    def action_change(self, applying: bool) -> None:
        def confirm(edits: list[api.Edit], call: Callable[[api.FixParams], Request[Any]]) -> None:
            outcome = "Applied, from the next session on." if applying else "Undone."
            agreed = asked._replace(approved=[line for edit in edits for line in edit["diff"]])
            self.host.confirm(views.planned(edits, applying), call(agreed), lambda _: outcome)

        if not self.item:
            return
        asked = api.FixParams(self.item.id, self.item.scope or self.host.filters.scope())
        trial = asked._replace(dry_run=True)
        if asked.id == api.PLAN:
            plan = partial(Call, api.APPLY_PLAN if applying else api.UNDO_PLAN)
            self.host.act(plan(trial), lambda change: confirm(change["fixes"], plan))
        else:
            one = partial(Call, api.APPLY_FIX if applying else api.UNDO_FIX)
            self.host.act(one(trial), lambda change: confirm([change], one))


def _entries(fixes: api.Fixes) -> Iterator[Entry]:
    for each in fixes["follow_ups"]:
        scope = ScopeParams(everywhere=each["project"] is None, repo=each["project"])
        worth, card = follow_up.verdict(each), follow_up.follow_up(each)
        yield Entry(APPLIED, each["id"], each["title"], worth, [card], scope)
    if (plan := fixes["plan"]) and plan["fixes"][1:]:
        listed = [Paragraph(fix["title"], lead="- ", quotes=True) for fix in plan["fixes"]]
        details = [*advice.plan(fixes), *listed, HINT, Note(advice.REPLAYED)]
        yield Entry(OFFERED, api.PLAN, "The plan: all safe fixes", advice.saving(plan), details)
    for state, findings in (FINDING, fixes["findings"]), (TRADE_OFF, fixes["trade_offs"]):
        for found in findings:
            id, title, worth = found["fix_id"], found["title"], advice.worth(found)
            details = [advice.card(found), HINT] if id else [advice.card(found)]
            yield Entry(OFFERED if id else state, id or found["id"], title, worth, details)
