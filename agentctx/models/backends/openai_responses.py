"""OpenAI's Responses API, which Azure also serves. Nothing is stored on the server."""

import re
from typing import Any

from agentctx.models import web
from agentctx.models.call import Call, Unanswered, data_url, marked, sdk, split
from agentctx.models.protocol import Message, Reply

FEWEST = 16  # The API refuses a lower limit on output.


def complete(call: Call) -> Reply:
    openai = sdk("openai", "openai")
    client = openai.OpenAI(api_key=call.key, base_url=call.url, **web.client_options(openai, call))
    return converse(openai, client, call)


def converse(openai: Any, client: Any, call: Call) -> Reply:
    prompt = call.prompt
    marks = marked(prompt.messages) if _takes_marks(call.model) else []
    body = {
        "model": call.model,
        "input": [_item(each, n in marks) for n, each in enumerate(prompt.messages)],
        "max_output_tokens": max(FEWEST, prompt.max_tokens),
        "store": False,
    }
    if prompt.cache_key:
        body["prompt_cache_key"] = prompt.cache_key
    with client:
        answer = web.through(openai, call, client.responses.create, body).to_dict(warnings=False)
    if answer.get("error"):
        raise Unanswered(f"The model failed: {answer['error'].get('message')}")
    said = [item for item in answer["output"] if item["type"] == "message"]
    final = [item for item in said if item.get("phase") != "commentary"] or said
    text = "".join(part.get("text", "") for item in final for part in item["content"])
    usage = None
    if counts := answer.get("usage"):
        details = counts.get("input_tokens_details") or {}
        read, written = details.get("cached_tokens"), details.get("cache_write_tokens")
        usage = split(counts["input_tokens"], read, written, counts["output_tokens"])
    cut = answer.get("status") == "incomplete"
    return Reply(text, usage, answer.get("model") or call.model, cut=cut)


def _takes_marks(model: str) -> bool:
    """Return whether the model takes cache marks. Before gpt-5.6, prefix and key decide."""
    found = re.match(r"gpt-(\d)(?!\d)(?:\.(\d+))?", model)
    return found is not None and (int(found[1]), int(found[2] or 0)) >= (5, 6)


def _item(message: Message, cache: bool) -> dict[str, Any]:
    if message.role == "assistant":  # Its content cannot be made of input parts.
        phase = {"phase": message.phase} if message.phase else {}
        return {"role": "assistant", "content": message.text, **phase}
    parts: list[dict[str, Any]] = [{"type": "input_text", "text": message.text}]
    parts += [
        {"type": "input_image", "image_url": data_url(image), "detail": image.detail}
        for image in message.images
    ]
    if cache:
        parts[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return {"role": message.role, "content": parts}
