"""Who is asking. It travels with every operation, so the daemon answers as the caller would."""

import os
from typing import NamedTuple

from agentctx.core.agents import OVERRIDES, SESSION_VARIABLES, VARIABLES
from agentctx.core.errors import AgentctxError

# Variables that move our folders or an agent's, each with its default below the home folder.
LOCATIONS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    **{name: variable.default for name, variable in VARIABLES.items()},
}
MEMORY = ":memory:"


class Caller(NamedTuple):
    cwd: str
    home: str
    env: dict[str, str]

    def location(self, variable: str) -> str:
        """Return the variable's folder or its default; empty if it has neither."""
        value = self.env.get(variable, "").strip()
        if variable.startswith("XDG_") and not os.path.isabs(value):
            value = ""  # The XDG specification says to ignore relative paths.
        if value:
            return self.absolute(value)
        default = LOCATIONS[variable]
        return default and os.path.normpath(os.path.join(self.home, default))

    def place(self, pattern: str) -> str:
        """Return the path that a place in `core/agents.py` stands for."""
        for choice in pattern.split("|"):
            start, slash, rest = choice.partition("/")
            if folder := self.home if start == "~" else self.location(start.removeprefix("$")):
                return folder + slash + rest
        return ""

    def variable(self, suffix: str) -> tuple[str, str]:
        """Return the name and value of AGENTCTX_<suffix>, or else of cram-ai's variable."""
        for name in (f"AGENTCTX_{suffix}", f"CRAM_{suffix}", f"AICONTEXT_{suffix}"):
            if value := self.env.get(name, "").strip():
                return name, value
        return "", ""

    def store(self) -> str:
        """Return the store's path if the environment moves it; MEMORY if none is kept."""
        value = self.variable("AUDIT_DB")[1]
        return value if value in ("", MEMORY) else self.absolute(value)

    def is_offline(self) -> bool:
        return self.env.get("AGENTCTX_OFFLINE", "") not in ("", "0")

    def absolute(self, path: str) -> str:
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        return os.path.normpath(os.path.join(self.cwd, path))

    def locations(self) -> list[str]:
        """Return a list that is equal for callers with the same store and transcripts."""
        return [self.home, self.store(), *map(self.location, LOCATIONS)]


def current() -> Caller:
    home = os.path.expanduser("~")
    if not os.path.isabs(home):
        raise AgentctxError("Cannot find your home folder. Set HOME to an absolute path.")
    try:
        cwd = os.getcwd()
    except FileNotFoundError:  # A worktree that was removed under the shell.
        cwd = os.environ.get("PWD", home)
    env = {
        name: value
        for name, value in os.environ.items()
        if name in (*LOCATIONS, *OVERRIDES, *SESSION_VARIABLES)
        or name in ("TZ", "TMPDIR", "TIKTOKEN_CACHE_DIR")
        or name.startswith(("AGENTCTX_", "CRAM_", "AICONTEXT_"))
    }
    return Caller(cwd, os.path.normpath(home), env)
