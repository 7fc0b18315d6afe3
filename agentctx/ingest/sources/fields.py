"""Pieces that the agents' formats have in common."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

S = TypeVar("S", bound=Struct)

# No request is this large, and the bound keeps a damaged count from overflowing the sums.
Tokens = Annotated[int, Meta(ge=0, le=10**8)] | None
ExitCode = Annotated[int, Meta(ge=-(2**32), le=2**32)] | None  # Windows has unsigned ones.
Stamp = str | float | None

_IMAGES = {"image", "input_image", "image_url", "document"}


class Record(Struct, gc=False):
    """Base of the structs that transcripts decode into. Fields that we do not name are skipped."""


class Part(Record):
    type: str = ""
    text: str | None = None


def text_of(content: str | list[Part] | None) -> str:
    if isinstance(content, list):
        return "\n".join([part.text for part in content if part.text])
    return content or ""


def images_in(content: str | list[Part] | None) -> int:
    return sum(part.type in _IMAGES for part in content) if isinstance(content, list) else 0


def size_of(value: Any) -> int:
    """The characters in all the strings of a JSON value."""
    size, waiting = 0, [value]
    while waiting:  # Not by recursion, which gives up sooner than the decoder does.
        if isinstance(value := waiting.pop(), str):
            size += len(value)
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            waiting += value.values()
    return size


def unknown(kind: object) -> str:
    """The reason under which a record of this type is counted as skipped."""
    return f"unknown record {str(kind)[:40]!r}" if kind else "unknown record"


def restore(state: bytes, kind: type[S]) -> S:
    return msgspec.msgpack.decode(state, type=kind) if state else kind()


save = msgspec.msgpack.encode
