"""A digest keeps to its limit, quotes lines under their own numbers, and ignores block ends."""

import codecs
import gzip
import io
from unittest import mock

from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import lines_of
from agentctx.reading import streams
from agentctx.reading.binary import SNIFFED
from agentctx.reading.logs import blocks, digest
from tests.reading.test_logs import REAL, clean, quoted

LIMIT = 700


def seeds():
    short = REAL["python"][:900]
    prefixed = b"".join(b"web-1  | " + line for line in short.splitlines(keepends=True))
    odd = [gzip.compress(short, mtime=0), short.decode().encode("utf-16"), prefixed]
    return [*REAL.values(), *odd, b"\x1b[31m 10%\r99%\x1b[0m\r\n" + short]


def check(data):
    try:
        made = digest(io.BytesIO(data), 5, LIMIT)
    except AgentctxError as error:
        assert "binary" in str(error) or "gzip" in str(error)
        return
    lines = lines_of(whole := clean(data))
    assert len(made.text) <= LIMIT and made.lines == len(lines)
    assert made.errors + made.warnings <= len(lines)
    if made.text != whole:
        for number, line in quoted(made.text).items():
            start, cut, end = line.partition(blocks.CUT)
            own = lines[number - 1]
            assert own.startswith(start) and own.endswith(end[-20:]) if cut else own == line
    with mock.patch.object(blocks, "BLOCK", 97):
        assert digest(io.BytesIO(data), 5, LIMIT) == made
    if data.startswith(codecs.BOM_UTF16_LE) and len(data) <= SNIFFED:
        list(streams.lines_in(io.BytesIO(data)))  # The range that the footer offers is not refused.
