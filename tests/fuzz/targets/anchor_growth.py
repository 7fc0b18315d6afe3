"""A piece of text, repeated: finding values in it takes linear time, and so does masking it.

At this size a quadratic step takes minutes, which the fuzzer reports as a time-out.
"""

from agentctx.core import prose_masking
from agentctx.router import anchors

SIZE = 100_000


def seeds():
    return [b"\0a/B ", b"C:\\\0n\\", b"password=\0key=", b"--a=\0(1,"]


def check(data):
    start, _, piece = data[:40].decode(errors="replace").partition("\0")
    text = start + piece * (SIZE // max(len(piece), 1))
    assert sum(len(each.value) for each in anchors.find(text)) <= len(text)
    assert prose_masking.masked(f"{text}\npassword=hunter22").endswith("***")
