"""Cursor: agent transcripts, which hold no usage and no tool results, and the IDE's database."""

import os
import re
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from agentctx.core.clock import instant
from agentctx.core.events import Call, Item, Thread
from agentctx.ingest.log import Log
from agentctx.ingest.sources import authorship, fields
from agentctx.ingest.sources.cursor import database
from agentctx.ingest.sources.cursor.records import TOOLS, Line, classify
from agentctx.ingest.transcript import Transcript

_STAMP = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d+), (\d{4}), (\d+):(\d\d)\s?([AP])M"
    r" \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


class State(Struct, array_like=True):
    seq: int = 0
    at: int = 0
    opened_at: int = 0
    cwd: str = ""


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    if transcript.path.endswith(".vscdb"):
        return database.parse(transcript, state, log)
    now = fields.restore(state, State)
    path = transcript.path.encode(errors="replace").decode()
    slug = os.path.basename(path.rpartition("/agent-transcripts/")[0])
    *folders, name = path.lower().split("/")
    parent = folders[-2] if folders[-1] == "subagents" else ""
    out = log.for_thread(Thread(name.removesuffix(".jsonl"), 0, parent=parent, metered=False))

    for line in transcript.records(Line):
        if line.message is None:
            if line.type != "turn_ended":
                transcript.skip_unknown(line.type)
            continue
        for block in line.blocks():
            prompt = block.text if line.role == "user" else None
            now.seq += 1
            now.at = _stamp(prompt or "") or now.at or transcript.modified_at
            now.opened_at = now.opened_at or now.at
            if prompt:
                for item in authorship.sizes(prompt, classify(prompt)):
                    out.add(Item(now.seq, now.at, *item))
            elif block.type == "tool_use":
                call, _ = TOOLS.call(
                    now.seq, now.at, str(now.seq), block.name, block.input, now.cwd
                )
                now.cwd = now.cwd or _folder(call, slug)
                out.add(call)
    out.thread.opened_at = now.opened_at
    out.thread.cwd = now.cwd or (_existing(transcript, _slug(slug)) if out.events else "")
    return fields.save(now)


def _stamp(text: str) -> int:
    if not (found := _STAMP.match(text)):
        return 0
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
    try:
        moment = datetime(
            *(int(year), _MONTHS.index(month) // 3 + 1, int(day)),
            *(int(hour) % 12 + (12 if half == "P" else 0), int(minute)),
            tzinfo=UTC,
        )
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        return instant((moment + offset if sign == "-" else moment - offset).isoformat())
    except (ValueError, OverflowError):
        return 0


def _folder(call: Call, slug: str) -> str:
    """Return the folder with this slug among the call's paths. No record names it outright."""
    for path in [call.cwd, *(target.path for target in call.targets)]:
        while path.startswith("/") and path.strip("/"):
            if _slug(path) == _slug(slug):
                return path
            path = os.path.dirname(path)
    return ""


def _existing(transcript: Transcript, slug: str, folder: str = "/") -> str:
    """Return a folder on this machine that has the slug, which has lost its punctuation."""
    for path in transcript.listing(folder):
        if _slug(path) == slug:
            return path
        deeper = _slug(path) != _slug(folder) and slug.startswith(f"{_slug(path)}-")
        if deeper and (found := _existing(transcript, slug, path)):
            return found
    return ""


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")
