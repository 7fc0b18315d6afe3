"""A loopback server that speaks the three APIs, records requests, and misbehaves when told to."""

import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from agentctx.core import settings_loading
from agentctx.core.caller import Caller
from agentctx.core.prices import PriceTable
from agentctx.models.access import Setup, open_model
from agentctx.models.protocol import Message, Prompt

KEY = "dummy-0123456789abcdef"
HELLO = Prompt((Message("user", "Hello"),), max_tokens=100)
# Every API bills 100 uncached, 2,000 read, 300 written and 40 out, each in its own way.
MESSAGES = {
    "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi."}],
    "usage": {
        "input_tokens": 100,
        "cache_read_input_tokens": 2000,
        "cache_creation_input_tokens": 300,
        "cache_creation": {"ephemeral_5m_input_tokens": 250, "ephemeral_1h_input_tokens": 50},
        "output_tokens": 40,
    },
}
CACHE = {"cached_tokens": 2000, "cache_write_tokens": 300}
RESPONSES = {
    "output": [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in (("commentary", "Looking."), ("final_answer", "Hi."))
    ],
    "usage": {
        "input_tokens": 2400,
        "input_tokens_details": CACHE,
        "output_tokens": 40,
        "output_tokens_details": {"reasoning_tokens": 30},
    },
}
CHAT = {
    "choices": [{"message": {"content": "Hi."}}],
    "usage": {
        "prompt_tokens": 2400,
        "prompt_tokens_details": CACHE,
        "completion_tokens": 10,
        "total_tokens": 2440,
    },
}


class Request(NamedTuple):
    path: str
    headers: Any
    body: Any


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.listings = [], 0
        self.script = []  # Of "stall", "trickle", or a status, headers and a body.
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.listings += 1
        self.answer(200, {}, {"data": [{"id": "nomic-embed-text"}, {"id": "tiny:1b"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(Request(self.path, self.headers, body))
        step = self.server.script.pop(0) if self.server.script else None
        if step == "stall":
            self.server.closing.wait()
        elif step == "trickle":
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b" ")
        elif step:
            self.answer(*step)
        else:
            last = self.path.partition("?")[0].rpartition("/")[2]
            usual = {"responses": RESPONSES, "completions": CHAT}.get(last, MESSAGES)
            self.answer(200, {}, usual | {"model": body.get("model", "claude-haiku-4-5")})

    def answer(self, status, headers, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": str(len(data))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def failure(status, message="No.", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, named, {"error": {"message": message}}


def given(home, **env):
    caller = Caller(str(home.path), str(home.path), home.env | env)
    loaded = settings_loading.load(home.folders.settings, caller)
    return Setup(
        caller, loaded, home.folders, PriceTable(loaded, settings_loading.overrides(caller))
    )


def ask(home, name, prompt=HELLO, budget=None, apart=False, **env):
    return open_model(name, given(home, **env), budget, apart).complete(prompt)


def program(home, name, source=""):
    home.write(f"bin/{name}", f"#!{sys.executable}\n{source}").chmod(0o755)
