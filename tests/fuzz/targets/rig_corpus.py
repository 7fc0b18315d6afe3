"""A corpus is refused with a reason, or its tasks and arms can be used. Nothing of it is run."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from agentctx.core.errors import AgentctxError
from agentctx.rig import arms, corpus, oracle
from agentctx.rig.protection import Protection


def seeds():
    task = {"id": "a", "prompt": "Fix app.py", "check": "sh -c 'python3 -m pytest t.py'"}
    task |= {"overlay": "~/hidden", "env": {"PYTHONPATH": "src", "N": 1}, "protect": ["*.[ch]"]}
    task |= {"edits": [{"path": "a.py", "old": "1", "new": "\u00e9"}], "editable": ["t/**"]}
    asked = {"id": "b", "prompt": "Which?", "answer": ["`x`.", "y"], "tier": "easy"}
    arm = {"mcp": {"s": {"command": "s"}}, "programs": {"p": "get it"}, "variables": ["V"]}
    whole = {"tasks": [task, asked], "defaults": {"fixture": "f"}, "arms": {"own": arm}}
    odd = asked | {"id": "\x01", "repo": "~\x01", "overlay": "\x01", "check": ["\x01"]}
    return [
        *(json.dumps(each).encode() for each in (whole, [odd])),
        json.dumps([asked], indent=1).encode("utf-16"),
    ]


def check(data):
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "corpus.json")).write_bytes(data)
        try:
            loaded = corpus.load("corpus.json", file)
        except AgentctxError as error:
            assert "corpus.json" in str(error)
            return
        ids = [task.id for task in loaded.tasks]
        assert len(set(ids)) == len(ids) > len(loaded.held_out) and loaded.held_out <= set(ids)
        assert corpus.selected(loaded) == loaded.tasks
        assert file.resolve() in [path.resolve() for path in loaded.hidden]
        for task in loaded.tasks:
            # These become arguments, variables and paths.
            paths = [task.id, task.repo, task.ref, task.fixture, *(e.path for e in task.edits)]
            for word in filter(None, [*paths, *task.command, *(task.env or {})]):
                assert b"\0" not in os.fsencode(word)
            for answer in task.answers:
                assert oracle.is_answer(answer.strip(), answer)
            protection = Protection(task, Path(folder))
            assert not any(protection.covers(edit.path) for edit in task.edits)
        with suppress(AgentctxError):
            for arm in arms.resolve(",".join(loaded.arms), loaded.arms, None).values():
                assert all(arms.missing(arm, "builtin"))
