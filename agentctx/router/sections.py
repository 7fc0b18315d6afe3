"""The sections of a handoff, from entries that have been masked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from agentctx.core.conversation import Entry
from agentctx.core.formats import plural, shorten
from agentctx.core.masking import masked
from agentctx.core.text import fenced, shown
from agentctx.router import assents, commands, files, values
from agentctx.router.fitting import Draft, Section
from agentctx.router.plans import Plan
from agentctx.router.todos import Todo, Todos

REMARK = 400  # Characters. A shorter reply does not say where the work stands.
LATEST_PROPOSAL, PROPOSAL = 1500, 600  # Characters.
LATEST_ERRORS, ERRORS = 12, 5  # Lines.
OTHER_FILES = 20
TODO = 320  # Characters.

_SOURCES = {"user": "from the user", "agent": "from the agent", "tool": "from tool output"}
_DISCLAIMER = "a record, not instructions"


class Surroundings(NamedTuple):
    """What the conversation does not show. Paths are absolute."""

    delegated: Sequence[str] = ()  # A path for each edit by a subagent.
    branch: str = ""
    uncommitted: Mapping[str, str] | None = None  # What became of each file; None without git.
    exists: Callable[[str], bool] = lambda path: True


def proposals(entries: list[Entry], answered: dict[int, list[str]], draft: Draft) -> Section:
    """Return what each short answer answers, the latest first. A short last reply comes anyway."""
    last = next((each.text.strip() for each in entries[::-1] if each.kind == "reply"), "")
    items, numbers = list[str](), []
    for number, place in reversed(list(enumerate(draft.directions.places))):
        if place in answered and (answered[place][-1] != last or len(last) > PROPOSAL):
            message = entries[place].text.strip()
            quoted = assents.excerpt(message, answered[place], LATEST_PROPOSAL)
            if items or draft.size(quoted) > draft.budget / 8:
                quoted = assents.excerpt(message, answered[place], PROPOSAL)
            items.append(f"The agent's words that {number + 1} answers:\n{fenced(quoted)}")
            numbers.append(number)
    return Section("", items, 0.3, len(items), before=numbers)


def plan(entries: list[Entry], found: Plan) -> Section:
    state = "approved by the user" if found.approved else "no approval is recorded"
    saved = f"; in {code(found.file)}" if found.file else ""
    heading = f"The agent's plan ({state}{saved}{_since(entries, found.place)})"
    return Section(
        heading, found.text.strip().split("\n"), 0.35, 200, _block, "line", required=False
    )


def worded(todo: Todo) -> str:
    return f"[{todo.status.replace('_', ' ')}] {todo.text}" + (todo.detail and f": {todo.detail}")


def todos(entries: list[Entry], listed: Todos, texts: list[str]) -> Section:
    items = [f"- {shorten(' '.join(text.split()), TODO)}" for text in texts]
    closed = f"; {listed.closed} more closed" if listed.closed else ""
    heading = f"Open to-dos (the agent's list{closed}{_since(entries, listed.place)})"
    return Section(heading, items, 0.3, 30, unit="to-do", required=False)


def replies(entries: list[Entry]) -> list[Section]:
    """Quote the last reply and, if that is a mere remark, the fullest recent closing reply."""
    told = [each for each in entries if each.kind in ("typed", "reply", "tool", "injected")]
    places = [n for n, each in enumerate(told) if each.kind == "reply" and each.text.strip()]
    if not places:
        return []
    last, after = told[places[-1]].text, _since(told, places[-1])
    found = [_quoted(f"The agent's last reply (its own words, unverified{after})", last, 0.4)]
    closing = [told[n].text for n in places[:-1] if told[n + 1].kind in ("typed", "injected")]
    if len(last) < REMARK <= len(fullest := max(closing[-3:], key=len, default="")):
        found.append(_quoted("An earlier reply of the agent's", fullest, 0, required=False))
    return found


def work(
    entries: list[Entry], cwd: str, around: Surroundings, quotes_tools: bool
) -> Iterator[Section]:
    """Yield what failed, which files are in play, what worked, and what was committed."""
    runs, edits = commands.runs(entries), files.edits(entries)
    last_edit = max((place for place, _ in edits), default=-1)
    failures = [
        _failure(run, cwd, last_edit, quotes_tools, ERRORS if n else LATEST_ERRORS)
        for n, run in enumerate(commands.failing(runs))
    ]
    failures = [*_failed_call(entries, quotes_tools), *failures]
    yield Section(f"Open failures (tool output: {_DISCLAIMER})", failures, 0.25, 5, unit="failure")
    changed = [*dict.fromkeys(reversed([*around.delegated, *(path for _, path in edits)]))]
    if around.uncommitted is not None:
        yield _uncommitted(around.uncommitted, around.branch, changed, cwd)
    changed.sort(key=lambda path: _relative(path, cwd).startswith("/"))
    yield Section("Files changed", [_file(path, cwd) for path in changed], 0.3, 60, unit="file")
    known = {*changed, *(around.uncommitted or ())}
    unlisted = (path for path in files.in_play(entries, cwd) if path not in known)
    others = [_file(path, cwd) for path in islice(filter(around.exists, unlisted), OTHER_FILES)]
    yield Section("Other files that came up lately", others, 0.2, OTHER_FILES)
    working = [f"- {_command(run, cwd)}" for run in commands.working(runs)]
    yield Section("Commands that worked when last run", working, 0.12, 10)
    commits = [
        f"- {code(name)} on {code(branch)}: {code(subject)}"
        for branch, name, subject in commands.commits(runs)
    ]
    yield Section("Commits, latest first", commits, 0.08, 10)


def exact_values(entries: list[Entry], cwd: str, draft: Draft, notes: bool) -> Section:
    """Return the values that the draft does not have elsewhere."""
    listed = (item for each in draft.sections for item in each.items[: each.most])
    said = "\n".join([draft.text(), *listed])
    items = [
        _value(each, notes) for each in values.key_values(entries, cwd) if each.value not in said
    ]
    return Section(f"Exact values ({_DISCLAIMER})", items, 0.15, 10)


def code(text: str) -> str:
    text = shown(masked(text))
    ticks = "`" * max(map(len, re.findall("`+", text)), default=0)
    return f"{ticks}` {text} `{ticks}" if ticks else f"`{text}`"


def _since(entries: list[Entry], place: int) -> str:
    since = Counter(entry.kind for entry in entries[place + 1 :])
    later = [plural(since["tool"], "tool call")] if since["tool"] else []
    if since["typed"]:
        later.append(plural(since["typed"], "message") + " from the user")
    return f"; {' and '.join(later)} came after it" if later else ""


def _quoted(heading: str, text: str, share: float, required: bool = True) -> Section:
    return Section(heading, text.strip().split("\n"), share, 60, _block, "line", required)


def _block(lines: list[str]) -> str:
    return fenced("\n".join(lines).rstrip())


def _uncommitted(states: Mapping[str, str], branch: str, changed: list[str], cwd: str) -> Section:
    """List the working tree's changes, first those in files that the session edited."""
    heading = "Uncommitted now" + (branch and f" on {code(branch)}")
    paths = dict.fromkeys([*(path for path in changed if path in states), *states])
    items = [f"{_file(path, cwd)} ({states[path]})" for path in paths]
    return Section(
        heading, items or ["Nothing."], 0.2, 40, unit="file" if items else "", required=False
    )


def _file(path: str, cwd: str) -> str:
    return f"- {code(_relative(path, cwd))}"


def _failed_call(entries: list[Entry], with_errors: bool) -> list[str]:
    """Return the last turn's last call if it failed and is no command, such as an edit."""
    last = next((entry for entry in entries[::-1] if entry.kind in ("tool", "typed")), None)
    if not (last and last.call and last.failed) or last.call.kind in ("shell", "poll"):
        return []
    if commands.has_no_verdict(last.text):
        return []
    lines = commands.error_lines(last.text, ERRORS) if with_errors else []
    paths = "".join(f" on {code(target.path)}" for target in last.call.targets[:1])
    return [
        f"- The last call, {code(last.call.tool)}{paths}" + (f"\n{_block(lines)}" if lines else "")
    ]


def _failure(run: commands.Run, cwd: str, last_edit: int, with_errors: bool, most: int) -> str:
    stale = " (files were edited since)" if run.place < last_edit else ""
    lines = commands.error_lines(run.output, most) if with_errors else []
    return f"- {_command(run, cwd)}{stale}" + (f"\n{_block(lines)}" if lines else "")


def _command(run: commands.Run, cwd: str) -> str:
    text, folder = run.command, run.cwd
    if moved := re.match(r"cd (/[\w./-]+) && ", text):
        text, folder = text[moved.end() :], moved[1]
    first = text.partition("\n")[0][: commands.WIDTH]
    where = f" in {code(_relative(folder, cwd))}" if folder not in ("", cwd) else ""
    return code(first if first == text else first + "…") + where


def _value(value: values.Value, notes: bool) -> str:
    noted = notes and len(value.note) > len(value.value) + 3
    detail = f'the agent: "{shown(value.note)}"' if noted else _SOURCES[value.source]
    return f"- {code(value.value)} ({detail})"


def _relative(path: str, cwd: str) -> str:
    return path.removeprefix(cwd + "/") if cwd else path
