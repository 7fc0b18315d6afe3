"""The tasks that were set in this repository, and the current one's brief."""

from collections.abc import Iterator

from rich.console import RenderableType

from agentctx.core.formats import minute
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import ELSEWHERE, Listing
from agentctx.tui.rows import Row

MOST = 500


class Tasks(Listing):
    TITLE, REMEDY = "Tasks", ELSEWHERE
    BINDINGS = [("n", "app.do('task')", "New task"), ("enter", "brief", "Brief")]

    def questions(self, view: Filters) -> list[Question]:
        return [("task_history", view.checkout() | {"limit": MOST})]

    def covered(self, view: Filters) -> str:
        return view.described_checkout()

    def show(self, *results: Result) -> str | None:
        self.items = {(each["ts"], each["task"]): each for each in results[0]["tasks"]}
        rows = [Row(key, [minute(e["ts"]), e["task"]]) for key, e in self.items.items()]
        self.rows.fill(["Set", "Task"], rows, "<<", 1)
        return None if rows else f"No task has been set here. Press n to set one.\n\n{ELSEWHERE}"

    def describe(self, item: Result) -> Iterator[RenderableType]:
        yield prose.say(item["task"], "bold")
        yield prose.note("Enter shows its brief.")

    def action_brief(self) -> None:
        def show(saved: Result) -> None:
            text = saved["text"] or "Its brief is no longer kept. Set the task again for a new one."
            self.dashboard.notice("Brief", [prose.say(text)])

        if self.item:
            asked = self.dashboard.view.checkout() | {"text": self.item["task"]}
            self.dashboard.act(("saved_task", asked), show)
