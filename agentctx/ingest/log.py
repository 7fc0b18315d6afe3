"""Collects what a parser finds, thread by thread."""

from operator import attrgetter

import msgspec

from agentctx.core.batches import ThreadRows
from agentctx.core.events import Activity, Request, Thread

_GROWING = ("input", "cache_read", "cache_write", "cache_write_1h", "tier", "purpose")
_rest = attrgetter(*_GROWING)


class ThreadLog:
    __slots__ = ("add", "events", "requests", "thread", "whole")

    def __init__(self, thread: Thread, whole: bool) -> None:
        self.thread = thread
        self.whole = whole
        self.requests: dict[int, Request] = {}
        self.events: list[Activity] = []
        self.add = self.events.append

    def bill(self, request: Request) -> None:
        """Note a response's usage. Seen again, each count keeps its largest value."""
        if not (request.output or request.context):
            return
        first = self.requests.setdefault(request.key, request)
        if first is not request:
            first.output = max(first.output, request.output)
            first.visible = max(first.visible, request.visible)
            if _rest(first) != _rest(request):
                for name in _GROWING:
                    setattr(first, name, max(getattr(first, name), getattr(request, name)))


class Log:
    def __init__(self) -> None:
        self._threads: dict[str, ThreadLog] = {}

    def of(self, thread: Thread, whole: bool = False) -> ThreadLog:
        """With `whole`, the events that follow replace what this file gave for the thread."""
        found = self._threads.get(thread.native)
        if found is None:
            found = self._threads[thread.native] = ThreadLog(thread, whole)
        return found

    def rows(self) -> list[ThreadRows]:
        rows = []
        for log in self._threads.values():
            requests = list(log.requests.values())
            if times := [event.at for event in (*log.events, *requests)]:
                packed = msgspec.msgpack.encode(log.events)
                rows.append(
                    ThreadRows(log.thread, requests, packed, min(times), max(times), log.whole)
                )
        return rows
