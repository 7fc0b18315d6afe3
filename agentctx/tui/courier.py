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
HERE = {"apply_fix", "undo_fix", "mine", "init"}


@dataclass
class Errand:
    questions: list[Question]
    done: Callable[[list[Result]], None]
    failed: Callable[[str], None]
    changes: bool = False
    started: float = field(default_factory=time.monotonic)
    progress: float | None = None
    again: bool = False


class Courier:
    """Each topic has one errand that counts. `post` calls a function on the screen's thread."""

    def __init__(self, perform: Perform, post: Callable[[Callable[[], None]], object]) -> None:
        self._perform, self._post = perform, post
        self.errands: dict[str, Errand] = {}

    def send(self, topic: str, errand: Errand) -> None:
        running = self.errands.get(topic)
        if running and running.questions == errand.questions:
            # Replacing it would show nothing for as long as changes outpace the operation.
            running.again = not errand.changes
            return
        self.errands[topic] = errand
        # Textual's own workers would make quitting wait for a long read. Only a change may.
        Thread(target=self._run, args=(topic, errand), daemon=not errand.changes).start()

    def _run(self, topic: str, errand: Errand) -> None:
        def progress(done: int, total: int) -> None:
            errand.progress = done / total if done < total else None

        try:
            results = [
                self._perform(op, params, progress, op in HERE) for op, params in errand.questions
            ]
            outcome = partial(errand.done, results)
        except Exception as error:
            outcome = partial(errand.failed, _explained(error))
        with suppress(RuntimeError):  # The dashboard has closed.
            self._post(partial(self._deliver, topic, errand, outcome))

    def _deliver(self, topic: str, errand: Errand, outcome: Callable[[], None]) -> None:
        if self.errands.get(topic) is errand:
            del self.errands[topic]
            if errand.again:
                self.send(topic, Errand(errand.questions, errand.done, errand.failed))
            outcome()


def _explained(error: Exception) -> str:
    if isinstance(error, AgentctxError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and free space."
    return f"An unexpected {type(error).__name__}: {error}. This is a bug; please report it."
