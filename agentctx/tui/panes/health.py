"""How fresh the repository's context is, and how large."""

from agentctx.api import context as api
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import ELSEWHERE, Document, Message
from agentctx.views import context as views
from agentctx.views.blocks import Note, Paragraph
from agentctx.views.render.terminal import Page


class Health(Document[api.Health]):
    TITLE, REMEDY = "Health", ELSEWHERE
    BINDINGS = [("s", "app.do('sync')", "Sync")]

    def request(self, filters: Filters) -> Request[api.Health]:
        return Call(api.HEALTH, api.HealthParams(filters.repo))

    def covered(self, filters: Filters) -> str:
        return filters.described_checkout()

    def show(self, result: api.Health) -> Message:
        blocks = [Note(f"{result['root']}/{result['folder']}"), *views.health(result)]
        if not result["initialised"]:
            return [*blocks, Paragraph("Or press x, and set it up.")]
        blocks += (Paragraph(warning, "warning") for warning in result["warnings"])
        if result["pending_decisions"] or result["pending_gotchas"]:
            blocks.append(Paragraph("Press 6 to review them here.", "accent"))
        self.page.put(Page(blocks))
        return None
