"""Small transcripts of Qwen Code, Kimi Code and Cline. See `transcripts.py`."""

import copy
import json

from tests.support.transcripts import SONNET, START, Transcript


class Qwen(Transcript):
    def __init__(self, id="q1", cwd="/work/kettle", at=START):
        super().__init__(id, cwd, at)

    @property
    def name(self):
        return f".qwen/projects/slug/chats/{self.id}.jsonl"

    def add(self, kind, *parts, **fields):
        line = {"type": kind, "uuid": self.unique("u"), "sessionId": self.id, "cwd": self.cwd}
        line |= {"timestamp": self.stamp(), "gitBranch": "main", "version": "0.24.4"}
        self.lines.append(line | ({"message": {"parts": parts}} if parts else {}) | fields)
        return self

    def note(self, subtype, **payload):
        return self.add("system", subtype=subtype, systemPayload=payload)

    def prompt(self, text="Fix the lid.", **fields):
        return self.add("user", {"text": text}, **fields)

    def event(self, name, agent="", **fields):
        event = {"event.name": f"qwen-code.{name}", "subagent_name": agent and "explorer"}
        event["prompt_id"] = f"{self.id}#{agent}#0" if agent else f"{self.id}########0"
        return self.note("ui_telemetry", uiEvent=event | fields)

    def billed(self, agent="", total=1020):
        counts = {"input_token_count": 1000, "cached_content_token_count": 600}
        counts |= {"output_token_count": 20, "thoughts_token_count": 5, "total_token_count": total}
        return self.event("api_response", agent, model=SONNET, **counts)

    def say(self, *parts):
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 20}
        fields = {"model": SONNET, "usageMetadata": usage, "contextWindowSize": 400_000}
        return self.billed().add("assistant", *parts or [{"text": "Done."}], **fields)

    def call(self, tool, args, **response):
        id = self.unique("c")
        self.say({"functionCall": {"id": id, "name": tool, "args": args}})
        self.event("tool_call", call_id=id, function_name=tool, function_args=args)
        reply = {"id": id, "name": tool, "response": response or {"output": "ok"}}
        return self.add("tool_result", {"functionResponse": reply})

    def compact(self):
        history = [{"parts": [{"text": text}]} for text in ("So far, the lid.", "A file.")]
        return self.billed().billed().note("chat_compression", compressedHistory=history)

    def fork(self, id):
        forked = copy.deepcopy(self).wait(hours=1)
        source = {"sessionId": id, "forkedFrom": {"sessionId": self.id}}
        forked.id, forked.lines = id, [line | source for line in self.lines]
        return forked


class Kimi(Transcript):
    def __init__(self, id="session_1", cwd="/work/kettle", at=START, agent="main"):
        super().__init__(id, cwd, at)
        self.agent, self.state = agent, {"cwd": self.cwd, "createdAt": self.millis()}
        self.add("profile.bind", profileName="coder", systemPrompt="Be good.")

    @property
    def name(self):
        return f".kimi-code/sessions/wd_k/{self.id}/agents/{self.agent}/wire.jsonl"

    @property
    def beside(self):
        return {f".kimi-code/sessions/wd_k/{self.id}/state.json": json.dumps(self.state).encode()}

    def millis(self):
        return int(self.wait(seconds=1).now.timestamp() * 1000)

    def add(self, kind, **fields):
        self.lines.append({"type": kind, "agentId": self.agent, "time": self.millis()} | fields)
        return self

    def step(self, kind, **fields):
        return self.add("context.append_loop_event", event={"type": kind} | fields)

    def prompt(self, text="Fix the lid.", kind="user", **origin):
        content, origin = [{"type": "text", "text": text}], origin | {"kind": kind}
        self.add("turn.prompt", promptId=self.unique("p"), input=content)
        message = {"role": "user", "content": content, "origin": origin}
        return self.add("context.append_message", message=message)

    def billed(self, scope="turn"):
        usage = {"inputOther": 400, "inputCacheRead": 600, "inputCacheCreation": 50, "output": 20}
        self.add("llm.request", model=SONNET).add(
            "usage.record", model="alias", usage=usage, usageScope=scope
        )
        return self.step("step.end", usage=usage) if scope == "turn" else self

    def say(self):
        self.step("step.begin").billed()
        return self.step("content.part", part={"type": "text", "text": "Done."})

    def call(self, tool, args, **result):
        self.say().step("tool.call", toolCallId=(id := self.unique("c")), name=tool, args=args)
        return self.step("tool.result", toolCallId=id, result={"output": "ok"} | result)

    def compact(self):
        self.add("full_compaction.begin", source="auto").billed("session")
        return self.add("context.apply_compaction", summary="So far, the lid.")

    def fork(self, id):
        forked = copy.deepcopy(self).wait(hours=1).add("forked")
        forked.id = id
        forked.state |= {"forkedFrom": self.id, "createdAt": forked.millis()}
        return forked


class Cline(Transcript):
    def __init__(self, id="c1", cwd="/work/kettle", at=START, parent=""):
        super().__init__(id, cwd, at)
        self.parent, self.folder = parent, f".cline/data/sessions/{parent or id}"
        self.manifest = {"cwd": self.cwd, "started_at": at, "metadata": {"git": {"branch": "main"}}}
        self.compaction = None

    @property
    def name(self):
        return f"{self.folder}/{self.id}.messages.json"

    @property
    def data(self):
        about = {"sessionId": self.id, "agent": "subagent" if self.parent else "lead"}
        about["origin"] = {"parentThreadId": self.parent}
        return json.dumps(about | {"messages": self.lines}, indent=2).encode()

    @property
    def beside(self):
        files = {"json": not self.parent and self.manifest, "compaction.json": self.compaction}
        return {
            f"{self.folder}/{self.id}.{k}": json.dumps(v).encode() for k, v in files.items() if v
        }

    def add(self, role, *content, **fields):
        at = int(self.wait(seconds=1).now.timestamp() * 1000)
        self.lines.append({"id": f"m{self.id}{at}", "role": role, "content": content, "ts": at})
        self.lines[-1] |= fields
        return self

    def prompt(self, text="Fix the lid."):
        wrapped = f'<user_input mode="act">{text}</user_input>'
        return self.add("user", {"type": "text", "text": wrapped})

    def say(self, *blocks):
        metrics = {"inputTokens": 1050, "cacheReadTokens": 600, "cacheWriteTokens": 50}
        about = {"metrics": metrics | {"outputTokens": 20}, "modelInfo": {"id": SONNET}}
        return self.add("assistant", *blocks or [{"type": "text", "text": "Done."}], **about)

    def call(self, tool, args, content=({"result": "ok", "success": True},)):
        id = self.unique("c")
        self.say({"type": "tool_use", "id": id, "name": tool, "input": args})
        result = {"type": "tool_result", "tool_use_id": id, "name": tool, "content": content}
        return self.add("user", result)

    def compact(self):
        summary = {"content": "So far, the lid.", "metadata": {"kind": "compaction_summary"}}
        self.compaction = {"source_message_count": len(self.lines), "messages": [summary]}
        return self

    def fork(self, id):
        forked = Cline(id, self.cwd, self.wait(hours=1).now.isoformat())
        forked.lines = list(self.lines)
        forked.manifest["metadata"]["fork"] = {"forkedFromSessionId": self.id}
        return forked


def saved(home, *transcripts):
    """Write the transcripts, each after the files beside it."""
    for each in transcripts:
        for name, data in getattr(each, "beside", {}).items():
            home.write(name, data)
        home.add(each)
    return home


def stories():
    """Return the same work by each agent: a read, a failed command, an edit and a compaction."""
    qwen = Qwen().prompt().call("read_file", {"file_path": "a.py"})
    qwen.call("run_shell_command", {"command": "make"}, error="Output: no\nExit Code: 2")
    qwen.call("edit", {"file_path": "b.py"})
    kimi = Kimi().prompt().call("Read", {"path": "a.py"})
    kimi.call("Bash", {"command": "make"}, output="Command failed with exit code: 2.", isError=True)
    kimi.call("Edit", {"path": "b.py"})
    cline = Cline().prompt().call("read_files", {"files": [{"path": "a.py"}]})
    failure = {"result": "[Command exited with code 2]", "success": False}
    cline.call("run_commands", {"commands": ["make"]}, [failure])
    cline.call("editor", {"path": "b.py"}, '{"result": "Edited", "success": true}')
    return {type(each).__name__.lower(): each.compact().say() for each in (qwen, kimi, cline)}
