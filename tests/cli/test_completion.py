import os
import pty
import select
import shutil
from pathlib import Path

import pytest

from agentctx.cli import suggestions
from tests.support.home import PROGRAM, until


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("dec", "words decide decisions"),
        ("daemon st", "words start stop status"),
        ("daemon logs --l", "words --lines"),
        ("daemon run --u", "words"),
        ("export --format ", "words csv jsonl parquet"),
        ("export --format=j", "words jsonl"),
        ("export --out ", "files"),
        ("export --out a --demo --rei", "words --reingest"),
        ("usage --repo ", "folders"),
        ("usage --since ", "words"),
        ("audit --compare a ", "files"),
        ("read --query x ", "files"),
        ("add a b ", "files"),
        ("connect c", "words claude codex cursor copilot cline"),
        ("rig --runner b", "words builtin"),
        ("rig ./", "files"),
        ("config timez", "words timezone"),
        ("config unset alerts.loop.f", "words alerts.loop.failures"),
        ("nonsense ", "words"),
    ],
)
def test_what_is_offered(capsys, line, expected):
    suggestions.answer(line.split(" "))
    offered = [each.split("\t")[0] for each in capsys.readouterr().out.splitlines()]
    assert offered == expected.split()


TYPED = {
    "expo\t": "export",
    "daemon unin\t": "daemon|uninstall",
    "export --form\tpar\t": "export|--format|parquet",
    "export --format=js\t": "export|--format=jsonl",
    "read my\t": "read|my notes.txt",
    "export --out=my\t": "export|--out=my notes.txt",
    "read 'a b' --que\t": "read|a b|--query",
    "usage --repo pro\tx": "usage|--repo|project/x",
    "config set timez\t": "config|set|timezone",
}


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_tab_completes_in_a_real_shell_once_installed(home, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    home.write("my notes.txt", "")
    home.write("project/a", "")
    home.write("prose.txt", "")
    # It stops fish from reading every manual page at its first start.
    (home.path / ".local/share/fish/generated_completions").mkdir(parents=True)
    # Completion reaches the real program. A line that is entered is only written down.
    home.write(
        "bin/agentctx",
        f'#!/bin/sh\ncase $1 in __complete|completion) exec "{PROGRAM}" "$@";; esac\n'
        'IFS="|"; echo "$*" >> "$HOME/entered"\n',
    ).chmod(0o755)
    for _ in range(2):
        said = home.cli("--install-completion", env={"SHELL": program}).stdout
    assert Path(said.split(" from ")[1].split(":\n")[0]).read_text().count("\n") == 1

    ours, theirs = pty.openpty()
    env = {"PATH": f"{home.path}/bin:/usr/bin:/bin", "TERM": "xterm"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    home.spawn(
        "-i", program=[program], env=env, preexec_fn=lambda: os.login_tty(os.dup(0)), **streams
    )
    entered = home.write("entered", "")

    def lines():
        while select.select([ours], [], [], 0)[0]:
            os.read(ours, 65536)
        return entered.read_text().splitlines()

    for count, (typed, expected) in enumerate(TYPED.items()):
        os.write(ours, f"agentctx {typed}\n".encode())
        assert until(lambda count=count: lines()[count:]) == [expected]
    os.close(ours), os.close(theirs)
