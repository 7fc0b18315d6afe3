import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.connect.settings_file import Setting, applied, difference, holds, parsed, reverted
from agentctx.core.errors import AgentctxError

JSON, TOML = Path("settings.json"), Path("config.toml")
CAP = Setting(["limits", "cap"], 8000)
SKILL = Setting(["skills", "config"], {"name": "café.x", "enabled": False}, listed=True)


def test_json_keeps_its_mark_line_ends_comments_and_indent():
    before = '\ufeff{\r\n\t"a": 1 // mine\r\n}'.encode()
    after = '\ufeff{\r\n\t"a": 1, // mine\r\n\t"limits": {\r\n\t\t"cap": 8000\r\n\t}\r\n}'
    assert applied(JSON, before, [CAP]) == after.encode()


def test_new_members_and_items_go_last_because_the_last_rule_wins():
    before = b'{"rules": {"*": "allow"}, "list": [1,],}'
    settings = [Setting(["rules", "x"], "deny"), Setting(["list"], 2, listed=True)]
    after = parsed(JSON, applied(JSON, before, settings))
    assert (list(after["rules"]), after["list"]) == (["*", "x"], [1, 2])


def test_a_top_level_key_goes_above_the_first_table_and_a_listed_table_at_the_end():
    before = b'model = "m"  # mine\r\n\r\n[[skills.config]]\r\nname = "a"\r\n\r\n[tui]\r\nx = 1\r\n'
    after = applied(TOML, before, [Setting(["limit"], 5), SKILL]).decode()
    assert after == (
        'model = "m"  # mine\r\nlimit = 5\r\n\r\n[[skills.config]]\r\nname = "a"\r\n\r\n[tui]\r\n'
        'x = 1\r\n\r\n[[skills.config]]\r\nname = "café.x"\r\nenabled = false\r\n'
    )


@pytest.mark.parametrize("path", [JSON, TOML])
def test_a_file_that_was_made_for_the_settings_goes_with_them(path):
    after = applied(path, None, [CAP, SKILL, SKILL])
    assert parsed(path, after) == {"limits": {"cap": 8000}, "skills": {"config": [SKILL.value]}}
    assert reverted(path, None, after, after, [CAP, SKILL]) is None
    assert reverted(path, None, after, None, [CAP, SKILL]) is None


def test_undo_keeps_what_was_there_before_and_what_came_since():
    before = json.dumps({"limits": {"cap": 1}, "skills": {"config": [SKILL.value]}}).encode()
    after = applied(JSON, before, [CAP, SKILL])
    now = applied(JSON, after, [Setting(["limits", "theirs"], 2)])
    back = json.loads(reverted(JSON, before, after, now, [CAP, SKILL]))
    assert back == {"limits": {"cap": 1, "theirs": 2}, "skills": {"config": [SKILL.value]}}


def test_undo_leaves_a_value_that_the_user_has_changed():
    after = applied(TOML, None, [CAP])
    with pytest.raises(AgentctxError, match=r"`limits\.cap` changed since the fix"):
        reverted(TOML, None, after, after.replace(b"8000", b"9000"), [CAP])


def test_the_diff_has_only_our_settings():
    before = b'key = "secret"\n[limits]\ncap = 1\ntoken = "secret"\n'
    assert difference(TOML, before, applied(TOML, before, [CAP, SKILL]), [CAP, SKILL, CAP]) == [
        "- limits.cap: 1",
        "+ limits.cap: 8000",
        '+ skills.config[]: {"name": "café.x", "enabled": false}',
    ]


@pytest.mark.parametrize(
    ("path", "data", "why"),
    [
        (JSON, b"{", "does not parse"),
        (JSON, b"[]", "not a table of settings"),
        (JSON, b"[" * 100_000, "nested too deeply"),
        (TOML, b'a = "caf\xe9"', "does not parse"),
        (JSON, b'{"limits": 1}', "no table that could hold `cap`"),
        (TOML, b"skills.config = 1", "no list under `skills.config`"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_changed_is_refused_with_the_cause(path, data, why):
    with pytest.raises(AgentctxError, match=why):
        applied(path, data, [CAP, SKILL])


_SETTINGS = st.lists(
    st.sampled_from(
        [
            CAP,
            SKILL,
            Setting(["top"], 0.0667572),
            Setting(["servers", "idle.one", "enabled"], False),
            Setting(["servers", "new", "command"], 'a "quoted" \\ name'),
            Setting(["skills", "config"], {"name": "other", "enabled": False}, listed=True),
            Setting(["names"], "ours", listed=True),
        ]
    ),
    min_size=1,
    max_size=4,
)
_TOML_KEYS = [
    ["", "top = 1 # note 1\n"],
    ["", "names = []\n", 'names = [\n  "a", # note 2\n]\n'],
]
_TOML_TABLES = [
    ["", "# note 3\n[limits]\ncap = 1\n", "[limits]  # note 4\nother = 2\n\n"],
    ["", '[servers."idle.one"]\ncommand = "x"\n# note 5\n'],
    ["", '[servers.kept]\ncommand = "y"\n\n[servers.kept.env]\nA = "b"\n'],
    ["", '# note 6\n[[skills.config]]\nname = "a"\n', '[skills]\nconfig = [{name = "a"}]\n'],
    ["", "[tui]\nwide = true\n"],
]
_JSON_MEMBERS = [
    ["", '"top": 1 /* note 1 */'],
    ["", '"names": []', '"names": ["a", // note 2\n ]'],
    ["", '// note 3\n"limits": {"cap": 1}', '"limits": { // note 4\n}'],
    ["", '"servers": {\n    "idle.one": {"command": "x"} // note 5\n  }'],
    ["", '"skills": {"config": [{"name": "a"}]}'],
]


@st.composite
def _files(draw):
    def some(choices):
        return draw(st.permutations([p for each in choices if (p := draw(st.sampled_from(each)))]))

    if (path := draw(st.sampled_from([JSON, TOML]))) == TOML:
        text = "".join(some(_TOML_KEYS) + some(_TOML_TABLES))
    else:
        text = "{\n  " + ",\n  ".join(some(_JSON_MEMBERS)) + "\n}\n"
    text = text.rstrip() if draw(st.booleans()) else text
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return path, (draw(st.sampled_from(["", "\ufeff"])) + text).encode()


def _keeps_style(before, after):
    notes = all(note in after for n in range(1, 7) if (note := f"note {n}".encode()) in before)
    ends = b"\r\n" not in before or after.count(b"\n") == after.count(b"\r\n")
    return notes and ends and before.startswith(b"\xef") == after.startswith(b"\xef")


@given(_files(), _SETTINGS)
def test_settings_go_in_and_come_out_again_around_a_later_edit(file, settings):
    path, before = file
    after = applied(path, before, settings)
    assert holds(path, after, settings) and _keeps_style(before, after)
    assert applied(path, after, settings) == after
    assert reverted(path, before, after, after, settings) == before
    now = applied(path, after, [Setting(["theirs"], 7)])
    back = reverted(path, before, after, now, settings)
    assert parsed(path, back) == parsed(path, before) | {"theirs": 7}
    assert _keeps_style(before, back)
