"""Checks git, our hooks in every enrolled checkout, and this repository's context."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from agentctx.contextlayer import enrolment, health, notes
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError
from agentctx.core.git import command
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository
from agentctx.core.projects import place
from agentctx.hooks import blocks, diagnosis, git_hooks, launcher
from agentctx.hooks.places import HOOKS, Places
from agentctx.operations.context import checkouts
from agentctx.operations.context.init import places
from agentctx.operations.doctor import programs
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings, explained
from agentctx.service import spec


def git(environment: Environment) -> Findings:
    if version := _git_version():
        yield Finding("ok", f"{version}.")
    else:
        found = "git cannot be run. Reports work without it; contexts and hooks do not."
        needed = enrolment.repositories(environment.folders)
        yield Finding("fail" if needed else "warn", found, "Install git, on the PATH.")


def _git_version() -> str:
    try:
        return os.fsdecode(command.run(Path("/"), "--version")).strip()
    except (AgentctxError, OSError):
        return ""


def hooks(environment: Environment) -> Findings:
    clones = {each.common: each for each in enrolment.repositories(environment.folders)}
    here = repository_at(Path(place(environment.caller.cwd, environment.home).checkout))
    if here and os.path.lexists(here.common / "agentctx/hook"):  # Moved since, perhaps.
        clones.setdefault(here.common, here)
    if not clones:
        raise Blocked("No repository is enrolled. `agentctx init` enrols one.")
    if not _git_version():
        raise Blocked("git must be installed first.")
    for clone in clones.values():
        try:
            yield from _clone(environment, clone)
        except (AgentctxError, OSError) as error:
            remedy = "Run `git status` there, and do as it says."
            yield Finding("fail", str(error), remedy, subject=str(clone.root))


def _clone(environment: Environment, clone: Repository) -> Findings:
    main, subject = places(clone), str(clone.root)
    if not os.path.lexists(script := launcher.path(main)):
        found = "It has no hooks of ours, so only a daemon keeps its context fresh."
        yield Finding("warn", found, _install_again(main), subject=subject)
        return
    trouble = programs.trouble(launcher.program(main), environment.home)
    if not blocks.is_runnable(script):
        trouble = Finding("fail", "It is not executable.")
    if trouble:
        repair = partial(_repoint, main, environment.home) if trouble.status == "fail" else None
        found = f"The hooks call {script}. {trouble.found}"
        yield Finding(trouble.status, found, _install_again(main), repair, subject)
    seen = set()
    # A relative core.hooksPath and a hook manager's files belong to one worktree.
    for root in dict.fromkeys([clone.root, *clone.worktrees()]):
        if (root / ".git").exists():
            where = places(Repository(root))
            faults = _checkout(environment, where)
            if (key := (where.hooks, *(each.found for each in faults))) not in seen:
                seen.add(key)
                sound = [] if trouble else [Finding("ok", f"git will run all {len(HOOKS)}.")]
                yield from (each._replace(subject=str(root)) for each in faults or sound)


def _checkout(environment: Environment, where: Places) -> list[Finding]:
    if obstacle := git_hooks.folder_obstacle(where):
        found, _, remedy = obstacle.partition(". ")
        return [Finding("fail", f"{found}.", f"{remedy} {_install_again(where)}")]
    findings, missing = [], defaultdict(list)
    for hook in HOOKS:
        if (fault := diagnosis.fault(where, hook)) and fault.remedy:
            found = f"{hook} {'will' if fault.certain else 'may'} not reach us: {fault.why}."
            repair = partial(_mend, fault.mend, hook, where) if fault.mend else None
            findings.append(
                Finding("fail" if fault.certain else "warn", found, fault.remedy, repair)
            )
        elif fault:
            missing[fault.why].append(hook)
    # Any other folder may be tracked, or shared by all of the user's repositories.
    private = where.hooks.resolve().is_relative_to(where.common.resolve())
    for why, names in missing.items():
        repair = partial(_install, where, environment.home) if private else None
        found = f"{', '.join(names)} will not reach us: {why}."
        findings.append(Finding("fail", found, _install_again(where), repair))
    if git_hooks.runs_cram(where):
        found = "cram-ai's hook rewrites the same files."
        findings.append(Finding("warn", found, "Run `cram hook uninstall` there."))
    return findings


def _install_again(where: Places) -> str:
    return f"Run `agentctx hook install --repo {shlex.quote(str(where.root))}`."


def _repoint(where: Places, home: str) -> str:
    launcher.write(where, launcher.script(spec.launcher(home)), dry_run=False)
    return f"Rewrote {launcher.path(where)}."


def _mend(mend: Callable[[], object], hook: str, where: Places) -> str:
    mend()
    return f"Mended {hook} in {where.hooks}."


def _install(where: Places, home: str) -> str:
    changes = git_hooks.install(where, spec.launcher(home))
    if refusals := [each.note for each in changes if each.action == "skipped"]:
        raise AgentctxError(refusals[0])
    return f"Installed our hooks in {where.hooks} again, beside any others."


def context(environment: Environment) -> Findings:
    workspace = Workspace(
        environment.caller.cwd, environment.caller, environment.settings, environment.folders
    )
    if not workspace.is_initialised:
        raise Blocked(f"There is no {workspace.folder}/ here. `agentctx init` makes one.")
    if workspace.repository and not _git_version():
        raise Blocked("git must be installed first.")
    try:
        problems = health.check(workspace, checkouts.head(workspace), thorough=False)["problems"]
    except AgentctxError as error:
        yield explained("fail", str(error))
        return
    problems += workspace.warnings
    for name in (workspace.own(kind.file) for kind in notes.KINDS):
        if workspace.data(name) is None:
            problems.append(f"{name} is missing. Run `agentctx init`.")
    if workspace.repository and not enrolment.is_enrolled(workspace):
        problems.append("This clone is not enrolled, so nothing syncs it. Run `agentctx init`.")
    sound = Finding("ok", f"{workspace.folder}/ is complete, fresh and within its budgets.")
    yield from [explained("warn", each) for each in problems] or [sound]
