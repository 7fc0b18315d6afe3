"""The files that a user has forbidden an agent to read, in that agent's own settings."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.connect.agents import claude_files
from agentctx.core import agents, globs
from agentctx.core.caller import Caller

_READ_RULE = re.compile(r"Read\((.+)\)")


class _Rule(NamedTuple):
    source: Path
    base: str  # The folder that the pattern starts at, with a final slash.
    covers: Callable[[str], object]
    denies: bool = True


class Denials:
    def __init__(self, client: str, caller: Caller, root: Path) -> None:
        """`client` is the name that an agent gives itself over MCP, and `root` its repository."""
        agent = agents.of_client(client)
        self._rules = list(_of_claude(caller, root)) if agent and agent.key == "claude" else []
        if agent and agent.ignore_file:
            self._rules += _of_ignore_file(root / agent.ignore_file)

    def source(self, path: str) -> Path | None:
        """Return the file whose rule forbids this absolute path, if any. The last rule wins."""
        for rule in reversed(self._rules):
            if path.startswith(rule.base) and rule.covers(path.removeprefix(rule.base)):
                return rule.source if rule.denies else None
        return None


def _of_claude(caller: Caller, root: Path) -> Iterator[_Rule]:
    """Yield Claude Code's rules. One that says to ask forbids too, since a server cannot ask."""
    user = claude_files(caller).settings
    for file in (user, root / ".claude/settings.json", root / ".claude/settings.local.json"):
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            given = json.loads(_text(file)).get("permissions", {})
            for rule in (*given.get("deny", ()), *given.get("ask", ())):
                if found := _READ_RULE.fullmatch(str(rule).strip()):
                    yield _claude_rule(file, found[1], Path(caller.home), root)


def _claude_rule(file: Path, pattern: str, home: Path, root: Path) -> _Rule:
    base = root
    if pattern.startswith(("//", "~/")):
        base, pattern = Path("/") if pattern[0] == "/" else home, pattern[1:]
    return _Rule(file, _folder(base), globs.matcher([pattern]))


def _of_ignore_file(file: Path) -> Iterator[_Rule]:
    for line in map(str.strip, _text(file).splitlines()):
        if line and not line.startswith("#"):
            covers = globs.matcher([line.removeprefix("!")])
            yield _Rule(file, _folder(file.parent), covers, not line.startswith("!"))


def _folder(path: Path) -> str:
    return str(path.resolve()).rstrip("/") + "/"


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    return ""
