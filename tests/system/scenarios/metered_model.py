"""A scripted model whose bill follows what each request really holds. See `metering.py`.

It tells turns from compactions and from side requests such as titles, and keeps a ledger, so that a
run's cost can be worked out without agentctx.
"""

import json
import re
import threading
import uuid
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import metering
import model_replies

SUBAGENT = "[[subagent]]"  # In a subagent's prompt. Its summaries repeat it.
_HEADING = "## Objective"
_ASKS_FOR_SUMMARY = re.compile(
    "The messages above are (a conversation to summarize|NEW conversation|earlier context)|"
    "create a detailed summary of|CONTEXT CHECKPOINT COMPACTION|Here is the conversation so far"
    "|(generate the updated|evaluate the) <state_snapshot>|You MUST summarize the conversation"
    "|Update the existing checkpoint|produce the <state_snapshot> XML|You are about to run out of"
    "|Summarize this session for continuation"
)
_APIS = {"messages": "anthropic", "responses": "openai", "completions": "chat"}


class MeteredModel(ThreadingHTTPServer):
    """A step is a list of tool calls and texts. A thread that has no steps left is told "Done."."""

    def __init__(self, summary_tokens=3000):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.summary_tokens = summary_tokens
        self.summary_thinking = 0  # Tokens that are billed with each summary, and not shown.
        self.steps = {"main": deque(), "subagent": deque()}
        self.after_compaction = []  # Steps that come first once a summary has replaced history.
        self.ledger, self.requests = [], []  # A row, and a list of blocks, for each request.
        self.headers = dict  # Returns more headers for a reply, such as a subscription's limits.
        self.refusal = None  # If set, the body of a 429 that every request gets.
        self.cache, self._lock, self._compacted = metering.Cache(), threading.Lock(), set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, api, model, body):
        """Return the request's row in the ledger, and the text and the calls of its reply."""
        request = metering.blocks(body)
        told = (text for role, text in request if role == "user" or text.startswith(_HEADING))
        thread = "subagent" if any(SUBAGENT in text for text in told) else "main"
        kind = _kind(body, request)
        with self._lock:
            row = {"id": uuid.uuid4().hex, "kind": kind, "thread": thread, "model": model}
            row["effort"] = (body.get("output_config") or body.get("reasoning") or {}).get("effort")
            row["context"] = sum(block.tokens for block in request)
            text, calls = self._reply(kind, thread, row["context"])
            row["usage"] = self._usage(api, body, request, row)
            row["usage"]["output"] = metering.tokens(text + metering.content([*map(list, calls)]))
            row["usage"]["output"] += self.summary_thinking if "compaction" in kind else 0
            self.ledger.append(row)
            self.requests.append(request)
        return row, text, calls

    def _reply(self, kind, thread, context):
        if kind == "side":
            return '{"title": "Scripted work"}', []
        if kind != "turn":
            self._compacted.add(thread)
            return _summary(self.summary_tokens, thread, len(self.ledger)), []
        steps = self.steps[thread]
        if thread in self._compacted:
            self._compacted.remove(thread)
            if self._lost_history(thread, context):
                steps.extendleft(reversed(self.after_compaction))
        step = steps.popleft() if steps else ["Done."]
        text = "".join(part for part in step if isinstance(part, str))
        return text, [part for part in step if not isinstance(part, str)]

    def _lost_history(self, thread, context):
        """Return whether the compaction took history. Gemini CLI may summarise only its summary."""
        rows = [row for row in self.ledger if row["thread"] == thread and row["kind"] != "side"]
        last = max(n for n, row in enumerate(rows) if row["kind"] == "turn")
        before, summarised = rows[last]["context"], rows[last + 1]["context"]
        return context < before / 2 or summarised > self.summary_tokens + 2000

    def _usage(self, api, body, request, row):
        """Anthropic's cache is written only when a request asks, and two are written for free."""
        lifetime = metering.lifetime(body) if api == "anthropic" else "5m"
        read = self.cache.read(row["model"], request) if lifetime else 0
        written = row["context"] - read if lifetime and api not in ("gemini", "chat") else 0
        return {
            "input": row["context"] - read - written,
            "cache_read": read,
            "cache_write": written,  # With the part that is kept for an hour.
            "cache_write_1h": written if lifetime == "1h" else 0,
        }


def _kind(body, request):
    if any(item.get("type") == "compaction_trigger" for item in body.get("input", ())):
        return "remote compaction"
    last = next(block for block in reversed(request) if block.role != "system")
    if last.role == "user" and _ASKS_FOR_SUMMARY.search(last.text):
        return "compaction"
    return "turn" if request[0].role == "tools" or body.get("input") else "side"


def _summary(tokens, thread, number):
    """It has the headings and tags that each of the agents looks for."""
    start = f"{_HEADING}\n- <summary><state_snapshot>Summary {number}. "
    start += SUBAGENT if thread == "subagent" else ""
    end = "</state_snapshot></summary>"
    room = tokens * metering.CHARACTERS - len(start + end)
    return start + ("Work went on. " * room)[:room] + end


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name, _, method = self.path.partition("?")[0].rpartition("/")[2].partition(":")
        if "count_tokens" in name or method == "countTokens":
            size = sum(block.tokens for block in metering.blocks(body))
            return self._send("application/json", {"input_tokens": size, "totalTokens": size})
        api = "gemini" if method else _APIS.get(name)
        if api is None:
            return self.send_error(404)
        if self.server.refusal:
            return self._send("application/json", self.server.refusal, status=429)
        row, text, calls = self.server.answer(api, body.get("model", name), body)
        events = list(getattr(model_replies, api)(row, text, calls))
        if method == "generateContent":
            return self._send("application/json", events[0], row["id"])
        return self._send("text/event-stream", "".join(map(_event, events)), row["id"])

    def _send(self, kind, reply, id="", status=200):
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        for name, value in self.server.headers().items():
            self.send_header(name, value)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.send_header("request-id", f"req_{id}")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
