"""Decisions and gotchas, with those that await a verdict first."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from agentctx.api import notes as api
from agentctx.api.base import Reply
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Both, Call, Request
from agentctx.tui.pane import ELSEWHERE, Listing, Message, paragraphs
from agentctx.views import notes as views
from agentctx.views.blocks import Block, Table, Title, Tone
from agentctx.views.render.terminal import Page

DECISION, LEARNED, GOTCHA = "decision", "learned gotcha", "gotcha"
_TONES: dict[api.Status, Tone] = {"pending": "warning", "accepted": "", "rejected": "quiet"}


class Entry(NamedTuple):
    kind: str
    id: str
    title: str
    status: api.Status
    details: str

    def blocks(self) -> list[Block]:
        """Return the whole entry, as all of it would reach agents."""
        return [Title(self.title), *paragraphs(self.details)]


class Notes(Listing[tuple[api.Decisions, api.Gotchas], Entry]):
    TITLE, REMEDY = "Notes", ELSEWHERE
    BINDINGS = [("a", "review(True)", "Approve"), ("r", "review(False)", "Reject")]

    def request(self, filters: Filters) -> Request[tuple[api.Decisions, api.Gotchas]]:
        return Both(Call(api.DECISIONS, filters.checkout()), Call(api.GOTCHAS, filters.checkout()))

    def covered(self, filters: Filters) -> str:
        return filters.described_checkout()

    def show(self, result: tuple[api.Decisions, api.Gotchas]) -> Message:
        entries = sorted(_entries(*result), key=lambda each: each.status != "pending")
        # With the status in the key, the cursor stays put after a verdict: on the next entry.
        items: dict[Hashable, Entry] = {each[:4]: each for each in entries}
        rows = [[each.status, each.id or each.kind, each.title] for each in items.values()]
        table = Table(["Status", "Entry", "Title"], rows, align="<<<", flexible=2)
        self.fill(table, items, [_TONES[each.status] for each in items.values()])
        return None if rows else "There are no decisions or gotchas yet. Press x to add one."

    def describe(self, item: Entry) -> Page:
        return Page(item.blocks())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self.item
        return action != "review" or bool(item and item.status == "pending" and item.kind != GOTCHA)

    def action_review(self, approve: bool) -> None:
        if item := self.item:
            asked = api.ReviewParams([item.id or item.title], approve, self.host.filters.repo)
            lesson, decision = Call(api.REVIEW_LESSONS, asked), Call(api.REVIEW, asked)
            request: Request[Reply] = lesson if item.kind == LEARNED else decision
            title = Title(f"{'Approve' if approve else 'Reject'} this {item.kind}")
            outcome = f"{item.id or 'It'} was {'approved' if approve else 'rejected'}."
            self.host.confirm([title, *item.blocks()], request, lambda _: outcome)


def _entries(decisions: api.Decisions, gotchas: api.Gotchas) -> Iterator[Entry]:
    def written(kind: str, note: api.NoteEntry) -> Entry:
        details = "\n".join(views.details(note))
        return Entry(kind, note["id"], note["title"], note["status"], details)

    yield from (written(DECISION, note) for note in decisions["decisions"])
    for each in gotchas["learned"]:
        evidence = "\n".join(views.evidence(each))
        yield Entry(LEARNED, each["id"], each["text"], each["status"], evidence)
    yield from (written(GOTCHA, note) for note in gotchas["gotchas"])
