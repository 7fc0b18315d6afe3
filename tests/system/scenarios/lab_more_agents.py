"""Qwen Code, Cline and Kimi Code in the lab. See `lab_agents.py`."""

import json
import re

from lab_agents import FURTHER, NEW_NODE, Claude, Gemini
from metered_model import SUBAGENT

_TASK = f"{SUBAGENT} Look around."


class Qwen(Gemini):
    key, model, version = "qwen", "gemini-3.1-pro-preview", "0.24.4"

    def files(self, url):
        settings = {"$version": 4, "privacy": {"usageStatisticsEnabled": False}}
        settings["general"] = {"enableAutoUpdate": False}
        return {".qwen/settings.json": json.dumps(settings, indent=2)}

    def environment(self, url):
        access = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        access |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "dummy"}
        return NEW_NODE | access | {"QWEN_CODE_NO_RELAUNCH": "true"}

    def command(self, prompt, session, model):
        api = "anthropic" if model.startswith("claude") else "openai"
        flags = ["-m", model, "--auth-type", api, "-o", "json", "--yolo"]
        return [FURTHER / "qwen", prompt, *flags, *(["--resume", session] if session else [])]

    def fork(self, prompt, session, model):
        return [*self.command(prompt, session, model), "--fork-session"]

    def mcp(self, server, tool, given):
        return "tool_call", {"name": f"mcp__{server}__{tool}", "arguments": given}

    def delegate(self):
        return [[("agent", Claude().delegate()[0][0][1])]]


class Cline(Claude):
    """It resumes a session only in a terminal, so each prompt begins a new one."""

    key, model, version = "cline", "gemini-3.1-pro-preview", "3.0.76"
    reach = ("--all",)

    def files(self, url):
        settings = {"provider": "openai-compatible", "apiKey": "dummy", "baseUrl": f"{url}/v1"}
        entry = {"settings": settings | {"model": self.model}, "tokenSource": "manual"}
        entry["updatedAt"] = "2026-01-01T00:00:00.000Z"
        providers = {"version": 1, "providers": {"openai-compatible": entry}}
        return {".cline/data/settings/providers.json": json.dumps(providers)}

    def environment(self, url):
        off = "NO_AUTO_UPDATE", "TELEMETRY_DISABLED", "DISABLE_CLINE_PASS_NOTICE"
        return NEW_NODE | {f"CLINE_{name}": "1" for name in off}

    def command(self, prompt, session, model):
        flags = ["-P", "openai-compatible", "-m", model, "--act", "--auto-approve", "true"]
        # npm links no program, as two of its packages claim the name.
        return [FURTHER.parent / "cline/bin/cline", *flags, "--json", prompt]

    def session(self, output):
        return None

    def read(self, path):
        return "read_files", {"files": [{"path": path}]}

    def write(self, path, text):
        return "editor", {"path": path, "new_text": text}

    def shell(self, command):
        return "run_commands", {"commands": [command]}

    def mcp(self, server, tool, given):
        return f"{server}__{tool}", given

    def delegate(self):
        return [[("spawn_agent", {"systemPrompt": "Help out.", "task": _TASK})]]


class Kimi(Claude):
    key, model, version = "kimi", "claude-sonnet-4-6", "2.1.0"
    reach = ("--all",)

    def files(self, url):
        provider = f'[providers.lab]\ntype = "anthropic"\nbase_url = "{url}"\napi_key = "dummy"\n'
        model = f'provider = "lab"\nmodel = "{self.model}"\nmax_context_size = 1000000\n'
        text = f'default_model = "lab/model"\n\n{provider}\n[models."lab/model"]\n{model}'
        return {".kimi-code/config.toml": text}

    def environment(self, url):
        return NEW_NODE | {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}

    def command(self, prompt, session, model):
        flags = ["--output-format", "stream-json", *(["-S", session] if session else [])]
        return [FURTHER / "kimi", "-p", prompt, *flags]

    def fork(self, prompt, session, model):
        copy = 'kimi fork "$0" --yes | grep -oE "session_[0-9a-f-]{36}" | grep -vx "$0" | head -1'
        script = f'kimi -p "$1" --output-format stream-json -S "$({copy})"'
        return ["sh", "-c", script, session, prompt]

    def session(self, output):
        return re.search(r"session_[0-9a-f-]{36}", output)[0]

    def read(self, path):
        return "Read", {"path": path}

    def write(self, path, text):
        return "Write", {"path": path, "content": text}

    def delegate(self):
        return [[("Agent", {"description": "Look", "prompt": _TASK})]]


AGENTS = {"qwen": Qwen(), "cline": Cline(), "kimi": Kimi()}
