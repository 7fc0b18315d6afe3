"""The files that a user has forbidden an agent to read, in that agent's own settings.

An agent does not apply those rules to what our tools return, so we do.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.connect.agents import claude_files
from agentctx.core import agents, globs
from agentctx.core.caller import Caller
from agentctx.core.confinement import Refused
from agentctx.core.git import ignoring

_READ_RULE = re.compile(r"Read\((.+)\)")


class _Rule(NamedTuple):
    source: Path
    base: str  # The folder that the pattern starts at, with a final slash.
    pattern: str
    denies: bool = True


class Denials:
    def __init__(self, client: str, caller: Caller, root: Path) -> None:
        """`client` is the name that an agent gives itself over MCP, and `root` its repository."""
        agent = agents.of_client(client)
        rules = list(_of_claude(caller, root)) if agent and agent.key == "claude" else []
        if agent and agent.ignore_file:
            rules += _of_ignore_file(root / agent.ignore_file, root)
        self.rules, self._root = tuple(rules), _folder(root)
        self._tests = [(rule, globs.matcher([rule.pattern])) for rule in reversed(rules)]

    def covers(self, name: str) -> bool:
        """Return whether a file is forbidden, given its path from the root."""
        return self.source(self._root + name) is not None

    def source(self, path: str) -> Path | None:
        """Return the file whose rule forbids this absolute path, if any. The last rule wins."""
        for rule, covers in self._tests:
            if path.startswith(rule.base) and covers(path.removeprefix(rule.base)):
                return rule.source if rule.denies else None
        return None

    def refuse(self, given: str, real: Path) -> None:
        """Raise if the file is forbidden, under the name that was given or under its real one."""
        named = os.path.normpath(os.path.join(self._root, given))
        if source := self.source(str(real)) or self.source(named):
            raise Refused(f"A rule in {source} keeps you from reading {given}. Ask the user.")


def _of_claude(caller: Caller, root: Path) -> Iterator[_Rule]:
    """Yield Claude Code's rules. One that says to ask forbids too, since a server cannot ask."""
    user = claude_files(caller).settings
    for file in (user, root / ".claude/settings.json", root / ".claude/settings.local.json"):
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            given = json.loads(_text(file, root)).get("permissions", {})
            for rule in (*given.get("deny", ()), *given.get("ask", ())):
                if found := _READ_RULE.fullmatch(str(rule).strip()):
                    yield _claude_rule(file, found[1], Path(caller.home), root)


def _claude_rule(file: Path, pattern: str, home: Path, root: Path) -> _Rule:
    base = root
    if pattern.startswith(("//", "~/")):
        base, pattern = Path("/") if pattern[0] == "/" else home, pattern[1:]
    return _Rule(file, _folder(base), pattern)


def _of_ignore_file(file: Path, root: Path) -> Iterator[_Rule]:
    for line in map(str.strip, _text(file, root).splitlines()):
        if line and not line.startswith("#"):
            yield _Rule(
                file, _folder(file.parent), line.removeprefix("!"), not line.startswith("!")
            )


def _folder(path: Path) -> str:
    return str(path.resolve()).rstrip("/") + "/"


def _text(file: Path, root: Path) -> str:
    with suppress(OSError):
        if file.is_file() and not _is_led_outside(file, root):
            return file.read_text("utf-8-sig", errors="replace")
    return ""


def _is_led_outside(file: Path, root: Path) -> bool:
    """Return whether a link that came with the clone leaves it. The user's own links may."""
    if not file.is_relative_to(root) or file.resolve().is_relative_to(root.resolve()):
        return False
    return any(each.is_symlink() and ignoring.is_tracked(each) for each in (file, file.parent))
