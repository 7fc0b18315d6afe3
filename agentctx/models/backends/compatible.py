"""The chat endpoint that Gemini, Ollama, LM Studio, Groq and gateways share. It needs no SDK."""

from functools import partial
from typing import Any

from agentctx.core.totals import Totals
from agentctx.models import web
from agentctx.models.call import Call, data_url, marked, split
from agentctx.models.protocol import Message, Reply

# Reasons for stopping early: OpenAI's, and those that gateways pass on from other vendors.
CUT = ("length", "content_filter", "max_tokens", "model_length")


def complete(call: Call) -> Reply:
    prompt = call.prompt
    # The endpoint has no marks. Gateways pass Anthropic's on, and other servers may refuse them.
    marks = marked(prompt.messages) if call.backend == "proxy" and "claude" in call.model else []
    messages = [_message(each, n in marks) for n, each in enumerate(prompt.messages)]
    headers = ({"Authorization": f"Bearer {call.key}"} if call.key else {}) | call.headers
    base, mark, query = call.url.partition("?")
    url = f"{base.rstrip('/')}/chat/completions{mark}{query}"

    def ask(limit: str) -> Any:
        body = {"model": call.model, "messages": messages, limit: prompt.max_tokens}
        return web.retried(call, partial(web.fetch, url, headers, body))

    try:
        answer = ask("max_tokens")
    except web.Refused as error:
        # OpenAI's reasoning models take only the newer name, which local servers ignore.
        if error.status != 400 or "max_completion_tokens" not in str(error):
            raise
        answer = ask("max_completion_tokens")
    choice = answer["choices"][0]
    text = choice["message"].get("content") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    cut = str(choice.get("finish_reason")).lower() in CUT
    return Reply(text, _usage(answer.get("usage")), answer.get("model") or call.model, cut=cut)


def _message(message: Message, cache: bool) -> dict[str, Any]:
    role = "system" if message.role == "developer" else message.role
    if not message.images and not cache:
        return {"role": role, "content": message.text}
    parts: list[dict[str, Any]] = [{"type": "text", "text": message.text}] if message.text else []
    parts += [{"type": "image_url", "image_url": {"url": data_url(i)}} for i in message.images]
    if cache and parts:
        parts[-1]["cache_control"] = {"type": "ephemeral"}
    return {"role": role, "content": parts}


def _usage(counts: dict[str, Any] | None) -> Totals | None:
    if not counts or counts.get("prompt_tokens") is None:
        return None
    context, details = counts["prompt_tokens"], counts.get("prompt_tokens_details") or {}
    written = details.get("cache_write_tokens") or counts.get("cache_creation_input_tokens")
    # Gemini counts thinking only in the total.
    output = max(counts.get("completion_tokens") or 0, (counts.get("total_tokens") or 0) - context)
    return split(context, details.get("cached_tokens"), written, output)
