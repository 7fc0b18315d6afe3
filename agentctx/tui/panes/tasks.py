"""The tasks that were set in this repository, each with its brief."""

from collections.abc import Hashable

from agentctx.api import tasks as api
from agentctx.core.formats import minute
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import ELSEWHERE, Listing, Message, paragraphs
from agentctx.views.blocks import Note, Table, Title, Verbatim
from agentctx.views.render.terminal import Page

MOST = 500


class Tasks(Listing[api.TaskHistory, api.PastTask]):
    TITLE, REMEDY = "Tasks", ELSEWHERE
    BINDINGS = [("n", "app.do('task')", "New task"), ("enter", "brief", "Brief")]

    def request(self, filters: Filters) -> Request[api.TaskHistory]:
        return Call(api.TASK_HISTORY, api.HistoryParams(MOST, filters.repo))

    def covered(self, filters: Filters) -> str:
        return filters.described_checkout()

    def show(self, result: api.TaskHistory) -> Message:
        items: dict[Hashable, api.PastTask] = {(e["ts"], e["task"]): e for e in result["tasks"]}
        rows = [[minute(each["ts"]), each["task"]] for each in items.values()]
        self.fill(Table(["Set", "Task"], rows, align="<<", flexible=1), items)
        return None if rows else f"No task has been set here. Press n to set one.\n\n{ELSEWHERE}"

    def describe(self, item: api.PastTask) -> Page:
        return Page([*paragraphs(item["task"]), Note("Enter shows its brief.")])

    def action_brief(self) -> None:
        def show(saved: api.SavedTask) -> None:
            text = saved["text"] or "Its brief is no longer kept. Set the task again for a new one."
            self.host.notice([Title("Brief"), Verbatim(text)])

        if self.item:
            asked = api.SavedTaskParams(self.item["task"], self.host.filters.repo)
            self.host.act(Call(api.SAVED_TASK, asked), show)
