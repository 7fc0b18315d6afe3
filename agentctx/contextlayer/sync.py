"""Brings the generated files up to HEAD. It never stages, and writes only what has changed."""

from dataclasses import dataclass, field

from agentctx.contextlayer import (
    architecture,
    blocks,
    catalog,
    config,
    delivery,
    drafts,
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
from agentctx.contextlayer.workspace import LARGEST, Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.git import history
from agentctx.core.text_files import text_of

ARCHITECTURE, SYMBOLS, IGNORE = "ARCHITECTURE.md", "SYMBOLS.md", ".gitignore"
_LOCAL = [tasks.CURRENT, tasks.SESSION, tasks.HISTORY, "tasks/", ".agentctx-*"]


@dataclass
class Outcome:
    changed: list[str] = field(default_factory=list)
    files: int = 0
    symbols: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # By reason, with those partly read.
    ended_task: str = ""
    errors: list[str] = field(default_factory=list)  # One file's fault does not stop the others.


def scaffold(workspace: Workspace) -> list[str]:
    """Creates the files that are people's to fill in, where there are none."""
    wanted = {kind.file: kind.introduction for kind in notes.KINDS}
    wanted |= {"config.toml": config.TEMPLATE, tasks.CURRENT: task_files.NO_TASK}
    with workspace.changing():
        tasks.adopt(workspace, workspace.require_repository().head())
        named = {workspace.own(name): text for name, text in wanted.items()}
        return [n for n, t in named.items() if workspace.data(n) is None and workspace.write(n, t)]


def run(workspace: Workspace, unasked: bool = False) -> Outcome | None:
    """None if it ran `unasked` and git was in the middle of something."""
    repository = workspace.require_repository()
    while True:
        head = repository.head()
        # Asked to resolve a conflict, it maps what is about to be committed.
        staged = repository.staged() if repository.is_busy() and not unasked else None
        sync = _Sync(workspace, head, structure.of(workspace, head, staged))
        sync.prepare()
        with workspace.changing():
            drafts.sweep(workspace)
            if unasked and repository.is_busy():
                return None
            if repository.head() == head:
                return sync.write(unasked)


class _Sync:
    def __init__(self, workspace: Workspace, head: str, shape: Structure) -> None:
        self._workspace, self._head, self._shape = workspace, head, shape
        self._repository, self._outcome = workspace.require_repository(), Outcome()
        self._map = self._symbols = ""

    def prepare(self) -> None:
        shape, budget = self._shape, self._workspace.settings.budgets.architecture
        # Imports change with ordinary edits, and must not make the tree dirty after each commit.
        committed = self._committed_map()
        stands = Stamp.within(committed) == shape.stamp and tokens.estimate(committed) <= budget

        def survey(known: Catalog, index: Index) -> None:
            self._symbols = symbols.listing(known, index)
            self._map = committed if stands else architecture.draw(shape, known, index, budget)
            self._outcome.files, self._outcome.skipped = len(known.entries), known.flaws()
            self._outcome.symbols = symbols.count(known, index)

        blobs = {path: shape.tree[path] for path in shape.paths if worktree.is_indexed(path)}
        catalog.consult(self._workspace, survey, blobs)

    def write(self, unasked: bool) -> Outcome:
        workspace, outcome = self._workspace, self._outcome
        move = self._repository.last_move()
        # A changed file would stop someone who only looks at a commit from leaving it again. On a
        # topic branch it would also conflict with every other branch's.
        holding_back = unasked and (move == "visit" or not self._repository.is_on_trunk())
        if unasked and workspace.data(workspace.own(ARCHITECTURE)) is None:
            return outcome  # A commit from before `init`: new files would be in a checkout's way.
        steps = {
            IGNORE: self._write_ignore,
            ARCHITECTURE: self._write_map,
            SYMBOLS: self._write_symbols,
        }
        for file, step in steps.items():
            name = workspace.own(file)
            try:
                if not (holding_back and self._is_as_committed(name)) and step(name):
                    outcome.changed.append(name)
            except AgentctxError as error:
                outcome.errors.append(str(error))
        try:
            if move == "commit" and tasks.current(workspace):
                self._end_task()
        except AgentctxError as error:
            outcome.errors.append(str(error))
        return outcome

    def _write_map(self, name: str) -> bool:
        def change(text: str, newline: str) -> str:
            return blocks.placed(text or "# Architecture\n", newline, name, self._map)

        return self._workspace.edit(name, change)

    def _write_symbols(self, name: str) -> bool:
        return self._workspace.write(name, self._symbols or "No definitions are committed yet.\n")

    def _write_ignore(self, name: str) -> bool:
        local = "\n".join(
            _LOCAL if self._workspace.settings.sync.commit_symbols else [*_LOCAL, SYMBOLS]
        )
        self._workspace.path(name, links=False)
        return self._workspace.edit(
            name, lambda text, newline: blocks.placed(text, newline, name, local, blocks.COMMENTS)
        )

    def _end_task(self) -> None:
        for commit in history.commits(self._repository, "-1", self._head or "HEAD", changes=False):
            ended, files = delivery.end_if_due(self._workspace, self._head, commit.at)
            self._outcome.ended_task = ended
            self._outcome.changed += files

    def _committed(self, name: str) -> str | None:
        blob = self._shape.tree.get(name)
        data = self._repository.blobs([blob], LARGEST).get(blob) if blob else None
        return None if data is None else text_of(data)

    def _is_as_committed(self, name: str) -> bool:
        return self._committed(name) == self._workspace.text(name)

    def _committed_map(self) -> str:
        name = self._workspace.own(ARCHITECTURE)
        try:
            return blocks.inside(self._committed(name) or "", name) or ""
        except AgentctxError:
            return ""
