"""Every exact value that is found survives routing, whichever lane its block takes."""

from itertools import pairwise

from agentctx.router import ContextBlock, RouterConfig, anchors, demo, route_blocks

LOSSY = ("tool", "log"), ("assistant", "message"), ("user", "memory")
EAGER = RouterConfig(minimum_compress_chars=0, image_min_chars=0)
FILLER = "The pot is on, = and so on.\n" * 12  # Makes a lossy lane pay, and hides the middle.


def seeds():
    awkward = [
        r'"C:\\Users\\me\\My Files\\a.txt" src\new\a.py \u00e9\n\/',
        "01ARZ3NDEKTSV4RRFFQ69G5FAV click>=8,<9 !482 [::1]:80 ${A:-b} src/**/*.{ts,tsx}",
        "\x1b[31mgit@example.com:a/b.git\x1b[0m -rf PORT=80 1 234,56 € tests/a.py::test_b[1]",
    ]
    return [text.encode() for text in (" ".join(demo.VALUES), *awkward)]


def check(data):
    text = data.decode(errors="surrogateescape")
    found = anchors.find(text)
    assert all(each.value and each.value == text[each.start : each.end] for each in found)
    assert all(one.end <= other.start for one, other in pairwise(found))

    block = ContextBlock("old", *LOSSY[len(data) % 3], f"{FILLER}{text}\n{FILLER}{text}", 9)
    plan = route_blocks([block], EAGER)
    routed, sent = plan.blocks[0], plan.text()
    assert [each for each in anchors.find(block.content) if each.value not in sent] == []
    assert routed.routed_tokens <= routed.original_tokens
