"""How each real agent is pointed at the metered model, started, resumed and given tool calls."""

import json
import os
import re
import uuid

from agents import CODEX, QUIET
from metered_model import SUBAGENT
from steps import STAGE

_BIN = STAGE / "node_modules/.bin"
_MORE = STAGE / "more/node_modules/.bin"  # See `tests/system/staging.py`.
FURTHER = STAGE / "further/node_modules/.bin"
NEW_NODE = {"PATH": f"{FURTHER}:{os.environ['PATH']}"}  # Those agents need the Node.js there.
_TASK = f"{SUBAGENT} Look around."


class Claude:
    key, model, version = "claude", "claude-opus-5-6", "2.1.358"
    reach = ()  # The options of `fix` for an agent whose projects have no settings.

    def files(self, url):
        """Return the text of the user's files that the agent needs, by their paths in the home."""
        return {}

    def environment(self, url):
        return QUIET | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}

    def command(self, prompt, session, model):
        flags = ["--model", model, "--output-format=json", "--dangerously-skip-permissions"]
        return [_BIN / "claude", "-p", prompt, *flags, *(["--resume", session] if session else [])]

    def session(self, output):
        return re.search(r'"(?:session_id|thread_id|sessionID)": ?"([\w-]+)"', output)[1]

    def fork(self, prompt, session, model):
        """Return the command that goes on in a copy of the session, if the lab knows one."""

    def read(self, path):
        return "Read", {"file_path": path}

    def write(self, path, text):
        return "Write", {"file_path": path, "content": text}

    def shell(self, command):
        return "Bash", {"command": command}

    def mcp(self, server, tool, given):
        return f"mcp__{server}__{tool}", given

    def delegate(self):
        """Return the steps that start a subagent and wait for it."""
        given = {"description": "Look", "prompt": _TASK, "subagent_type": "general-purpose"}
        return [[("Agent", given | {"run_in_background": False})]]


class Codex(Claude):
    key, model, version = "codex", "gpt-6.3-astra", "0.177.3"

    def files(self, url):
        return {".codex/config.toml": CODEX.replace("URL", url)}

    def environment(self, url):
        return {"SCRIPTED_KEY": "dummy"}

    def command(self, prompt, session, model):
        flags = ["--json", "-m", model, "--dangerously-bypass-approvals-and-sandbox"]
        return [_BIN / "codex", "exec", *flags, *(["resume", session] if session else []), prompt]

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        lines = "".join(f"+{line}" for line in text.splitlines(keepends=True))
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
        return "exec", f"text(await tools.apply_patch({json.dumps(patch)}));"

    def shell(self, command):
        return "exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}));"

    def mcp(self, server, tool, given):
        return "exec", f"text(await tools.mcp__{server}__{tool}({json.dumps(given)}));"

    def delegate(self):
        spawn = "collaboration.spawn_agent", {"task_name": "look", "message": _TASK}
        return [[spawn], [("collaboration.wait_agent", {"timeout_ms": 300_000})]]


class Gemini(Claude):
    key, model, version = "gemini", "gemini-3.1-pro-preview", "0.72.0"

    def files(self, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        return {".gemini/settings.json": json.dumps(settings, indent=2)}

    def environment(self, url):
        access = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
        return access | {"GEMINI_CLI_NO_RELAUNCH": "true"}

    def command(self, prompt, session, model):
        flags = ["-m", model, "-o", "json", "--yolo"]
        return [_MORE / "gemini", "-p", prompt, *flags, *(["--resume", session] if session else [])]

    def read(self, path):
        return "read_file", {"file_path": path}

    def write(self, path, text):
        return "write_file", {"file_path": path, "content": text}

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def mcp(self, server, tool, given):
        return f"mcp_{server}_{tool}", given

    def delegate(self):
        return [[("invoke_agent", {"agent_name": "generalist", "prompt": _TASK})]]


class OpenCode(Claude):
    key, model, version = "opencode", "claude-sonnet-4-5", "1.19.5"
    roomy = "claude-sonnet-4-6"  # A model with a window of a million tokens.
    program = _MORE / "opencode", "run"

    def files(self, url):
        settings = {
            "$schema": "https://opencode.ai/config.json",  # OpenCode adds it to a file without.
            "model": f"anthropic/{self.model}",
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}},
        }
        return {
            ".config/opencode/opencode.json": json.dumps(settings, indent=2),
            ".cache/opencode/models.json": json.dumps(self._catalogue()),
        }

    def _catalogue(self):
        """Return the list of models that version 1 would have downloaded."""
        model = {"id": self.model, "name": self.model, "release_date": "2025-09-29"}
        model |= {"tool_call": True, "limit": {"context": 200_000, "output": 64_000}}
        model["cost"] = {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75}
        provider = {"id": "anthropic", "name": "Anthropic", "env": [], "npm": "@ai-sdk/anthropic"}
        roomy = {"id": self.roomy, "name": self.roomy, "limit": model["limit"] | {"context": 10**6}}
        return {"anthropic": provider | {"models": {self.model: model, self.roomy: model | roomy}}}

    def environment(self, url):
        off = "AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}

    def command(self, prompt, session, model):
        flags = ["-m", f"anthropic/{model}", "--format", "json", "--auto"]
        return [*self.program, *flags, *(["-s", session] if session else []), prompt]

    def read(self, path):
        return "read", {"filePath": path}

    def write(self, path, text):
        return "write", {"filePath": path, "content": text}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run"}

    def mcp(self, server, tool, given):
        return f"{server}_{tool}", given

    def delegate(self):
        return [[("task", {"description": "Look", "prompt": _TASK, "subagent_type": "general"})]]


class OpenCode2(OpenCode):
    # Both versions install a program called `opencode`, so this one has a folder of its own.
    program = STAGE / "v2/node_modules/.bin/opencode", "run", "--standalone"
    version = "2.2.5"

    def read(self, path):
        return "read", {"path": path}

    def write(self, path, text):
        return "write", {"path": path, "content": text}

    def shell(self, command):
        return "shell", {"command": command}

    def mcp(self, server, tool, given):
        return "execute", {"code": f"return await tools.{server}.{tool}({json.dumps(given)})"}

    def delegate(self):
        return [[("subagent", {"description": "Look", "prompt": _TASK, "agent": "general"})]]


class Kilo(OpenCode):
    key, version, program = "kilo", "7.7.7", (FURTHER / "kilo", "run")

    def files(self, url):
        files = {
            path.replace("opencode", "kilo"): text for path, text in super().files(url).items()
        }
        return {path: text.replace("opencode.ai", "app.kilo.ai") for path, text in files.items()}

    def environment(self, url):
        own = {
            name.replace("OPENCODE", "KILO"): on for name, on in super().environment(url).items()
        }
        return NEW_NODE | own | {"KILO_TELEMETRY_LEVEL": "off"}

    def fork(self, prompt, session, model):
        return [*self.command(prompt, session, model), "--fork"]


class Copilot(Claude):
    key, model, version = "copilot", "claude-sonnet-4.5", "1.0.102"

    def environment(self, url):
        provider = {"TYPE": "anthropic", "BASE_URL": url, "API_KEY": "dummy"}
        access = {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
        return NEW_NODE | access | {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def command(self, prompt, session, model):
        self.latest = session or str(uuid.uuid4())
        flags = ["--model", model, "--allow-all", "--session-id", self.latest]
        return [FURTHER / "copilot", "-p", prompt, *flags]

    def session(self, output):
        return self.latest

    def read(self, path):
        return "view", {"path": path}

    def write(self, path, text):
        return "create", {"path": path, "file_text": text}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run"}

    def mcp(self, server, tool, given):
        return f"{server}-{tool}", given

    def delegate(self):
        given = {"description": "Look", "prompt": _TASK, "name": "look", "mode": "sync"}
        return [[("task", given | {"agent_type": "general-purpose"})]]


class Pi(Claude):
    key, model, version = "pi", "claude-sonnet-4-6", "1.10.0"

    def files(self, url):
        provider = {"baseUrl": url, "apiKey": "dummy", "api": "anthropic-messages"}
        provider["models"] = [{"id": self.model, "contextWindow": 10**6}]
        return {
            ".pi/agent/models.json": json.dumps({"providers": {"lab": provider}}),
            ".pi/agent/settings.json": json.dumps({"defaultProjectTrust": "always"}),
        }

    def environment(self, url):
        return NEW_NODE | {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}

    def command(self, prompt, session, model, how="--session"):
        flags = ["--model", f"lab/{model}", "--mode", "json", *([how, session] if session else [])]
        return [FURTHER / "pi", "-p", prompt, *flags]

    def fork(self, prompt, session, model):
        return self.command(prompt, session, model, "--fork")

    def session(self, output):
        return json.loads(output.partition("\n")[0])["id"]

    def read(self, path):
        return "read", {"path": path}

    def write(self, path, text):
        return "write", {"path": path, "content": text}

    def shell(self, command):
        return "bash", {"command": command}

    def mcp(self, server, tool, given):
        code = f"return await tools.mcp__{server}__{tool}({json.dumps(given)})"
        return "codemode", {"code": code}

    def delegate(self):
        return []  # It has no subagents.


AGENTS = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
    "opencode2": OpenCode2(),
    "copilot": Copilot(),
    "pi": Pi(),
    "kilo": Kilo(),
}
