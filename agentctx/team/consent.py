"""Decides which projects may go to one server: those that the user named or agreed to.

An answer is kept for each origin, so a history that joins an agreed project later does not pass
unasked, and neither does another repository in an agreed one's folder.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from agentctx.core.caller import Caller
from agentctx.core.git.identity import remote_name
from agentctx.core.projects import place, storable
from agentctx.store import consents, repositories, sharing
from agentctx.store.consents import Answer, Consent
from agentctx.store.database import Store
from agentctx.team import naming
from agentctx.team.exclusions import Exclusions


class Source(NamedTuple):
    """The sessions that began in one repository or folder, without the excluded ones."""

    origin: str
    project: str
    name: str
    remote: bool  # The name is a remote's.
    sessions: int


class Choices:
    """The user's answer for each origin. Nothing is stored before `save`."""

    def __init__(self, db: Store, server: str, exclusions: Exclusions, home: str) -> None:
        self._db, self._server, self.exclusions = db, server, exclusions
        self._stored = consents.load(db, server)
        self.answers = dict(self._stored)
        self._remotes = repositories.remotes(db)
        self._listed: set[str] | None = None
        self.is_excluded_session = cache(exclusions.covers_session)
        self._mains = [
            member
            for member in sharing.members(db)
            if member.id == member.session
            and member.last_at is not None
            and not self.is_excluded_session(member)
        ]
        name = cache(partial(naming.project, home=home, remotes=self._remotes, sent=self._stored))
        counts = Counter((main.origin, main.project) for main in self._mains)
        self.sources = {
            origin: Source(origin, project, *name(project), sessions)
            for (origin, project), sessions in sorted(counts.items())
        }

    @property
    def has_left(self) -> bool:
        given = {consent.answer for consent in self.answers.values()}
        return "left" in given and "yes" not in given

    def leave(self) -> None:
        for origin in {*self.answers, *self.sources}:
            if (consent := self.answers.get(origin, Consent("left", ""))).answer != "no":
                self.answers[origin] = consent._replace(answer="left")

    def adopt(self, held: Mapping[int, str]) -> None:
        """Count as agreed what this machine has on the server: `held` is projects by thread."""
        for main in self._mains:
            name = held.get(naming.thread(main))
            if name is not None and not self.exclusions.has_moved_to(main.project):
                self.answers.setdefault(main.origin, Consent("yes", name))

    def limit_to(self, origins: set[str]) -> None:
        """Share these origins and no others, without asking."""
        self._listed = origins

    def answer(self, origins: Iterable[str], answer: Answer) -> None:
        for origin in self.sources.keys() & origins:
            name, before = self.sources[origin].name, self.answers.get(origin, Consent("no", ""))
            former = set(before.former.split())
            if before.answer == "yes" and naming.is_remote(before.name):
                former.add(before.name)
            self.answers[origin] = Consent(
                answer, name, " ".join(sorted(former - {name})), before.founded_at
            )

    def extend(self) -> None:
        """Carry each answer on to its repository's new name, new folder and other clones."""
        for origin, source in self.sources.items():
            if self.said(origin) == "yes" and naming.is_renamed(
                self.answers[origin].name, source.name
            ):
                self.answer([origin], "yes")
        if self._listed is not None and not self.has_left:
            self.answer(self._unanswered(), "yes")
        for origin in self._unanswered():
            if self.said(origin) in (None, "yes"):
                alike = self._answers_for_the_same(self.sources[origin])
                if len(alike) == 1:
                    self.answer([origin], alike.pop())

    def matching(self, given: str, caller: Caller) -> set[str]:
        """Return the origins of the projects in a folder, or else of those with such a name."""
        folder = storable(os.path.realpath(caller.absolute(given)))
        is_folder = os.path.isdir(folder)
        around = storable(place(folder, caller.home).project) if is_folder else None
        name = remote_name(given) if ":" in given else given.rstrip("/").removesuffix(".git")
        return {
            origin
            for origin, source in self.sources.items()
            if source.project == around
            or f"{source.project}/".startswith(f"{folder.rstrip('/')}/")
            or (not is_folder and self._is_called(source, name))
        }

    def said(self, origin: str) -> Answer | None:
        return self.answers[origin].answer if origin in self.answers else None

    def shares(self, origin: str) -> bool:
        source, consent = self.sources.get(origin), self.answers.get(origin)
        if not (source and consent) or (self._listed is not None and origin not in self._listed):
            return False
        return consent.answer == "yes" and consent.name == source.name

    def follows_exclusion(self, origin: str) -> bool:
        """Return whether the origin is an excluded repository elsewhere, and not agreed to."""
        if not (source := self.sources.get(origin)):
            return False
        project, excluded = source.project, self.exclusions
        return (excluded.has_moved_to(project) or excluded.has_clone_in(project)) and not any(
            self.said(other.origin) == "yes"
            for other in self.sources.values()
            if other.project == project
        )

    def shared(self) -> list[Source]:
        return [source for source in self.sources.values() if self.shares(source.origin)]

    def waiting(self) -> list[Source]:
        return [self.sources[origin] for origin in self._unanswered()]

    def kept(self) -> list[Source]:
        """Return the sources that are not sent, and are not asked about either."""
        others = {source.origin for source in (*self.shared(), *self.waiting())}
        return [source for source in self.sources.values() if source.origin not in others]

    def save(self) -> None:
        for source in self.shared():
            consent = self.answers[source.origin]
            if naming.is_remote(source.name) and not consent.founded_at:
                founded_at = naming.founded_at(source.project)
                self.answers[source.origin] = consent._replace(founded_at=founded_at)
        consents.save(self._db, self._server, dict(self.answers.items() - self._stored.items()))

    def _is_called(self, source: Source, start: str) -> bool:
        """Return whether the project's name, or one that it had, begins with these whole parts."""
        names, consent = [naming.label(source.name)], self.answers.get(source.origin)
        if consent and consent.answer == "yes" and naming.is_renamed(consent.name, source.name):
            names += [consent.name, *consent.former.split()]
        return any(f"{name}/".casefold().startswith(f"{start}/".casefold()) for name in names)

    def _unanswered(self) -> list[str]:
        return [
            origin
            for origin in self.sources
            if (self._listed is None or origin in self._listed)
            and not (self.shares(origin) or self.said(origin) == "no")
            and not self.follows_exclusion(origin)
        ]

    def _answers_for_the_same(self, source: Source) -> set[Answer]:
        """Return the answers that were given for the same repository in other folders."""
        origin, project = source[:2]
        remote = self._remotes.get(origin)
        if origin != project and not (remote and remote == self._remotes.get(project)):
            return set()  # It has joined the project on a guess.
        found: set[Answer] = set()
        for other, consent in self.answers.items():
            is_earlier = other in self.sources and self.sources[other].project == project
            if consent.name == source.name and (is_earlier or naming.is_remote(source.name)):
                found.add(consent.answer)
            elif is_earlier and consent.answer == "no":
                found.add("no")
        return found - {"left"}
