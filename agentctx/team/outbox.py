"""What this machine has for the server. These rows are all that ever leaves it."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from agentctx.audit.collect import Collector
from agentctx.audit.selection import EVERYTHING
from agentctx.core import clock
from agentctx.core.events import Request, fingerprint
from agentctx.core.prices import PriceTable
from agentctx.store import forgetting, queries, sharing
from agentctx.store.database import Store
from agentctx.store.writer import family_of
from agentctx.team import figures
from agentctx.team.naming import Machine, Project, model, text


class Holding(NamedTuple):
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


class Parcel(NamedTuple):
    """A thread's whole state."""

    holding: Holding
    kin: int  # What its own forks know as their family.
    sightings: list[Sighting]
    numbers: figures.Numbers | None


class Entry(NamedTuple):
    holding: Holding
    local: sharing.Member


class Listing(NamedTuple):
    sessions: list[list[Entry]]  # The threads to share.
    withheld: set[int]  # Holdings that must not be on the server.
    excluded: set[int]  # Those of them that the user keeps from the team, as threads.


class Outbox:
    def __init__(
        self,
        db: Store,
        machine: Machine,
        prices: PriceTable,
        collector: Collector,
        name: Callable[[str], Project],
        is_private: Callable[[str], bool],
    ) -> None:
        self.db, self.machine, self._prices, self._collector = db, machine, prices, collector
        self._name, self._is_private = cache(name), cache(is_private)

    def listing(self) -> Listing:
        db = self.db
        sessions: defaultdict[int, list[sharing.Member]] = defaultdict(list)
        for member in sharing.members(db):
            sessions[member.session].append(member)
        periods = forgetting.periods(db)
        unmeasured = {each.id for each in queries.unmeasured_sessions(db, queries.Scope())}
        listing = Listing([], set(), set())
        for id, members in sessions.items():
            main = next((member for member in members if member.id == id), None)
            if main is None:
                continue
            if any(map(self._is_private, (main.project, main.checkout, main.cwd))):
                for holding in (self._bare(member, main) for member in members):
                    listing.withheld.add(holding.id)
                    listing.excluded.add(holding.thread)
                continue
            project, forgotten = self._name(main.project), tuple(periods.get(id, ()))
            entries = []
            for member in members:
                holding = self._bare(member, main)
                if main.last_at is not None:
                    holding = _described(holding, member, project, id in unmeasured)
                elif not (forgotten and member is main):
                    listing.withheld.add(holding.id)
                    continue
                holding = holding._replace(forgotten=forgotten if member is main else ())
                state = holding, member.revision, member.sums, self._collector.stamp
                entries.append(Entry(holding._replace(stamp=fingerprint(repr(state))), member))
            listing.sessions.append(entries)
        return listing

    def parcel(self, entry: Entry) -> Parcel | None:
        """Call it in a snapshot. A thread that is being ingested may hold what was forgotten."""
        holding, local = entry
        if not sharing.is_settled(self.db, local.session):
            return None
        sightings = [
            self._sighting(holding.id, request) for request in sharing.requests(self.db, local.id)
        ]
        numbers = None
        if holding.last_at is not None and (session := queries.session_at(self.db, local.id)):
            tallied = self._collector.one(session, EVERYTHING)
            numbers = figures.numbers(tallied) if tallied["sessions"] else None
        holding = holding._replace(latest=sharing.latest(self.db, local.id))
        return Parcel(holding, family_of(local.native), sightings, numbers)

    def _bare(self, member: sharing.Member, main: sharing.Member) -> Holding:
        thread, session = (fingerprint(f"{each.agent} {each.native}") for each in (member, main))
        id = fingerprint(f"{self.machine.id} {thread}")
        return Holding(id, self.machine.id, 0, thread, session, member.family, member.agent)

    def _sighting(self, holding: int, r: Request) -> Sighting:
        rates = self._prices.rates(r)
        usage = r.input, r.cache_read, r.cache_write, r.cache_write_1h, r.output
        rest = bool(r.relative), bool(r.copied), model(r.model), text(r.branch)
        return Sighting(holding, r.key, r.at, *usage, rates.cost(r) if rates else None, *rest)


def _described(
    holding: Holding, member: sharing.Member, project: Project, unmeasured: bool
) -> Holding:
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
