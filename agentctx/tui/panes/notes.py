"""Decisions and gotchas, with those that await a verdict first."""

from collections.abc import Iterator

from rich.console import RenderableType

from agentctx.core.formats import plural
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import ELSEWHERE, Listing
from agentctx.tui.rows import Row

LEARNED = "learned gotcha"
_STYLES = {"pending": "yellow", "accepted": ""}


class Notes(Listing):
    TITLE, REMEDY = "Notes", ELSEWHERE
    BINDINGS = [("a", "review(True)", "Approve"), ("r", "review(False)", "Reject")]

    def questions(self, view: Filters) -> list[Question]:
        here = view.checkout()
        return [("decisions", here), ("gotchas", here)]

    def covered(self, view: Filters) -> str:
        return view.described_checkout()

    def show(self, *results: Result) -> str | None:
        decisions, gotchas = results
        notes = [
            *(each | {"kind": "decision"} for each in decisions["decisions"]),
            *(each | {"kind": LEARNED, "title": each["text"]} for each in gotchas["learned"]),
            *(each | {"kind": "gotcha"} for each in gotchas["gotchas"]),
        ]
        notes.sort(key=lambda note: note["status"] != "pending")
        # With the status in the key, the cursor stays put after a verdict: on the next one.
        self.items = {(n["kind"], n["id"], n["title"], n["status"]): n for n in notes}
        rows = [
            Row(key, [n["status"], n["id"] or n["kind"], n["title"]], _style(n))
            for key, n in self.items.items()
        ]
        self.rows.fill(["Status", "Entry", "Title"], rows, "<<<", 2)
        return None if rows else "There are no decisions or gotchas yet. Press x to add one."

    def describe(self, item: Result) -> Iterator[RenderableType]:
        """All of it, as all of it would reach agents."""
        yield prose.say(item["title"], "bold")
        if item["kind"] != LEARNED:
            for label, text in [*item["fields"].items(), ("", item["text"])]:
                if text and text != item["title"]:
                    yield prose.say(f"{label}: {text}" if label else text)
            return
        yield prose.say(
            f"{plural(item['failures'], 'failure')} in {plural(item['sessions'], 'session')}, "
            f"in requests of {item['wasted_tokens']:,} billed tokens, cached ones included."
        )
        for each in item["evidence"]:
            yield prose.note(f"{each['at'][:10]}, session {each['session'][:8]}")
            yield from (prose.note(f"  {end}: {each[end]}") for end in ("failed", "worked"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self.item
        return action != "review" or (item.get("status") == "pending" and item["kind"] != "gotcha")

    def action_review(self, approve: bool) -> None:
        item = self.item
        op, name = "review_lessons" if item["kind"] == LEARNED else "review", item["id"]
        asked = self.dashboard.view.checkout() | {
            "ids": [name or item["title"]],
            "approve": approve,
        }
        title = f"{'Approve' if approve else 'Reject'} this {item['kind']}"
        said = f"{name or 'It'} was {'approved' if approve else 'rejected'}."
        self.dashboard.confirm(title, list(self.describe(item)), (op, asked), lambda _: said)


def _style(note: Result) -> str:
    return _STYLES.get(note["status"], "dim")
