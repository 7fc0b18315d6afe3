"""What this machine has for the server. These rows are all that ever leaves it."""

from collections import defaultdict
from typing import NamedTuple

from agentctx.audit.collect import Collector
from agentctx.audit.selection import EVERYTHING
from agentctx.core import clock
from agentctx.core.events import Request
from agentctx.core.fingerprints import fingerprint
from agentctx.core.prices import PriceTable
from agentctx.store import forgetting, queries, sharing
from agentctx.store.database import Store
from agentctx.store.writer import family_of
from agentctx.team import naming, session_numbers
from agentctx.team.branches import Branches
from agentctx.team.consent import Choices, Source
from agentctx.team.descent import Descent
from agentctx.team.naming import Machine, model, text


class ThreadRow(NamedTuple):
    id: int
    machine: int
    stamp: int  # Differs whenever the row, its requests or its figures may.
    thread: int
    session: int
    family: int
    agent: str
    native: str = ""
    opened_at: int | None = None
    latest: int | None = None
    project: str = ""
    remote: bool = False
    first_at: int | None = None
    last_at: int | None = None
    unmeasured: bool = False
    forgotten: tuple[tuple[int, int], ...] = ()  # Periods, for all of this user's machines.


class Sighting(NamedTuple):
    holding: int
    key: int
    at: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    cost: int | None
    relative: bool
    copied: bool
    model: str
    branch: str


class ThreadUpload(NamedTuple):
    """A thread's whole state."""

    holding: ThreadRow
    own_family: int  # The family that the thread's own forks have.
    sightings: list[Sighting]
    numbers: session_numbers.Numbers | None
    descent: Descent | None


class Entry(NamedTuple):
    holding: ThreadRow
    local: sharing.Member
    main: sharing.Member


class Listing(NamedTuple):
    sessions: list[list[Entry]]  # The threads to share.
    withheld: set[int]  # Holdings that must not be on the server.
    excluded: set[int]  # The threads that the user keeps from the team.


class Outbox:
    def __init__(
        self,
        db: Store,
        machine: Machine,
        prices: PriceTable,
        collector: Collector,
        choices: Choices,
        branches: Branches,
        steps: int,
    ) -> None:
        """`steps` is the server's format: it needs each thread again when it gains a table."""
        self.db, self.machine, self._prices, self._collector = db, machine, prices, collector
        self.choices, self._branches, self._steps = choices, branches, steps

    def listing(self, held: set[int]) -> Listing:
        """Return what to share and withhold. `held` are the user's threads on the server."""
        sessions: defaultdict[int, list[sharing.Member]] = defaultdict(list)
        for member in sharing.members(self.db):
            sessions[member.session].append(member)
        periods = forgetting.periods(self.db)
        unmeasured = {each.id for each in queries.unmeasured_sessions(self.db, queries.Scope())}
        choices, listing = self.choices, Listing([], set(), set())
        for id, members in sessions.items():
            main = next((member for member in members if member.id == id), None)
            if main is None:
                continue
            forgotten = tuple(periods.get(id, ()))
            holdings = {member: self._bare(member, main) for member in members}
            ids, entries = {holding.id for holding in holdings.values()}, []
            is_agreed = choices.said(main.origin) == "yes"
            if choices.is_excluded_session(main) or choices.follows_exclusion(main.origin):
                listing.excluded.update(holding.thread for holding in holdings.values())
                listing.withheld.update(ids)
                is_agreed = False
            elif main.last_at is None:
                listing.withheld.update(ids)
            elif choices.shares(main.origin):
                source = choices.sources[main.origin]
                for member, holding in holdings.items():
                    holding = _described(holding, member, source, id in unmeasured)
                    entries.append(self._entry(holding, member, main, forgotten))
            if forgotten and not entries and (is_agreed or holdings[main].thread in held):
                # The order goes by itself, and names nothing. It reaches all this user's copies.
                order = holdings[main]._replace(id=fingerprint(f"{holdings[main].id} order"))
                entries.append(self._entry(order, main, main, forgotten))
            listing.sessions.append(entries)
        return listing

    def upload(self, entry: Entry) -> ThreadUpload | None:
        """Return the thread's state, or None in mid-ingest, when it may hold forgotten requests.

        Call this in a snapshot.
        """
        holding, local, _ = entry
        if not sharing.is_clean(self.db, local.session):
            return None
        if not holding.native:
            return ThreadUpload(holding, family_of(local.native), [], None, None)
        requests = sharing.requests(self.db, local)
        numbers = None
        if holding.last_at is not None and (session := queries.session_at(self.db, local.id)):
            tallied = self._collector.one(session, EVERYTHING)
            numbers = session_numbers.numbers(tallied) if tallied["sessions"] else None
        return ThreadUpload(
            holding._replace(latest=sharing.latest(self.db, local.id)),
            family_of(local.native),
            [self._sighting(entry, request) for request in requests],
            numbers,
            self._descent(entry, requests),
        )

    def _bare(self, member: sharing.Member, main: sharing.Member) -> ThreadRow:
        thread, session = naming.thread(member), naming.thread(main)
        id = fingerprint(f"{self.machine.id} {thread}")
        return ThreadRow(id, self.machine.id, 0, thread, session, member.family, member.agent)

    def _entry(
        self,
        holding: ThreadRow,
        member: sharing.Member,
        main: sharing.Member,
        forgotten: tuple[tuple[int, int], ...],
    ) -> Entry:
        holding = holding._replace(forgotten=forgotten if member is main else ())
        hidden = self._branches.hidden(member, main)
        state = holding, member.revision, member.sums, hidden, self._collector.stamp, self._steps
        return Entry(holding._replace(stamp=fingerprint(repr(state))), member, main)

    def _sighting(self, entry: Entry, r: Request) -> Sighting:
        rates = self._prices.rates(r)
        usage = r.input, r.cache_read, r.cache_write, r.cache_write_1h, r.output
        may_name = self._branches.may_name(entry.local, entry.main, r.cwd, r.branch)
        rest = bool(r.relative), bool(r.copied), model(r.model), text(r.branch if may_name else "")
        cost = rates.cost(r) if rates else None
        return Sighting(entry.holding.id, r.key, r.at, *usage, cost, *rest)

    def _descent(self, entry: Entry, requests: list[Request]) -> Descent | None:
        local = entry.local
        if (ancestors := sharing.ancestors(self.db, local.id)) is None:
            return None
        itemised = [r for r in requests if r.counters and not r.relative]
        return Descent(
            entry.holding.id,
            [naming.thread(local, native) for native in ancestors],
            naming.thread(local, local.forked_from) if local.forked_from else None,
            [r.key for r in requests if r.own],
            [r.key for r in itemised],
            [r.counters for r in itemised],
        )


def _described(
    holding: ThreadRow, member: sharing.Member, project: Source, unmeasured: bool
) -> ThreadRow:
    opened_at = member.opened_at if member.opened_at < clock.FOREVER else None
    holding = holding._replace(native=text(member.native), opened_at=opened_at)
    if member.id != member.session:
        return holding
    return holding._replace(
        project=project.name,
        remote=project.remote,
        first_at=member.first_at,
        last_at=member.last_at,
        unmeasured=unmeasured,
    )
