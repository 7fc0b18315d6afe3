"""Which folder an MCP client works in. Cursor starts its servers in the home folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
from mcp import MCPError, types
from mcp.server.session import ServerSession

from agentctx.core.caller import Caller
from agentctx.core.projects import place

TIMEOUT_SECONDS = 5


class Roots:
    """The server's own folder if that is a project or was named, and else the client's roots."""

    def __init__(self, caller: Caller, pinned: bool) -> None:
        self._caller = caller
        self._is_fixed = pinned or self._is_project(caller.cwd)
        self._listed: list[str] | None = None
        self._asking = anyio.Lock()

    async def forget(self, ctx: object, params: object) -> None:
        """Handle the client's notice that its roots have changed."""
        async with self._asking:
            self._listed = None

    async def caller_for(self, session: ServerSession, arguments: Mapping[str, Any]) -> Caller:
        """Return the caller in the root that holds the call's path, or else in the first."""
        offered = session.client_capabilities and session.client_capabilities.roots is not None
        if self._is_fixed or not offered:
            return self._caller
        async with self._asking:
            if self._listed is None:
                self._listed = sorted(await _listed(session), key=self._is_project, reverse=True)
            roots = self._listed
        path = str(arguments.get("path") or arguments.get("root"))
        holding = [root for root in roots if f"{path}/".startswith(f"{root}/")]
        return self._caller._replace(cwd=[*holding, *roots, self._caller.cwd][0])

    def _is_project(self, folder: str) -> bool:
        top = place(folder, self._caller.home).checkout
        marked = any(os.path.exists(f"{top}/{name}") for name in (".git", ".ai-context"))
        return marked and top != os.path.realpath(self._caller.home)  # That one holds dotfiles.


async def _listed(session: ServerSession) -> list[str]:
    """Return the roots that are folders here. The stateless protocol has no way to ask."""
    with suppress(MCPError, ValueError), anyio.move_on_after(TIMEOUT_SECONDS):
        answer = await session.send_request(types.ListRootsRequest(), _Answer)
        # A client may give a plain path, which the SDK's own type refuses.
        paths = (
            unquote(urlsplit(uri).path, errors="surrogateescape") if uri[:5] == "file:" else uri
            for uri in (str(root.get("uri")) for root in answer.roots)
        )
        return [os.path.normpath(path) for path in paths if path[:1] == "/" and os.path.isdir(path)]
    return []


class _Answer(types.Result):
    roots: list[dict[str, Any]]
