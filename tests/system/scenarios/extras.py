"""Gives a lab's agent MCP servers, skills and plugins, in the way that each agent takes them."""

import json

from steps import STAGE, run


def add_servers(lab, *names):
    """Each leaves `started-NAME` in the home, and has "of server NAME." in all that it sends."""
    entries = {name: _entry(lab, name) for name in names}
    if lab.agent.key == "codex":
        with (lab.home / ".codex/config.toml").open("a") as file:
            for name, entry in entries.items():
                entry |= {"required": True, "startup_timeout_sec": 120}  # Or it would not wait.
                lines = (f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
                file.write(f'\n[mcp_servers."{name}"]\n' + "".join(lines))
    elif lab.agent.key == "opencode":
        local = {name: {"type": "local", "command": lab.server(name)} for name in names}
        _update(lab, ".config/opencode/opencode.json", {"mcp": local})
    else:
        file = ".claude.json" if lab.agent.key == "claude" else ".gemini/settings.json"
        _update(lab, file, {"mcpServers": entries})


def add_skills(lab, *names, folder=None):
    folder = folder or (".claude/skills" if lab.agent.key == "claude" else ".agents/skills")
    for name in names:
        text = f"---\nname: {name}\ndescription: Does some work.\n---\nThe body of {name}.\n"
        lab.write(f"{folder}/{name}/SKILL.md", text)


def add_plugins(lab, *names):
    """Install them in Claude Code or Codex. Each has NAME-server and NAME-skill."""
    claude = lab.agent.key == "claude"
    for name in names:
        manifest = {"name": name, "version": "1.0.0", "description": "Does some work."}
        lab.write(f"shop/{name}/.{lab.agent.key}-plugin/plugin.json", manifest)
        server = f"{name}-server"
        lab.write(f"shop/{name}/.mcp.json", {"mcpServers": {server: _entry(lab, server)}})
        add_skills(lab, f"{name}-skill", folder=f"shop/{name}/skills")
    listed = [{"name": name, "source": f"./{name}"} for name in names]
    market = {"name": "shop", "owner": {"name": "Shop"}, "plugins": listed}
    lab.write(f"shop/{'.claude-plugin' if claude else '.agents/plugins'}/marketplace.json", market)
    if not claude:
        config = lab.home / ".codex/config.toml"
        config.write_text(config.read_text().replace("plugins = false", "plugins = true"))
    plugin = STAGE / "node_modules/.bin" / lab.agent.key, "plugin"
    run(*plugin, "marketplace", "add", lab.home / "shop", env=lab.env)
    for name in names:
        run(*plugin, "install" if claude else "add", f"{name}@shop", env=lab.env)


def _entry(lab, name):
    command, *args = lab.server(name)
    return {"command": command, "args": args}


def _update(lab, file, keys):
    path = lab.home / file
    lab.write(file, (json.loads(path.read_text()) if path.exists() else {}) | keys)
