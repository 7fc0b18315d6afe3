"""Measures a request at four characters a token, and bills it against a true prefix cache."""

import hashlib
import json
from typing import NamedTuple

CHARACTERS = 4  # In a token.
_NOT_CONTENT = {"type", "role", "id", "call_id", "tool_use_id", "status", "thoughtSignature"}
_NOT_CONTENT |= {"tool_call_id"}
_HEADER = "x-anthropic-billing-header:"  # It varies, and is meant for the API, not the model.
_RESULTS = {"tool_result", "function_call_output", "custom_tool_call_output"}
# Dollars for a million tokens: uncached, read, written, written for an hour, and output. Then the
# context above which input costs twice as much, and output half as much again.
PRICES = {
    "claude-opus-5-6": (4, 0.2, 5, 8, 20, None),
    "claude-sonnet-5-6": (2, 0.1, 2.5, 4, 10, None),
    "claude-sonnet-4-6": (3, 0.3, 3.75, 6, 15, None),
    "claude-sonnet-4-5": (3, 0.3, 3.75, 6, 15, 200_000),
    "claude-sonnet-4.5": (3, 0.3, 3.75, 6, 15, 200_000),
    "claude-haiku-5-5": (0.1, 0.01, 0.125, 0.2, 0.5, None),  # Only titles, which are short.
    "gpt-6.3-astra": (8, 0.4, 10, 10, 40, 272_000),
    "gemini-3.1-pro-preview": (2, 0.2, 2, 2, 12, 200_000),
    "gemini-3.1-pro-preview-customtools": (2, 0.2, 2, 2, 12, 200_000),  # It summarises.
    "gemini-3-flash-preview": (0.5, 0.05, 0.5, 0.5, 3, None),  # It looks for loops.
}


class Block(NamedTuple):
    """The smallest part of a request that the cache keeps."""

    role: str  # "tools", "system", "user", "assistant", or "result" for what a tool returned.
    text: str

    @property
    def tokens(self):
        return tokens(self.text)


def tokens(text):
    return -(-len(text) // CHARACTERS)


def content(value):
    """Return the text in a part of a request, without its ids and its cache markers."""
    if isinstance(value, dict):
        skipped = _NOT_CONTENT | {"cache_control"}
        return "".join(content(each) for name, each in value.items() if name not in skipped)
    if isinstance(value, list):
        return "".join(map(content, value))
    return value if isinstance(value, str) else ""


def blocks(body):
    """Return a request to any of the APIs in the order of caching: tools, system, turns."""
    found = _schemas(body.get("tools"))
    system = body.get("system") or body.get("instructions") or body.get("systemInstruction") or []
    texts = map(content, _parts(system))
    found += [Block("system", text) for text in texts if not text.startswith(_HEADER)]
    for turn in body.get("messages") or body.get("input") or body.get("contents") or []:
        if turn.get("tools"):  # Codex sends its schemas among the turns.
            found += _schemas(turn["tools"])
            continue
        for part in _parts(turn.get("content") or turn.get("parts") or turn):
            found.append(Block(_role(turn, part), content(part)))
        if turn.get("content") and turn.get("tool_calls"):
            found.append(Block("assistant", content(turn["tool_calls"])))
    return found


def _schemas(tools):
    bare = ({k: v for k, v in tool.items() if k != "cache_control"} for tool in tools or ())
    return [Block("tools", json.dumps(tool, separators=(",", ":"))) for tool in bare]


def _parts(value):
    return value if isinstance(value, list) else [value]


def _role(turn, part):
    if isinstance(part, dict) and (part.get("type") in _RESULTS or "functionResponse" in part):
        return "result"
    role = turn.get("role") or ("user" if turn.get("type") == "agent_message" else "assistant")
    return {"model": "assistant", "developer": "system", "tool": "result"}.get(role, role)


def lifetime(body):
    """Return the lifetime that a request to Anthropic asks of the cache, or "" for no caching."""
    parts = [body, *(body.get("tools") or ()), *_parts(body.get("system") or [])]
    parts += [part for turn in body["messages"] for part in _parts(turn["content"])]
    marks = [p["cache_control"] for p in parts if isinstance(p, dict) and p.get("cache_control")]
    return marks[-1].get("ttl", "5m") if marks else ""


class Cache:
    """Holds every prefix that a model was sent. Nothing expires: a run takes seconds."""

    def __init__(self):
        self._prefixes = set()

    def read(self, model, request):
        """Return the tokens of the longest prefix that was sent before, and keep the request."""
        digest, cached = hashlib.sha256(model.encode()), 0
        for block in request:
            digest.update(repr(block).encode())
            if digest.digest() in self._prefixes:
                cached += block.tokens
            self._prefixes.add(digest.digest())
        return cached


def dollars(rows):
    """Return what rows of the model's ledger cost at list prices."""
    total = 0
    for row in rows:
        fresh, read, written, kept, output, long = PRICES[row["model"]]
        usage, hour = row["usage"], row["usage"]["cache_write_1h"]
        sent = usage["input"] * fresh + usage["cache_read"] * read
        sent += (usage["cache_write"] - hour) * written + hour * kept
        said = usage["output"] * output
        total += 2 * sent + 1.5 * said if long and row["context"] > long else sent + said
    return total / 1e6
