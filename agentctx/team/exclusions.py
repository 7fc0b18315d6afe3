"""Finds all that `team.exclude` covers: its folders, and their repositories wherever those go."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property

from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.git import identity
from agentctx.core.projects import is_worktree_path, storable
from agentctx.store import consents, repositories, sharing
from agentctx.store.consents import Pin
from agentctx.store.database import Store
from agentctx.store.replacement import folder_of
from agentctx.team import naming

DEPTH = 3  # Levels below an excluded folder in which repositories without sessions are looked for.


class Exclusions:
    """All that is excluded. The caller stores `pins`, so that later pushes know what was found."""

    def __init__(self, db: Store, caller: Caller, entries: list[str]) -> None:
        self._db, self._projects = db, sharing.origins(db)
        self._remotes, self._seen = repositories.remotes(db), set(repositories.seen_on_disk(db))
        earlier = consents.pins(db)
        at_home = caller._replace(cwd=caller.home)
        listed = {storable(at_home.absolute(given)): given for given in entries}
        self._listed, self._pinned = listed, {pin.folder for pin in earlier}
        self._is_lost_worktree = cache(self._looks_like_a_worktree)
        # Taking a vanished folder off the list must not release what was done in it.
        folders = {*listed, *(pin.folder for pin in earlier if not os.path.isdir(pin.folder))}
        self._prefixes = _prefixes(folders)
        self.pins = {pin for pin in earlier if pin.folder in folders}
        for folder in folders:
            self.pins.update(self._find(folder))
        self._places = {pin.origin for pin in self.pins}
        self._known_remotes = {pin.remote for pin in self.pins if naming.is_remote(pin.remote)}

    def check(self) -> None:
        """Raise a UsageError for an entry whose folder cannot be found."""
        for folder, given in self._listed.items():
            if not os.path.isdir(folder):
                self._check_missing(given, folder)

    def covers(self, *paths: str) -> bool:
        """Return whether any of the paths lies in an excluded folder."""
        return any(_is_under(path, self._prefixes) for path in paths)

    def covers_session(self, main: sharing.Member) -> bool:
        if not self._prefixes:
            return False
        paths = [main.cwd, main.checkout, main.origin, main.project]
        if main.cwd.startswith(f"{main.checkout}/"):
            # An excluded folder of a repository is there in each of its checkouts.
            inner = main.cwd.removeprefix(main.checkout)
            paths += (top + inner for top, now in self._projects.items() if now == main.project)
            paths.append(main.project + inner)
        if os.path.isdir(main.cwd):
            paths.append(storable(os.path.realpath(main.cwd)))
        return self.covers(*paths) or self._is_lost_worktree(main.origin)

    def has_moved_to(self, project: str) -> bool:
        return project in self._places

    def has_clone_in(self, project: str) -> bool:
        return self._remotes.get(project) in self._known_remotes

    def names(self) -> set[str]:
        """Return the names under which the excluded projects would be on a server."""
        return {pin.remote or identity.last_part(pin.origin) for pin in self.pins}

    @cached_property
    def branches(self) -> set[str]:
        """Return the excluded repositories' branches, less those that any repository may have."""
        found = {name for top in self._repositories for name in naming.branches(top)}
        return found - {"main", "master"}

    @cached_property
    def _repositories(self) -> list[str]:
        return [top for top in self._places if os.path.isdir(f"{top}/.git")]

    def _check_missing(self, given: str, folder: str) -> None:
        said = f"Nothing was sent: team.exclude has {given}"
        spellings = tuple(f"{each}/" for each in _spellings(folder))
        if folder in self._pinned or any(f"{top}/".startswith(spellings) for top in self._seen):
            raise UsageError(
                f"{said}, and that folder is gone, so what was in it cannot be recognised. "
                "Name its new place, or if it was deleted, take it off the list."
            )
        # Sessions from a container or another machine name folders that were never here.
        if any(sharing.ran_in(self._db, each) for each in spellings):
            return
        if "*" in given or "$" in given:
            raise UsageError(
                f"{said}, and takes no patterns or variables. "
                "Name the folder itself, such as ~/personal."
            )
        raise UsageError(f"{said}, but there is no folder {folder}. Correct it, or take it out.")

    def _find(self, folder: str) -> Iterator[Pin]:
        prefixes = _prefixes([folder])
        if os.path.isdir(folder):
            yield Pin(folder, storable(os.path.realpath(folder)), "")
            for top in _repositories_in(folder, DEPTH):
                yield Pin(folder, storable(os.path.realpath(top)), identity.read(top).remote)
        for origin, project in self._projects.items():
            if _is_under(origin, prefixes) and (origin in self._seen or os.path.isdir(folder)):
                yield Pin(folder, origin, self._remotes.get(origin, ""))
                yield Pin(folder, project, self._remotes.get(project, ""))

    def _looks_like_a_worktree(self, origin: str) -> bool:
        """Return whether a folder that is gone has an excluded repository's name or branch."""
        is_known = origin in self._seen or self._remotes.get(origin) or os.path.isdir(origin)
        if is_known or not origin or self._projects.get(origin, origin) != origin:
            return False
        name = identity.last_part(origin)
        for top in {*self._repositories, *(self._places & self._seen)}:
            own = identity.last_part(top)
            is_named_after = re.match(rf"{re.escape(own)}[-_.]", name)
            if is_named_after or (name == own and is_worktree_path(origin)):
                return True
        return not self.branches.isdisjoint(sharing.branches_in(self._db, origin))


def _spellings(folder: str) -> set[str]:
    return {storable(each).rstrip("/") for each in (folder, os.path.realpath(folder))}


def _prefixes(folders: Iterable[str]) -> tuple[str, ...]:
    """Return the folders as path prefixes. Case is ignored, as some file systems ignore it."""
    return tuple(f"{each.casefold()}/" for folder in folders for each in _spellings(folder))


def _is_under(path: str, prefixes: tuple[str, ...]) -> bool:
    return f"{storable(folder_of(path)).casefold()}/".startswith(prefixes)


def _repositories_in(folder: str, depth: int) -> Iterator[str]:
    if os.path.isdir(f"{folder}/.git"):
        yield folder
    elif depth:
        with suppress(OSError):
            for name in os.listdir(folder):
                if not name.startswith("."):
                    yield from _repositories_in(f"{folder}/{name}", depth - 1)
