"""Any file is routed, with what is binding kept word for word, or refused with nothing written."""

import json
import tempfile
from pathlib import Path

from agentctx.core.errors import AgentctxError
from agentctx.operations import routing
from tests.support.home import Home
from tests.support.transcripts import Claude, Codex, Gemini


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
        home, out = Home(folder), Path(folder, "out")
        home.write("in.json", data)
        try:
            result = home.run("route", source="in.json", out="out", images=False)
        except AgentctxError:
            assert not out.exists()
            return
        totals, sent = result["totals"], (out / "routed.txt").read_bytes()
        assert json.loads((out / "plan.json").read_bytes())["totals"] == totals
        assert totals["routed_tokens"] <= totals["original_tokens"]
        mark = sent.partition(b" ")[0]
        assert sent.count(mark) == len(result["blocks"])
        if (document := routing._document(home.path / "in.json")) is not None:
            for block in routing.inputs.from_json(document):
                if block.authoritative or block.role in ("system", "developer"):
                    assert block.content.encode(errors="backslashreplace") in sent
