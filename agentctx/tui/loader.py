"""Runs operations away from the screen's thread, and brings back only results still wanted."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from typing import Any, Generic, Protocol, TypeVar

from agentctx.api.base import Op, P, Progress, R
from agentctx.core.errors import AgentctxError

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)


class Perform(Protocol):
    def __call__(self, op: Op[P, R], params: P, progress: Progress, /) -> R: ...


class Request(Protocol[T_co]):
    """Operations to run, with their parameters. Equal requests ask for the same result."""

    def run(self, perform: Perform, progress: Progress) -> T_co: ...


@dataclass(frozen=True)
class Call(Generic[P, R]):
    op: Op[P, R]
    params: P

    def run(self, perform: Perform, progress: Progress) -> R:
        return perform(self.op, self.params, progress)


@dataclass(frozen=True)
class Both(Generic[T, U]):
    first: Request[T]
    second: Request[U]

    def run(self, perform: Perform, progress: Progress) -> tuple[T, U]:
        return self.first.run(perform, progress), self.second.run(perform, progress)


@dataclass
class Load(Generic[T]):
    request: Request[T]
    done: Callable[[T], None]
    failed: Callable[[str], None]
    changes: bool = False
    started: float = field(default_factory=time.monotonic)
    progress: float | None = None
    again: bool = False  # The same request came while this one ran.


class Loader:
    """Each topic has one load that counts. `post` calls a function on the screen's thread."""

    def __init__(self, perform: Perform, post: Callable[[Callable[[], None]], object]) -> None:
        self._perform, self._post = perform, post
        self.running: dict[str, Load[Any]] = {}

    def send(self, topic: str, load: Load[T]) -> None:
        earlier = self.running.get(topic)
        if earlier and earlier.request == load.request:
            # Replacing it would show nothing for as long as changes outpace the operation.
            earlier.again = not load.changes
            return
        self.running[topic] = load
        # Textual's own workers would make quitting wait for a long read. Only a change may.
        Thread(target=self._run, args=(topic, load), daemon=not load.changes).start()

    def _run(self, topic: str, load: Load[T]) -> None:
        def progress(done: int, total: int) -> None:
            load.progress = done / total if done < total else None

        try:
            outcome = partial(load.done, load.request.run(self._perform, progress))
        except Exception as error:
            outcome = partial(load.failed, _explained(error))
        with suppress(RuntimeError):  # The dashboard has closed.
            self._post(partial(self._deliver, topic, load, outcome))

    def _deliver(self, topic: str, load: Load[T], outcome: Callable[[], None]) -> None:
        if self.running.get(topic) is load:
            del self.running[topic]
            if load.again:
                self.send(topic, Load(load.request, load.done, load.failed))
            outcome()


def messages(result: object, *names: str) -> list[str]:
    """Return the result's notices, warnings or errors, by name. A pair gives those of both."""
    if isinstance(result, tuple):
        return [message for each in result for message in messages(each, *names)]
    return [m for name in names for m in result.get(name, ())] if isinstance(result, dict) else []


def _explained(error: Exception) -> str:
    if isinstance(error, AgentctxError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and free space."
    return f"An unexpected {type(error).__name__}: {error}. This is a bug; please report it."
