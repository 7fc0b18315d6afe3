"""Codex on the user's login, reduced to a model: no tools, settings or transcript."""

import json
import tempfile
import time
import tomllib
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any

from agentctx.core.files import write_atomically
from agentctx.models import processes
from agentctx.models.call import Call, Unanswered, flattened, split
from agentctx.models.protocol import ModelError, Reply

FLAGS = "--json --ephemeral --skip-git-repo-check --ignore-user-config --ignore-rules -s read-only"
# As settings, since --disable fails on a feature that this release does not know. With the last
# two, Codex would send the instructions twice.
FEATURES = """apps browser_use code_mode_host computer_use daemon_auto_start goals hooks
    image_generation memories multi_agent plugins shell_snapshot shell_tool sleep_tool tool_suggest
    unbounded_connection_retries unified_exec view_image incremental_tools incremental_tools_legacy
"""
SETTINGS = {
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "cli_auth_credentials_store": "auto",
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "web_search": "disabled",
} | {f"features.{name}": False for name in FEATURES.split()}
# Most tools come with a model's entry in the catalogue, whatever the features say.
TOOLLESS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}


def complete(call: Call) -> Reply:
    instructions, text = flattened(call.prompt)
    home = Path(call.variable("CODEX_HOME") or Path(call.variable("HOME"), ".codex")).absolute()
    with tempfile.TemporaryDirectory(prefix="agentctx-") as name:
        scratch, env = Path(name), call.env
        (empty := scratch / "empty").mkdir()
        (scratch / "instructions").write_bytes(instructions.encode())
        login, link = home / "auth.json", scratch / "home/auth.json"
        # No flag keeps the home's AGENTS.md out. A login in the keyring, though, needs that home.
        if login.exists() or call.url or call.variable("CODEX_API_KEY"):
            link.parent.mkdir()
            link.symlink_to(login)
            env = env | {"CODEX_HOME": str(link.parent)}
        try:
            deadline, catalogue = time.monotonic() + call.seconds, _catalogue(call, env, empty)
            model = _default(catalogue, home) if call.model == "default" else call.model
            (scratch / "models.json").write_text(json.dumps({"models": catalogue}))
            command = [*_command(call, scratch), "-c", _no_skills(call, home), "-m", model, "-"]
            left = max(0.1, round(deadline - time.monotonic(), 1))
            done = processes.run(command, text.encode(), env, empty, left)
        finally:
            if link.exists() and not link.is_symlink():  # A renewed login ends the old one.
                write_atomically(login, link.read_bytes(), 0o600)
    events = processes.events(done.output)
    last = {event.get("type"): event for event in events}
    if "turn.completed" not in last:
        failure = last.get("turn.failed", {}).get("error") or last.get("error") or {}
        reason = failure.get("message") or done.errors
        if "401 Unauthorized" in reason:
            raise ModelError("codex is not logged in. Run `codex login`.")
        kind = Unanswered if "turn.started" in last else ModelError
        raise kind(f"codex ended with status {done.code}. {reason}")
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    said = [item["text"] for item in items if item.get("type") == "agent_message"]
    counts = last["turn.completed"]["usage"]
    read, written = counts.get("cached_input_tokens"), counts.get("cache_write_input_tokens")
    usage = split(counts["input_tokens"], read, written, counts["output_tokens"])
    return Reply(said[-1] if said else "", usage, model)


def _catalogue(call: Call, env: dict[str, str], folder: Path) -> list[dict[str, Any]]:
    command = ["codex", "debug", "models", *(["--bundled"] if call.url else [])]
    done = processes.run(command, b"", env, folder, call.seconds)
    for document in processes.events(done.output):
        if document.get("models"):
            return [entry | TOOLLESS for entry in document["models"]]
    raise ModelError(f"codex did not list its models. Update it. {done.errors}")


def _default(catalogue: list[dict[str, Any]], home: Path) -> str:
    """Return the model to ask for. Codex does not report which answered, and we price it."""
    with suppress(OSError, ValueError, KeyError):
        config = tomllib.loads((home / "config.toml").read_text("utf-8"))
        if config.get("model_provider", "openai") == "openai":
            return str(config["model"])
    best = min(catalogue, key=lambda entry: (entry["visibility"] != "list", entry["priority"]))
    return str(best["slug"])


def _no_skills(call: Call, home: Path) -> str:
    """Return the setting that turns skills off, or "$name" in a prompt would send one."""
    roots = Path(call.variable("HOME"), ".agents/skills"), home / "skills"
    paths = [
        json.dumps(str(root / path), ensure_ascii=False)
        for root in roots
        for depth in range(7)
        for path in glob("*/" * depth + "SKILL.md", root_dir=root, include_hidden=True)
    ]
    return f"skills.config=[{','.join(f'{{path={path},enabled=false}}' for path in paths)}]"


def _command(call: Call, scratch: Path) -> list[str]:
    settings: dict[str, Any] = SETTINGS | {
        "model_catalog_json": str(scratch / "models.json"),
        "model_instructions_file": str(scratch / "instructions"),
    }
    if call.url:
        provider: dict[str, Any] = {"name": "agentctx", "base_url": call.url}
        has_key = call.variable("OPENAI_API_KEY")
        provider |= {"env_key": "OPENAI_API_KEY"} if has_key else {"requires_openai_auth": True}
        settings |= {f"model_providers.agentctx.{key}": value for key, value in provider.items()}
        settings["model_provider"] = "agentctx"
    command = ["codex", "exec", *FLAGS.split()]
    for n, image in enumerate(image for each in call.prompt.messages for image in each.images):
        (file := scratch / f"{n}.{image.media_type.rpartition('/')[2]}").write_bytes(image.data)
        command.append(f"--image={file}")
    for key, value in settings.items():
        command += ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"]
    return command
