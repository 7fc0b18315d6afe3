"""Writes a scripted session in an agent's own format, with the usage that a cache would give."""

import json
import random
import uuid
from abc import ABC, abstractmethod
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.core import clock
from agentctx.demo.subscription import Subscription

CHARS_PER_TOKEN = 3.6
TTL = 5 * clock.MINUTE


class Action(NamedTuple):
    """A tool call, and the size of its result."""

    kind: str  # read, edit, shell or agent; anything else is the tool's own name.
    subject: str
    size: int
    failed: bool = False


class TranscriptWriter(ABC):
    def __init__(self, rng: random.Random, at: int, cwd: str, branch: str, model: str) -> None:
        self.rng, self.at, self.cwd, self.branch, self.model = rng, at, cwd, branch, model
        self.id = self.new_id()
        self.lines: list[dict[str, Any]] = []
        self.skill = ""  # The one that is at work.
        self.context = 0  # Tokens that the next request will send.
        self._cached = 0
        self._cached_at = at

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def text(self, size: int, words: str = "") -> str:
        """Return the words or filler, of this many characters, and count it into the context."""
        self.context += round(size / CHARS_PER_TOKEN)
        return (words or "demo " * (size // 5 + 1)).ljust(size)[:size]

    def wait(self, seconds: float) -> None:
        self.at += round(seconds * 1000)

    def respond(self, *actions: Action) -> None:
        """Write one request, and then the results of its calls."""
        self.wait(self.rng.uniform(4, 25))
        context = self.context
        read = min(self._cached, context) if self.at - self._cached_at <= TTL else 0
        self._cached, self._cached_at = context, self.at
        said = self.text(self.rng.randint(80, 300) if actions else self.rng.randint(600, 1800))
        sizes = [(action, self.rng.randint(400, 2400)) for action in actions]
        calls = [(each, self.text(size) if each.kind == "edit" else "") for each, size in sizes]
        self.context += 30 * len(actions)
        self._response(said, calls, read, context - read, self.context - context)

    def drop_cache(self, kept: int = 0) -> None:
        self._cached = kept

    def save(self, home: Path) -> None:
        path = home / self._path()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))

    @property
    def stamp(self) -> str:
        return clock.local(self.at, UTC).isoformat(timespec="milliseconds")

    @abstractmethod
    def prompt(self, size: int, words: str) -> None: ...

    @abstractmethod
    def name(self, title: str) -> None: ...

    @abstractmethod
    def _response(
        self, said: str, calls: list[tuple[Action, str]], read: int, new: int, output: int
    ) -> None: ...

    @abstractmethod
    def _path(self) -> str: ...


class Claude(TranscriptWriter):
    agent = ""  # Set in a subagent.
    _startup = 0

    def start(self, servers: dict[str, int]) -> None:
        schemas = {"Bash": 30_000, **{f"mcp__{name}__query": n for name, n in servers.items()}}
        tools = [{"name": name, "description": self.text(size)} for name, size in schemas.items()]
        self._add("api-request-shape", shape={"system": self.text(11_000), "tools": tools})
        self._add("attachment", attachment={"type": "skill_listing", "content": self.text(6000)})
        memory = {"type": "nested_memory", "path": f"{self.cwd}/CLAUDE.md"}
        self._add("attachment", attachment={**memory, "content": self.text(7500)})
        self._startup = self.context

    def subagent(self, model: str) -> "Claude":
        helper = Claude(self.rng, self.at, self.cwd, self.branch, model)
        helper.agent, helper.id = helper.id[:8], self.id
        helper.context = 9000
        return helper

    def prompt(self, size: int, words: str) -> None:
        self._add("user", message={"role": "user", "content": self.text(size, words)})

    def name(self, title: str) -> None:
        self.lines.append({"type": "ai-title", "aiTitle": title, "sessionId": self.id})

    def compact(self) -> None:
        self._add("system", subtype="compact_boundary")
        self.context = self._startup
        self.drop_cache(self._startup)
        self._add("user", isCompactSummary=True, message={"content": self.text(9000)})

    def _response(
        self, said: str, calls: list[tuple[Action, str]], read: int, new: int, output: int
    ) -> None:
        fresh = min(3, new)
        usage = {
            "input_tokens": fresh,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": new - fresh,
            "output_tokens": output,
        }
        id = self.new_id()
        uses = [{"type": "tool_use", "id": self.new_id(), **self._use(*call)} for call in calls]
        served = {"attributionSkill": self.skill, "attributionAgent": self.agent and "Explore"}
        for block in [{"type": "text", "text": said}, *uses]:
            message = {"id": f"msg_{id}", "model": self.model, "content": [block], "usage": usage}
            message["stop_reason"] = "tool_use" if block["type"] == "tool_use" else "end_turn"
            self._add("assistant", requestId=f"req_{id}", message=message, **served)
        for use, (action, _) in zip(uses, calls, strict=True):
            result = {"tool_use_id": use["id"], "content": self.text(action.size)}
            block = {"type": "tool_result", "is_error": action.failed, **result}
            self._add("user", message={"role": "user", "content": [block]})

    def _use(self, action: Action, written: str) -> dict[str, Any]:
        path = f"{self.cwd}/{action.subject}"
        name, args = {
            "read": ("Read", {"file_path": path}),
            "edit": ("Edit", {"file_path": path, "new_string": written}),
            "shell": ("Bash", {"command": action.subject}),
            "agent": ("Agent", {"subagent_type": action.subject}),
        }.get(action.kind, (action.kind, {"query": action.subject}))
        return {"name": name, "input": args}

    def _add(self, kind: str, **fields: Any) -> None:
        line = {"type": kind, "uuid": self.new_id(), "sessionId": self.id, "timestamp": self.stamp}
        line |= {"cwd": self.cwd, "gitBranch": self.branch}
        self.lines.append(line | fields | ({"agentId": self.agent} if self.agent else {}))

    def _path(self) -> str:
        below = f"/subagents/agent-{self.agent}" if self.agent else ""
        return f".claude/projects/{self.cwd.replace('/', '-')}/{self.id}{below}.jsonl"


class Codex(TranscriptWriter):
    def start(self, subscription: Subscription) -> None:
        self._subscription = subscription
        base = {"text": self.text(18_000)}
        git = {"branch": self.branch}
        self._add("session_meta", id=self.id, cwd=self.cwd, git=git, base_instructions=base)
        self._message("user", "# AGENTS.md instructions\n" + self.text(5000))
        self.context += 4000  # Tool schemas, which the rollout does not show.

    def prompt(self, size: int, words: str) -> None:
        self._add("turn_context", model=self.model, cwd=self.cwd)
        self._message("user", self.text(size, words))

    def name(self, title: str) -> None:
        self._add("event_msg", type="thread_name_updated", thread_id=self.id, thread_name=title)

    def _response(
        self, said: str, calls: list[tuple[Action, str]], read: int, new: int, output: int
    ) -> None:
        self._message("assistant", said)
        ids = [self.new_id() for _ in calls]
        for id, (action, written) in zip(ids, calls, strict=True):
            if action.kind == "edit":
                patch = f"*** Begin Patch\n*** Update File: {action.subject}\n{written}"
                made = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
            else:
                command = f"cat {action.subject}" if action.kind == "read" else action.subject
                arguments = json.dumps({"cmd": command})
                made = {"type": "function_call", "name": "exec_command", "arguments": arguments}
            self._add("response_item", call_id=id, **made)
        usage = {"input_tokens": read + new, "cached_input_tokens": read, "output_tokens": output}
        self._add("token_usage_record", response_id=self.new_id(), model=self.model, usage=usage)
        limits = self._subscription.charge(self.at, new, read, output)
        self._add("event_msg", type="token_count", info=None, rate_limits=limits)
        for id, (action, _) in zip(ids, calls, strict=True):
            text = f"Process exited with code {action.failed:d}\nOutput:\n{self.text(action.size)}"
            self._add("response_item", type="function_call_output", call_id=id, output=text)

    def _message(self, role: str, text: str) -> None:
        self._add("response_item", type="message", role=role, content=[{"text": text}])

    def _add(self, kind: str, **payload: Any) -> None:
        self.lines.append({"timestamp": self.stamp, "type": kind, "payload": payload})

    def _path(self) -> str:
        return f".codex/sessions/{self.stamp[:10].replace('-', '/')}/rollout-{self.id}.jsonl"
