"""`init`, `hook`, `sync`, `status` and `benchmark`."""

from collections.abc import Iterator

from agentctx.api import context as api
from agentctx.core.formats import money, plural, shorten
from agentctx.views.blocks import Block, Gap, Line, Note, Paragraph, Table, Title

MOST_OUTDATED = 5


def init_plan(plan: api.InitPlan) -> Iterator[Block]:
    yield Line(f"This writes {plan['folder']}/ in {plan['root']}, and sets up git hooks:")
    yield from _hook_lines(plan, planned=True)


def initialised(result: api.Initialised) -> Iterator[Block]:
    yield from synced(result)
    yield from hook_changes(result)
    yield Paragraph(
        f"Nothing was staged. Commit {result['folder']}/ to share its notes and settings. git "
        "ignores your tasks and the generated files, which each commit refreshes. Next:"
    )
    yield Line('  agentctx task "..."     the files and definitions for a task')
    yield Line('  agentctx gotcha "..."   record what the code does not show')
    yield Line("  agentctx connect all    let your agents call get_context")


def withdrawn(result: api.Withdrawn) -> Iterator[Block]:
    if result["dry_run"]:
        yield Line(f"This would remove the git hooks, and stop syncing {result['root']}.")
        return
    yield from _hook_lines(result, planned=False)
    yield Line(f"{result['folder']}/ is no longer synced. Delete it if you do not want its notes.")


def hook_changes(result: api.HookChanges, planned: bool = False) -> Iterator[Block]:
    yield Line("Git hooks:" if result["hooks"] else "No hook of ours is installed here.")
    yield from _hook_lines(result, planned)


def hook_notes(result: api.HookChanges) -> list[str]:
    """Return what the user should know about the changed hooks, each remark once."""
    return list(dict.fromkeys(each["note"] for each in result["hooks"] if each["note"]))


def _hook_lines(result: api.HookChanges, planned: bool) -> Iterator[Block]:
    for each in result["hooks"]:
        path, action = each["path"].removeprefix(result["root"] + "/"), each["action"]
        if planned and action != "unchanged":
            action = f"would be {action}"
        yield Line(f"  {path}: {action}")


def synced(result: api.SyncOutcome) -> Iterator[Block]:
    found = f"{plural(result['symbols'], 'definition')} in {plural(result['files'], 'file')}"
    yield Line(f"{'Indexed' if result['changed'] else 'Up to date:'} {found}.")
    for name in result["changed"]:
        yield Line(f"  wrote {name}")
    if skipped := result["skipped"]:
        yield Line(f"Not fully indexed: {', '.join(f'{n} {why}' for why, n in skipped.items())}.")
    if result["ended_task"]:
        yield Line(f"The commit ended the task: {result['ended_task'][:100]}")


def health(result: api.Health, for_agent: bool = False) -> Iterator[Block]:
    """Yield the status. An agent is told neither of the user's task nor of the git hooks."""
    if result["initialised"]:
        stale, sizes = result["staleness"], result["budgets"]
        behind = f", {plural(n, 'structural commit')} behind" if (n := stale["commits"]) else ""
        yield Title(f"Staleness {stale['score']}/10 ({stale['band']}){behind}.")
        yield Paragraph(_note_counts(result))
        yield from (Paragraph(line, "warning") for line in outdated(result["outdated"]))
        if result["task"] and not for_agent:
            yield Paragraph(shorten(result["task"], 200), lead="Task: ")
        yield Gap()
        yield Table(["File", "Tokens", "Budget", ""], list(map(_size_row, sizes)), align="<>><")
        yield Gap()
        yield Note(
            "Tokens are counted by tiktoken (o200k_base). Other vendors' counts differ."
            if all(each["basis"] == "tiktoken" for each in sizes)
            else "Tokens are estimated, as tiktoken's vocabulary is not here. `agentctx init` "
            "fetches it."
        )
        if not for_agent:
            yield from _missing_hooks(result)
    yield from (Paragraph(problem, "warning") for problem in result["problems"])


def outdated(notes: list[api.OutdatedNote]) -> Iterator[str]:
    """Yield a sentence on each of the first few entries, and then what to do about them."""
    for each in notes[:MOST_OUTDATED]:
        entry = each["id"] or f'"{shorten(each["title"], 60)}" in {each["file"]}'
        fate = f"renamed to {each['renamed_to']}" if each["renamed_to"] else "removed"
        fate = f"commit {each['commit'][:7]} {fate}" if each["commit"] else "does not exist"
        yield f"{entry} names {each['name']}, which {fate}."
    if len(notes) > MOST_OUTDATED:
        yield f"`agentctx status --json` has {len(notes) - MOST_OUTDATED} more."
    if notes:
        yield "Update or delete such entries."


def _size_row(size: api.FileSize) -> list[str]:
    budget = f"{size['budget']:,}" if size["budget"] else "none"
    state = "" if size["state"] == "ok" else size["state"]
    return [size["file"], f"{size['tokens']:,}", budget, state]


def _note_counts(result: api.Health) -> str:
    text = f"{plural(result['decisions'], 'decision')}, {plural(result['gotchas'], 'gotcha')}."
    if waiting := result["pending_decisions"]:
        text += f" {waiting} pending: `agentctx decisions` lists them."
    if learned := result["pending_gotchas"]:
        text += f" {plural(learned, 'learned gotcha')} pending the user's review: "
        text += "`agentctx gotchas`."
    return text


def _missing_hooks(result: api.Health) -> Iterator[Block]:
    if not result["enrolled"]:
        yield Paragraph("This clone is not synced by itself. `agentctx init` sets that up.")
    elif absent := ", ".join(hook for hook, runs in result["hooks"].items() if not runs):
        yield Paragraph(
            f"Not hooked: {absent}. `agentctx hook install` mends that; if not, `agentctx doctor` "
            "says why."
        )


def benchmark(result: api.Benchmark) -> Iterator[Block]:
    yield Title(
        f"Estimated cost of carrying context through {plural(result['requests'], 'request')}, "
        f"at the prices of {result['model']}"
    )
    yield Gap()
    rows = [
        [each["name"], f"{each['tokens']:,}", money(each["cost_usd"]), money(each["uncached_usd"])]
        for each in result["deliveries"]
    ]
    yield Table(["In the context", "Tokens", "Cached", "Uncached"], rows)
    yield Gap()
    yield Note(
        "These are estimates of cost, not savings: no agent loads a whole repository, and a brief "
        "pays only if it spares other reading. `agentctx audit --compare` shows whether it did."
    )
