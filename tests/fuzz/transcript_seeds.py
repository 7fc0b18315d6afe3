"""Small transcripts in every format, which between them have most kinds of record."""

from tests.support.transcripts import Claude, Codex, Gemini, jsonl

AT = 1772442000000
OPENCODE = """
    CREATE TABLE session (id TEXT, parent_id TEXT, directory TEXT, time_created INTEGER);
    CREATE TABLE message (
        id TEXT, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
    CREATE TABLE part (id TEXT, message_id TEXT, session_id TEXT, time_updated INTEGER, data TEXT);
"""
CURSOR = """
    CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);
    CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB);
    CREATE TABLE composerHeaders (composerId TEXT, workspaceId TEXT, value TEXT);
"""
# An agent, a path, and the schema if it is a database. Finds name their format by its position.
FORMATS = [
    ("claude", "projects/slug/s1.jsonl", ""),
    ("codex", "sessions/rollout-t1.jsonl", ""),
    ("gemini", "tmp/kettle/chats/session-g1.jsonl", ""),
    ("gemini", "tmp/kettle/chats/session-g1.json", ""),
    ("cursor", "projects/work-kettle/agent-transcripts/a/a.jsonl", ""),
    ("cursor", "User/globalStorage/state.vscdb", CURSOR),
    ("opencode", "opencode/opencode.db", OPENCODE),
]


def seeds():
    chat = _gemini()
    document = [chat[0] | {"messages": chat[1:]}]
    groups = [_claude(), _codex(), [chat], [document], [_cursor()], [_composers()], [_opencode()]]
    return [(kind, jsonl(records)) for kind, group in enumerate(groups) for records in group]


def _claude():
    plain = Claude().tools(docs=40).prompt("Où?").read("a.py", size=8, limit=5).compact().turn()
    plain.lines[0]["shape"]["system"] = plain.lines[-2]["message"]["content"] = "Short."
    mended = Claude().shell("pytest", size=8, failed=True).shell("uv run pytest", size=8)
    mended.wait(minutes=9).edit("a.py", size=8, cached=False, hourly=True)
    side = Claude().turn("mcp__docs__go", size=8)
    side.add("progress", data={"agentId": "a1", "message": Claude("b").turn().lines[0]})
    usage = {"input_tokens": 9, "iterations": [{"type": "advisor_message", "input_tokens": 5}]}
    side.add("attachment", attachment={"type": "model_call", "came": {"usage": usage}})
    side.add("attachment", attachment={"type": "nested_memory", "path": "/a.md", "content": "x"})
    side.reply(usage=usage, isSidechain=True, parentUuid="u")
    return [plain.lines, mended.lines, side.lines]


def _codex():
    plain = Codex(base_instructions="Be good.").say("Go", "user").run("cat a.py", 5000)
    plain.say().record(5200, 4000).add("compacted", message="So far.").say().count(900)
    script = Codex(parent_thread_id="t0").item("custom_tool_call", name="exec", call_id="c")
    done = {"type": "CommandExecution", "id": "exec-1", "command": ["make"], "exit_code": 2}
    script.add("event_msg", type="item_completed", item=done).count(700)
    script.item("custom_tool_call_output", call_id="c", output=[{"type": "text", "text": "no"}])
    script.run("make", 900, "Process running with session ID 4")
    script.run("", 950, tool="write_stdin", session_id=4)
    return [plain.lines, script.lines, Codex().say().count(500).fork("t2").say().count(600).lines]


def _gemini():
    chat = Gemini().prompt("<session_context><loaded_context>x</loaded_context>").prompt()
    chat.reply({"input": 2000, "cached": 5, "output": 9}, "read_file", file_path="a.py")
    return chat.reply({"input": 2900}, "run_shell_command", "Exit Code: 2", command="make").lines


def _cursor():
    stamp = "<timestamp>Friday, Jul 10, 2026, 10:29 PM (UTC-7)</timestamp>"
    use = {"type": "tool_use", "name": "Read", "input": {"path": "/work/kettle/a.py", "limit": 9}}
    return [
        {"role": "user", "message": {"content": f"{stamp}\nFix it"}},
        {"role": "assistant", "message": {"content": [use]}},
        {"type": "turn_ended"},
    ]


def _composers():
    tool = {"name": "run_terminal_cmd", "params": '{"command":"make"}', "result": {"exitCode": 1}}
    bubble = {"type": 2, "createdAt": AT, "tokenCount": {"inputTokens": 80}, "toolFormerData": tool}
    composer = {"createdAt": AT, "modelConfig": {"modelName": "gpt-5.4"}, "subComposerIds": ["b"]}
    header = {"composerId": "a", "workspaceIdentifier": {"id": "w", "uri": "file:///work/kettle"}}
    return [
        ["cursorDiskKV", "composerData:a", composer],
        ["cursorDiskKV", "bubbleId:a:1", bubble],
        ["cursorDiskKV", "composerData:b", {"conversation": [{"type": 1, "text": "Fix it"}]}],
        ["ItemTable", "composer.composerHeaders", {"allComposers": [header]}],
        ["composerHeaders", "b", "w", {"workspaceIdentifier": {"id": "w"}}],
    ]


def _opencode():
    tokens = {"input": 7, "output": 2, "reasoning": 1, "cache": {"read": 90, "write": 4}}
    message = {"role": "assistant", "modelID": "claude-sonnet-4-6", "tokens": tokens}
    state = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}}
    return [
        ["session", "s", "p", "/work/kettle", AT],
        ["message", "m1", "s", AT + 1, AT + 1, {"role": "user"}],
        ["part", "p1", "m1", "s", AT + 1, {"type": "text", "text": "Fix it"}],
        ["message", "m2", "s", AT + 2, AT + 2, message | {"summary": True}],
        ["part", "p2", "m2", "s", AT + 2, {"type": "tool", "tool": "bash", "state": state}],
        ["part", "p3", "m2", "s", AT + 2, {"type": "step-finish", "tokens": tokens}],
    ]
