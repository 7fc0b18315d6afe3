"""Any file is refused with a reason, or routed with what is binding kept word for word."""

import json
import tempfile
from pathlib import Path
from types import SimpleNamespace

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.operations.reading import route, routing_report
from agentctx.router import RouterConfig, route_blocks
from tests.support.transcripts import Claude, Codex, Gemini

EAGER = RouterConfig(recent_turns=0, minimum_compress_chars=0)


def seeds():
    read = {"role": "tool", "kind": "file_read", "content": "see a/b.py\n" * 9, "age_turns": 9}
    read["metadata"] = {"reads": "a.py", "lines": [1, 9], "phase": "final"}
    rule = {"id": "\u00e9\ud800", "role": "system", "content": "@@0@@ No.", "authoritative": True}
    documents = [[read, rule, read], {"task": "Why?", "blocks": [rule | {"reuse_count": 3}]}]
    sessions = Claude().prompt("No.").read("a.py"), Codex().say("No.", "user"), Gemini().prompt()
    return [
        *(json.dumps(each).encode() for each in documents),
        json.dumps([rule], indent=1).encode("utf-16"),
        *(each.data for each in sessions),
    ]


def check(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.json").write_bytes(data)
        # A file is read without the store, whose opening would take most of each run.
        context = SimpleNamespace(caller=Caller(folder, folder, {}), warnings=[])
        try:
            blocks = route.input_of(context, "in.json").blocks
            plan = route_blocks(blocks, EAGER)
        except AgentctxError:
            return
    sent, totals = plan.text(), json.loads(json.dumps(plan.to_dict()))["totals"]
    assert totals["routed_tokens"] <= totals["original_tokens"]
    assert sent.count(plan.mark) == len(blocks)
    for block in blocks:
        if block.authoritative or block.role in ("system", "developer"):
            assert block.content in sent
    assert routing_report.html(plan).count("<details>") == min(len(blocks), 200)
