"""Anthropic's Messages API, which Bedrock and Vertex also serve."""

from typing import Any

from agentctx.core.totals import Totals
from agentctx.models import web
from agentctx.models.call import Call, encoded, marked, sdk
from agentctx.models.protocol import Image, Reply

CUT = ("max_tokens", "model_context_window_exceeded", "refusal")  # Reasons for stopping early.


def complete(call: Call) -> Reply:
    anthropic = sdk("anthropic", "anthropic")
    key = {"api_key" if call.variable("ANTHROPIC_API_KEY") else "auth_token": call.key}
    options = web.client_options(anthropic, call)
    return converse(anthropic, anthropic.Anthropic(base_url=call.url, **key, **options), call)


def converse(anthropic: Any, client: Any, call: Call) -> Reply:
    with client:
        native, plain = _body(call, "system"), _body(call, "user")
        try:
            answer = web.through(anthropic, call, client.messages.create, native)
        except web.Refused as error:
            # Only newer models take a system message in the middle of a conversation.
            if error.status != 400 or native == plain:
                raise
            answer = web.through(anthropic, call, client.messages.create, plain)
    text = "".join(block.text for block in answer.content if block.type == "text")
    used = answer.usage and usage(answer.usage.to_dict())
    return Reply(text, used, answer.model or call.model, cut=answer.stop_reason in CUT)


def image_block(image: Image) -> dict[str, Any]:
    source = {"type": "base64", "media_type": image.media_type, "data": encoded(image)}
    return {"type": "image", "source": source}


def usage(counts: dict[str, Any]) -> Totals:
    names = "input", "cache_read_input", "cache_creation_input", "output"
    fresh, read, written, output = (counts.get(f"{name}_tokens") or 0 for name in names)
    hour = (counts.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
    return Totals(1, fresh, read, max(written, hour), hour, output)


def _body(call: Call, later_instructions: str) -> dict[str, Any]:
    system: list[dict[str, Any]] = []
    turns: list[dict[str, Any]] = []
    marks, last = marked(call.prompt.messages), len(call.prompt.messages) - 1
    for n, message in enumerate(call.prompt.messages):
        blocks = [{"type": "text", "text": message.text}] if message.text.strip() else []
        content: list[dict[str, Any]] = [*blocks, *map(image_block, message.images)]
        if not content:  # The API refuses an empty block.
            continue
        if n in marks:
            content[-1]["cache_control"] = {"type": "ephemeral"}
        if message.role in ("user", "assistant"):
            turns.append({"role": message.role, "content": content})
        elif message.images or (n == last and not turns):  # Only a user can show an image.
            turns.append({"role": "user", "content": content})
        elif turns:
            turns.append({"role": later_instructions, "content": content})
        else:
            system += content
    body = {"model": call.model, "max_tokens": call.prompt.max_tokens, "messages": turns}
    return body | {"system": system} if system else body
