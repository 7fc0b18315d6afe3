"""What a process that lives on remembers between calls, and forgets when nobody asks for it."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

IDLE_SECONDS = 900

_all: list[Callable[[], None]] = []


class Memo(Generic[T]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: dict[Hashable, tuple[float, object, T]] = {}
        self._lock = threading.Lock()
        _all.append(self._expire)

    def get(self, key: Hashable, make: Callable[[], T], version: object = None) -> T:
        """Return the key's value, made anew if it is missing or of another version."""
        with self._lock:
            kept = self._kept.get(key)
        value = kept[2] if kept and kept[1] == version else make()
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = time.monotonic(), version, value
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
        return value

    def _expire(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        with self._lock:
            self._kept = {key: kept for key, kept in self._kept.items() if kept[0] > oldest}


def expire() -> None:
    for each in _all:
        each()
