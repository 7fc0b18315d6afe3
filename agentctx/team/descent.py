"""Applies `store/ancestry.py` on the server, where each relative may come from another machine."""

from collections import defaultdict
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from agentctx.store import ancestry
from agentctx.team.server import Server


class Descent(NamedTuple):
    """The hashes that tell a thread's own requests from those that it inherited."""

    holding: int
    ancestors: list[int]
    forked_from: int | None
    own: list[int]  # Keys of requests that the thread is known to have made.
    keys: list[int]  # Keys that are a response's id,
    counters: list[int]  # and the running totals after each of those.


class Verdict(NamedTuple):
    """Whether a thread made a request whose running totals its relatives have too."""

    thread: int
    key: int
    made: bool  # Else the thread inherited it.


_HOLDINGS = f"""
    SELECT family, id, thread, latest IS NOT NULL, {", ".join(Descent._fields)}
    FROM holding LEFT JOIN descent ON descent.holding = id WHERE family IN (
        SELECT family FROM holding LEFT JOIN descent ON descent.holding = id
        WHERE family = ANY(%s::bigint[]) GROUP BY family
        HAVING count(descent.holding) > 0 AND count(DISTINCT thread) > 1)
    ORDER BY family, opened_at, native COLLATE "C"
"""
_SIGHTINGS = "SELECT holding, key, relative, copied FROM sighting WHERE holding = ANY(%s::bigint[])"


def verdicts(server: Server, families: list[int]) -> list[Verdict]:
    holdings = server.rows(_HOLDINGS, [families])
    requests = defaultdict(list)
    for holding, *request in server.rows(_SIGHTINGS, [[row[1] for row in holdings]]):
        requests[holding].append(request)
    found: set[Verdict] = set()
    for _, rows in groupby(holdings, itemgetter(0)):
        family = _Family()
        for _, id, thread, has_requests, *told in rows:
            descent = Descent(*told) if told[0] is not None else None
            family.add(thread, has_requests, descent, requests[id])
        found.update(family.verdicts())
    return list(found)


class _Family:
    def __init__(self) -> None:
        self._above: dict[int, set[int]] = {}
        self._earlier: dict[int, set[int]] = {}
        self._forked_from: dict[int, int] = {}
        self._with_requests: set[int] = set()
        self._copies: defaultdict[int, list[ancestry.Copy]] = defaultdict(list)

    def add(
        self, thread: int, has_requests: bool, descent: Descent | None, requests: list[list[int]]
    ) -> None:
        """Take in one machine's copy of a thread. Threads must come in the order of opening."""
        if descent:
            self._above.setdefault(thread, set()).update(descent.ancestors)
        elif requests:  # Then any thread that opened earlier may be an ancestor.
            self._earlier.setdefault(thread, {*self._above, *self._earlier})
        descent = descent or Descent(0, [], None, [], [], [])
        if descent.forked_from is not None:
            self._forked_from[thread] = descent.forked_from
        if has_requests:
            self._with_requests.add(thread)
        counters, own = dict(zip(descent.keys, descent.counters, strict=True)), set(descent.own)
        for key, relative, copied in requests:
            copy = ancestry.Copy(thread, 0, key, relative, 0, bool(copied), key in own, False)
            self._copies[counters.get(key, key)].append(copy)

    def verdicts(self) -> list[Verdict]:
        ancestors = cache(self._ancestors)
        found = []
        for copies in self._copies.values():
            if len({copy.thread for copy in copies}) > 1:
                # One machine may know that a thread made the request, where another does not.
                known = [*copies, *(copy for copy in copies if copy.own)]
                makers = ancestry.find_makers(known, ancestors, self._is_orphan)
                found += [Verdict(c.thread, c.key, c.thread in makers) for c in copies]
        return found

    def _ancestors(self, thread: int) -> set[int]:
        found, ahead = {thread}, [thread]
        while ahead:
            below = ahead.pop()
            above = self._above.get(below, self._earlier.get(below, set())) - found
            found |= above
            ahead += above
        return found - {thread}

    def _is_orphan(self, thread: int) -> bool:
        return thread in self._forked_from and self._forked_from[thread] not in self._with_requests
