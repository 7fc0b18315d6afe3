"""Quotes parts of files, and finds the parts that someone asks to add to a brief."""

import re

from agentctx.contextlayer import excerpts, worktree
from agentctx.contextlayer.analysis import Detail, analyse
from agentctx.contextlayer.excerpts import WEAK, Excerpt
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.confinement import Refused, confined, is_secret
from agentctx.core.errors import UsageError
from agentctx.core.text import fenced, shown
from agentctx.core.text_files import lines_of, text_of
from agentctx.reading import kinds, question


def quoted(excerpt: Excerpt, lines: list[str]) -> str:
    text = "\n".join(lines[excerpt.start - 1 : excerpt.end])
    ending = re.search(r"(?<=\.)\w{1,10}$", excerpt.path)
    return f"### {shown(str(excerpt))}\n{fenced(text, ending[0] if ending else '')}"


def requested(
    workspace: Workspace, paths: list[str], symbols: list[str], task: str
) -> dict[Excerpt, str]:
    """Return the excerpts that were asked for, each with its quoted text.

    Of each file, that is its lines if given as in a.py:10-20; or the named definitions; or all of
    it if it is short; or else the parts that fit the task.
    """
    quotes: dict[Excerpt, str] = {}
    absent = list(symbols)
    for path in paths:
        ranged = re.fullmatch(r"(.+):([1-9]\d{0,8})-(\d{1,9})", path)
        name = _located(workspace, ranged[1] if ranged else path)
        lines, detail = _loaded(workspace, name)
        if ranged:
            end = min(int(ranged[3]), len(lines))
            found = [Excerpt(name, max(1, min(int(ranged[2]), end)), end, "")]
        elif symbols:
            named = {
                s: [d for d in detail.definitions if f".{d.name}".endswith(f".{s}")]
                for s in symbols
            }
            found = [Excerpt(name, d.start, d.end, d.name) for each in named.values() for d in each]
            absent = [symbol for symbol in absent if not named[symbol]]
        else:
            found = _fitting(name, len(lines), detail, task, workspace.settings.task.max_lines)
        quotes |= {each: quoted(each, lines) for each in found}
    if absent:
        raise UsageError(
            f"{', '.join(absent)} is not defined in {', '.join(paths)}. Check the spelling, or "
            "name no symbol to get what fits the task."
        )
    return quotes


def _located(workspace: Workspace, path: str) -> str:
    real = confined(workspace.root, workspace.resolved(path))
    workspace.denials.refuse(workspace.resolved(path), real)
    name = real.relative_to(workspace.root).as_posix()
    if is_secret(name):
        raise Refused(f"{path} looks like a key or credentials file, so it stays out of briefs.")
    return name


def _loaded(workspace: Workspace, name: str) -> tuple[list[str], Detail]:
    if (data := worktree.read(workspace.root, name)) is None:
        raise UsageError(f"{name} is not a readable file of at most 2 MB. Check the path.")
    analysis = analyse(data, kinds.format_of(name) or "text")
    if analysis.flaw in ("binary", "minified"):
        raise UsageError(f"{name} is {analysis.flaw}, so it cannot be quoted. Name a source file.")
    return lines_of(text_of(data)), analysis.detail or Detail()


def _fitting(name: str, length: int, detail: Detail, task: str, room: int) -> list[Excerpt]:
    if length <= room:
        return [Excerpt(name, 1, max(1, length), "")]
    asked, chosen = question.parse(task), list[Excerpt]()
    ranked = excerpts.ranked(name, detail, asked, asked.terms, [])
    for each in ranked:
        is_new = not any(map(each.overlaps, chosen))
        if is_new and each.length <= room and each.score >= WEAK * ranked[0].score:
            chosen.append(each)
            room -= each.length
    return sorted(chosen) or [Excerpt(name, 1, room, "")]
