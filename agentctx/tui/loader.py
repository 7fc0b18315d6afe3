"""Runs operations away from the screen's thread, and brings back only answers still wanted."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from typing import Any

from agentctx.core.errors import AgentctxError

Result = dict[str, Any]
Question = tuple[str, dict[str, Any]]  # An operation and its parameters.
Perform = Callable[[str, dict[str, Any], Callable[[int, int], None], bool], Result]

# As on the command line: these need the user's own environment, which the daemon lacks.
HERE = {"apply_fix", "undo_fix", "mine", "init", "plan_init"}


@dataclass
class Load:
    questions: list[Question]
    done: Callable[[list[Result]], None]
    failed: Callable[[str], None]
    changes: bool = False
    started: float = field(default_factory=time.monotonic)
    progress: float | None = None
    again: bool = False


class Loader:
    """Each topic has one load that counts. `post` calls a function on the screen's thread."""

    def __init__(self, perform: Perform, post: Callable[[Callable[[], None]], object]) -> None:
        self._perform, self._post = perform, post
        self.running: dict[str, Load] = {}

    def send(self, topic: str, load: Load) -> None:
        earlier = self.running.get(topic)
        if earlier and earlier.questions == load.questions:
            # Replacing it would show nothing for as long as changes outpace the operation.
            earlier.again = not load.changes
            return
        self.running[topic] = load
        # Textual's own workers would make quitting wait for a long read. Only a change may.
        Thread(target=self._run, args=(topic, load), daemon=not load.changes).start()

    def _run(self, topic: str, load: Load) -> None:
        def progress(done: int, total: int) -> None:
            load.progress = done / total if done < total else None

        try:
            results = [
                self._perform(op, params, progress, op in HERE) for op, params in load.questions
            ]
            outcome = partial(load.done, results)
        except Exception as error:
            outcome = partial(load.failed, _explained(error))
        with suppress(RuntimeError):  # The dashboard has closed.
            self._post(partial(self._deliver, topic, load, outcome))

    def _deliver(self, topic: str, load: Load, outcome: Callable[[], None]) -> None:
        if self.running.get(topic) is load:
            del self.running[topic]
            if load.again:
                self.send(topic, Load(load.questions, load.done, load.failed))
            outcome()


def _explained(error: Exception) -> str:
    if isinstance(error, AgentctxError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and free space."
    return f"An unexpected {type(error).__name__}: {error}. This is a bug; please report it."
