"""Fixes to apply or undo, and the findings behind them."""

from collections.abc import Iterator
from typing import NamedTuple

from agentctx.api import fix as api
from agentctx.api.audit import AUDIT, Audit
from agentctx.core.formats import plural
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Both, Call, Request
from agentctx.tui.pane import Listing, Message, no_sessions
from agentctx.views import findings
from agentctx.views import fix as views
from agentctx.views.blocks import Block, Note, Paragraph, Table, Tone
from agentctx.views.render.terminal import Page

OFFERED, APPLIED, FINDING = "on offer", "applied", "finding"
ADVICE = Note("This is advice. Fixes to apply are offered for one repository.")
_TONES: dict[str, Tone] = {OFFERED: "accent", APPLIED: "good", FINDING: ""}


class Entry(NamedTuple):
    state: str
    id: str
    title: str
    worth: str
    details: list[Block]


class Fixes(Listing[tuple[api.Fixes, Audit], Entry]):
    TITLE = "Fixes"
    BINDINGS = [("a", "change(True)", "Apply"), ("u", "change(False)", "Undo")]

    def request(self, filters: Filters) -> Request[tuple[api.Fixes, Audit]]:
        fixes = Call(api.FIXES, api.FixesParams(filters.days, filters.repo))
        return Both(fixes, Call(AUDIT, filters.scope()))

    def show(self, result: tuple[api.Fixes, Audit]) -> Message:
        (fixes, audit), entries = result, list(_entries(*result))
        rows = [[each.state, each.title, each.worth] for each in entries]
        self.fill(
            Table(["State", "What to change", "Worth"], rows, align="<<<", flexible=1),
            {(each.state == FINDING, each.id): each for each in entries},  # A fix keeps its key.
            [_TONES[each.state] for each in entries],
        )
        if rows:
            return None
        if not audit["metrics"]["sessions"]:
            return no_sessions(audit)
        sessions = plural(fixes["sessions"], "Claude Code session")
        return (
            f"No findings, and nothing to offer from {sessions} in {fixes['project']}. "
            "Press d to look further back."
        )

    def describe(self, item: Entry) -> Page:
        return Page(item.details)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        needed = OFFERED if parameters == (True,) else APPLIED
        return action != "change" or (self.item is not None and self.item.state == needed)

    def action_change(self, applying: bool) -> None:
        def confirm(plan: api.FixChange) -> None:
            outcome = "Applied, from the next session on." if applying else "Undone."
            self.host.confirm(views.planned(plan, applying), Call(op, asked), lambda _: outcome)

        if self.item:
            op = api.APPLY_FIX if applying else api.UNDO_FIX
            asked = api.FixParams(self.item.id, self.host.filters.days, self.host.filters.repo)
            self.host.act(Call(op, asked._replace(dry_run=True)), confirm)


def _entries(fixes: api.Fixes, audit: Audit) -> Iterator[Entry]:
    hint = Paragraph(f"Press a to see the change to {fixes['project']}.", "accent")
    for fix in fixes["fixes"]:
        details: list[Block] = [views.offer(fix, hint), Note(views.ESTIMATES)]
        yield Entry(OFFERED, fix["id"], fix["title"], views.saving(fix), details)
    for each in fixes["follow_ups"]:
        yield Entry(
            APPLIED, each["id"], each["title"], views.verdict(each), [views.follow_up(each)]
        )
    for found in audit["findings"]:
        details = [findings.card(found), ADVICE]
        yield Entry(FINDING, found["id"], found["title"], findings.worth(found), details)
