"""Small transcripts of Copilot CLI and pi. See `transcripts.py`."""

import copy

from tests.support.transcripts import SONNET, START, Transcript

SKILLS = "<available_skills>\n<skill>\n  <name>lids</name>\n</skill>\n</available_skills>"


class Copilot(Transcript):
    USAGE = {"inputTokens": 1000, "cacheReadTokens": 600, "cacheWriteTokens": 300}

    def __init__(self, id="c1", cwd="/work/kettle", at=START):
        super().__init__(id, cwd, at)
        self.agent = None  # Set while a subagent is at work.
        place = {"cwd": self.cwd, "branch": "main"}
        self.add("session.start", sessionId=id, copilotVersion="1.0.102", context=place)

    @property
    def name(self):
        return f".copilot/session-state/{self.id}/events.jsonl"

    def add(self, kind, **data):
        line = {"type": kind, "data": data, "id": self.unique("e"), "timestamp": self.stamp()}
        self.lines.append(line | ({"agentId": self.agent} if self.agent else {}))
        return self

    def usage(self, **more):
        return self.USAGE | {"outputTokens": 20, "model": "claude-sonnet-4.5"} | more

    def prompt(self, text="Fix the lid.", **more):
        return self.add(
            "user.message", content=text, transformedContent=f"<now/>\n\n{text}", **more
        )

    def say(self, **usage):
        self.add("session.usage_record", usage=self.usage(**usage))
        return self.add("assistant.message", content="Done.")

    def call(self, tool, arguments, text="ok", start=(), **end):
        id = self.unique("t")
        start = dict(start, toolName=tool, arguments=arguments)
        self.say().add("tool.execution_start", toolCallId=id, **start)
        end = {"success": True, "result": {"content": text}} | end
        return self.add("tool.execution_complete", toolCallId=id, **end)

    def compact(self, success=True):
        done = {"success": success, "summaryContent": "The lid is loose."}
        return self.add("session.compaction_complete", compactionTokensUsed=self.usage(), **done)

    def subagent(self):
        self.agent = "a1"
        self.add("subagent.started", agentName="explore").prompt("Look.", source="agent-1")
        self.call("view", {"path": "b.py"}).agent = None
        return self

    def fork(self, id):
        other = Copilot(id, self.cwd, self.stamp())
        other.lines += copy.deepcopy(self.lines[1:])
        return other


class Pi(Transcript):
    USAGE = {"input": 100, "cacheRead": 600, "cacheWrite": 300, "cacheWrite1h": 50, "output": 20}

    def __init__(self, id="p1", cwd="/work/kettle", at=START, **header):
        super().__init__(id, cwd, at)
        self.name = f".pi/agent/sessions/--kettle--/2026-03-02T09-00_{id}.jsonl"
        header |= {"type": "session", "version": 3, "id": id, "cwd": self.cwd}
        self.lines.append(header | {"timestamp": self.stamp()})

    def add(self, kind, **fields):
        ids = {"id": f"{len(self.lines):08}", "parentId": self.lines[-1]["id"]}
        self.lines.append({"type": kind, "timestamp": self.stamp()} | ids | fields)
        return self

    def message(self, role, content, **fields):
        return self.add("message", message={"role": role, "content": content} | fields)

    def prompt(self, text="Fix the lid."):
        return self.message("user", [{"type": "text", "text": text}])

    def say(self, *blocks, model=SONNET, **usage):
        fields = {"provider": "lab", "model": model, "usage": self.USAGE | usage}
        return self.message("assistant", blocks or [{"type": "text", "text": "Done."}], **fields)

    def call(self, tool, arguments, text="ok", **result):
        id = self.unique("t")
        self.say({"type": "toolCall", "id": id, "name": tool, "arguments": arguments})
        said = [{"type": "text", "text": text}]
        return self.message("toolResult", said, toolCallId=id, toolName=tool, **result)

    def compact(self):
        return self.add("compaction", summary="The lid is loose.", usage=self.USAGE)

    def fork(self, id):
        other = Pi(id, self.cwd, self.stamp(), parentSession=f"/elsewhere/{self.name}")
        other.lines += copy.deepcopy(self.lines[1:])
        return other


def copilot():
    chat = Copilot().prompt("Où est le couvercle?")
    rules = "<custom_instruction>\nBe brief.\n</custom_instruction>"
    chat.add("system.message", content=f"You help.\n{SKILLS}\n{rules}")
    chat.call("view", {"path": "a.py"}).subagent().call("create", {"path": "c.py"})
    chat.call("bash", {"command": "make"}, shellExecution={"exitCode": 2})
    chat.call("edit", {"path": "a.py"}, success=False, result=None, error={"message": "No match"})
    return chat.compact().say()


def pi():
    rules = '<project_instructions path="/work/kettle/AGENTS.md">\nBrief.\n</project_instructions>'
    sections = {"preamble": "You help.", "skills": SKILLS, "context": rules}
    chat = Pi().message("system", "", sections=sections, toolsAdded=[{"name": "read"}])
    chat.prompt("Où est le couvercle?").call("read", {"path": "a.py"})
    chat.call("write", {"path": "c.py"})
    chat.call("bash", {"command": "make"}, "Command exited with code 2", isError=True)
    return chat.call("edit", {"path": "a.py"}, "No match", isError=True).compact().say()
