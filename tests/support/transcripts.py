"""Small transcripts with exactly the usage that a test asks for."""

import copy
import json
from datetime import datetime, timedelta

START = "2026-03-02T09:00:00+00:00"
SONNET = "claude-sonnet-4-6"  # $3 input, $0.30 read, $3.75 and $6 write, $15 output.


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


class Transcript:
    def __init__(self, id, cwd, at):
        self.id, self.cwd = id, str(cwd)
        self.now = datetime.fromisoformat(at)
        self.lines = []

    @property
    def data(self):
        return jsonl(self.lines)

    def wait(self, **span):
        self.now += timedelta(**span)
        return self

    def stamp(self):
        return self.wait(seconds=1).now.isoformat()

    def unique(self, prefix):
        return f"{prefix}_{self.id}_{len(self.lines)}"


class Claude(Transcript):
    def __init__(self, id="s1", cwd="/work/kettle", at=START, branch="main", model=SONNET):
        super().__init__(id, cwd, at)
        self.branch, self.model, self.agent = branch, model, None
        self.version = None
        self.context = 0
        self.pending = 10_000  # Tokens that have arrived since the last request.

    @property
    def name(self):
        below = f"/subagents/agent-{self.agent}" if self.agent else ""
        return f".claude/projects/slug/{self.id}{below}.jsonl"

    def unique(self, prefix):
        return super().unique(prefix) + (self.agent or "")

    def subagent(self, agent):
        helper = Claude(self.id, self.cwd, self.now.isoformat())
        helper.agent = agent
        return helper

    def fork(self, id):
        forked = copy.deepcopy(self).wait(hours=1)
        forked.id = id
        forked.lines = [line | {"sessionId": id} for line in forked.lines]
        forked.lines.insert(0, {"type": "queue-operation", "timestamp": forked.stamp()})
        return forked

    def add(self, kind, **fields):
        line = {"type": kind, "uuid": self.unique("u"), "sessionId": self.id, "cwd": self.cwd}
        line |= {"timestamp": self.stamp(), "gitBranch": self.branch, "agentId": self.agent}
        self.lines.append(line | ({"version": self.version} if self.version else {}) | fields)
        return self

    def prompt(self, text="Fix the lid."):
        self.pending += len(text) // 4
        return self.add("user", message={"role": "user", "content": text})

    def reply(self, *blocks, input=0, read=0, write=0, hour=0, output=10, id=None, **fields):
        usage = {"input_tokens": input, "cache_read_input_tokens": read, "output_tokens": output}
        usage |= {"cache_creation_input_tokens": write, **fields.pop("usage", {})}
        usage["cache_creation"] = {"ephemeral_1h_input_tokens": hour}
        id, stop = id or self.unique("msg"), fields.pop("stop", "end_turn")
        for block in blocks or [{"type": "text", "text": "Done."}]:
            message = {"id": id, "model": self.model, "content": [block], "usage": usage}
            message["stop_reason"] = stop
            self.add("assistant", message=message, **{"requestId": f"req_{id}"} | fields)
        return self

    def turn(self, tool=None, size=400, failed=False, cached=True, hourly=False, **args):
        """A request whose usage follows from what came before, at four characters a token."""
        read = self.context if cached else 0
        self.context += self.pending
        write = self.context - read
        id = self.unique("toolu")
        use = [{"type": "tool_use", "id": id, "name": tool, "input": args}] if tool else []
        self.reply(*use, read=read, write=write, hour=write * hourly, output=50)
        self.pending = 50
        if tool:
            self.pending += size // 4
            result = {"type": "tool_result", "tool_use_id": id, "content": "x" * size}
            self.add("user", message={"content": [result | {"is_error": failed}]})
        return self

    def read(self, path, **more):
        return self.turn("Read", file_path=f"{self.cwd}/{path}", **more)

    def edit(self, path, **more):
        return self.turn("Edit", file_path=f"{self.cwd}/{path}", new_string=self.unique(""), **more)

    def shell(self, command, **more):
        return self.turn("Bash", command=command, **more)

    def tools(self, **sizes):
        """Tool schemas by MCP server, in characters."""
        listed = [{"name": f"mcp__{n}__go", "description": "x" * size} for n, size in sizes.items()]
        self.pending += sum(sizes.values()) // 4
        return self.add("api-request-shape", shape={"system": "x" * 4000, "tools": listed})

    def skills(self, *names):
        listing = "\n".join(f"- {name}: {'Does things. ' * 300}" for name in names)
        self.pending += len(listing) // 4
        return self.add("attachment", attachment={"type": "skill_listing", "content": listing})

    def capped(self, command, size):
        """A command whose output went to a file, with a preview in its place."""
        self.shell(command, size=2200)
        note = f"<persisted-output>\nOutput too large ({size / 1024:.1f}KB)."
        self.lines[-1]["message"]["content"][0]["content"] = note.ljust(2200, "x")
        return self

    def compact(self, trigger="auto"):
        self.add("system", subtype="compact_boundary", compactMetadata={"trigger": trigger})
        self.context, self.pending = 10_000, 1000
        return self.add("user", isCompactSummary=True, message={"content": "x" * 4000})


class Codex(Transcript):
    def __init__(self, id="t1", cwd="/work/kettle", at=START, **meta):
        super().__init__(id, cwd, at)
        self.total = [0, 0, 0]
        self.add("session_meta", id=id, cwd=self.cwd, **{"git": {"branch": "main"}} | meta)
        self.add("turn_context", model="gpt-5.4")

    @property
    def name(self):
        return f".codex/sessions/2026/03/02/rollout-{self.id}.jsonl"

    def add(self, kind, **payload):
        line = {"timestamp": self.stamp(), "ordinal": len(self.lines), "type": kind}
        self.lines.append(line | {"payload": payload})
        return self

    def fork(self, id, **meta):
        """As older versions do it: all of the history again, with new times."""
        at = (self.now + timedelta(hours=1)).isoformat()
        forked = Codex(id, self.cwd, at, forked_from_id=self.id, **meta)
        forked.lines[1:] = [line | {"timestamp": forked.stamp()} for line in self.lines]
        forked.total = self.total
        return forked.add("event_msg", type="task_started")

    def item(self, kind, **fields):
        return self.add("response_item", type=kind, **fields)

    def say(self, text="Done.", role="assistant"):
        return self.item("message", role=role, content=[{"type": "text", "text": text}])

    def count(self, input, cached=0, output=10):
        last = [input, cached, output]
        self.total = [a + b for a, b in zip(self.total, last, strict=True)]
        info = {"total_token_usage": _usage(*self.total), "last_token_usage": _usage(*last)}
        return self.add("event_msg", type="token_count", info=info)

    def record(self, input, cached=0, output=10, write=0):
        usage = _usage(input, cached, output) | {"cache_write_input_tokens": write}
        total = _usage(*(a + b for a, b in zip(self.total, (input, cached, output), strict=True)))
        id = self.unique("resp")
        self.add("token_usage_record", response_id=id, usage=usage, thread_token_usage=total)
        return self.count(input, cached, output)

    def run(self, command, input, header="Process exited with code 0", tool="exec_command", **args):
        id = self.unique("call")
        arguments = json.dumps(args or {"cmd": command})
        self.item("function_call", name=tool, call_id=id, arguments=arguments).count(input)
        return self.item("function_call_output", call_id=id, output=f"{header}\nOutput:\nok")


def _usage(input, cached, output):
    return {"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output}


class Gemini(Transcript):
    def __init__(self, id="g1", cwd="/work/kettle", at=START):
        super().__init__(id, cwd, at)
        self.name = f".gemini/tmp/kettle/chats/session-{id}.jsonl"
        self.lines.append({"sessionId": id, "startTime": self.stamp(), "directories": [self.cwd]})

    def prompt(self, text="Fix the lid."):
        line = {"id": self.unique("m"), "timestamp": self.stamp(), "type": "user"}
        self.lines.append(line | {"content": [{"text": text}]})
        return self

    def reply(self, tokens, tool=None, response="ok", status="success", **args):
        line = {"id": self.unique("m"), "timestamp": self.stamp(), "type": "gemini"}
        line |= {"model": "gemini-2.5-pro", "tokens": tokens}
        self.lines += [line, {"$set": {"lastUpdated": self.stamp()}}]
        if tool:
            call = {"id": self.unique("c"), "name": tool, "args": args, "status": "scheduled"}
            result = [{"functionResponse": {"response": {"output": response}}}]
            self.lines.append(line | {"toolCalls": [call]})
            self.lines.append(line | {"toolCalls": [call | {"status": status, "result": result}]})
        return self


def mixed_history():
    """Sessions of three agents with forks, subagents, streaming and text that is not ASCII."""
    first = Claude().prompt("Où est la bouilloire?\u2028☕").read("a.py").shell("make", failed=True)
    first.reply(id="msg_streamed", read=9000, output=1).reply(
        id="msg_streamed", read=9000, output=90
    )
    helper = first.subagent("a1").prompt().read("b.py").turn()
    forked = first.fork("s2").prompt().edit("a.py").compact().turn()
    first.prompt().edit("c.py").turn()
    parent = Codex().say("Go", "user").run("cat a.py", 5000).say().count(5200, 4000)
    child = parent.fork("t2").run("sed -n 1,9p b.py", 5300)
    grandchild = child.fork("t3", parent_thread_id="t2").say().record(6000, 5000)
    chat = Gemini().prompt().reply({"input": 900, "output": 9}, "read_file", file_path="a.py")
    return [first, helper, forked, parent, child, grandchild, chat]


def actions(timeline):
    """The files read and edited, and the kinds of call that failed."""
    done = [call for call in timeline.calls.values() if not timeline.failed(call)]
    targets = [target for call in done for target in call.targets]
    return {
        "reads": [target.path for target in targets if target.action == "read"],
        "edits": [target.path for target in targets if target.action == "edit"],
        "failures": [call.kind for call in timeline.calls.values() if timeline.failed(call)],
    }
