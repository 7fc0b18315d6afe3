"""Whether the context can be relied on: its staleness, and each file's size against its budget."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypedDict

from agentctx.api.context import FileSize, Staleness
from agentctx.contextlayer import blocks, enrolment, ignores, notes, staleness, tasks
from agentctx.contextlayer.workspace import ARCHITECTURE, SYMBOLS, Workspace
from agentctx.core import tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import plural

NEAR = 0.8
SURELY_WITHIN = 0.8  # An estimate below this share of the budget needs no exact count to warn by.

_estimate = lru_cache(8)(tokens.estimate)  # Every brief asks about the same three texts.


class Checked(TypedDict):
    staleness: Staleness
    budgets: list[FileSize]
    problems: list[str]


def check(
    workspace: Workspace, head: str, thorough: bool = True, for_brief: bool = False
) -> Checked:
    """Check the context. Unless `thorough`, only files that may be over budget are counted.

    A brief does not hear of a committed map's age: its agent is served the fresh map, and a `sync`
    would leave a change in the user's tree.
    """
    name = workspace.own(ARCHITECTURE)
    committed = workspace.tracks(name)
    # git brings no generated files, so a clone that was never set up has none to be behind.
    is_kept = committed or workspace.data(name) is not None or enrolment.is_enrolled(workspace)
    if not is_kept or (committed and for_brief):
        stale = staleness.FRESH
    else:
        stale = staleness.measure(workspace, name, head)
    sizes = list(_sizes(workspace, thorough))
    subject = "The committed map" if committed else "The context"
    problems, behind = [], stale["commits"]
    if behind is None:
        problems.append(f"{name} is missing. Run `agentctx sync`.")
    elif stale["band"] in ("stale", "critical"):
        problems.append(
            f"{subject} is {stale['band']} ({stale['score']}/10), "
            f"{plural(behind, 'structural commit')} behind. Run `agentctx sync`."
        )
    elif behind and workspace.require_repository().is_shallow():
        problems.append(
            f"{subject} is behind, and a shallow clone cannot tell how far. Run `agentctx sync`, "
            "or `git fetch --unshallow`."
        )
    problems += _damage(workspace)
    if not for_brief and (accident := ignores.committed_by_accident(workspace)):
        problems.append(accident)
    problems += [
        f"{each['file']} is over its budget: {'about ' if each['basis'] == 'estimate' else ''}"
        f"{each['tokens']:,} of {each['budget']:,} tokens. Shorten it, or raise the budget."
        for each in sizes
        if each["state"] == "over" and each["file"] != tasks.CURRENT
    ]
    return {"staleness": stale, "budgets": sizes, "problems": problems}


def is_conflicted(text: str) -> bool:
    return "\n<<<<<<< " in f"\n{text}" and "\n>>>>>>> " in text


def _damage(workspace: Workspace) -> list[str]:
    names = [workspace.own(f) for f in (ARCHITECTURE, *(kind.file for kind in notes.KINDS))]
    found = [
        f"{n} has a merge conflict. Resolve it." for n in names if is_conflicted(workspace.text(n))
    ]
    try:
        blocks.inside(workspace.text(names[0]), names[0])
    except AgentctxError as error:
        found.append(str(error))
    return found


def _sizes(workspace: Workspace, thorough: bool) -> Iterator[FileSize]:
    limits = workspace.settings.budgets
    budgets: dict[str, int | None] = {
        ARCHITECTURE: limits.architecture,
        notes.DECISIONS.file: limits.decisions,
        notes.GOTCHAS.file: limits.gotchas,
    }
    budgets |= {tasks.CURRENT: limits.task, SYMBOLS: None} if thorough else {}
    in_force = {kind.file: notes.in_force(workspace, kind) for kind in notes.KINDS}
    texts = {f: in_force[f] if f in in_force else workspace.text(workspace.own(f)) for f in budgets}
    if not thorough:
        texts = {f: t for f, t in texts.items() if _estimate(t) > SURELY_WITHIN * (budgets[f] or 0)}
    counts = workspace.tokenizer.count(list(texts.values()))
    for file, (used, basis) in zip(texts, counts, strict=True):
        budget = budgets[file]
        size = FileSize(file=file, tokens=used, basis=basis, budget=budget, state="ok")
        if budget is not None and used >= NEAR * budget:
            size["state"] = "over" if used > budget else "near"
        yield size
