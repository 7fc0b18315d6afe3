"""The part of a person's file that we manage: what stands between two marker lines."""

import re
from functools import cache
from typing import NamedTuple

from agentctx.core.errors import AgentctxError


class Markers(NamedTuple):
    start: str
    end: str


MARKDOWN = Markers("<!-- agentctx: start -->", "<!-- agentctx: end -->")
COMMENTS = Markers("# agentctx: start", "# agentctx: end")
OVERVIEW = Markers("<!-- agentctx: overview, by a model -->", "<!-- agentctx: overview ends -->")
CRAM = Markers("<!-- cram-ai: start -->", "<!-- cram-ai: end -->")


def inside(text: str, name: str, markers: Markers = MARKDOWN) -> str | None:
    if (span := _span(text, name, markers)) is None:
        return None
    return "\n".join(re.split(r"\r\n?|\n", text[slice(*span)])[1:-1])


def outside(text: str, name: str, *ours: Markers) -> str:
    """Return what people have written around these blocks, without blanks at either end."""
    for markers in ours:
        if span := _span(text, name, markers):
            text = text[: span[0]] + text[span[1] :]
    return text.strip()


def with_block(
    text: str,
    newline: str,
    name: str,
    body: str,
    markers: Markers = MARKDOWN,
    old: Markers | None = None,
) -> str:
    """Return the text with the block in its old place, in that of `old`, or at the end."""
    # A marker that is quoted in the body must not end the block.
    lines = [f" {line}" if line.rstrip() in markers else line for line in body.split("\n")]
    block = newline.join([markers.start, *lines, markers.end])
    if span := _span(text, name, markers) or (old and _span(text, name, old)):
        return text[: span[0]] + block + text[span[1] :]
    gap = "" if not text else newline if text.endswith(newline) else 2 * newline
    return text + ("" if text.endswith(2 * newline) else gap) + block + newline


@cache
def _line_with(marker: str) -> re.Pattern[str]:
    """Return the pattern of a marker's line. It begins with the marker, which is quick to find."""
    literal = re.escape(marker)
    return re.compile(rf"{literal}(?<![^\r\n]{literal})(?=[ \t]*(?:[\r\n]|\Z))")


def _span(text: str, name: str, markers: Markers) -> tuple[int, int] | None:
    starts, ends = (list(_line_with(each).finditer(text)) for each in markers)
    if not starts and not ends:
        return None
    if len(starts) != 1 or len(ends) != 1 or ends[0].start() < starts[0].start():
        raise AgentctxError(
            f"{name} was left alone: it needs one `{markers.start}` line and, after it, one "
            f"`{markers.end}` line. Restore them, or delete both and what is between them."
        )
    return starts[0].start(), ends[0].end()
