"""`connect` and `fix` change the same files, and may be undone in any order."""

import json
import shutil
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from agentctx.connect import plan
from agentctx.core.caller import Caller
from tests.support.long_sessions import long

FILES = st.sampled_from(
    [
        None,
        b"",
        b"{}",
        b"\xef\xbb\xbf{\r\n}\r\n",
        b'{"model":"opus"}',
        b'{\n\t"hooks": {},\n\t"env": {}\n}\n',
        b'{\n  "hooks": {\n    "SessionStart": []\n  }\n}',
    ]
)
PARTS = "hook", "statusline", "guard", "skill"


def test_any_order_of_changes_and_undos_restores_every_byte(home):
    home.add(long("s1"))
    folder = home.path / "moved/claude"
    env = {"CLAUDE_CONFIG_DIR": str(folder)}
    home.configure(f"[roots]\nclaude = [{json.dumps(str(home.path / '.claude/projects'))}]\n")
    caller, path = Caller(str(home.path), str(home.path), env), folder / "settings.json"

    def change(what):
        if what in ("apply_plan", "undo_plan"):
            assert home.run(what, env=env, id="plan", everywhere=True, days=0)["fixes"]
        else:
            wishes = plan.Wishes(parts=(what,)) if what in PARTS else None
            plan.carry_out(steps := plan.steps("claude", caller, ["/bin/agentctx"], wishes))
            assert not any(step.error for step in steps)

    @settings(max_examples=20, phases=[Phase.generate])
    @given(FILES, st.permutations([*PARTS, "apply_plan"]), st.permutations(["all", "undo_plan"]))
    def check(original, changes, undos):
        shutil.rmtree(folder.parent, ignore_errors=True)
        if original is not None:
            home.write(path, original)
        for what in (*changes, *undos):
            change(what)
        left = {each: each.read_bytes() for each in filter(Path.is_file, folder.rglob("*"))}
        assert left == ({} if original is None else {path: original})
        assert original is not None or not folder.parent.exists()

    check()


def test_no_empty_list_of_hooks_stays_in_a_file_that_the_user_has_changed(home):
    for flag in ("--guard", "--hooks"):
        home.cli("connect", "claude", flag, "--yes")
    path = home.path / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model": "opus"}))
    home.cli("disconnect", "claude", "--yes")
    assert json.loads(path.read_text()) == {"model": "opus"}
