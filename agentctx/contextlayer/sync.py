"""Brings the generated files up to HEAD. It never stages, and writes only what has changed.

A file that git tracks changes only when the user runs `sync`: modified, it would stop a pull.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from agentctx.api.context import SyncOutcome
from agentctx.client import daemon_process
from agentctx.contextlayer import (
    architecture,
    blocks,
    catalog,
    config,
    delivery,
    drafts,
    ignores,
    notes,
    structure,
    symbols,
    task_files,
    tasks,
    worktree,
)
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.structure import Stamp, Structure
from agentctx.contextlayer.workspace import ARCHITECTURE, LARGEST, SYMBOLS, Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.git import history
from agentctx.core.memo import Memo
from agentctx.core.text_files import text_of

TIMEOUT_SECONDS = 10  # Seconds for another git command to let go of the index.

Cause = Literal["sync", "init", "hook"]

_maps: Memo[str] = Memo(8)


def scaffold(workspace: Workspace) -> list[str]:
    """Create the missing files that people fill in, and return their names."""
    wanted = {kind.file: kind.introduction for kind in notes.KINDS}
    wanted |= {"config.toml": config.TEMPLATE, tasks.CURRENT: task_files.NO_TASK}
    with workspace.changing():
        ignores.exclude(workspace)
        tasks.adopt_cram_task(workspace, workspace.require_repository().head())
        named = {workspace.own(name): text for name, text in wanted.items()}
        return [n for n, t in named.items() if workspace.data(n) is None and workspace.write(n, t)]


def run(workspace: Workspace, cause: Cause = "sync") -> SyncOutcome | None:
    """Sync, and return the outcome. Return None if a hook is the cause and git is busy."""
    repository = workspace.require_repository()
    while True:
        head = repository.head()
        # Asked to resolve a conflict, it maps what is about to be committed.
        staged = repository.staged() if repository.is_busy() and cause != "hook" else None
        sync = _Sync(workspace, head, structure.structure_at(workspace, head, staged), cause)
        sync.prepare()
        with workspace.changing():
            drafts.sweep(workspace)
            if cause == "hook" and (not _is_unlocked(workspace) or repository.is_busy()):
                return None
            if repository.head() == head:
                return sync.write()


def current_map(workspace: Workspace) -> str:
    """Return ARCHITECTURE.md with HEAD's map, however old the file is. Nothing is written."""
    text = workspace.text(name := workspace.own(ARCHITECTURE))
    if not workspace.repository:
        return text
    head, settings = workspace.repository.head(), workspace.settings

    def draw() -> str:
        shape, budget = structure.structure_at(workspace, head), settings.budgets.architecture
        return catalog.consult(
            workspace,
            lambda known, index: architecture.draw(shape, known, index, budget),
            _indexed(shape),
        )

    drawn = _maps.get(workspace.root, draw, (head, settings))
    with suppress(AgentctxError):  # A marker is missing, which `status` reports.
        return _with_map(text, "\n", name, drawn)
    return _with_map("", "\n", name, drawn)


def served_map(workspace: Workspace, usual: list[tuple[str, int]]) -> str:
    """Return HEAD's map, and after it the commands that worked in this user's sessions.

    Those are private and differ from person to person, so they never reach the file.
    """
    text = current_map(workspace)
    if not usual or not (repository := workspace.repository):
        return text
    return text + architecture.from_sessions(
        usual, structure.structure_at(workspace, repository.head()), text
    )


def _with_map(text: str, newline: str, name: str, drawn: str) -> str:
    return blocks.with_block(text or "# Architecture\n", newline, name, drawn)


def _indexed(shape: Structure) -> dict[str, str]:
    return {path: shape.tree[path] for path in shape.paths if worktree.is_indexed(path)}


def _is_unlocked(workspace: Workspace) -> bool:
    return daemon_process.eventually(
        lambda: not workspace.require_repository().is_locked(), TIMEOUT_SECONDS
    )


class _Sync:
    def __init__(self, workspace: Workspace, head: str, shape: Structure, cause: Cause) -> None:
        self._workspace, self._head, self._shape, self._cause = workspace, head, shape, cause
        self._repository = workspace.require_repository()
        self._outcome = SyncOutcome(
            changed=[], files=0, symbols=0, skipped={}, ended_task="", errors=[]
        )
        self._map = self._symbols = ""

    def prepare(self) -> None:
        shape, budget = self._shape, self._workspace.settings.budgets.architecture
        # Imports change with ordinary edits, which are not worth a commit of the map each.
        committed = self._committed_map()
        stands = Stamp.found_in(committed) == shape.stamp and tokens.estimate(committed) <= budget
        stands |= self._cause != "sync" and self._workspace.own(ARCHITECTURE) in shape.tree

        def survey(known: Catalog, index: Index) -> None:
            self._symbols, self._outcome["symbols"] = symbols.counted(known, index)
            self._map = committed if stands else architecture.draw(shape, known, index, budget)
            self._outcome["files"], self._outcome["skipped"] = len(known.entries), known.flaws()

        catalog.consult(self._workspace, survey, _indexed(shape))

    def write(self) -> SyncOutcome:
        workspace, outcome = self._workspace, self._outcome
        if self._cause == "hook" and not workspace.is_initialised:
            return outcome  # A checkout has taken the folder away meanwhile.
        ignores.exclude(workspace)
        steps: dict[str, Callable[[str], bool]] = {
            ignores.IGNORE: lambda name: ignores.write_rules(workspace, name),
            ARCHITECTURE: self._write_map,
            SYMBOLS: self._write_symbols,
        }
        if self._cause == "hook" and workspace.settings.sync.commit_symbols:
            del steps[SYMBOLS]  # Not ignored, it would be in the way of a branch that has it.
        for file, step in steps.items():
            name = workspace.own(file)
            try:
                if step(name) if self._cause == "sync" else self._if_untracked(name, step):
                    outcome["changed"].append(name)
            except AgentctxError as error:
                outcome["errors"].append(str(error))
        try:
            if self._repository.has_just_committed() and tasks.current(workspace):
                self._end_task()
            if self._cause == "sync":
                outcome["changed"] += delivery.withdraw_ended(workspace)
        except AgentctxError as error:
            outcome["errors"].append(str(error))
        return outcome

    def _if_untracked(self, name: str, step: Callable[[str], bool]) -> bool:
        """Run the step unless git tracks the file, and return whether the file changed.

        git does not wait for us, so a checkout may bring its own file just before ours lands.
        """
        workspace = self._workspace
        if name in self._shape.tree or workspace.tracks(name) or not step(name):
            return False
        if _is_unlocked(workspace) and workspace.tracks(name):
            workspace.put(name, workspace.as_staged(name))
            return False
        return True

    def _write_map(self, name: str) -> bool:
        return self._workspace.edit(name, lambda text, end: _with_map(text, end, name, self._map))

    def _write_symbols(self, name: str) -> bool:
        return self._workspace.write(name, self._symbols or "No definitions are committed yet.\n")

    def _end_task(self) -> None:
        for commit in history.commits(self._repository, "-1", self._head or "HEAD", changes=False):
            ended, files = delivery.end_if_due(self._workspace, self._head, commit.at)
            self._outcome["ended_task"] = ended
            self._outcome["changed"] += files

    def _committed_map(self) -> str:
        blob = self._shape.tree.get(name := self._workspace.own(ARCHITECTURE))
        data = self._repository.blobs([blob], LARGEST).get(blob) if blob else None
        try:
            return blocks.inside(text_of(data or b""), name) or ""
        except AgentctxError:
            return ""
