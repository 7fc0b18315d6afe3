import hashlib
import json
from xml.etree import ElementTree

import pytest

from agentctx.models.protocol import Image, Message, Prompt
from agentctx.rig.counterfactual.reader import Reader
from agentctx.rig.counterfactual.scoring import Evaluation, score, similarity
from agentctx.router import demo, images
from tests.models import conftest as loopback
from tests.models.server import KEY, MESSAGES, failure

pytestmark = pytest.mark.slow

keys, server = loopback.keys, loopback.server
ARMS = ("baseline", "routed")
CACHE_KEY = "workspace-of-mine"
COMMIT, RULE = "9fceb02d0ae598e9", "Never touch the billing tables."
PROSE = [f"The team talked over topic {'abcdefgh'[n % 8]} at length, part {n}." for n in range(600)]
LOG = "\n".join(f"worker={n % 7} state=idle queue: [] note: nothing to do" for n in range(900))
BLOCKS = [
    {"id": "system", "role": "system", "content": "Be careful."},
    {"id": "developer", "role": "developer", "content": "Be brief."},
    {"id": "docs", "kind": "docs", "content": "\n".join(PROSE[:90])}
    | {"age_turns": 9, "reuse_count": 5},
    {"id": "rule", "content": f"Fix the build. {RULE}", "age_turns": 8},
    {"id": "said", "role": "assistant", "content": "Looking.", "age_turns": 8}
    | {"metadata": {"phase": "commentary"}},
    {"id": "log", "role": "tool", "kind": "tool_result", "age_turns": 7}
    | {"content": f"{LOG}\nbuilt {COMMIT}\n{LOG}"},
    {"id": "now", "content": "Go on."},
]
CLAUDE = ("--provider", "anthropic", "--model", "claude-sonnet-4-6")
GPT = ("--provider", "openai", "--model", "gpt-5.6", "--max-usd", "20")


def given(home, blocks=BLOCKS, **more):
    return home.write("input.json", json.dumps({"blocks": blocks} | more))


def saved(home, name):
    return json.loads((home.path / "comparison" / name).read_text())


def everything(home):
    return b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())


def answer(text, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 20}
    return 200, {}, {"content": [{"type": "text", "text": text}], "usage": usage}


def test_the_demo_loses_nothing_and_one_pair_proves_nothing(home):
    result = home.json("counterfactual", "--provider", "mock")
    folder = home.path / "comparison"
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {path.name for path in folder.iterdir() if not path.name.startswith(".")} == {
        *(f"{arm}-{part}.json" for arm in ARMS for part in ("request", "response")),
        *(f"counterfactual{end}" for end in ("-input.json", ".json", ".html", "-card.svg")),
        "routed-artifacts",
    }
    task = saved(home, "counterfactual-input.json")["task"]
    assert result["task_sha256"] == hashlib.sha256(task.encode()).hexdigest()
    assert not [each for each in (*demo.VALUES, *demo.RULES) if each in task]
    for arm in ARMS:
        request = (folder / f"{arm}-request.json").read_bytes()
        assert result[arm]["request_sha256"] == hashlib.sha256(request).hexdigest()
        assert json.loads(request)["messages"][-1]["text"] == task
        assert result[arm]["complete"]
        assert result[arm]["exact"]["found"] == len(demo.VALUES)
    assert result["routed"]["usage"]["context"] < result["baseline"]["usage"]["context"]
    assert result["verdict"]["verdict"] == "inconclusive"

    again = home.json("counterfactual", folder / "counterfactual-input.json", "--model", "mock")
    assert again["routed"]["request_sha256"] == result["routed"]["request_sha256"]


def test_the_mock_is_the_default_and_is_labelled_everywhere(home, server):
    home.configure('[models]\nmodel = "anthropic/claude-haiku-4-5"\n')
    assert "Input tokens (simulated)" in home.cli("counterfactual", given(home)).stdout
    assert not server.requests
    result = saved(home, "counterfactual.json")
    usages = [result["routed"]["usage"], saved(home, "baseline-response.json")["usage"]]
    assert all(each["simulated"] for each in (result, result["verdict"], *usages))
    assert "Simulated" in (home.path / "comparison/counterfactual.html").read_text()
    card = ElementTree.parse(home.path / "comparison/counterfactual-card.svg")
    assert "simulated" in "".join(card.getroot().itertext())


@pytest.mark.parametrize("flags", [(), ("--no-images",)])
def test_a_value_that_routing_loses_fails(home, flags):
    content = "\n".join([*PROSE[:300], "It was a purple walrus.", *PROSE[300:], LOG])
    blocks = [BLOCKS[5] | {"content": content}, BLOCKS[6]]
    path = given(
        home, blocks, task="What was it?", evaluation={"expected_exact": ["purple walrus"]}
    )
    done = home.cli("counterfactual", path, "--repeats", "3", *flags)
    result = saved(home, "counterfactual.json")
    assert (result["baseline"]["completed"], result["routed"]["completed"]) == (3, 0)
    assert result["routed"]["exact"]["missed"] == ["purple walrus"]
    assert result["verdict"]["verdict"] == "worse"
    assert "Routed only: purple walrus" in done.stdout


def test_the_mock_reads_no_image():
    picture = Image("image/png", images.png(images.layout(COMMIT)[0]) + COMMIT.encode())
    reader = Reader(Evaluation(True, (COMMIT, "v1.2.3")))
    reply = reader.complete(Prompt((Message("user", "It is v1.2.3.", (picture,)),)))
    assert json.loads(reply.text)["values"] == ["v1.2.3"]


def test_an_input_without_an_evaluation_is_asked_for_its_values_and_rules(home):
    done = home.cli("counterfactual", given(home), "--task", "What next?")
    assert "no evaluation" in done.stdout
    case = saved(home, "counterfactual-input.json")
    assert COMMIT in case["evaluation"]["expected_exact"]
    assert case["evaluation"]["required_substrings"] == [RULE]
    assert case["task"].startswith("What next?")
    assert COMMIT not in case["task"]
    assert saved(home, "counterfactual.json")["routed"]["complete"]


@pytest.mark.parametrize(
    ("text", "valid", "missed"),
    [
        (json.dumps([r"C:\a b\c.txt", 1234, "do  NOT\npush"]), True, 0),
        ('```json\n["C:\\\\a b\\\\c.txt", "1234", "Do not push"]\n```', True, 0),
        (r"C:\a b\c.txt, 1234. Do not push.", False, 0),
        (json.dumps([r"c:\a b\c.txt", 12345, "Do push"]), True, 3),
        ("NaN", False, 3),
        pytest.param("[" * 100_000, False, 3, id="deep"),
    ],
)
def test_scoring(text, valid, missed):
    found = score(text, Evaluation(True, (r"C:\a b\c.txt", "1234"), ("Do not push",)))
    lacking = found["exact"]["missed"] + found["rules"]["missed"]
    assert (found["json_valid"], len(lacking)) == (valid, missed)
    assert found["complete"] == (valid and not missed)


def test_similarity_ignores_order_and_silence_is_not_complete():
    assert [similarity("a b", other) for other in ("B, a", "a c", "")] == [1, 0.5, 0]
    assert not score(" ", Evaluation())["complete"]


@pytest.mark.usefixtures("keys")
def test_anthropic_receives_native_roles_marks_and_images(home, server):
    result = home.json("counterfactual", given(home), *CLAUDE, "--max-tokens", "500")
    whole, routed = (request.body for request in server.requests)
    for body in (whole, routed):
        assert (body["model"], body["max_tokens"]) == ("claude-sonnet-4-6", 500)
        assert [part["text"] for part in body["system"]][:2] == ["Be careful.", "Be brief."]
        said = [m["content"][0]["text"] for m in body["messages"] if m["role"] == "assistant"]
        assert said == ["Looking."]
        assert COMMIT in json.dumps(body["messages"])
    assert whole["messages"][-1] == routed["messages"][-1]
    assert "cache_control" in json.dumps(routed)
    assert ['"image"' in json.dumps(body) for body in (whole, routed)] == [False, True]
    usage = result["routed"]["usage"]
    assert (usage["context"], usage["cache_read"], usage["simulated"]) == (2400, 2000, False)
    assert (result["routed"]["json_valid"], result["routed"]["complete"]) == (False, False)
    assert KEY.encode() not in everything(home)


@pytest.mark.usefixtures("keys")
def test_openai_receives_phases_and_detail_and_stores_nothing(home, server):
    flags = "--prompt-cache-key", CACHE_KEY, "--image-detail", "original"
    result = home.json("counterfactual", given(home), *GPT, *flags)
    for arm, request in zip(ARMS, server.requests, strict=True):
        body, kept = request.body, saved(home, f"{arm}-request.json")
        assert (body["store"], body["prompt_cache_key"]) == (False, CACHE_KEY)
        roles = [item["role"] for item in body["input"]]
        assert roles[:2] == ["system", "developer"]
        assert roles == [message["role"] for message in kept["messages"]]
        assert body["input"][roles.index("assistant")]["phase"] == "commentary"
    parts = [part for item in body["input"] if item["role"] == "user" for part in item["content"]]
    assert {part["detail"] for part in parts if part["type"] == "input_image"} == {"original"}
    assert any("prompt_cache_breakpoint" in part for part in parts)
    digest = hashlib.sha256(CACHE_KEY.encode()).hexdigest()
    assert (
        result["controls"]["prompt_cache_key_sha256"] == kept["prompt_cache_key_sha256"] == digest
    )
    assert not [secret for secret in (KEY, CACHE_KEY) if secret.encode() in everything(home)]


@pytest.mark.usefixtures("keys")
@pytest.mark.parametrize("model", [CLAUDE, GPT])
def test_caching_and_images_can_be_turned_off(home, server, model):
    flags = "--no-cache", "--no-images", "--prompt-cache-key", CACHE_KEY
    assert "was not sent" in home.cli("counterfactual", given(home), *model, *flags).stderr
    sent = json.dumps([request.body for request in server.requests])
    assert not [word for word in ("cache_control", "prompt_cache", "base64") if word in sent]


def test_recent_turns_stay_whole(home):
    home.cli("counterfactual", given(home), "--recent-turns", "20")
    assert LOG in "".join(each["text"] for each in saved(home, "routed-request.json")["messages"])


@pytest.mark.usefixtures("keys")
def test_repeats_take_turns_and_can_reach_a_verdict(home, server):
    tokens = [9000, 3000, 3100, 9100] * 3
    server.script = [answer(COMMIT, each) for each in tokens]
    path = given(home, task="Which?", evaluation={"expected_exact": [COMMIT]})
    result = home.json("counterfactual", path, *CLAUDE, "--repeats", "6")
    routed = ['"image"' in json.dumps(request.body) for request in server.requests]
    assert routed == [each < 9000 for each in tokens]
    assert (result["verdict"]["verdict"], result["verdict"]["basis"]) == ("better", "usd")
    assert len(saved(home, "routed-response.json")["repeats"]) == 5


@pytest.mark.usefixtures("keys")
def test_a_failure_keeps_the_finished_pairs_and_quotes_no_key(home, server):
    server.script = [None, None, None, failure(400, f"Bad: {KEY} {CACHE_KEY}")]
    flags = "--repeats", "3", "--prompt-cache-key", CACHE_KEY
    done = home.cli("counterfactual", given(home), *GPT, *flags, code=1)
    assert "Stopped after 1 pair of 3" in done.stderr
    assert saved(home, "counterfactual.json")["routed"]["runs"] == 1
    seen = everything(home) + done.stderr.encode()
    assert not [secret for secret in (KEY, CACHE_KEY) if secret.encode() in seen]


@pytest.mark.usefixtures("keys")
def test_a_time_out_leaves_no_earlier_answers_behind(home, server):
    home.cli("counterfactual", given(home))
    server.script = ["stall"]
    done = home.cli("counterfactual", given(home), *CLAUDE, "--timeout", "1", code=1)
    assert "Raise --timeout" in done.stderr
    assert not list(home.path.glob("comparison/*-response.json"))


@pytest.mark.usefixtures("keys")
def test_nothing_is_sent_unless_a_whole_pair_fits_the_budget(home, server):
    done = home.cli("counterfactual", given(home), *CLAUDE, "--max-usd", "0.01", code=1)
    assert ("--max-usd" in done.stderr, server.requests) == (True, [])


@pytest.mark.usefixtures("keys")
def test_usage_that_is_not_reported_is_not_made_up(home, server):
    server.script = [(200, {}, {"content": MESSAGES["content"]})] * 2
    done = home.cli("counterfactual", given(home), *CLAUDE)
    assert "not reported" in done.stdout
    assert "(estimated)" in done.stdout


def test_the_users_text_stays_text(home):
    hostile = "<img src=x onerror=1>\x1b[2J[bold]"
    blocks = [{"content": f"{hostile}\ud800"}]
    evaluation = {"expected_exact": [hostile, f"absent {hostile}"]}
    path = given(home, blocks, name=hostile, task=hostile, evaluation=evaluation)
    done = home.cli("counterfactual", path)
    shown = done.stdout + done.stderr
    assert "The task itself holds 1 expected value" in shown
    assert ("\x1b" in shown, "[bold]" in shown) == (False, True)
    page = (home.path / "comparison/counterfactual.html").read_text()
    assert ("<img" in page, "&lt;img" in page) == (False, True)
    assert "onerror" not in (home.path / "comparison/counterfactual-card.svg").read_text()


@pytest.mark.parametrize(
    ("document", "flags", "said"),
    [
        ({"task": 3}, (), "$.task"),
        ({"evaluation": {"expected_exact": "x"}}, (), "lists of strings"),
        ({"evaluation": {"expected": ["x"]}}, (), "unknown field"),
        ({"evaluation": {"expected_exact": [""]}}, (), "empty string"),
        ({}, (), "--task"),
        ({}, ("--provider", "mock", "--model", "gpt-5.6"), "Leave one"),
        ({}, ("--provider", "openai", "--model", "anthropic/x"), "Leave one"),
        ({}, ("--model", "nonsense"), "is not a model"),
        ({}, ("--timeout", "nan"), "--timeout"),
        ({}, ("--max-usd", "inf"), "--max-usd"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(home, document, flags, said):
    path = given(home, [{"content": "Hello."}], **document)
    assert said in home.cli("counterfactual", path, *flags, code=2).stderr
    assert not (home.path / "comparison").exists()


@pytest.mark.usefixtures("keys")
def test_an_answer_that_was_cut_is_incomplete_and_decides_nothing(home, server):
    status, headers, body = answer(f"{COMMIT} {RULE}", 100)
    whole, cut = (status, headers, body), (status, headers, body | {"stop_reason": "max_tokens"})
    server.script = [whole, cut, cut, whole] * 3
    path = given(home, task="Which?", evaluation={"expected_exact": [COMMIT]})
    result = home.json("counterfactual", path, *CLAUDE, "--repeats", "6", "--max-usd", "20")
    assert (result["routed"]["cut"], result["routed"]["completed"]) == (6, 0)
    assert result["verdict"]["verdict"] == "inconclusive"
    assert result["notices"] == ["A routed answer was cut short. Raise --max-tokens."]
