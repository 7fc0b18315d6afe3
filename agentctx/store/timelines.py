"""Loads a session's threads as ordered events, each event once and each call with its result."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter

from agentctx.core import shell
from agentctx.core.events import Activity, Call, Item, Marker, Request, Result
from agentctx.store.damage import unpack
from agentctx.store.database import Store

REQUEST_COLUMNS = (
    "seq, at, key, model, input, cache_read, cache_write, cache_write_1h, output,"
    " tier, branch, visible, purpose, searches, last_pass"
)
# These markers still hold after the history that a fork inherited.
_LASTING = "version", "effort", "serving", "subagent", "command"


@dataclass(slots=True)
class Timeline:
    native: str
    main: bool
    checkout: str
    events: list[Request | Item | Call | Result] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    calls: dict[int, Call] = field(default_factory=dict)
    results: dict[int, Result] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # Headings for shell calls.

    def failed(self, call: Call) -> bool:
        """Return whether the call failed. A search that exits with 1 only found nothing."""
        result = self.results.get(call.id)
        if result is None or (call.kind == "search" and result.exit_code == 1):
            return False
        return result.failed


@dataclass(slots=True)
class _Turn:
    """A request, what arrived before it and the calls that it made."""

    events: list[Request | Activity] = field(default_factory=list)
    request: Request | None = None
    counted: bool = True


def load(db: Store, session: int, since: int = 0) -> list[Timeline]:
    """Return the main thread's timeline, and then the subagents' as they began."""
    rows = db.execute(
        "SELECT id, native, checkout FROM thread WHERE session = ?1"
        " ORDER BY id != ?1, opened_at, native",
        (session,),
    ).fetchall()
    return [
        _assemble(Timeline(native, id == session, checkout or rows[0][2]), _turns(db, id, since))
        for id, native, checkout in rows
    ]


def start_of_last(db: Store, session: int, requests: int) -> int:
    """Return when the main thread's last so many requests began; 0 if it has no more."""
    row = db.execute(
        "SELECT at FROM sighting WHERE thread = ? ORDER BY at DESC LIMIT 1 OFFSET ?",
        (session, requests),
    ).fetchone()
    return row[0] if row else 0


def _turns(db: Store, thread: int, since: int) -> list[_Turn]:
    """Return the thread's turns. Of several files, each comes from the one that counts it."""
    readings: defaultdict[int, list[Request | Activity]] = defaultdict(list)
    counted = set()
    for reading, is_counted, *row in db.execute(
        f"SELECT reading, counted, {REQUEST_COLUMNS} FROM sighting WHERE thread = ?"
        + (f" AND at >= {since:d}" if since else " ORDER BY reading, key"),
        (thread,),
    ):
        readings[reading].append(request := Request(*row))
        if is_counted:
            counted.add((reading, request.key))
    for reading, packed in db.execute(
        "SELECT reading, events FROM segment WHERE thread = ? AND last_at >= ? ORDER BY id",
        (thread, since),
    ):
        readings[reading] += [event for event in unpack(packed) if event.at >= since]

    turns: list[_Turn] = []
    tails: list[tuple[int, int, int, _Turn]] = []
    for reading, events in readings.items():
        *own, tail = _split(sorted(events, key=attrgetter("seq")))
        for turn in own:
            turn.counted = turn.request is not None and (reading, turn.request.key) in counted
        turns += own
        last = max((turn.events[-1].at for turn in own if turn.counted), default=0)
        tails.append((last, len(events), reading, tail))
    if len(readings) > 1:
        here = {key for _, key in counted}
        turns = [t for t in turns if t.counted or (t.request and t.request.key not in here)]
        turns.sort(key=lambda turn: turn.request.at if turn.request else 0)
    if tails:
        turns.append(max(tails, key=lambda tail: tail[:3])[3])
    return turns


def _split(events: list[Request | Activity]) -> Iterator[_Turn]:
    """Yield the turns. The last has no request: it is what came after the last request."""
    previous, turn = None, _Turn()
    for event in events:
        if isinstance(event, Request):
            turn.events.append(event)
            turn.request = event
            yield turn
            previous, turn = turn, _Turn()
        elif previous and isinstance(event, Call):
            previous.events.append(event)
        else:
            turn.events.append(event)
    yield turn


def _assemble(timeline: Timeline, turns: list[_Turn]) -> Timeline:
    events = timeline.events
    items: set[int] = set()
    inherited: set[int] = set()
    classify = cache(shell.classify)  # A thread runs many commands again.
    for turn in turns:
        if not turn.counted:
            timeline.markers += (
                event
                for event in turn.events
                if isinstance(event, Marker) and event.kind in _LASTING
            )
            inherited.update(event.id for event in turn.events if isinstance(event, Call))
            if not events and turn.request:
                events.append(Item(turn.request.seq, turn.request.at, "inherited"))
            continue
        for event in turn.events:
            if isinstance(event, Marker):
                timeline.markers.append(event)
                continue
            if isinstance(event, Call):
                if event.id in timeline.calls or event.id in inherited:
                    continue
                timeline.calls[event.id] = event
                _classify(event, timeline, classify)
            elif isinstance(event, Result):
                if event.id in timeline.results or event.id in inherited:
                    continue
                timeline.results[event.id] = event
            elif isinstance(event, Item) and event.id:
                if event.id in items:
                    continue
                items.add(event.id)
            events.append(event)
    return timeline


def _classify(call: Call, timeline: Timeline, classify: Callable[[str, str], shell.Effect]) -> None:
    """Classify a shell call. Done on loading, a better classifier also serves old history."""
    if call.kind in ("shell", "poll"):
        effect = classify(call.command, call.cwd)
        timeline.names[call.id] = effect.name
        if call.kind == "shell":
            call.kind, call.targets = effect.kind, effect.targets
