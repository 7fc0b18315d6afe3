from functools import wraps

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.cli import app, fast_parser, verbs

FLAGS = "--json --all --days --by --repo --session --layer --compare --report --cap-result --tools"
FLAGS += " --drop-mcp --cache-ttl --yes -y -n --lines --dry-run --help --days=7 --json=1 -n=1 --"
FLAGS += " text approve --target"
VALUES = ["0", "7", "-1", "٣", "1e3", "day", "all", "1h", "cache", "", "-", " a b ", "é\udcff"]
LINES = st.lists(
    st.tuples(st.sampled_from(FLAGS.split()), st.lists(st.sampled_from(VALUES), max_size=1)),
    max_size=2,
)


@pytest.mark.parametrize(
    "name", ["audit", "usage", "whatif", "forget", "mcp", "daemon logs", "task", "decisions"]
)
def test_a_line_that_the_quick_parser_accepts_means_the_same_to_typer(name):
    verb, seen = verbs.find(name.split())[0], []
    slow = typer.Typer(add_completion=False)
    slow.command()(app.for_typer(wraps(verb)(lambda **given: seen.append(given))))
    command = typer.main.get_command(slow)
    command([], standalone_mode=False)
    defaults = seen.pop()

    @settings(max_examples=400)
    @given(LINES)
    def agree(line):
        args = [word for flag, values in line for word in (flag, *values)]
        if given := fast_parser.parse(verb, args):
            command(args, standalone_mode=False)
            assert seen[-1] == defaults | given

    agree()
    assert seen


@pytest.mark.parametrize("name", [*verbs.NAMES, "daemon install", ""])
def test_every_verb_has_help(home, name):
    assert "Usage: agentctx" in home.cli(*name.split(), "--help").stdout
