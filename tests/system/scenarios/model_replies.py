"""One reply as a stream of events, in Anthropic's, OpenAI's two and Gemini's formats.

`row` is the request's line in the ledger, and `calls` are pairs of a tool and its input.
"""

import json


def anthropic(row, text, calls):
    usage, hour = row["usage"], row["usage"]["cache_write_1h"]
    opening = {
        "input_tokens": usage["input"],
        "cache_read_input_tokens": usage["cache_read"],
        "cache_creation_input_tokens": usage["cache_write"],
        "cache_creation": {
            "ephemeral_5m_input_tokens": usage["cache_write"] - hour,
            "ephemeral_1h_input_tokens": hour,
        },
        "output_tokens": 1,
    }
    message = {"id": f"msg_{row['id']}", "type": "message", "role": "assistant", "content": []}
    yield {"type": "message_start", "message": message | {"model": row["model"], "usage": opening}}
    parts = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    for n, (name, given) in enumerate(calls):
        block = {"type": "tool_use", "id": f"toolu_{row['id']}{n}", "name": name, "input": {}}
        parts.append((block, {"type": "input_json_delta", "partial_json": json.dumps(given)}))
    for index, (block, delta) in enumerate(parts):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output"]}}
    yield {"type": "message_stop"}


def openai(row, text, calls):
    usage, response = row["usage"], {"id": f"resp_{row['id']}", "model": row["model"]}
    yield {"type": "response.created", "response": response}
    said = {"role": "assistant", "content": [{"type": "output_text", "text": text}]}
    items = [said | {"type": "message"}] if text else []
    if row["kind"] == "remote compaction":
        items = [{"type": "compaction", "encrypted_content": text}]
    for n, (name, given) in enumerate(calls):
        namespace, _, name = name.rpartition(".")
        call = {"call_id": f"call_{row['id']}{n}", "name": name}
        call |= {"namespace": namespace} if namespace else {}
        if isinstance(given, str):
            items.append(call | {"type": "custom_tool_call", "input": given})
        else:
            items.append(call | {"type": "function_call", "arguments": json.dumps(given)})
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    cache = {"cached_tokens": usage["cache_read"], "cache_write_tokens": usage["cache_write"]}
    counts = {"input_tokens": row["context"], "input_tokens_details": cache}
    counts |= {"output_tokens": usage["output"], "total_tokens": row["context"] + usage["output"]}
    yield {"type": "response.completed", "response": response | {"usage": counts}}


def chat(row, text, calls):
    usage, delta = row["usage"], {"role": "assistant", "content": text}
    for n, (name, given) in enumerate(calls):
        call = {"index": n, "id": f"call_{row['id']}{n}", "type": "function"}
        call["function"] = {"name": name, "arguments": json.dumps(given)}
        delta.setdefault("tool_calls", []).append(call)
    chunk = {"id": f"chat_{row['id']}", "object": "chat.completion.chunk", "model": row["model"]}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    counts = {"prompt_tokens": row["context"], "completion_tokens": usage["output"]}
    counts["prompt_tokens_details"] = {"cached_tokens": usage["cache_read"]}
    counts["total_tokens"] = row["context"] + usage["output"]
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield chunk | {"choices": [ending], "usage": counts}


def gemini(row, text, calls):
    usage, parts = row["usage"], [{"text": text}] if text else []
    for name, given in calls:
        parts.append({"functionCall": {"name": name, "args": given}, "thoughtSignature": "c2ln"})
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "modelVersion": row["model"],
        "responseId": row["id"],
        "usageMetadata": {
            "promptTokenCount": row["context"],
            "cachedContentTokenCount": usage["cache_read"],
            "candidatesTokenCount": usage["output"],
            "totalTokenCount": row["context"] + usage["output"],
        },
    }
