from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.errors import AgentctxError
from agentctx.reading import policy

LAST = "  - strategy: full\n"
MISTAKES = {
    "rules:\n  - stratgy: full": "line 2: `stratgy` is not a key of a rule; use strategy",
    "rules:\n  - kind: code\n    strategy: fast": "line 3: `strategy` must be full, skeleton",
    "rules:\n  - kind: [code,\n      pdf]\n    strategy: full": "line 3: `kind` must be code,",
    "rules:\n  - strategy: extract\n    share: 20": "line 3: `share` must be a number from 0",
    "rules:\n  - strategy: extract\n    share: .nan": "line 3: `share`",
    "rules:\n  - strategy: head\n    lines: true": "line 3: `lines` must be a whole number",
    "rules:\n  - strategy: head\n    context: 3": "line 3: `context` has no effect",
    "rules:\n  - strategy: head\n    strategy: full": "line 3: `strategy` is given twice",
    "rules:\n  - question: maybe\n    strategy: full": "line 2: `question` must be true or false",
    "rules:\n  - kind: code\n    strategy: full": "line 2: the last of the `rules` must fit every",
    f"rules:\n{LAST}{LAST}": "line 2: this rule fits every file",
    f"version: 2\nrules:\n{LAST}": "line 1: `version` must be the number 1",
    "rules:\n\t- a": "line 2: this is not valid YAML",
    "rules: !!python/object/apply:os.getcwd []": "line 1: `rules` must be a list",
    "": "line 1: `rules` is missing",
    "[" * 5000: "not valid YAML",
}
HEADS = "# Café\nrules:\n  - strategy: head\n    lines: 2\n"


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_named_with_its_key_and_line(text):
    with pytest.raises(AgentctxError) as caught:
        policy.parse(text, "mine.yaml")
    assert MISTAKES[text] in str(caught.value)


WORDS = [
    "rules:",
    "\n  - ",
    "\n    ",
    "strategy: ",
    "full",
    "kind: ",
    "[",
    "]",
    "&a ",
    "*a",
    "!!int ",
    "up_to: ",
    "1e9",
]


@given(st.lists(st.sampled_from(WORDS), max_size=12).map("".join))
def test_any_text_is_a_policy_for_every_file_or_a_clear_error(text):
    with suppress(AgentctxError):
        assert policy.parse(text, "p").rule_for("log", 5, True).strategy in policy.STRATEGIES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_reads_the_same_however_it_was_saved(project, encoding):
    project.write({"my policy.yaml": HEADS.replace("\n", "\r\n").encode(encoding)})
    assert project.json("policy", "show", "my policy.yaml")["text"] == HEADS


def test_the_flag_wins_over_the_variable_the_repository_and_the_user(project):
    project.init().write(
        {"a.txt": "some words\n" * 2000, "heads.yaml": HEADS, "bad.yaml": "rules: 1"}
    )
    project.home.configure("# Mine\ntimezone = 'UTC'\n")

    def strategy(*args, **more):
        return project.json("read", "a.txt", "-q", "words", *args, **more)["strategy"]

    assert strategy() == "grep_window"
    assert "bad.yaml, line 1" in project.cli("policy", "use", "bad.yaml", code=1).stderr
    project.cli("policy", "use", "full")
    assert strategy() == "full"
    assert project.home.folders.settings.read_text().startswith("# Mine\ntimezone = 'UTC'\n")
    project.cli("policy", "use", "heads.yaml", "--shared")
    assert strategy() == "head" and "is valid, with 1 rule" in project.cli("policy", "check").stdout
    assert strategy(env={"AGENTCTX_POLICY": "default"}) == "grep_window"
    assert strategy("--policy", "full", env={"AGENTCTX_POLICY": "default"}) == "full"


def test_a_clones_policy_must_be_in_the_clone(project):
    project.home.write("outside.yaml", HEADS)
    project.write({".ai-context/config.toml": '[reading]\npolicy = "../outside.yaml"'})
    assert "outside" in project.cli("policy", "show", code=1).stderr
