"""A model on loopback, whose replies a test chooses."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    """`reply` gets the messages' texts. Usage follows their size."""

    def __init__(self, home, reply, uses=()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reply, self.sent, self.finish_reason = reply, [], "stop"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        home.configure(
            f'[models]\nmodel = "proxy/scripted"\nuses = {list(uses)}\n'
            f'[models.gateway]\nbase_url = "http://127.0.0.1:{self.server_port}/v1"\n'
            "[prices.scripted]\ninput = 1\noutput = 5\n"
        )

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        parts = (each["content"] for each in asked["messages"])
        texts = [p if isinstance(p, str) else "".join(e["text"] for e in p) for p in parts]
        self.server.sent.append("\n".join(texts))
        reply = self.server.reply(texts)
        usage = {
            "prompt_tokens": sum(map(len, texts)) // 4,
            "completion_tokens": len(reply or "") // 4,
        }
        choice = {"message": {"content": reply}, "finish_reason": self.server.finish_reason}
        body = json.dumps({"model": "scripted", "choices": [choice], "usage": usage})
        self.send_response(400 if reply is None else 200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass
