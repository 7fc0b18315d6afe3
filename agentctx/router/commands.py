"""Which of a session's shell commands work, and which were left failing."""

import re
from collections import Counter
from typing import NamedTuple

from agentctx.core import shell
from agentctx.core.conversation import Entry
from agentctx.core.shell_syntax import Simple, pipelines

WIDTH = 200

# Commands that only look around. Neither their success nor their failure is news.
_READ_ONLY = re.compile(
    r"(?:[()\[]+|cd|pushd|ls|cat|nl|head|tail|sed|awk|grep|rg|find|fd|tree|wc|echo|printf|pwd|sleep"
    r"|which|type|true|test|for|set|export|source|date|ps|pgrep|lsof|ss|stat|file|du|diff|jq|sort"
    r"|git (?:status|diff|log|show|branch|blame|grep|ls-\w+|rev-\w+|remote|check-ignore|merge-base)"
    r"|\S+(?: \S+)? (?:show|list|view|ready|help|--help|--version))(?: |$)"
)
# Steps that are taken once. Their failure is news, but nobody needs to repeat their success.
_ONE_OFF = re.compile(
    r"(?:git|rm|rmdir|mv|cp|mkdir|touch|chmod|ln|kill|pkill|\S+ -[ce]|\S+ -"
    r"|\S+(?: \S+)? (?:create|close|update|edit|comment|add|remove|delete|merge))(?: |$)"
)
_CHECK = re.compile(
    r"test|spec\b|lint|check(?!out)|build|compile"
    r"|\b(?:vet|mypy|ruff|tsc|clippy|credo|make|tox|jest)\b"
)
# A pipe hides the exit code, so the output has to tell.
_FAILED = re.compile(
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?FAIL|^\*\* \(|^Traceback \("
    r"|^(?:error(?:\[\w+\])?|fatal|panic): |^npm ERR!|^make.{0,6}: \*\*\*|: command not found"
    r"|^ +1\) (?:test|doctest) |: error TS\d|^== Compilation error"
    r"|ERROR task failed|^task: Failed to run|^\d+ issues?:$|(?:^|\] )\S+\.go:\d+:\d+: ",
    re.M,
)
_NO_VERDICT = re.compile(
    r"running in (?:the )?background|Process running with session|manually backgrounded"
    r"|user doesn't want to|rejected by (?:the )?user|aborted by user|interrupted by user"
    r"|Sibling tool call errored|Cancelled: parallel|Permission (?:to use|for this)"
    r"|requires? approval",
    re.I,
)
_ERROR = re.compile(
    r"error|exception|\bfail|fatal|panic|denied|not found|no such|cannot|can't|could not|refused"
    r"|timed out|rejected|undefined|^E  |^\*\* \(|^\d+\) |^(?:left|right|expected|got)\b"
    r"|\.[a-z]{1,4}:\d+:(?:\d+:)? ",
    re.I,
)
_FINDING = re.compile(r"\.[a-z]{1,4}:\d+:(?:\d+:)? |\bFAIL|panic: |\wError: |^E  ")
_FRAMING = re.compile(
    r"Exit code|Process exited|Chunk ID|Wall time|Original token|Output:|hint:|\W*$"
)
_COMMIT = re.compile(r"^\[(\S+)(?: [^\]\n]{1,20})? ([0-9a-f]{7,40})\] (.{1,120})", re.M)

_Tree = dict[str | None, "_Tree"]


class Run(NamedTuple):
    command: str
    cwd: str
    words: tuple[str, ...]  # Of the step that matters, without filters and redirections.
    name: str
    failed: bool
    output: str
    place: int  # Among the entries.
    checks: tuple[frozenset[str], ...]  # The operands of each step that tests, lints or builds.

    @property
    def is_check(self) -> bool:
        return bool(self.checks)


def is_check(command: str) -> bool:
    """Return whether the command tests, lints or builds."""
    return bool(_CHECK.search(shell.classify(command, "").name))


def has_no_verdict(output: str) -> bool:
    """Return whether a call was refused, was interrupted or is still running."""
    return bool(_NO_VERDICT.search(output[:400]))


def runs(entries: list[Entry]) -> list[Run]:
    found = []
    for place, entry in enumerate(entries):
        call = entry.call
        if not call or call.kind not in ("shell", "poll") or has_no_verdict(entry.text):
            continue
        parsed = pipelines(call.command)
        steps = [each[0] for each in parsed if not _READ_ONLY.match(_command_line(each[0]))]
        if not steps:
            continue
        hidden = len(parsed[-1]) > 1 or parsed[-1][0] != steps[-1] or ";" in call.command
        hidden = hidden and not _ONE_OFF.match(_command_line(steps[-1]))
        failed = entry.failed or (hidden and bool(_FAILED.search(entry.text)))
        words = tuple(word for step in steps for word in (step.program, *step.args))
        names = [shell.classify(_command_line(step), "").name for step in steps]
        checks = tuple(_operands(s) for s, n in zip(steps, names, strict=True) if _CHECK.search(n))
        name = " && ".join(names)
        found.append(Run(call.command, call.cwd, words, name, failed, entry.text, place, checks))
    return found


def working(all_runs: list[Run]) -> list[Run]:
    """Return commands whose latest run succeeded: checks first, and at most two forms of each."""
    latest = {run.words: run for run in all_runs}
    usable = [
        run
        for run in latest.values()
        if not run.failed and not any(map(_ONE_OFF.match, _steps(run)))
        if "<<" not in run.command and "\n" not in run.command and len(run.command) <= WIDTH
    ]
    seen: Counter[str] = Counter()
    ranked = []
    for run in sorted(usable, key=lambda run: (len(_names(run)), -run.place)):
        forms = min(seen[name] for name in _names(run))
        if forms < (2 if run.is_check and len(_names(run)) == 1 else 1):
            seen.update(_names(run))
            ranked.append((forms, not run.is_check, run))
    return [run for *_, run in sorted(ranked, key=lambda row: row[:2])]


def commits(all_runs: list[Run]) -> list[tuple[str, str, str]]:
    """Return the branch, hash and subject of each commit that was made, the latest first."""
    made = [run for run in all_runs if "git commit" in run.name]
    return [each for run in made for each in _COMMIT.findall(run.output)][::-1]


def failing(all_runs: list[Run]) -> list[Run]:
    """Return the failed runs that no later run settled, the latest first."""
    later, found = _LaterRuns(), []
    for run in reversed(all_runs):
        if run.failed and not later.settles(run):
            found.append(run)
        later.add(run)
    return found


def error_lines(output: str, most: int) -> list[str]:
    """Return the first and last lines that look like errors, or else the output's end."""
    stripped = dict.fromkeys(line.strip() for line in output.splitlines())
    lines = [line for line in stripped if not _FRAMING.match(line)]
    errors = [line for line in lines if _ERROR.search(line[:WIDTH])] or lines[-3:]
    # A linter quotes source, which is full of words such as "error".
    if len(errors) > most and (findings := list(filter(_FINDING.search, errors[:-1]))):
        errors = [*findings, errors[-1]]
    if len(errors) > most:
        errors[most - 2 : -2] = [f"[… {len(errors) - most:,} more]"]
    return [line if len(line) <= WIDTH else line[:WIDTH] + "…" for line in errors]


class _LaterRuns:
    """The runs after some point, indexed so that a failure is not compared with each of them."""

    def __init__(self) -> None:
        self._words: set[tuple[str, ...]] = set()
        self._names: set[str] = set()
        self._passed: _Tree = {}  # Each check's sorted operands are a path, which None ends.

    def add(self, run: Run) -> None:
        self._words.add(run.words)
        self._names |= _names(run)
        for operands in () if run.failed else run.checks:
            node = self._passed
            for operand in (*sorted(operands), None):
                node = node.setdefault(operand, {})

    def settles(self, run: Run) -> bool:
        """Return whether a later run supersedes this one.

        A check is superseded by one at least as wide. Anything else is, by the next try at it.
        """
        if run.words in self._words:
            return True
        if not run.is_check:
            return bool(self._names & (_names(run) - {"git add"} or {"git add", "git commit"}))
        return all(map(self._has_passed, run.checks))

    def _has_passed(self, operands: frozenset[str]) -> bool:
        nodes = [self._passed]
        while nodes:
            if None in (node := nodes.pop()):
                return True
            nodes += (node[operand] for operand in operands if operand in node)
        return False


def _names(run: Run) -> set[str]:
    return set(run.name.split(" && "))


def _operands(step: Simple) -> frozenset[str]:
    """Return the words that narrow a check. Go's `./...` is everything, and so narrows nothing."""
    words = (word for word in step.args if not word.startswith("-") and word != "./...")
    return frozenset([step.program, *(word.removesuffix("...").rstrip("/") for word in words)])


def _steps(run: Run) -> list[str]:
    lines = (_command_line(pipeline[0]) for pipeline in pipelines(run.command))
    return [each for each in lines if not _READ_ONLY.match(each)]


def _command_line(step: Simple) -> str:
    args = step.args[2:] if step.program == "git" and step.args[:1] == ["-C"] else step.args
    return " ".join([step.program, *args])
