"""Puts each section of a project's instruction files beside the sessions that paid for it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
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
from agentctx.core.agents import AGENTS
from agentctx.core.errors import AgentctxError
from agentctx.core.git import ignoring
from agentctx.core.memo import Memo
from agentctx.ingest import parsers

ENOUGH = 10  # Sessions, to tell what is rare.
RARE = 0.2  # Of the sessions.
SMALLEST = 150  # Tokens. The pointer that takes a section's place has about 40.
_FOR_AGENTS = re.compile("|".join([*AGENTS, "agent", "instruction", "rules", "context"]), re.I)

_concerns: Memo[list[Concern]] = Memo(32)


class Move(NamedTuple):
    """A section that can move, with those below it."""

    title: str
    tokens: int  # Without the orders that stay.
    touched: int  # Sessions that would have loaded it.
    home: Home
    relocation: Relocation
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
        decided: dict[Section, Move | Verdict] = {}
        moved_until = 0
        for section, concern in zip(file.document.sections, self._concerns(file), strict=True):
            if section.start >= moved_until:
                verdict = self._hindrance(file, section, concern)
                decided[section] = verdict or self._move(file, section, concern)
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
        checks: dict[Verdict, object] = {
            "in use": self._touched(file, concern.paths) > RARE * sessions,
            "small": sum(each.tokens for each in document.within(section)) < SMALLEST
            or not text.strip(),
            "document": not _FOR_AGENTS.search(str(file.path.relative_to(self.root))),
            "managed": links.is_managed(document, section),
            "tied": not file.importing.isdisjoint(lines)
            or moving.has_pointer(text)
            or links.is_tied(document, section),
            "encoding": not file.is_unicode,
            "early": sessions < ENOUGH,
        }
        return next((verdict for verdict, holds in checks.items() if holds), None)

    def _move(self, file: File, section: Section, concern: Concern) -> Move | Verdict:
        users, source = self._users(file), str(file.path.relative_to(self.root))
        readers = {agent: self._loadings[agent] for agent in file.readers}
        # An agent that is used here, and can load text on demand, must not be left to a pointer.
        needed = {agent for agent in users if readers[agent].nested or readers[agent].rules}
        at_start = {each.path for each in self._loaded}
        own_name = free_name(section.title, self._names)
        possible = [
            home
            for home in homes(self.root, own_name, concern.paths, readers)
            if needed <= set(home.served) and self.root / home.file not in at_start
        ]
        names = [name for home in possible for name in (home.file, *home.importers)]
        shared = set(ignoring.exposed(self.root, [source, *names]))
        if source not in shared:
            return "personal"
        verdict: Verdict = "nowhere"
        for home in (each for each in possible if shared >= {each.file, *each.importers}):
            if (touched := self._touched(file, home.triggers)) > RARE * self._count(file):
                continue
            relocation = moving.relocation(file.document, section, source, concern, home)
            shifts = {a: self._shift(file, section, a, home, relocation) for a in users}
            if sum(users[a].low_saving(shifts[a], self._prices[a]) for a in users) > 0:
                size = sum(each.tokens for each in file.document.within(section))
                size -= tokens.estimate("".join(file.document.lines[n] for n in concern.kept))
                return Move(section.title, size, touched, home, relocation, shifts)
            verdict = "small"
        return verdict

    def _shift(
        self, file: File, section: Section, agent: str, home: Home, moved: Relocation
    ) -> Shift:
        stays = tokens.estimate(file.document.text(section.start, section.body) + moved.pointer)
        trimmed = sum(self._kept(each, agent) for each in file.document.within(section)) - stays
        read = tokens.estimate(moved.block) + (0 if agent in home.served else home.tokens)
        return self.sessions[agent].shift(trimmed, read, home.triggers, 1 / self._count(file))

    def _kept(self, section: Section, agent: str) -> int:
        drops_comments = self._loadings[agent].drops_comments
        return section.tokens - (section.comment_tokens if drops_comments else 0)

    def _sent(self, file: File, section: Section, agent: str) -> float:
        """Return the section's tokens that the agent sends."""
        loading, document = self._loadings[agent], file.document
        sent = self._kept(section, agent)
        if not file.path.is_relative_to(self.root) or loading.most_bytes > files.LARGEST:
            return sent
        start, end = (len(document.text(0, n).encode()) for n in (section.start, section.own_end))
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
        """For each agent the price of a token, from one replay without any of its instructions."""
        prices = {}
        for agent, sessions in self.sessions.items():
            own = (file for file in self._files if agent in file.readers)
            sent = sum(self._sent(f, each, agent) for f in own for each in f.document.sections)
            prices[agent] = sessions.token_price(round(sent))
        return prices
