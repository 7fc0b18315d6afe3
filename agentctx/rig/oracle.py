"""Judges a trial by a command or an exact answer, on tests that the agent cannot have touched."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from agentctx.core import processes
from agentctx.core.processes import Ended
from agentctx.rig import pass_counts, protection, trees
from agentctx.rig.corpus import Task
from agentctx.rig.pass_counts import PassCounts
from agentctx.rig.staging import Stage

_ANSWER = re.compile(r"^(?:[^\w\n]|_)*(?:(?:my|the|final) +)*ANSWER[*_]*:(.*)$", re.I | re.M)
_DECORATION = r"""(?:\*\*|[\s`'"])"""


class Judgement(NamedTuple):
    passed: bool
    detail: str = ""
    restored: tuple[str, ...] = ()  # Protected files that had been changed, added or removed.
    ended: Ended | None = None  # The check, if it was run.
    counts: PassCounts | None = None


def judge(
    task: Task, stage: Stage, work: Path, reply: str, seconds: float, expected: PassCounts | None
) -> Judgement:
    """Return whether the trial passed. A task with an answer and a check needs both."""
    given = answer_in(reply)
    if task.answers and not any(is_answer(given, answer) for answer in task.answers):
        return Judgement(False, f"answered {given[:80]!r}")
    return checked(task, stage, work, seconds, expected) if task.command else Judgement(True)


def checked(
    task: Task,
    stage: Stage,
    work: Path,
    seconds: float,
    expected: PassCounts | None,
    solved: bool = False,
) -> Judgement:
    """Restore the protected files, lay the hidden tests over them, and run the check."""
    if work.is_symlink() or not work.is_dir():
        return Judgement(False, "the workspace is gone")
    protected = protection.Protection(task, stage.pristine(task, solved))
    try:
        restored = protected.restore(work)
    except OSError as error:
        return Judgement(False, f"the tests cannot be put back: {error.strerror}")
    for name, path in trees.files(overlay) if (overlay := stage.overlay(task)) else ():
        protection.put(path, work, name)
    env = processes.inherited() | {name: str(value) for name, value in (task.env or {}).items()}
    argv = [sys.executable if word == "{python}" else word for word in task.command]
    ended = processes.run(argv, work, env, seconds)
    counts = pass_counts.parse_counts(f"{ended.output}\n{ended.errors}")
    failure = pass_counts.shortfall(expected, counts) if ended.code == 0 else _failure(ended)
    return Judgement(not failure, failure, restored, ended, counts)


def answer_in(reply: str) -> str:
    """Return the reply's last answer, so that listing many guesses gains nothing."""
    return (_ANSWER.findall(reply) or reply.strip().split("\n"))[-1].strip()


def is_answer(given: str, answer: str) -> bool:
    """Return whether the two match. Case counts, as in code, but for a sentence's capital."""
    bare = answer.strip().removesuffix(".").strip("`'\"") or answer.strip()
    spellings = "|".join(map(re.escape, (bare, bare[0].upper() + bare[1:])))
    return bool(re.fullmatch(rf"{_DECORATION}*(?:{spellings})\.?{_DECORATION}*\.?", given))


def _failure(ended: Ended) -> str:
    if ended.code is None:
        return "the check timed out"
    # A test runner's last line is its summary.
    last = (ended.errors.strip() or ended.output.strip()).rpartition("\n")[2][-200:]
    return last or f"the check exited with {ended.code}"
