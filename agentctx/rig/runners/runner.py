"""What a runner is given, and what it reports."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from agentctx.api.rig import Means
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import processes
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders
from agentctx.core.processes import Ended
from agentctx.core.settings import Settings
from agentctx.core.totals import Totals, add_up
from agentctx.ingest import discovery
from agentctx.ingest.catchup import Ingest
from agentctx.models.access import Setup
from agentctx.models.protocol import OverBudget
from agentctx.rig.arms import Server
from agentctx.rig.trials import cost_of
from agentctx.store import database, queries


@dataclass
class Assignment:
    prompt: str
    work: Path
    private: Path  # Beside the workspace, and removed with it.
    env: dict[str, str]
    means: Means
    setup: Setup
    allowance: float | None = None  # Dollars that are left of the run's budget.
    charge: Callable[[float | None], None] = lambda usd: None  # Saves the trial's cost so far.
    servers: dict[str, Server] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    subagent_model: str = ""
    effort: str = ""
    instructions: str = ""
    policy: str = ""

    @property
    def seconds(self) -> float:
        return self.means.seconds

    @property
    def home(self) -> str:
        return self.setup.caller.home

    @property
    def store(self) -> Path:
        return self.private / "store.db"

    def meter(self, usage: Totals) -> None:
        """Save the trial's usage so far. Raise OverBudget if the agent must not go on."""
        self.charge(usd := cost_of(usage))
        if self.allowance is not None and usd >= self.allowance:
            raise OverBudget("The trial under way has reached the budget.")

    def workspace(self) -> Workspace:
        """Return the workspace as seen from a home of its own, without the user's settings."""
        home = self.private / "home"
        caller = Caller(str(self.work), str(home), {"AGENTCTX_OFFLINE": "1"})
        return Workspace(str(self.work), caller, Settings(), Folders(home, home, home))

    def server_file(self) -> Path:
        """Write the MCP servers in the format of .mcp.json, and return the file."""
        path = self.private / "mcp.json"
        path.write_bytes(msgspec.json.encode({"mcpServers": self.servers}))
        return path


class Outcome(NamedTuple):
    reply: str
    usage: Totals | None  # None if it is not known.
    timed_out: bool = False
    remark: str = ""
    simulated: bool = False


class Runner(Protocol):
    INSTRUCTIONS: str  # The file from which the agent reads its instructions.

    def lacks(self, means: Means, setup: Setup) -> str:
        """Return why the runner cannot run here, or an empty string."""

    def run(self, job: Assignment) -> Outcome: ...


def not_installed(program: str) -> str:
    remedy = "Install it and log in, or choose another agent with --runner."
    return "" if shutil.which(program) else f"{program} is not on the PATH. {remedy}"


def metered(job: Assignment, root: discovery.Root, argv: list[str], env: dict[str, str]) -> Ended:
    """Run an agent that writes its transcripts to `root`, and stop it at the budget.

    Claude Code's own cap is not used: it tells the model what is left, which would differ by arm.
    """
    try:
        return processes.run(
            argv, job.work, env, job.seconds, job.prompt, lambda _: job.meter(_usage(job, root))
        )
    finally:
        job.charge(cost_of(_usage(job, root)))


def _usage(job: Assignment, root: discovery.Root) -> Totals:
    """Return the usage in the transcripts, as an agent's own total leaves its subagents out."""
    with database.opened(job.store) as db:
        ingest = Ingest(db, job.store, job.setup.prices, job.home, lambda done, total: None)
        ingest.catch_up(discovery.scan([root]))
        return add_up(totals for _, totals in queries.usage(db, queries.Scope(), "model"))


def outcome_of(job: Assignment, root: discovery.Root, ended: Ended, reply: str) -> Outcome:
    usage = _usage(job, root)
    if ended.code and not usage.requests:
        raise AgentctxError(
            f"{root.agent} failed before its first request: {reply or ended.last_words}. Check "
            "that it works by itself; the same command then resumes."
        )
    remark = ended.last_words if ended.code else "" if usage.requests else "it left no transcript"
    return Outcome(reply, usage if usage.requests else None, ended.code is None, remark)


@contextmanager
def linked_login(login: Path, link: Path) -> Iterator[None]:
    """Link to the user's login, and copy a renewed one back: the old token is then void."""
    if login.is_file():
        link.symlink_to(login)
    try:
        yield
    finally:
        with suppress(OSError):
            if login.is_file() and not link.is_symlink() and os.path.getsize(link):
                write_atomically(login, link.read_bytes(), 0o600)
