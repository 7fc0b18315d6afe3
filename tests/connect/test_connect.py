import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.connect import json_text
from tests.support.home import PROGRAM

FILES = {
    "claude": (
        ".claude.json",
        '{\n  "name": "Zoë",\n  "mcpServers": {"other": {"command": "x"}}\n}',
    ),
    "codex": (
        ".codex/config.toml",
        '# Zoë\nmodel = "m" # mine\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\na = 1',
    ),
    "cursor": (".cursor/mcp.json", '{"name":"Zoë","mcpServers":{}}'),
    "gemini": (".gemini/settings.json", '{ // Zoë\n\t"url": "http://a/*b*/" /* mine */\n}\n'),
    "copilot": (".copilot/mcp-config.json", '{"name": "Zoë"}'),
    "pi": (".pi/agent/mcp.json", '{\n\t"name": "Zoë",\n\t"mcpServers": {}\n}'),
    "kilo": (".config/kilo/kilo.json", '{ // Zoë\n  "mcp": {"other": {}}\n}\n'),
    "opencode": (
        ".config/opencode/opencode.jsonc",
        '{\n  // Zoë\n  "mcp": {\n    "other": {},\n  },\n}\n',
    ),
    "qwen": (".qwen/settings.json", '{ // Zoë\n  "$version": 4\n}\n'),
    "cline": (".cline/data/settings/cline_mcp_settings.json", '{"mcpServers": {"Zoë": {}}}'),
    "kimi": (".kimi-code/mcp.json", '{"name": "Zoë"}'),
}
OLD = ['command = "/old/agentctx"', 'args = ["mcp", "--tools", "all"]', 'env = {K = "SECRET"}']


def servers(path):
    text = path.read_text("utf-8-sig")
    found = tomllib.loads(text) if path.suffix == ".toml" else json_text.loads(text, lenient=True)
    return found.get("mcpServers") or found.get("mcp_servers") or found.get("mcp") or {}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("agent", FILES)
def test_connect_only_adds_and_disconnect_restores_every_byte(home, agent, windows):
    name, text = FILES[agent]
    original = ("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode()
    path = home.write(name, original)
    path.chmod(0o640)
    assert f"+ {'{'}" in home.cli("connect", agent, "--yes").stdout
    entry, connected = servers(path)["agentctx"], path.read_bytes()
    entry = entry["transport"] if agent == "cline" else entry
    assert [PROGRAM, "mcp"] in (entry["command"], [entry["command"], *entry.get("args", ())[:1]])
    remaining = iter(connected)
    assert all(byte in remaining for byte in original)
    if b"\r\n" in original:
        assert connected.count(b"\n") == connected.count(b"\r\n")
    assert "already connected" in home.cli("connect", agent).stdout
    home.cli("disconnect", agent, "--yes")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (original, 0o640)


@pytest.mark.parametrize("agent", FILES)
def test_disconnect_keeps_what_was_changed_meanwhile(home, agent):
    name, text = FILES[agent]
    path = home.write(name, text)
    before = {name.replace("Zoë", "Chloé"): entry for name, entry in servers(path).items()}
    home.cli("connect", agent, "--yes")
    path.write_text(path.read_text().replace("Zoë", "Chloé").replace("[tui]", "# looks\n[tui]"))
    home.cli("disconnect", agent, "--yes")
    assert servers(path) == before
    expected = text.replace("Zoë", "Chloé").replace("[tui]", "# looks\n[tui]")
    assert "".join(path.read_text().split()) == "".join(expected.split())


@pytest.mark.parametrize("agent", FILES)
def test_files_and_folders_that_connect_made_go_again(home, agent):
    path = home.json("connect", agent, "--yes")["agents"][0]["path"]
    assert "agentctx" in servers(home.path / path)
    home.cli("disconnect", "all", "--yes")
    assert [each.name for each in home.path.iterdir()] == [".local"]


def test_all_means_the_agents_in_use_and_a_broken_file_stops_no_other(home):
    assert "No agent was found" in home.cli("connect", "all", "--yes", code=1).stderr
    broken = home.write(".claude.json", '{"a": 1,}')
    home.write("moved/auth.json", "{}")
    done = home.cli("connect", "all", "--yes", env={"CODEX_HOME": "moved"}, code=1)
    assert ("does not parse" in done.stderr, broken.read_text()) == (True, '{"a": 1,}')
    assert "agentctx" in servers(home.path / "moved/config.toml")
    assert not (home.path / ".gemini").exists()


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "{,}",
        '{"mcpServers": 3}',
        '{"mcpServers": {"agentctx": {"command": "theirs"}}}',
        "{\udcff",
    ],
)
def test_a_config_that_is_not_ours_to_change_is_left_alone(home, text):
    path = home.write(".cursor/mcp.json", text.encode(errors="surrogateescape"))
    for verb in ("connect", "disconnect"):
        assert "left alone" in home.cli(verb, "cursor", "--yes", code=1).stderr
    assert path.read_text(errors="surrogateescape") == text


def test_the_change_is_shown_but_not_made_without_consent(home):
    assert "config.toml" in home.cli("connect", "codex", code=2).stdout
    assert "config.toml" in home.cli("connect", "codex", "--dry-run").stdout
    assert list(home.path.iterdir()) == []


@pytest.mark.parametrize(
    "text",
    [
        "[mcp_servers.agentctx]\n" + "\n".join(OLD),
        "mcp_servers = {agentctx = {" + ", ".join(OLD) + "}}\n",
    ],
)
def test_an_old_entry_gets_the_new_launcher_and_keeps_the_users_additions(home, text):
    real = home.write("dotfiles/codex.toml", text)
    link = home.write(".codex/x", "").with_name("config.toml")
    link.symlink_to(real)
    assert "SECRET" not in home.cli("connect", "codex", "--yes").stdout
    expected = {"command": PROGRAM, "args": ["mcp", "--tools", "all"], "env": {"K": "SECRET"}}
    assert (servers(real)["agentctx"], link.is_symlink()) == (expected, True)
    home.cli("disconnect", "codex", "--yes")
    assert real.read_text() == text
    home.cli("disconnect", "codex", "--yes")
    assert servers(real) == {}


@pytest.mark.parametrize("is_nested", [True, False])
def test_an_entry_of_clines_keeps_its_shape_and_hides_its_variables(home, is_nested):
    def shaped(command):
        inner = {"type": "stdio", "command": command, "args": ["mcp"], "env": {"K": "SECRET"}}
        return ({"transport": inner} if is_nested else inner) | {"timeout": 9}

    text = json.dumps({"mcpServers": {"agentctx": shaped("/old/agentctx")}})
    path = home.write(FILES["cline"][0], text)
    shown = home.cli("connect", "cline", "--yes").stdout
    assert "/old/agentctx" in shown and "SECRET" not in shown
    assert servers(path)["agentctx"] == shaped(PROGRAM)
    home.cli("disconnect", "cline", "--yes")
    assert path.read_text() == text


text = st.text('ab"\\/*,{} é', max_size=4)
values = st.recursive(
    st.none() | st.integers() | text, lambda v: st.lists(v) | st.dictionaries(text, v), max_leaves=6
)


@given(st.dictionaries(text, values, max_size=4), st.sampled_from([None, 1, "\t"]), values)
def test_putting_and_removing_json_members_changes_nothing_else(document, indent, value):
    original = json.dumps(document, indent=indent)
    added = json_text.put(original, ["new", "entry"], value)
    assert json.loads(added) == document | {"new": {"entry": value}}
    assert json.loads(json_text.remove(added, ["new"])) == document
    for name in document:
        assert json.loads(json_text.remove(original, [name])) == {
            k: v for k, v in document.items() if k != name
        }


@pytest.mark.parametrize(
    "added",
    [
        "[projects.a]\nx = 1\n# mine\n[mcp_servers.agentctx.tools.get_usage]\nok = 1\n# end\n",
        '# about other\n[mcp_servers.other]\ncommand = "x"\n[mcp_servers.agentctx.env]\nK = "v"\n',
    ],
)
def test_tables_that_codex_added_to_our_entry_go_with_it_but_comments_stay(home, added):
    home.cli("connect", "codex", "--yes")
    path = home.write(".codex/config.toml", added, "ab")
    home.cli("disconnect", "codex", "--yes")
    assert "agentctx" not in path.read_text()
    assert all(line in path.read_text() for line in added.splitlines() if line[0] in "#xc")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_servers_in_dotted_keys_get_ours_beside_them_and_no_other_key_moves(home, newline):
    original = f"mcp_servers.other.command = 'x'{newline}model = 'm'{newline}".encode()
    path = home.write(".codex/config.toml", original)
    home.cli("connect", "codex", "--yes")
    assert set(servers(path)) == {"other", "agentctx"}
    assert path.read_bytes().endswith(newline.encode() + original)
    home.write(path, "# mine", "ab")
    home.cli("disconnect", "codex", "--yes")
    assert path.read_bytes() == original + b"# mine"


def test_a_comment_in_the_section_that_connect_made_survives(home):
    path = home.write(".gemini/settings.json", '{"a": 1}')
    home.cli("connect", "gemini", "--yes")
    path.write_text(path.read_text().replace('"mcpServers": {', '"mcpServers": { // later: github'))
    home.cli("disconnect", "gemini", "--yes")
    assert ("// later: github" in path.read_text(), servers(path)) == (True, {})


def test_a_file_that_was_moved_behind_a_link_or_got_a_sibling_is_still_undone(home):
    home.cli("connect", "opencode", "--yes")
    link = home.write(".config/opencode/opencode.jsonc", "{}").with_suffix(".json")
    link.symlink_to(link.rename(home.path / "dotfile.json"))
    home.cli("disconnect", "opencode", "--yes")
    assert (link.is_symlink(), servers(link)) == (True, {})


def test_the_profile_can_be_chosen_and_changed(home):
    def arguments(*more):
        return home.json("connect", "gemini", "--yes", *more)["agents"][0]["after"]["args"]

    assert arguments("--tools", "all") == arguments() == ["mcp", "--tools", "all"]
    assert arguments("--tools", "core") == ["mcp", "--tools", "core"]


def test_cursor_is_told_to_name_its_open_folder_in_the_one_file_that_it_reads(home):
    moved = {"CURSOR_CONFIG_DIR": str(home.path / "elsewhere")}
    for more in ([], ["--tools", "all"]):
        home.cli("connect", "cursor", "--yes", *more, env=moved)
        entry = json.loads((home.path / ".cursor/mcp.json").read_text())["mcpServers"]["agentctx"]
        assert entry["args"] == ["mcp", "--repo", "${workspaceFolder}", *more]
    assert not (home.path / "elsewhere").exists()
