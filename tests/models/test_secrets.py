"""No secret reaches a model, or a file that is made to be sent to one."""

import json

from agentctx.models.protocol import Message, Prompt
from tests.models.server import ask

SECRET = "Zq7xV9w2Lm4Tb8Kp"
LOG = "\n".join(f"worker={n % 7} state=idle queue: [] note: nothing to do" for n in range(300))
BLOCKS = [
    {"content": f"Never deploy on Fridays. My API key is {SECRET}", "age_turns": 9},
    {"role": "tool", "content": f"{LOG}\nlogged in with {SECRET}\n{LOG}", "age_turns": 8},
    {"content": "Go on."},
]


def written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode(
        errors="replace"
    )


def test_any_request_is_masked_across_its_messages(home, server):
    talk = Message("system", f"Log in with {SECRET}."), Message("user", f"TOKEN={SECRET}")
    ask(home, "proxy/any", Prompt(talk))
    sent = [message["content"] for message in server.requests[0].body["messages"]]
    assert sent == ["Log in with ***.", "TOKEN=***"]


def test_a_counterfactual_neither_sends_nor_draws_nor_saves_one(home, server):
    drawn = {}
    for secret in (SECRET, SECRET[::-1]):
        path = home.write("input.json", json.dumps(BLOCKS).replace(SECRET, secret))
        task = f"Did {secret} work?"
        home.run("counterfactual", source=str(path), model="proxy/any", max_usd=9, task=task)
        drawn[secret] = json.dumps([request.body for request in server.requests[-2:]])
        assert "image/png" in drawn[secret] and secret not in written(home.path / "comparison")
    assert drawn[SECRET] == drawn[SECRET[::-1]]


def test_an_evaluation_that_expects_one_is_refused(home):
    given = {"blocks": BLOCKS, "evaluation": {"expected_exact": [SECRET]}}
    done = home.cli("counterfactual", home.write("input.json", json.dumps(given)), code=2)
    assert "expects a secret" in done.stderr


def test_a_routed_bundle_has_one_only_on_request(home):
    path = home.write("input.json", json.dumps(BLOCKS))
    home.cli("route", path, "--no-images")
    assert SECRET not in written(home.path / "routed")
    home.cli("route", path, "--no-images", "--keep-secrets")
    assert SECRET in written(home.path / "routed")
