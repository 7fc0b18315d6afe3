"""Claude Code on the user's login, reduced to a model: no tools, settings or transcript."""

import json
import tempfile
from pathlib import Path
from typing import Any

from agentctx.core.totals import Totals, add_up
from agentctx.models import processes
from agentctx.models.backends.anthropic_messages import CUT, image_block, usage
from agentctx.models.call import Call, Unanswered, flattened
from agentctx.models.protocol import ModelError, Reply

# Not --bare, which ignores the login.
FLAGS = [
    *("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--tools", "", "--setting-sources", "", "--max-turns", "1"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
]
QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or "@path" in a prompt would send that file.
    "DISABLE_AUTOUPDATER": "1",
    "MAX_THINKING_TOKENS": "0",
}


def complete(call: Call) -> Reply:
    instructions, text = flattened(call.prompt)
    content = [image_block(image) for each in call.prompt.messages for image in each.images]
    content.append({"type": "text", "text": text})
    given = json.dumps({"type": "user", "message": {"role": "user", "content": content}})
    env = call.env | QUIET | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(call.prompt.max_tokens)}
    env.pop("CLAUDECODE", None)  # With it, the CLI may refuse to run inside another.
    if call.offline:  # These would send the request past the address that was checked.
        env = {name: v for name, v in env.items() if not name.startswith("CLAUDE_CODE_USE_")}
    with tempfile.TemporaryDirectory(prefix="agentctx-") as scratch:
        (file := Path(scratch, "instructions")).write_bytes(instructions.encode())
        (empty := Path(scratch, "empty")).mkdir()
        command = ["claude", *FLAGS, "--system-prompt-file", str(file)]
        command += [] if call.model == "default" else ["--model", call.model]
        done = processes.run(command, f"{given}\n".encode(), env, empty, call.seconds)
    events = processes.events(done.output)
    results = [each for each in events if each.get("type") == "result"]
    if not results:
        kind = ModelError if (done.code or 0) > 0 else Unanswered
        raise kind(f"claude ended with status {done.code}. {done.errors}")
    result = results[-1]
    model, used = _usage(result)
    if result.get("is_error"):
        reason = result.get("result") or result.get("errors") or result.get("subtype")
        raise (Unanswered if used.tokens else ModelError)(f"claude failed: {reason}")
    # At the limit, Claude Code has the model go on, and its result is only the last piece.
    pieces = {each["message"].get("id") for each in events if each.get("type") == "assistant"}
    cut = len(pieces) > 1 or result.get("stop_reason") in CUT
    return Reply(result["result"], used, model or call.model, cut=cut)


def _usage(result: dict[str, Any]) -> tuple[str, Totals]:
    """Return the main model and all usage.

    `usage` leaves out side requests, and `modelUsage` the one-hour part.
    """
    main = usage(result.get("usage") or {})
    names = "input", "cacheReadInput", "cacheCreationInput", "output"
    rows = {}
    for model, counts in (result.get("modelUsage") or {}).items():
        fresh, read, written, output = (counts.get(f"{name}Tokens") or 0 for name in names)
        rows[model] = Totals(1, fresh, read, written, 0, output)
    if not rows:
        return "", main
    busiest = max(rows, key=lambda model: rows[model].tokens)
    return busiest, add_up(rows.values())._replace(cache_write_1h=main.cache_write_1h)
