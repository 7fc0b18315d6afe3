"""Keeps the idle daemon small. glibc holds on to freed memory, in a heap for each thread."""

import ctypes
import gc
import time

from agentctx.core import memo

_M_ARENA_MAX = -8
TRIM_SECONDS = 5


class Trimmer:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._due = 0.0
        if hasattr(self._libc, "malloc_trim"):
            self._libc.mallopt(_M_ARENA_MAX, 1)
        gc.collect()
        gc.freeze()  # What was imported stays, and need not be searched for garbage again.

    def step(self) -> None:
        if time.monotonic() >= self._due:
            memo.expire()
            if hasattr(self._libc, "malloc_trim"):
                self._libc.malloc_trim(0)
            self._due = time.monotonic() + TRIM_SECONDS
