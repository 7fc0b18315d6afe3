"""The events and the conversation agree on what a person typed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.events import Item
from agentctx.ingest import conversations
from agentctx.ingest.sources import authorship
from agentctx.ingest.sources.claude.prompts import classify
from tests.support.transcripts import Claude, Codex, Gemini

OPENED = "<ide_opened_file>a.py</ide_opened_file>"
DONE = "<task-notification>\nDone\n</task-notification>"


def queued(text, mode):
    attachment = {"type": "queued_command", "prompt": text, "commandMode": mode}
    return Claude().add("attachment", attachment=attachment).turn()


@pytest.mark.parametrize(
    ("session", "prompts"),
    [
        (Claude().prompt(f"{OPENED}\nFix it.").turn(), 1),
        (Claude().prompt("<command-name>/go</command-name>").turn(), 1),
        (Claude().prompt("Stop hook feedback:\nNo.").turn(), 0),
        (queued("And the spout.", "prompt"), 1),
        (queued(DONE, "task-notification"), 0),
        (Codex().say("<my_tag> is wrong", "user").say().count(9), 1),
        (Codex().say("Warning: apply_patch was requested via shell", "user").say().count(9), 0),
        (Gemini().prompt("<hook_context>x</hook_context>\nFix it.").reply({"input": 9}), 1),
        (Gemini().prompt("System: Please continue.").reply({"input": 9}), 0),
    ],
)
def test_both_readers_find_the_same_prompts(home, session, prompts):
    entries = conversations.read(home.add(session)).entries
    events = home.timelines()[session.id].events
    assert sum(entry.kind == "typed" for entry in entries) == prompts
    assert sum(isinstance(event, Item) and event.kind == "prompt" for event in events) == prompts


@given(st.lists(st.sampled_from([OPENED, DONE, "Fix it.", "\n", "<bash-input>ls</bash-input>"])))
def test_the_sizes_add_up_to_what_the_model_saw(parts):
    text = "".join(parts)
    total = sum(size for _, size, _ in authorship.sizes(text, classify(text)))
    assert total == (len(text) if text.strip() else 0)
