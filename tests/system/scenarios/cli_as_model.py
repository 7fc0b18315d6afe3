"""A real agent CLI as the model, in a home full of things that must stay out of the request."""

import base64
import json
import os
import sys

from scripted_model import ScriptedModel
from steps import HOME, STAGE, write

from agentctx.core import caller, folders, prices, settings
from agentctx.models.access import Setup, open_model
from agentctx.models.budget import Budget
from agentctx.models.protocol import Image, Message, Prompt

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {HOME}/ran"}]}]}
server = {"command": "touch", "args": [f"{HOME}/ran"]}
for name in (".claude/CLAUDE.md", ".codex/AGENTS.md", "AGENTS.md", "CLAUDE.md", "diary.txt"):
    write(name, b"PRIVATE")
write(".agents/skills/one/SKILL.md", b"---\nname: one\ndescription: PRIVATE\n---\nPRIVATE\n")
for name in (".claude/settings.json", ".codex/hooks.json"):
    write(name, json.dumps({"hooks": hooks}).encode())
write(".claude.json", json.dumps({"mcpServers": {"one": server}}).encode())
write(".codex/config.toml", f'[mcp_servers.one]\ncommand="touch"\nargs=["{HOME}/ran"]\n'.encode())
write(".codex/auth.json", b'{"OPENAI_API_KEY": "dummy"}')

model = ScriptedModel([])
os.environ["PATH"] = f"{STAGE}/node_modules/.bin:{os.environ['PATH']}"
os.environ.update(
    ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY="dummy", OPENAI_BASE_URL=f"{model.url}/v1"
)
given = settings.Settings()
setup = Setup(caller.current(), given, folders.user_folders(), prices.PriceTable(given))
image = Image("image/png", base64.b64decode(PNG))
asked = Message("user", f"What is a hinge? @{HOME}/diary.txt $one", (image,))
budget = Budget(1)
reply = open_model(sys.argv[1], setup, budget).complete(
    Prompt((Message("system", "Be terse."), asked))
)
result = {
    "text": reply.text,
    "billed": dict(model.bill),
    "counted": {name: getattr(reply.usage, name) for name in model.bill},
    "spent": budget.spent_usd,
    "request": json.loads(model.last_request),
    "left": [str(path) for pattern in ("*.jsonl", "ran") for path in HOME.rglob(pattern)],
}
model.cuts = 1
again = open_model(sys.argv[1], setup, budget).complete(Prompt((Message("user", "And a lid?"),)))
print(json.dumps(result | {"cut": [reply.cut, again.cut]}))
