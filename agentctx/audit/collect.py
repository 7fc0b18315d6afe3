"""Statistics for many sessions, from stored summaries wherever those are still good."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from threading import Lock

import msgspec

from agentctx.audit import sessions, tally
from agentctx.audit.commits.trail import Trail, trail_of
from agentctx.audit.selection import Selection
from agentctx.audit.sessions import Rules
from agentctx.audit.stats import SessionStats, merge
from agentctx.audit.units.costs import Units, units_of
from agentctx.audit.whatif.course import Course
from agentctx.audit.whatif.tracing import trace
from agentctx.core import clock
from agentctx.core.fingerprints import fingerprint
from agentctx.core.memo import Memo
from agentctx.store import summaries, timelines, unchanged
from agentctx.store.database import ReadOnly, Store, fact, snapshot
from agentctx.store.queries import Scope, Session
from agentctx.store.summaries import Part

VERSION = 6  # Raise this whenever the same events would give other figures.
REMEMBERED = 100_000  # Table rows that a daemon keeps in sums by day.
BATCH = 20  # Sessions summarised between two writes.
AUDITED: tuple[Part, ...] = "figures", "course"  # What an audit and its plan need.

_decode = msgspec.msgpack.Decoder(SessionStats).decode
_decode_course = msgspec.msgpack.Decoder(Course).decode
_decode_units = msgspec.msgpack.Decoder(Units).decode
_decode_trail = msgspec.msgpack.Decoder(Trail).decode
# The store, the rules, the day, and each session's id and revision.
_CacheKey = tuple[int | None, int, object, tuple[tuple[int, int], ...]]
_day_sums: dict[_CacheKey, SessionStats] = {}
_day_sums_lock = Lock()
_stale: Memo[list[Session]] = Memo(4)
_totals: Memo[SessionStats] = Memo(2)


class Collector:
    def __init__(self, db: Store, rules: Rules, progress: Callable[[int, int], None]) -> None:
        self._db, self._rules, self._progress = db, rules, progress
        self.stamp = fingerprint(f"{VERSION} {rules.prices.stamp()} {rules.thresholds}")
        self.prices, self.identity = rules.prices, fact(db, "identity")

    def each(
        self, found: list[Session], selection: Selection
    ) -> Iterator[tuple[Session, SessionStats]]:
        """Yield each session that did something within the selection, with its statistics."""
        for session in found:
            if (stats := self.one(session, selection))["sessions"]:
                yield session, stats

    def one(self, session: Session, selection: Selection) -> SessionStats:
        whole = _within(session, selection)
        if whole and (kept := summaries.load(self._db, session, self.stamp, "figures")):
            with suppress(ValueError, msgspec.DecodeError):  # If it is damaged, replay instead.
                return _decode(kept)
        replayed = sessions.replay(self._db, session, self._rules.prices, selection)
        return tally.tally(replayed, self._rules)

    def course(self, session: Session) -> Course:
        if kept := summaries.load(self._db, session, self.stamp, "course"):
            with suppress(ValueError, msgspec.DecodeError):
                return _decode_course(kept)
        return trace(sessions.replay(self._db, session, self.prices))

    def trail(self, session: Session) -> Trail:
        if kept := summaries.load(self._db, session, self.stamp, "trail"):
            with suppress(ValueError, msgspec.DecodeError):
                return _decode_trail(kept)
        return trail_of(sessions.replay(self._db, session, self.prices))

    def units(self, session: Session, selection: Selection) -> Units:
        """Return the cost of the session's prompts, skills, subagents and tools."""
        whole = _within(session, selection)
        if whole and (kept := summaries.load(self._db, session, self.stamp, "units")):
            with suppress(ValueError, msgspec.DecodeError):
                return _decode_units(kept)
        return units_of(timelines.load(self._db, session.id), session.agent, self.prices, selection)

    def total(self, found: list[Session], selection: Selection) -> SessionStats:
        """Return the sum of the sessions' statistics. It must not be changed."""
        version = self.identity, self.stamp, list(found)
        return _totals.get(selection, partial(self._sum_of_days, found, selection), version)

    def _sum_of_days(self, found: list[Session], selection: Selection) -> SessionStats:
        """Return the sum. Past days rarely change, so theirs are kept."""
        days: defaultdict[int, list[Session]] = defaultdict(list)
        partly: list[Session] = []
        for session in found:
            whole = _within(session, selection)
            (days[session.last_at // clock.DAY] if whole else partly).append(session)

        def add_up(group: object, members: list[Session]) -> SessionStats:
            return self._kept(group, members, (self.one(each, selection) for each in members))

        parts = []
        if days:
            *past, latest = sorted(days)
            if earlier := [session for day in past for session in days[day]]:
                parts.append(self._kept("past", earlier, (add_up(day, days[day]) for day in past)))
            parts.append(add_up(latest, days[latest]))
        parts += [add_up((session.id, selection), [session]) for session in partly]
        _trim()
        return merge(parts)

    def _kept(
        self, group: object, members: list[Session], parts: Iterator[SessionStats]
    ) -> SessionStats:
        """Return the remembered sum of these sessions, or else add up the parts."""
        cache_key = self.identity, self.stamp, group, tuple((s.id, s.revision) for s in members)
        with _day_sums_lock:
            stats = _day_sums.pop(cache_key, None)
        if stats is None:
            _drop_outdated(cache_key)
            stats = merge(parts)
        with _day_sums_lock:
            _day_sums[cache_key] = stats
        return stats

    def stale(self, scope: Scope, parts: Sequence[Part] = AUDITED) -> list[Session]:
        work = partial(summaries.lacking, self._db, scope, self.stamp, parts)
        return unchanged.answer(self._db, _stale, (scope, tuple(parts)), work, self.stamp)

    def prepare(self, scope: Scope, parts: Sequence[Part] = AUDITED) -> None:
        """Work out and store the missing parts of summaries. Call it outside a snapshot."""
        self.summarise(self.stale(scope, parts), parts)

    def summarise(self, stale: list[Session], parts: Sequence[Part]) -> None:
        """Store the sessions' summaries a few at a time, except where another process has."""
        if isinstance(db := self._db, ReadOnly):
            return
        for start in range(0, len(stale), BATCH):
            if len(stale) > 2 * BATCH:
                self._progress(start, len(stale))
            with snapshot(db):
                batch = stale[start : start + BATCH]
                left = [each for each in batch if not summaries.has(db, each, self.stamp, parts)]
                done = [(session, self._parts(session, parts)) for session in left]
            summaries.save(db, done, self.stamp)

    def _parts(self, session: Session, parts: Sequence[Part]) -> dict[Part, bytes]:
        replayed = sessions.replay(self._db, session, self.prices)
        threads = [each.timeline for each in replayed.threads]
        makers: dict[Part, Callable[[], object]] = {
            "figures": lambda: tally.tally(replayed, self._rules),
            "course": lambda: trace(replayed),
            "trail": lambda: trail_of(replayed),
            "units": lambda: units_of(threads, session.agent, self.prices),
        }
        return {part: msgspec.msgpack.encode(makers[part]()) for part in parts}


def _within(session: Session, selection: Selection) -> bool:
    inside = selection.since <= session.first_at and session.last_at < selection.until
    return inside and selection.branch is None and selection.requests is None


def _drop_outdated(cache_key: _CacheKey) -> None:
    """Drop sums that hold an older revision of a session, or a live session would pile them up."""
    current = dict(cache_key[3])
    with _day_sums_lock:
        for old in [old for old in _day_sums if old[:3] == cache_key[:3]]:
            if any(current.get(id, revision) != revision for id, revision in old[3]):
                del _day_sums[old]


def _trim() -> None:
    with _day_sums_lock:
        room = REMEMBERED
        for cache_key, stats in reversed(list(_day_sums.items())):
            room -= 50 + len(stats.ledger) + len(stats.pools) + len(stats.files)
            if room < 0:
                del _day_sums[cache_key]
