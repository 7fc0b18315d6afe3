import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.core.masking.commands import LONGEST, abridged
from agentctx.core.shell import classify


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("sed -n 1,80p f", [("/r/f", 1, 80)]),
        ("sed -n '5,9p;20,+3p' f", [("/r/f", 5, 9), ("/r/f", 20, 23)]),
        ("sed -n -e '7,$p' f", [("/r/f", 7, 0)]),
        ("cat 'a b.py' \"c.py\" 2>/dev/null", [("/r/a b.py", 0, 0), ("/r/c.py", 0, 0)]),
        ("head -n 30 ../f", [("/f", 1, 30)]),
        ("tail -5 f", [("/r/f", -5, 0)]),
        ("tail -n +10 f | head -5", [("/r/f", 10, 14)]),
        ("head -50 f | tail -10", [("/r/f", 41, 50)]),
        ("nl -ba f | sed -n '10,20p'", [("/r/f", 10, 20)]),
        ("awk 'NR>=3 && NR<=8' f", [("/r/f", 3, 8)]),
        ("cd src && cat f; echo done", [("/r/src/f", 0, 0)]),
        ("(cd src; cat f); cat g", [("/r/src/f", 0, 0), ("/r/g", 0, 0)]),
        ("bash -lc 'LC_ALL=C sudo /bin/cat < f'", [("/r/f", 0, 0)]),
        ("cat $FILE *.py", []),
    ],
)
def test_a_command_that_prints_files_reads_them(command, reads):
    effect = classify(command, "/r")
    assert effect.kind == "read"
    assert [(target.path, target.start, target.end) for target in effect.targets] == reads


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("pytest | tail", "shell"),
        ("pytest 2>&1 | tail -n 20", "shell"),
        ("git log | head -5", "shell"),
        ("echo 'cat f'", "shell"),
        ("git commit -m 'cat f; head g'", "shell"),
        ("cat f | python", "shell"),
        ("make > build.log", "shell"),
        ("tail -f", "shell"),
        ("# cat f", "shell"),
        ("grep -rn 'def ' src", "search"),
        ("cat f | grep x", "search"),
        ("git grep x | head", "search"),
        ("sed -n '/def/p' f", "search"),
    ],
)
def test_other_commands_touch_no_file(command, kind):
    assert classify(command, "/r")[:2] == (kind, ())


@pytest.mark.parametrize(
    "command",
    ["sed -i 's/a/b/' f", "cat > f <<'EOF'\ncat g\nEOF", "echo x >> f", "echo x | tee -a f"],
)
def test_writing_a_file_is_an_edit(command):
    effect = classify(abridged(command), "/r")
    assert (effect.kind, [(t.action, t.path) for t in effect.targets]) == (
        "edit",
        [("edit", "/r/f")],
    )


def test_a_read_beside_another_program_keeps_its_file():
    effect = classify("cat f && uv run pytest -x", "/r")
    assert (effect.kind, effect.name, effect.targets[0].path) == ("shell", "uv run pytest", "/r/f")


_PIECES = "cat sed head tail -n -i awk cd bash -c f 1,5p ' \" \\ | && ; ( ) $( ` < > << EOF \n # 9"


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*_PIECES.split(" "), " ", " ", " "]) | st.text(max_size=3)))
def test_any_text_can_be_masked_and_classified(pieces):
    for joint in ("", " "):
        command = abridged(joint.join(pieces))
        assert len(command) <= LONGEST + 1
        assert all(target.path for target in classify(command, "/r").targets)
