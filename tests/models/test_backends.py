import pytest

from agentctx.core.settings import Gateway
from agentctx.models import table
from agentctx.models.protocol import Image, Message, Prompt
from tests.models.server import CHAT, KEY, MESSAGES, RESPONSES, ask, failure

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("keys")]
PICTURE = "data:image/png;base64,cG5n"
MARK = {"cache_control": {"type": "ephemeral"}}
TALK = Prompt(
    (
        Message("system", "Be kind."),
        Message("developer", "Be brief.", cache=True),
        Message("user", "Look.", (Image("image/png", b"png"),), cache=True),
        Message("assistant", "Looking.", phase="commentary"),
        Message("user", "Well?"),
    ),
    max_tokens=200,
    cache_key="shop",
)
BEDROCK = "us.anthropic.claude-haiku-4-5-20251001-v1:0"
PROJECT = "/projects/shop/locations/global"


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("anthropic/claude-haiku-4-5", "/v1/messages"),
        (f"bedrock/{BEDROCK}", f"/model/{BEDROCK}/invoke"),
        ("vertex_ai/claude-haiku-4-5@20251001", f"{PROJECT}/publishers/anthropic/models/claude"),
        ("vertex_ai/gemini-2.5-flash", f"{PROJECT}/endpoints/openapi/chat/completions"),
        ("openai/gpt-4o-mini", "/responses"),
        ("azure/gpt-4o-mini", "/openai/responses?api-version="),
        ("gemini/gemini-2.5-flash", "/chat/completions"),
        ("groq/llama-3.3-70b-versatile", "/openai/v1/chat/completions"),
        ("lmstudio/org/mine", "/v1/chat/completions"),
        ("proxy/gpt-4o-mini", "/chat/completions"),
    ],
)
def test_every_api_gives_the_same_usage(home, server, name, path):
    reply = ask(home, name, TALK)
    (request,) = server.requests
    assert request.path.startswith(path)
    assert KEY in str(request.headers)
    assert (reply.text, reply.simulated, reply.cut) == ("Hi.", False, False)
    usage = reply.usage
    assert (usage.input, usage.cache_read, usage.cache_write, usage.output) == (100, 2000, 300, 40)
    assert (usage.requests, usage.unpriced_requests) == (1, 0)
    assert (usage.cost == 0) == name.startswith("lmstudio")


def test_anthropic_gets_roles_images_and_marks(home, server):
    usage = ask(home, "anthropic/claude-haiku-4-5", TALK).usage
    body = server.requests[0].body
    assert body["system"] == [
        {"type": "text", "text": "Be kind."},
        {"type": "text", "text": "Be brief."} | MARK,
    ]
    assert [each["role"] for each in body["messages"]] == ["user", "assistant", "user"]
    source = {"type": "base64", "media_type": "image/png", "data": "cG5n"}
    assert body["messages"][0]["content"][1] == {"type": "image", "source": source} | MARK
    assert usage.cost == (100 + 2000 * 0.1 + 250 * 1.25 + 50 * 2 + 40 * 5) * 10**6


def test_only_the_last_four_marks_are_sent(home, server):
    prompt = Prompt(tuple(Message("user", str(n), cache=True) for n in range(6)))
    ask(home, "anthropic/claude-haiku-4-5", prompt)
    sent = ["cache_control" in each["content"][0] for each in server.requests[0].body["messages"]]
    assert sent == [False] * 2 + [True] * 4


def test_a_late_instruction_becomes_the_users_if_the_model_refuses_it(home, server):
    server.script = [failure(400)]
    ask(home, "anthropic/x", Prompt((Message("user", "Go."), Message("developer", "Stop."))))
    assert [each.body["messages"][1]["role"] for each in server.requests] == ["system", "user"]


@pytest.mark.parametrize(("model", "marks"), [("gpt-5.6", True), ("gpt-4o-mini", False)])
def test_openai_gets_native_roles_and_stores_nothing(home, server, model, marks):
    ask(home, f"openai/{model}", TALK)
    body = server.requests[0].body
    assert body["store"] is False
    assert (body["prompt_cache_key"], body["max_output_tokens"]) == ("shop", 200)
    assert [each["role"] for each in body["input"]] == [each.role for each in TALK.messages]
    assert body["input"][3]["phase"] == "commentary"
    image = body["input"][2]["content"][1]
    assert (image["image_url"], "prompt_cache_breakpoint" in image) == (PICTURE, marks)


def test_a_local_server_gets_plain_chat_and_nobody_elses_key(home, server):
    ask(home, "ollama/mistral", TALK)
    _, headers, body = server.requests[0]
    assert KEY not in str(headers)
    assert body["messages"][1] == {"role": "system", "content": "Be brief."}
    assert body["messages"][2]["content"][1] == {"type": "image_url", "image_url": {"url": PICTURE}}


def test_the_gateway_gets_its_headers_and_passes_marks_to_claude(home, server):
    home.configure(
        f'[models.gateway]\nbase_url = "{server.url}/v9?team=a"\nheaders.X-Corp = "sso ${{CORP}}"'
    )
    ask(home, "proxy/claude-haiku-4-5", TALK, CORP="abc", AGENTCTX_GATEWAY_URL="")
    path, headers, body = server.requests[0]
    assert (path, headers["x-corp"]) == ("/v9/chat/completions?team=a", "sso abc")
    assert body["messages"][1]["content"] == [{"type": "text", "text": "Be brief."} | MARK]


def test_a_server_can_insist_on_the_newer_limit(home, server):
    server.script = [failure(400, "Use 'max_completion_tokens' instead.")]
    ask(home, "proxy/custom")
    assert server.requests[1].body["max_completion_tokens"] == 100


def test_bedrock_signs_with_aws_credentials(home, server):
    env = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": KEY}
    ask(home, f"bedrock/{BEDROCK}", AWS_BEARER_TOKEN_BEDROCK="", **env)
    assert server.requests[0].headers["authorization"].startswith("AWS4-HMAC-SHA256")


def test_a_worker_carries_everything_both_ways(home, server):
    apart, here = (ask(home, "openai/gpt-5.6", TALK, apart=each) for each in (True, False))
    assert (apart.text, apart.usage.plain()) == (here.text, here.usage.plain())
    assert server.requests[0].body == server.requests[1].body


def test_the_mock_is_labelled_and_answers_from_its_prompt(home, server):
    text = "\n".join(f"line {n} \udcff" for n in range(500))
    one, two = (ask(home, "mock", Prompt((Message("user", text),), 30)) for _ in range(2))
    assert one.simulated
    assert one.text == two.text
    assert text.replace("\udcff", "?").startswith(one.text + "\n")
    assert (one.usage.cost, one.usage.output <= 30, server.requests) == (0, True, [])


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":99", "http://127.0.0.1:99/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("https://box.invalid/", "https://box.invalid/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(given, url):
    assert table.address("ollama", {"OLLAMA_HOST": given}, Gateway()) == url


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("anthropic/claude-haiku-4-5", MESSAGES | {"stop_reason": "max_tokens"}),
        ("openai/gpt-4o-mini", RESPONSES | {"status": "incomplete"}),
        (
            "proxy/gpt-4o-mini",
            CHAT | {"choices": [CHAT["choices"][0] | {"finish_reason": "length"}]},
        ),
    ],
)
def test_a_reply_that_was_cut_says_so_and_is_billed(home, server, name, body):
    server.script = [(200, {}, body)]
    reply = ask(home, name, apart=True)
    assert reply.cut and reply.usage.output == 40
