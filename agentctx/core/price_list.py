"""List prices, from the installed genai-prices package. Nothing is fetched."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from agentctx.core import clock, version
from agentctx.core.fingerprints import fingerprint
from agentctx.core.rates import Listed, Schedule


def from_library(name: str) -> Listed:
    from agentctx.core import price_library

    return price_library.listed(name)


# A process that must be quick or small puts its own way of asking the library here.
look_up: Callable[[str], Listed] = from_library


def schedule(name: str, tier: str, at: int) -> Schedule:
    """Return the model's rates at that time, or none if the model or the tier is unlisted."""
    for start, parts in _listed(name).get(tier, ()):
        if max(at, 0) >= start:
            return parts[at % clock.DAY * len(parts) // clock.DAY]
    return []


def keep_copies(folder: Path, source: Callable[[str], Listed] = from_library) -> None:
    """From now on, ask `source` only once for each model, and keep its answers in the folder."""
    global look_up

    def from_copy(name: str) -> Listed:
        edition, path = f"{release()} {version.build()}", folder / f"{fingerprint(name):x}.json"
        with suppress(OSError, msgspec.DecodeError):
            kept, listed = msgspec.json.decode(path.read_bytes(), type=tuple[str, Listed])
            if kept == edition:
                return listed
        listed = source(name)
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode([edition, listed]))
        return listed

    look_up = from_copy


@cache  # The prices that a process has looked up stay those of this version.
def release() -> list[str]:
    """Return the library's version, found without importing the library, which is slow."""
    return sorted(name for name in os.listdir(_packages()) if name.startswith("genai_prices-"))


def was_replaced() -> bool:
    """Return whether the version that `release` first found has been removed since."""
    return not all(os.path.exists(f"{_packages()}/{name}") for name in release())


@cache
def _packages() -> str:
    spec = find_spec("genai_prices")
    return os.path.dirname(os.path.dirname((spec and spec.origin) or ""))


@lru_cache(1024)  # Advice asks about the same few dozen models in every query.
def _listed(name: str) -> Listed:
    return look_up(name)
