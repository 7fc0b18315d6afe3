"""The files that one caller of the readers may see, and which of them a short name means."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agentctx.api.readers import Origin
from agentctx.connect.denials import Denials
from agentctx.contextlayer.access import Access
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import agents
from agentctx.core.errors import UsageError
from agentctx.core.formats import plural
from agentctx.reading import places

NAMED = 12  # Files that an error names.


class Permitted:
    """Agents do not check our tools' paths, so what their users have forbidden is checked here."""

    def __init__(self, workspace: Workspace, origin: Origin) -> None:
        # An agent gets what its own tools saved. A command may have been run by any of them.
        calling = [agents.of_client(origin.client)] if origin.client else agents.AGENTS.values()
        self._workspace, self._access = workspace, Access(workspace, filter(None, calling))
        self._denials = Denials(origin.client, workspace.caller, workspace.root)

    def exists(self, given: str) -> bool:
        return os.path.lexists(self._workspace.root / self._workspace.resolved(given))

    def meant(self, given: str) -> str:
        """Return the path as given or, if there is no such file, the one path that ends so."""
        if self.exists(given) or given.startswith(("/", "~")):
            return given
        root = self._workspace.root
        # Listing a home folder would take long, and is no project.
        is_project = not Path(self._workspace.caller.home).resolve().is_relative_to(root)
        found = places.ending_in(given, self.listed(str(root))[1] if is_project else ())
        if len(found := [each for each in found if os.path.lexists(root / each)]) > 1:
            more = f", and {len(found) - NAMED:,} more" if len(found) > NAMED else ""
            raise UsageError(
                f"{plural(len(found), 'file')} are called {given}: {', '.join(found[:NAMED])}"
                f"{more}. Give one of these paths."
            )
        return found[0] if found else given

    def locate(self, given: str) -> tuple[Path, str]:
        return self._access.locate(given)

    @contextmanager
    def opened(self, given: str) -> Iterator[tuple[BinaryIO, Path]]:
        with self._access.opened(given) as (file, real):
            self._denials.refuse(given, real)
            yield file, real

    def listed(self, given: str) -> tuple[Path, list[str]]:
        """Return a root, and the files at or below the path."""
        folder, paths = self._access.files(given)
        return folder, [each for each in paths if not self._denials.source(f"{folder}/{each}")]
