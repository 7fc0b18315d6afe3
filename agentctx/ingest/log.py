"""Collects what a parser finds, thread by thread."""

from operator import attrgetter

import msgspec

from agentctx.core.batches import ThreadRows
from agentctx.core.events import Activity, CostRecord, Quota, Request, Thread, Title
from agentctx.core.masking import masked
from agentctx.core.text import one_line

LONGEST_TITLE = 120  # Characters.
_COUNTS = ("input", "cache_read", "cache_write", "cache_write_1h")
_GROWING = (
    *(*_COUNTS, "tier", "purpose", "searches", "last_pass"),
    *("own", "unlogged_summary", "unlogged_searches"),
)
_rest = attrgetter(*_GROWING)
_reading = attrgetter("name", "minutes", "resets_at", "used_percent", "refused", "plan")


class ThreadLog:
    __slots__ = ("add", "costs", "events", "quotas", "requests", "skim", "thread", "whole")

    def __init__(self, thread: Thread, whole: bool, skim: bool) -> None:
        self.thread = thread
        self.whole = whole
        self.skim = skim
        self.requests: dict[int, Request] = {}
        self.events: list[Activity] = []
        self.costs: list[CostRecord] = []
        self.quotas: dict[object, Quota] = {}
        self.add = self.events.append

    def wants_events(self) -> bool:
        """Return whether events are worth making. A skim needs one, to show that a thread began."""
        return not (self.skim and self.events)

    def read_limit(self, quota: Quota) -> None:
        """Note a reading of a limit. An equal one widens the span of the first."""
        first = self.quotas.setdefault(_reading(quota), quota)
        first.first_at = min(first.first_at, quota.first_at)
        first.last_at = max(first.last_at, quota.last_at)

    def bill(self, request: Request) -> None:
        """Note a response's usage. Seen again, each count keeps its largest value.

        `store/writer.py` joins the sightings of different batches by the same rules.
        """
        if not (request.output or request.context):
            return
        first = self.requests.setdefault(request.key, request)
        if first is request:
            return
        if request.last_pass:  # It lists its passes, and another model may have taken over.
            for name in (*_COUNTS, "output", "model"):
                setattr(first, name, getattr(request, name))
        first.output = max(first.output, request.output)
        first.visible = max(first.visible, request.visible)
        first.counters, first.expected_output = request.counters, request.expected_output
        if _rest(first) != _rest(request):
            for name in _GROWING:
                setattr(first, name, max(getattr(first, name), getattr(request, name)))


class Log:
    def __init__(self, skim: bool = False) -> None:
        self.skim = skim  # Requests, titles and readings are needed as ever, but no other events.
        self._threads: dict[str, ThreadLog] = {}
        self.ancestors: list[Thread] = []  # Threads that the transcript only describes.
        self._titles: dict[str, Title] = {}

    def title(self, native: str, at: int, text: object, rank: int = 1) -> None:
        """Note a session's title, if `text` is one."""
        if isinstance(text, str) and text.strip():
            title = Title(native, rank, at, text)
            if title[:3] >= self._titles.get(native, title)[:3]:
                self._titles[native] = title

    def titles(self) -> list[Title]:
        """Return each session's title, masked and on one short line."""
        return [
            title._replace(text=one_line(masked(title.text), LONGEST_TITLE))
            for title in self._titles.values()
        ]

    def for_thread(self, thread: Thread, whole: bool = False) -> ThreadLog:
        """Return the thread's log. With `whole`, it replaces what this file gave before."""
        found = self._threads.get(thread.native)
        if found is None:
            found = self._threads[thread.native] = ThreadLog(thread, whole, self.skim)
        return found

    def rows(self) -> list[ThreadRows]:
        rows = [ThreadRows(thread, [], b"", 0, 0, False) for thread in self.ancestors]
        for log in self._threads.values():
            requests = list(log.requests.values())
            quotas = list(log.quotas.values())
            times = [event.at for event in (*log.events, *requests, *log.costs)]
            if times:
                packed = msgspec.msgpack.encode(log.events)
                span = min(times), max(times)
                rows.append(
                    ThreadRows(log.thread, requests, packed, *span, log.whole, log.costs, quotas)
                )
            elif quotas:
                rows.append(ThreadRows(log.thread, [], b"", 0, 0, False, quotas=quotas))
        return rows
