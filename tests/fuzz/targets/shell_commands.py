"""Any command is classified and masked, in time that grows no faster than its length.

Each input is also tried many times over, so that libFuzzer's time limit catches a slow pattern.
"""

import shlex

from agentctx.audit.learning import command_diff, runs
from agentctx.core import shell
from agentctx.core.masking import commands, masked
from agentctx.core.shell_syntax import pipelines

LONG = 100_000  # Characters. Only masking sees as many: all else gets what it leaves.
CWD = "/work/kettle"


def seeds():
    return [
        b"cd src && sed -n '10,+5p;40,$p' a.py | head -n 3; nl -ba b.py | tail -n +4",
        b"awk 'NR>=2 && NR<=9' \"a b.py\" 2>&1 | tee -a log; (cd ..; tail -c 900 <c.py)",
        b"cat > a.py <<'EOF'\nx = $(y)\nEOF\nperl -pi -e s/a/b/ a.py # done",
        b'bash -lc "timeout 9 env A=1 uv run python -m pytest -k `id` $(ls (a))"',
        b"curl -u ann:pw -H 'Authorization: Bearer x' https://a:b@c/?token=d; mysql -pabc",
        b"echo 'x' | docker login --password-stdin -p y; printf a >b -----BEGIN A KEY----- z",
    ]


def check(data):
    text = data.decode(errors="replace")
    for command in (
        text,
        commands.abridged(text),
        commands.abridged(text * (LONG // (len(text) or 1))),
    ):
        effect = shell.classify(command, CWD)
        assert effect.kind in ("shell", "edit", "read", "search")
        assert effect.kind != "search" or not effect.targets
        for target in effect.targets:
            assert target.path and shell.locate(target.path, CWD)
            assert -(2**63) < target.start < 2**63 and 0 <= target.end < 2**63
        for run in line.runs if (line := runs.parse(command, CWD, CWD)) else ():
            assert command_diff.difference(run, run, CWD) is None
        assert command is text or len(command) <= commands.LONGEST + 1

    assert masked(text * (LONG // (len(text) or 1))) or not text

    # Whatever is quoted is one word, and does nothing.
    ((quoted,),) = pipelines(f"make {shlex.quote(text)}")
    assert (quoted.program, quoted.args, quoted.stdout) == ("make", [text], "")
    assert "hunter2" not in commands.abridged(f"API_TOKEN=hunter2 {text.replace('hunter2', '')}")
