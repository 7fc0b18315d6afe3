"""Checks that a task can tell a good run from a bad one."""

import re
from typing import NamedTuple

from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.core.processes import Ended
from agentctx.core.text_files import text_of
from agentctx.rig import oracle, trees
from agentctx.rig.corpus import Task
from agentctx.rig.pass_counts import PassCounts
from agentctx.rig.protection import Protection
from agentctx.rig.staging import Stage

_NOT_FOUND = 127  # A shell's exit code.


class Start(NamedTuple):
    """How a task stands before any agent has worked on it."""

    fault: str = ""  # Why it is refused, if it is.
    failure: str = ""  # What its check says.
    expected: PassCounts | None = None  # What a pass has to reach.
    protected: tuple[str, ...] = ()


def start(task: Task, stage: Stage, seconds: float) -> Start:
    if not (task.command or task.answers):
        return Start("it has neither a check nor an answer, so anything would pass")
    try:
        pristine = stage.pristine(task)
        stage.overlay(task)
        if not task.command:
            return Start()
        before, protection = _checked(task, stage, seconds), Protection(task, pristine)
        if before.passed and not task.answers:
            return Start("its check passes before the agent starts")
        if before.ended and (why := _why_unsolvable(before.ended, before.detail, protection)):
            return Start(why)
        expected = before.counts
        if expected and expected.partial and (task.edits or task.solution):
            after = _checked(task, stage, seconds, solved=True)
            expected = after.counts if after.passed else expected
    except AgentctxError as error:
        return Start(str(error).rstrip("."))
    return Start("", before.detail, expected, tuple(protection.files()))


def proof(task: Task, stage: Stage, seconds: float) -> tuple[bool | None, str]:
    """Return whether the task can be solved, and why. None if the corpus does not say how."""
    if (begun := start(task, stage, seconds)).fault:
        return False, begun.fault
    try:
        if task.answers:
            return _is_in_the_source(task, stage)
        if not (task.edits or task.solution):
            return None, "its check fails at first; it has no `edits` or `solution` to try"
        after = _checked(task, stage, seconds, begun.expected, solved=True)
    except AgentctxError as error:
        return False, str(error)
    if after.passed:
        return True, "its check fails with the bug and passes without"
    return False, f"its check also fails without the bug: {after.detail}"


def _why_unsolvable(ended: Ended, last: str, protection: Protection) -> str:
    """Return why nothing that an agent may do would make the check pass, if that is so."""
    if ended.code is None:
        return "its check times out; see --check-timeout"
    module = re.search(r"^\S.*?python[\d.]*: No module named ([\w.]+)$", ended.errors, re.M)
    if module and protection.covers(f"{module[1].replace('.', '/')}.py"):
        return f"its check needs the module {module[1]}, which is not installed"
    if ended.code == _NOT_FOUND and re.search(r": [\w.+-]+: (?:command )?not found", last):
        return f"its check needs a program that is not installed ({last})"
    for name in sorted(filter(protection.covers, protection.scripts - set(protection.files()))):
        script = re.escape(name)
        absent = rf"{script}'?: (?:\[Errno 2\] )?(?:No such file|not found)|find module .*{script}'"
        if re.search(absent, ended.errors):
            return (
                f"its check runs {name}, which is not there; "
                "if it is to be written, list it in `editable`"
            )
    return ""


def _checked(
    task: Task,
    stage: Stage,
    seconds: float,
    expected: PassCounts | None = None,
    solved: bool = False,
) -> oracle.Judgement:
    work = stage.scratch / "validation"
    try:
        stage.workspace(task, work, solved)
        return oracle.checked(task, stage, work, seconds, expected, solved)
    finally:
        trees.remove(work)


def _is_in_the_source(task: Task, stage: Stage) -> tuple[bool, str]:
    root, answer = stage.pristine(task), task.answers[0]
    if evidence := task.evidence:
        file = confined(root, evidence.path)
        holds = file.is_file() and evidence.text in text_of(file.read_bytes())
        found = evidence.path if holds and answer in evidence.text else ""
    else:
        texts = ((name, path.read_bytes()) for name, path in trees.files(root) if path.is_file())
        found = next((name for name, data in texts if answer.encode() in data), "")
    return bool(found), f"its answer is in {found}" if found else "its answer is not in the source"
