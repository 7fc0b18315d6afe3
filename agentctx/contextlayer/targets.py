"""Delivers a brief through the files that agents read when they start."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from agentctx.connect.denials import Denials
from agentctx.contextlayer import blocks, withholding
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.agents import INSTRUCTIONS
from agentctx.core.confinement import Refused, confined
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.git import ignoring
from agentctx.core.settings import Output
from agentctx.core.text_files import edited

# A clone's config.toml chooses custom files, and must not choose a script or a setting.
_INSTRUCTIONS = re.compile(
    r".+\.(?:md|mdc|markdown)|\.\w*(?:rules|hints)|[\w.-]*(?:rules|instructions|prompt|context)\.txt",
    re.I,
)
_FRONT_MATTER = {
    name: each.front_matter for name, each in INSTRUCTIONS.items() if each.front_matter
}
_IGNORED = "<!-- git ignores this file. To share it, write outside this block and `git add -f`. -->"
_OTHER_INDICATORS = {name: each.signs[-1] for name, each in INSTRUCTIONS.items()}


def chosen(workspace: Workspace, wanted: str) -> list[str]:
    """Return the targets in a list with commas, one for each file.

    Every file is checked before any is written.
    """
    names = []
    for name in filter(None, map(str.strip, wanted.split(","))):
        if name == "all":
            names += _detected(workspace)
        elif name in workspace.targets:
            names.append(name)
        else:
            known = ", ".join(workspace.targets)
            raise UsageError(f"There is no target called {name}. Use one of {known}, or all.")
    by_file: dict[str, str] = {}
    for name in (_stand_in(workspace, name) or name for name in names):
        file = _file(workspace, name)
        edited(file, workspace.data(file) or b"", partial(_with_block, name, file, ""))
        by_file.setdefault(file, name)
    return list(by_file.values())


def deliver(workspace: Workspace, name: str, brief: str) -> str:
    """Write the brief into a target, and return the file. An empty brief leaves only the rules.

    The brief is masked, as the file is tracked or may come to be.
    """
    from agentctx.core.masking import masked  # A sync has no time to compile its patterns.

    brief = withholding.for_agent(Denials(name, workspace.caller, workspace.root), brief)
    file = _file(workspace, name)
    is_ours = _is_only_ours(workspace, name, file) and not workspace.tracks(file)
    parts = [_IGNORED if is_ours else "", masked(brief), _rules(workspace.settings.output)]
    body = "\n\n".join(filter(None, parts))
    with ignoring.excluding([workspace.path(file)] if is_ours else []):
        workspace.edit(file, partial(_with_block, name, file, body))
    if not is_ours:
        ignoring.include(workspace.path(file))
    return file


def withdraw(workspace: Workspace, name: str) -> list[str]:
    """Take an ended task out of a target that still has it. Return the changed files."""
    if name not in workspace.targets:
        return []
    file = _file(workspace, name)
    body, rules = blocks.inside(workspace.text(file), file), _rules(workspace.settings.output)
    has_task = body is not None and body.removeprefix(_IGNORED).strip() != rules
    return [deliver(workspace, name, "")] if has_task else []


def withdraw_after_commit(workspace: Workspace, name: str) -> list[str]:
    """Like `withdraw`, but restore a tracked file whose only change is ours."""
    if name in workspace.targets and workspace.tracks(file := _file(workspace, name)):
        staged, now = workspace.as_staged(file), workspace.data(file)
        if now == staged:
            return []
        body = blocks.inside(workspace.text(file), file) or ""
        if now == edited(file, staged, partial(_with_block, name, file, body)):
            workspace.put(file, staged)
            return [file]
    return withdraw(workspace, name)


def exclude(workspace: Workspace) -> None:
    """Have git ignore each file that we made, for as long as nobody else has written in it."""
    for name in workspace.targets:
        with suppress(AgentctxError):
            if not workspace.data(workspace.targets[name].file):
                continue
            file = _file(workspace, name)
            if _is_only_ours(workspace, name, file) and not workspace.tracks(file):
                ignoring.exclude([workspace.path(file)])
            else:
                ignoring.include(workspace.path(file))


def _is_only_ours(workspace: Workspace, name: str, file: str) -> bool:
    rest = blocks.outside(workspace.text(file), file, blocks.MARKDOWN)
    return rest in ("", _FRONT_MATTER.get(name, "").strip())


def _with_block(name: str, file: str, body: str, text: str, newline: str) -> str:
    text = text or _FRONT_MATTER.get(name, "")
    return blocks.with_block(text, newline, file, body, old=blocks.CRAM)


def _exists(workspace: Workspace, name: str) -> bool:
    try:
        return bool(name) and confined(workspace.root, name).exists()
    except (Refused, OSError):
        return False


def _stand_in(workspace: Workspace, name: str) -> str:
    """Return the target that the agent reads for want of its own, which a new file would hide."""
    own = None if name in workspace.settings.targets else INSTRUCTIONS[name]
    if not (own and own.stand_in) or _exists(workspace, own.file):
        return ""
    return own.stand_in if _exists(workspace, INSTRUCTIONS[own.stand_in].file) else ""


def _detected(workspace: Workspace) -> list[str]:
    exists = partial(_exists, workspace)
    found = [
        name
        for name, target in workspace.targets.items()
        if any(map(exists, (target.indicator, target.file, _OTHER_INDICATORS.get(name, ""))))
    ]
    if not found:
        raise AgentctxError(
            "No agent's files are in this repository. Name one, as in --target codex."
        )
    return found


def _file(workspace: Workspace, name: str) -> str:
    file = workspace.targets[name].file
    if file.startswith("~"):  # It would make a folder of that name, which is risky to delete.
        raise Refused(f"The target {name} names {file}. Give it a file within the repository.")
    path = workspace.path(file)
    if not (_INSTRUCTIONS.fullmatch(path.name) and _INSTRUCTIONS.fullmatch(Path(file).name)):
        raise Refused(f"The target {name} names {file}. Give it a Markdown or a rules file.")
    if path.is_relative_to(workspace.path(workspace.folder)):
        raise Refused(
            f"The target {name} names {file}. Give it a file outside {workspace.folder}/."
        )
    return file


def _rules(output: Output) -> str:
    cap, file = output.byte_cap, output.temp_file or "/tmp/agent-output.txt"
    return "\n".join(
        [
            "## Command output",
            "Output stays in the context and is paid for on every later turn, so keep it short.",
            f"- Cap output of unknown size: `COMMAND 2>&1 | head -c {cap}`",
            f"- Where the exit status or the end matters, as with tests: "
            f"`COMMAND > {file} 2>&1; echo $?; tail -c {cap} {file}`",
            f"- Limit listings, logs and searches with `| head -n {output.line_cap}`, and read "
            "long files by line range.",
        ]
    )
