"""An edit of an agent's configuration keeps all else in it, and its undo is exact.

The first byte picks the edit. The rest is the file or, as few changes of bytes leave a file valid,
picks the pieces that it is made of. A refusal is fine if the file stays as it is.
"""

import json
import tempfile
import tomllib
from pathlib import Path

from agentctx.connect import json_text, settings_file
from agentctx.connect.agents import Config
from agentctx.connect.registration import Registration
from agentctx.connect.restore_hook import RestoreHook
from agentctx.connect.settings_file import Setting
from agentctx.connect.status_line import StatusLine
from agentctx.core.agent_traits import McpConfig
from agentctx.core.errors import AgentctxError

LAUNCHER = ["/opt/Zoë's tools/agentctx"]
OURS = '{"command": "/old/agentctx", "args": ["mcp"], "env": {"K": "v"}}'
HOOK = '{"hooks": [{"command": "a"}, {"command": "/old/agentctx hook restore"}]}'


def server(name, section, lenient):
    def make(folder):
        shape = McpConfig((name,), section, has_comments=lenient)
        return Registration(Config(folder / name, shape, folder), folder / "undo")

    return make


# The one top-level key that may change, and what changes it.
EDITS = [
    ("mcpServers", server("a.json", "mcpServers", False)),
    ("mcp", server("a.jsonc", "mcp", True)),
    ("mcp_servers", server("a.toml", "mcp_servers", False)),
    ("hooks", lambda folder: RestoreHook(folder / "a.json", folder / "undo")),
    ("statusLine", lambda folder: StatusLine(folder / "a.json", folder / "undo", replace=True)),
    ("permissions", Setting(["permissions", "deny"], "mcp__docs", listed=True)),
    ("promptCacheTtl", Setting(["promptCacheTtl"], "1h")),
]
TOML = [
    *("a = 1", "b.c = 2", "b.d.e = [\n1, # c\n]", "# Mine", "", "[t]", "[t.u]", "[[v]]", "[w.x]"),
    *("[mcp_servers]", "[mcp_servers.b]", '["mcp_servers".c.env] # d', "[mcp_servers.b.env]"),
    *("mcp_servers.d.command = 'x'", "mcp_servers = {}", "mcp_servers = { e = {a = 1} }"),
    *("f = {a = 1}", 'g = """\n# h\n[mcp_servers.agentctx]\n"""', "  i = 'é'\r", "j = nan"),
    *('[mcp_servers.agentctx]\ncommand = "/old/agentctx"\nargs = ["mcp"]', "k = 1979-05-27"),
    *("[mcp_servers.agentctx.env]", 'agentctx = {command = "/old/agentctx", args = ["mcp"]}'),
]
JSON = [
    *('"a": 1', '"a": "//"', '"b": [[], {}]', '"c": "\\ud800"', '\n\t"d": NaN', '"e": 1e999\r\n'),
    *('"mcp": {}', '"mcp": {/* c */}', '"mcp": {// c\n}', '"mcp": {"b": 1 // c\n}', '/**/"f": 0'),
    *('"mcpServers": null', '"mcpServers": {\n}', f'"mcp": {{"b": 1, "agentctx": {OURS},}}'),
    *('"hooks": {}', '"hooks": {"SessionStart": []}', f'"hooks": {{"SessionStart": [{HOOK}]}}'),
    *('"statusLine": null', '"statusLine": {"a": "\\ud800"}', '"statusLine": "a"', '// c\n"g": 0'),
    *('"permissions": {}', '"permissions": {"deny": null}', '"permissions": {"deny": [ ]}'),
    *('"promptCacheTtl": "\\ud800"', '"promptCacheTtl": null', '"promptCacheTtl": []'),
]


def seeds():
    texts = [
        (0, f'{{\n  "a": [1.5, null, "\\u00e9"],\n  "mcpServers": {{"agentctx": {OURS}}}\n}}'),
        (0, '\ufeff{"mcpServers":{"b":{}}}\r\n'),
        (1, '{ // Mine\n\t"url": "http://a/*b*/", /* c */\n\t"mcp": {"b": {},},\n}\n'),
        (2, '# Mine\nmodel = "m" # c\n\n[mcp_servers.b]\ncommand = """x"""\n\n[[t]]\na = [1]'),
        (2, 'a.b = 1\nc = 2\r\n[d]\ne = "f"'),
        (2, 'mcp_servers.b.command = "x"\nmodel = "m"\n'),
        (2, 'mcp_servers = {b = {command = "x"}}\n'),
        (2, '[mcp_servers.agentctx]\ncommand = "/old/agentctx"\nargs = ["mcp"]\n[a]\n'),
        (3, f'{{"a": 1, "hooks": {{"Stop": [], "SessionStart": [{HOOK}]}}}}'),
        (3, '{"hooks": {"SessionStart": [{"matcher": "a//b"}]}}'),
        (4, '{"statusLine": {"command": "mine", "padding": 0}, "a": {}}'),
        (5, '{"permissions": {"allow": ["Read(//a)"], "deny": ["b"]}, "a": true}'),
        (6, '{\n  "promptCacheTtl": "5m",\n  "a": 1\n}\n'),
    ]
    return [bytes([kind]) + text.encode() for kind, text in texts] + [
        bytes([128 + kind, 0, 1, 10]) for kind in range(len(EDITS))
    ]


def check(data):
    kind, body = data[0] if data else 0, data[1:]
    key, edit = EDITS[kind % 128 % len(EDITS)]
    if kind >= 128 and key == "mcp_servers":
        body = "\n".join(TOML[byte % len(TOML)] for byte in body).encode()
    elif kind >= 128:
        body = ("{" + ",".join(JSON[byte % len(JSON)] for byte in body) + "}").encode()
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(edit, Setting):
            check_fix(Path(folder, "a.json"), edit, key, body)
        else:
            check_entry(edit(Path(folder)), key, body)


def others(path, data, key):
    """All that the file says, apart from our entry."""
    text = data.decode("utf-8-sig")
    loads = tomllib.loads if path.suffix == ".toml" else lambda text: json_text.loads(text, True)
    document = loads(text) if text.strip() else {}
    section = document.pop(key, {})
    if key.startswith("mcp"):
        document[key] = {name: entry for name, entry in section.items() if name != "agentctx"}
    return json.dumps(document, sort_keys=True, default=str)


def check_entry(entry, key, original):
    entry.path.write_bytes(original)
    try:
        new = entry.current() is None
        entry.connect(LAUNCHER)
    except AgentctxError:
        assert entry.path.read_bytes() == original
        return
    connected = entry.path.read_bytes()
    assert entry.launcher() == LAUNCHER
    assert others(entry.path, connected, key) == others(entry.path, original, key)
    entry.connect(LAUNCHER)
    entry.disconnect()
    assert entry.path.read_bytes() == original

    # Once anything else has changed the file, the entry has to be found and taken out.
    entry.connect(LAUNCHER)
    entry.path.write_bytes(connected + b"\n")
    try:
        entry.disconnect()
    except AgentctxError:
        assert not new, "what we added, we can remove"
        assert entry.path.read_bytes() == connected + b"\n"
        return
    assert not (new and entry.current())
    assert others(entry.path, entry.path.read_bytes(), key) == others(entry.path, original, key)


def check_fix(path, setting, key, original):
    try:
        after = settings_file.applied(path, original, [setting])
    except AgentctxError:
        return
    assert settings_file.holds(path, after, [setting])
    assert others(path, after, key) == others(path, original, key)
    assert settings_file.reverted(path, original, after, after, [setting]) == original
    reverted = settings_file.reverted(path, original, after, after + b"\n", [setting])
    held = settings_file.holds(path, original, [setting])
    assert settings_file.holds(path, reverted, [setting]) == held
    assert others(path, reverted, key) == others(path, original, key)
