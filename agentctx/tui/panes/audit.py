"""What was spent, on what, and what to change."""

from agentctx.api import audit as api
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Document, Message, no_sessions
from agentctx.views import advice
from agentctx.views import audit as views
from agentctx.views.blocks import Note
from agentctx.views.render.terminal import Page


class Audit(Document[api.Audit]):
    TITLE = "Audit"
    BINDINGS = [
        ("w", "app.open('waste')", "Waste"),
        ("m", "app.open('limits')", "Limits"),
        ("4", "app.open('fixes')", "Fixes"),
    ]

    def request(self, filters: Filters) -> Request[api.Audit]:
        return Call(api.AUDIT, filters.scope())

    def show(self, result: api.Audit) -> Message:
        if not result["metrics"]["sessions"]:
            return no_sessions(result)
        blocks = [views.title(result), *views.overview(result, "under Fixes", short=False)]
        blocks += advice.plan(result)
        if result["ingest"]["skipped"]["may_be_short"]:
            blocks.append(Note("Totals may be short: `agentctx sources` says what was skipped."))
        self.page.put(Page(blocks))
        return None
