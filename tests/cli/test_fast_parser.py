"""Every verb, through both parsers and in its help."""

import inspect
import random
import re
from functools import wraps

import pytest
import typer

from agentctx.cli import app, declarations, fast_parser, verbs

ODD_WORDS = ["--", "-", "--help", "--nonsense", "--json=1", "-n=1", "--days="]
VALUES = ["0", "7", "-1", "007", "٣", "1e3", "9" * 12, "text", "", " a b ", "a=b", "é\udcff"]
GROUPS = {name: verbs.subverbs(verbs.module(name)) for name in verbs.NAMES}
VERBS = {f"{name} {word}": verb for name, inner in GROUPS.items() for word, verb in inner.items()}
VERBS |= {name: verbs.find([name])[0] for name, inner in GROUPS.items() if not inner}


def command_lines(verb, dice):
    """Yield lines made of the verb's own flags and choices, with some mistakes among them."""
    declared = declarations.parameters(verb)

    def words(parameter):
        values = [dice.choice([*parameter.choices * 3, *VALUES]) for _ in range(parameter.values)]
        if not parameter.flags:
            return values
        flag = dice.choice(parameter.flags)
        forms = [[flag, *values], ["=".join([flag, *values])], [flag], [dice.choice(ODD_WORDS)]]
        return dice.choices(forms, weights=[6, 2, 1, 1])[0]

    for _ in range(300):
        chosen = [each for each in declared if each.required and dice.random() < 0.9]
        chosen += dice.choices(declared, k=dice.randint(0, 3)) if declared else []
        dice.shuffle(chosen)
        yield tuple(word for each in chosen for word in words(each))


@pytest.mark.parametrize("name", VERBS)
def test_a_line_that_the_fast_parser_accepts_means_the_same_to_typer(name):
    verb, seen = VERBS[name], []
    slow = typer.Typer(add_completion=False)
    slow.command()(app.for_typer(wraps(verb)(lambda **given: seen.append(given))))
    command = typer.main.get_command(slow)
    for line in sorted(set(command_lines(verb, random.Random(name)))):
        if (given := fast_parser.parse(verb, list(line))) is not None:
            call = inspect.signature(verb).bind(**given)
            call.apply_defaults()
            command(list(line), standalone_mode=False)
            assert seen[-1] == call.arguments, line
    # A list of words is always left to typer.
    assert bool(seen) != any(p.required and p.repeats for p in declarations.parameters(verb))


@pytest.mark.parametrize("text", ["--days is ignored", "- a list item"])
def test_a_sentence_that_begins_with_a_dash_is_text_where_typer_would_refuse_it(text):
    assert list(fast_parser.parse(VERBS["task"], [text]).values()) == [text]


@pytest.mark.parametrize("name", VERBS)
def test_help_names_every_option_and_no_python_type(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    words = name.split()
    app.build(words[0])([*words, "--help"], prog_name="agentctx", standalone_mode=False)
    shown = capsys.readouterr().out
    assert shown.startswith(f"Usage: agentctx {name} ")
    assert not re.search(r"<[\w|\[\]]+>|x>=|\[\[|\{[A-Z]+\}", shown)
    assert max(map(len, shown.splitlines())) <= 80
    for each in declarations.parameters(VERBS[name]):
        assert each.hidden or f"\n  {each.label}" in shown


@pytest.mark.parametrize("name", [name for name, inner in GROUPS.items() if inner])
def test_a_group_has_help(home, name):
    shown = home.cli(name, "--help").stdout
    assert shown.startswith(f"Usage: agentctx {name} ")
    if not hasattr(verbs.module(name), "DEFAULT"):
        assert [word for word in GROUPS[name] if f"\n  {word} " not in shown] == []
