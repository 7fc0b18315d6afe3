"""Puts each section of a project's instruction files beside the sessions that paid for it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from agentctx.advice.actions import Relocation
from agentctx.advice.instructions import files, links, moving
from agentctx.advice.instructions.concerns import Concern, concern_of
from agentctx.advice.instructions.files import File
from agentctx.advice.instructions.homes import Home, free_name, homes
from agentctx.advice.instructions.paths import Tree, tree_of
from agentctx.advice.instructions.pricing import Sessions, Shift
from agentctx.advice.instructions.sections import Section
from agentctx.advice.replays import Replays
from agentctx.api.layer import Verdict
from agentctx.core import tokens
from agentctx.core.agents import AGENTS, named_in
from agentctx.core.errors import AgentctxError
from agentctx.core.git import ignoring
from agentctx.core.memo import Memo
from agentctx.ingest import parsers

ENOUGH = 10  # Sessions, to tell what is rare.
RARE = 0.2  # Of the sessions.
SMALLEST = 150  # Tokens. The pointer that takes a section's place has about 40.
_FOR_AGENTS = re.compile("agent|instruction|rules|context", re.I)

_concerns: Memo[list[Concern]] = Memo(32)
_estimate = lru_cache(256)(tokens.estimate)


class Move(NamedTuple):
    """A section that can move, with those below it."""

    title: str
    tokens: int  # Without the orders that stay.
    touched: int  # Sessions that would have loaded it.
    home: Home
    relocation: Relocation
    block_tokens: int  # That its new place gets.
    shifts: dict[str, Shift]  # By agent.


class Judged(NamedTuple):
    """One section, without those below it."""

    file: File
    section: Section
    cost: float  # Picodollars.
    paths: tuple[str, ...]
    sessions: int  # Of the agents that load the file,
    touched: int  # and those of them that touched the paths.
    verdict: Verdict
    move: Move | None


class Survey:
    def __init__(self, agents: Sequence[Replays], project: str, checkout: str) -> None:
        """Every agent that loads a file counts for where its text may go, even without sessions."""
        self.root = Path(os.path.realpath(checkout))
        self.sessions = {
            replays.agent.key: Sessions(replays, each)
            for replays in agents
            for each in replays.projects
            if each.history.project == project
        }
        where = agents[0].where._replace(project=str(self.root))
        self._loadings = {
            key: loading(where, self.sessions[key].replays.version if key in self.sessions else "")
            for key in AGENTS
            if (loading := parsers.loading(key))
        }
        self._loaded = files.loaded(self.root, where.caller.home, self._loadings)
        self._files = [each for each in self._loaded if self._users(each)]
        self._names: set[str] = set()

    def moves(self) -> list[Move]:
        found = (each for file in self._files for each in self._decided(file).values())
        return [each for each in found if isinstance(each, Move)]

    def shifts(self, moves: Sequence[Move], agent: str) -> list[Shift]:
        """Return what the moves do for the agent. Text that it used to cut off fills their room."""
        shifts = [move.shifts[agent] for move in moves if agent in move.shifts]
        sources = {self.root / move.relocation.source for move in moves}
        own = (file for file in self._files if agent in file.readers and file.path in sources)
        unsent = sum(
            self._kept(each, agent) - self._sent(file, each, agent)
            for file in own
            for each in file.document.sections
        )
        return shifts and [*shifts, Shift(-min(unsent, sum(s.trimmed for s in shifts)), 0, 0)]

    def judged(self) -> Iterator[Judged]:
        for file in self._files:
            decided, users, document = self._decided(file), self._users(file), file.document
            concerns = dict(zip(document.sections, self._concerns(file), strict=True))
            for section in document.sections:
                owner = next(s for s in (section, *document.above(section)) if s in decided)
                paths, found = concerns[owner].paths, decided[owner]
                cost = sum(self._sent(file, section, a) * self._prices[a] for a in users)
                figures = cost, paths, self._count(file), self._touched(file, paths)
                lines = range(section.body, section.own_end)
                filled = {n for n in lines if document.lines[n].strip()}
                if isinstance(found, Move) and filled and filled <= set(concerns[owner].kept):
                    yield Judged(file, section, *figures, "rule", None)
                elif isinstance(found, Move):
                    yield Judged(file, section, *figures, "move", found)
                else:
                    yield Judged(file, section, *figures, found, None)

    def _decided(self, file: File) -> dict[Section, Move | Verdict]:
        """Return the fate of each section but for those that move with one above them."""
        concerns = dict(zip(file.document.sections, self._concerns(file), strict=True))
        verdicts = {each: self._hindrance(file, each, concerns[each]) for each in concerns}
        free = [each for each, verdict in verdicts.items() if not verdict]
        places = {each: self._homes(file, each, concerns[each]) for each in free}
        names = [
            n for each in places.values() for home in each for n in (home.file, *home.importers)
        ]
        source = str(file.path.relative_to(self.root)) if free else ""
        shared = set(ignoring.exposed(self.root, [source, *names]) if free else ())
        decided: dict[Section, Move | Verdict] = {}
        moved_until = 0
        for section, verdict in verdicts.items():
            if section.start < moved_until:
                continue
            if verdict or source not in shared:
                decided[section] = verdict or "personal"
                continue
            possible = [home for home in places[section] if shared >= {home.file, *home.importers}]
            decided[section] = self._move(file, section, concerns[section], possible)
            if isinstance(decided[section], Move):
                moved_until = section.end
        return decided

    def _hindrance(self, file: File, section: Section, concern: Concern) -> Verdict | None:
        document, lines = file.document, range(section.start, section.end)
        if not (self._tree and file.path.is_relative_to(self.root)):
            return "outside"
        if moving.has_pointer(document.text(section.body, section.own_end)):
            return "moved"
        if concern.verdict:
            return concern.verdict
        sessions, text = self._count(file), document.text(section.body, section.end)
        size = sum(each.tokens for each in document.within(section))
        checks: dict[Verdict, Callable[[], bool]] = {  # The cheapest first.
            "in use": lambda: self._touched(file, concern.paths) > RARE * sessions,
            "document": lambda: not _is_for_agents(str(file.path.relative_to(self.root))),
            "encoding": lambda: not file.is_unicode,
            "early": lambda: sessions < ENOUGH,
            "small": lambda: (
                size < SMALLEST or not (text.strip() and self._may_pay(file, size, concern))
            ),
            "managed": lambda: links.is_managed(document, section),
            "tied": lambda: (
                not file.importing.isdisjoint(lines)
                or moving.has_pointer(text)
                or links.is_tied(document, section)
            ),
        }
        return next((verdict for verdict, holds in checks.items() if holds()), None)

    def _may_pay(self, file: File, size: int, concern: Concern) -> bool:
        """Return whether a move pays at best. Looking for a place takes far longer than this."""
        users, least = self._users(file), 1 / self._count(file)
        return self._pays({a: users[a].shift(size, size, concern.paths, least) for a in users})

    def _pays(self, shifts: dict[str, Shift]) -> bool:
        return sum(self.sessions[a].low_saving(shifts[a], self._prices[a]) for a in shifts) > 0

    def _homes(self, file: File, section: Section, concern: Concern) -> list[Home]:
        readers = {agent: self._loadings[agent] for agent in file.readers}
        # An agent that is used here, and can load text on demand, must not be left to a pointer.
        needed = {a for a in self._users(file) if readers[a].nested or readers[a].rules}
        at_start, name = {each.path for each in self._loaded}, free_name(section.title, self._names)
        return [
            home
            for home in homes(self.root, name, concern.paths, readers)
            if needed <= set(home.served) and self.root / home.file not in at_start
        ]

    def _move(
        self, file: File, section: Section, concern: Concern, possible: list[Home]
    ) -> Move | Verdict:
        """Return the move to the first of the places where it pays, or why there is none."""
        users, source = self._users(file), str(file.path.relative_to(self.root))
        verdict: Verdict = "nowhere"
        for home in possible:
            if (touched := self._touched(file, home.triggers)) > RARE * self._count(file):
                continue
            relocation = moving.relocation(file.document, section, source, concern, home)
            shifts = {a: self._shift(file, section, a, home, relocation) for a in users}
            if self._pays(shifts):
                size = sum(each.tokens for each in file.document.within(section))
                size -= _estimate("".join(file.document.lines[n] for n in concern.kept))
                added = _estimate(relocation.block)
                return Move(section.title, size, touched, home, relocation, added, shifts)
            verdict = "small"
        return verdict

    def _shift(
        self, file: File, section: Section, agent: str, home: Home, moved: Relocation
    ) -> Shift:
        stays = _estimate(file.document.text(section.start, section.body) + moved.pointer)
        trimmed = sum(self._kept(each, agent) for each in file.document.within(section)) - stays
        read = _estimate(moved.block) + (0 if agent in home.served else home.tokens)
        return self.sessions[agent].shift(trimmed, read, home.triggers, 1 / self._count(file))

    def _kept(self, section: Section, agent: str) -> int:
        drops_comments = self._loadings[agent].drops_comments
        return section.tokens - (section.comment_tokens if drops_comments else 0)

    def _sent(self, file: File, section: Section, agent: str) -> float:
        """Return the section's tokens that the agent sends."""
        loading, sent = self._loadings[agent], self._kept(section, agent)
        if file.offsets[-1] <= loading.most_bytes or not file.path.is_relative_to(self.root):
            return sent
        start, end = file.offsets[section.start], file.offsets[section.own_end]
        return sent * min(1, max(0, loading.most_bytes - start) / (end - start))

    def _users(self, file: File) -> dict[str, Sessions]:
        return {agent: self.sessions[agent] for agent in file.readers if agent in self.sessions}

    def _count(self, file: File) -> int:
        """Return the number of sessions of the agents that load the file."""
        return sum(len(each.profiles) for each in self._users(file).values())

    def _touched(self, file: File, paths: Sequence[str]) -> int:
        return sum(len(each.touching(paths)) for each in self._users(file).values() if paths)

    def _concerns(self, file: File) -> list[Concern]:
        tree, document = self._tree, file.document
        if not (tree and file.path.is_relative_to(self.root)):
            return [Concern()] * len(document.sections)

        def judge() -> list[Concern]:
            return [concern_of(document, section, tree) for section in document.sections]

        return _concerns.get(file.path, judge, (document.lines, tree.version))

    @cached_property
    def _tree(self) -> Tree | None:
        with suppress(AgentctxError):
            return tree_of(self.root)
        return None

    @cached_property
    def _prices(self) -> dict[str, float]:
        """Return each agent's price of a token, from one replay without its instructions."""
        prices = {}
        for agent, sessions in self.sessions.items():
            own = (file for file in self._files if agent in file.readers)
            sent = sum(self._sent(f, each, agent) for f in own for each in f.document.sections)
            prices[agent] = sessions.token_price(round(sent))
        return prices


def _is_for_agents(path: str) -> bool:
    return bool(_FOR_AGENTS.search(path) or named_in(path))
