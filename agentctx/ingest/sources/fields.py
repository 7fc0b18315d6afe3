"""Pieces that the agents' formats have in common."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar, cast

import msgspec
from msgspec import Meta, Struct

from agentctx.core.events import CostRecord, MarkerKind, Request
from agentctx.core.fingerprints import fingerprint
from agentctx.core.model_names import bare
from agentctx.core.totals import PICO
from agentctx.ingest import decoding

S = TypeVar("S", bound=Struct)

# No request is this large, and the bound keeps a damaged count from overflowing the sums.
Tokens = Annotated[int, Meta(ge=0, le=10**8)] | None
Total = Annotated[int, Meta(ge=0, le=10**15)] | None
Dollars = Annotated[float, Meta(ge=0, le=10**6)] | None
Percent = Annotated[float, Meta(ge=0, le=1000)] | None  # Of a limit, which paid use can pass.
ExitCode = Annotated[int, Meta(ge=-(2**32), le=2**32)] | None  # Windows has unsigned ones.
Stamp = str | float | None

LONG_CONTEXT = 200_000  # Tokens. The cost of a larger request may rest on other rates.
USUAL_SUMMARY = 3500  # Tokens, where the transcript does not show the summary.
_SKILL = re.compile(r"^- ([\w.:-]{1,80}?)(?::[ \n].*|:?$)(?:\n(?!- |#|<).+)*", re.M)
_IMAGES = {"image", "input_image", "image_url", "document"}


class Record(Struct, gc=False):
    """Base of the structs that transcripts decode into. Fields that we do not name are skipped."""


class Part(Record):
    type: str = ""
    text: str | None = None


def text_of(content: str | list[Part] | dict[str, Any] | None) -> str:
    if isinstance(content, list):
        return "\n".join([part.text for part in content if part.text])
    return str(content) if isinstance(content, dict) else content or ""


def decoded(value: Any) -> dict[str, Any]:
    """Return an object, which agents often keep as JSON inside a string; else an empty one."""
    value = decoding.one(value, dict, Counter()) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}


def images_in(content: object) -> int:
    return sum(part.type in _IMAGES for part in content) if isinstance(content, list) else 0


def size_of(value: Any) -> int:
    """Return the number of characters in all the strings of a JSON value."""
    size, waiting = 0, [value]
    while waiting:  # Not by recursion, which gives up sooner than the decoder does.
        if isinstance(value := waiting.pop(), str):
            size += len(value)
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            waiting += value.values()
    return size


def before_compaction(last: Request, summary_chars: int) -> Request:
    """Return the last request before a compaction, marked with that compaction's likely output.

    The model writes about twice the summary, as it first goes through the conversation.
    """
    summary = int(summary_chars / 3.5) or USUAL_SUMMARY
    return msgspec.structs.replace(last, unlogged_summary=2 * summary)


def cost_records(request: Request, dollars: float | None) -> list[CostRecord]:
    """Return what the agent says that the request cost, if its usual prices can be told from it."""
    if not dollars or request.context > LONG_CONTEXT:
        return []
    sent = request.input, request.cache_read, request.cache_write, request.cache_write_1h
    cost = round(dollars * PICO)
    return [CostRecord(request.at, bare(request.model), *sent, request.output, 0, cost)]


def skills_in(listing: str) -> dict[str, int]:
    """Return the size of each entry in a list of skills whose entries begin with "- NAME:"."""
    return {f"skill:{entry[1]}": len(entry[0]) for entry in _SKILL.finditer(listing)}


def changed_marks(known: dict[str, str], **now: Any) -> Iterator[tuple[MarkerKind, str]]:
    """Yield each kind of mark that differs from `known`, and update that."""
    for kind, label in now.items():
        if isinstance(label, str) and known.get(kind) != label:
            known[kind] = label
            yield cast(MarkerKind, kind), label[:80]


def key_of(session: str) -> str:
    """Return a session's key in the state of a database's parser. `forget` need not change it."""
    return str(fingerprint(session))


def restore(state: bytes, kind: type[S]) -> S:
    return msgspec.msgpack.decode(state, type=kind) if state else kind()


save = msgspec.msgpack.encode
