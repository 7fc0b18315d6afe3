"""A model server that plays a script, in Anthropic's and OpenAI's streaming formats, and bills it.

It proves the wiring and the counting. Its usage numbers are arbitrary, or if it is `metered`,
follow the size of each request as they would with a perfect cache.
"""

import json
import threading
import uuid
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer


class ScriptedModel(HTTPServer):
    def __init__(self, calls, metered=False):
        """Each request is answered with the next tool call, and after the last one with text."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls, self.bill, self.last_request = list(calls), Counter(), ""
        self.metered, self.cached, self.logins = metered, 0, set()
        self.cuts = 0  # So many of Anthropic's next replies stop at the limit on output.
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def choose(self, body):
        return self.calls.pop(0) if self.calls else None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        speak = {"messages": anthropic, "responses": openai}.get(
            self.path.split("?")[0].split("/")[-1]
        )
        if speak is None:
            self.send_error(404)
            return
        server = self.server
        n = server.bill["requests"] + 1
        usage = {"input": 11 * n, "cache_read": 1009 * n, "cache_write": 101 * n, "output": 7 * n}
        if server.metered:
            size = max(server.cached, len(body) // 4)
            usage = {"input": 1, "cache_read": server.cached, "cache_write": size - server.cached}
            usage, server.cached = usage | {"output": 40}, size
        server.bill.update(usage, requests=1)
        usage["for_an_hour"] = '"ttl":"1h"' in body
        server.last_request = body
        server.logins.add(self.headers["authorization"] or "")
        n = uuid.uuid4().hex
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("request-id", f"req_{n}")
        self.end_headers()
        call = server.choose(body)
        for kind, fields in speak(n, json.loads(body)["model"], call, usage):
            if kind == "message_delta" and server.cuts:
                fields["delta"]["stop_reason"], server.cuts = "max_tokens", server.cuts - 1
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
            )

    def log_message(self, *args):
        pass


def anthropic(n, model, call, usage):
    opening = {
        "input_tokens": usage["input"],
        "cache_read_input_tokens": usage["cache_read"],
        "cache_creation_input_tokens": usage["cache_write"],
        "output_tokens": 1,
    }
    if usage["for_an_hour"]:
        opening["cache_creation"] = {"ephemeral_1h_input_tokens": usage["cache_write"]}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": model}
    yield "message_start", {"message": message | {"content": [], "usage": opening}}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{n}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    yield "message_delta", {"delta": ending, "usage": {"output_tokens": usage["output"]}}
    yield "message_stop", {}


def openai(n, model, call, usage):
    response = {"id": f"resp_{n}", "model": model}
    yield "response.created", {"response": response}
    item = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Done."}],
    }
    if call:
        item = {
            "type": "custom_tool_call",
            "call_id": f"call_{n}",
            "name": call[0],
            "input": call[1],
        }
    yield "response.output_item.done", {"output_index": 0, "item": item}
    context = usage["input"] + usage["cache_read"] + usage["cache_write"]
    cache = {"cached_tokens": usage["cache_read"], "cache_write_tokens": usage["cache_write"]}
    counts = {"input_tokens": context, "input_tokens_details": cache}
    counts |= {"output_tokens": usage["output"], "total_tokens": context + usage["output"]}
    yield "response.completed", {"response": response | {"usage": counts}}
