"""A small agent for any model. It reads, searches and edits in its workspace, and runs nothing."""

import json
import time
from contextlib import suppress
from typing import Any

from agentctx.api.rig import Means
from agentctx.contextlayer import worktree
from agentctx.contextlayer.access import Access
from agentctx.core import clock
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.totals import Totals, add_up
from agentctx.models import table
from agentctx.models.access import Setup, chosen, open_model
from agentctx.models.budget import Budget
from agentctx.models.protocol import Message, Prompt
from agentctx.reading import policy, search
from agentctx.reading.reader import Reader
from agentctx.rig.runners.runner import Assignment, Outcome
from agentctx.store import database, reader_calls

INSTRUCTIONS = "AGENTS.md"
STEPS = 20
LISTED = 150  # Files.
UNLIMITED = 1e6  # Dollars.

RULES = """You work in a repository. Reply with exactly one JSON object, and you get its result:
{"do": "read", "path": "a.py", "query": "what you need"}   (or "lines": "10-40")
{"do": "search", "pattern": "a regular expression"}
{"do": "edit", "path": "a.py", "old": "text that occurs once", "new": "its replacement"}
{"do": "finish", "reply": "your final reply"}"""
TOO_LONG = "Error: your reply was cut short. Send a shorter one."


def lacks(means: Means, setup: Setup) -> str:
    if means.model or chosen(setup):
        return ""
    return "The built-in agent needs a model. Give --model, or see `agentctx models`."


def is_free(means: Means, setup: Setup) -> bool:
    """Return whether the model runs on this machine. Of `auto`, that is not known yet."""
    with suppress(UsageError):
        return table.BACKENDS[table.parse(means.model or chosen(setup))[0]].free
    return False


def run(job: Assignment) -> Outcome:
    budget = Budget(UNLIMITED if job.allowance is None else job.allowance)
    model, tools = open_model(job.means.model or chosen(job.setup), job.setup, budget), _Tools(job)
    system = "\n\n".join(filter(None, [RULES, job.instructions]))
    messages = [Message("system", system), Message("user", f"{tools.listing()}\n\n{job.prompt}")]
    deadline, spent, simulated = time.monotonic() + job.seconds, list[Totals | None](), False
    reply, remark = "", f"it did not finish in {STEPS} steps"
    while len(spent) < STEPS and time.monotonic() < deadline:
        latest = Message(messages[-1].role, messages[-1].text, cache=True)
        try:
            answer = model.complete(Prompt((*messages[:-1], latest), 2000))
        finally:  # A call that broke off may have been billed, which only the budget knows.
            job.charge(budget.spent_usd)
        spent.append(answer.usage)
        action, simulated = _action(answer.text), answer.simulated
        if action is None and answer.cut:  # It is no final reply, but an action without its end.
            messages += [Message("assistant", answer.text or "…"), Message("user", TOO_LONG)]
            continue
        if action is None or action.get("do") == "finish":
            reply, remark = answer.text if action is None else str(action.get("reply", "")), ""
            break
        messages += [Message("assistant", answer.text), Message("user", tools.do(action))]
    known = [usage for usage in spent if usage]
    usage = add_up(known) if known and len(known) == len(spent) else None
    return Outcome(reply, usage, bool(remark) and len(spent) < STEPS, remark, simulated)


def _action(text: str) -> dict[str, Any] | None:
    """Return the action within a reply's prose and fences, or None for a final reply."""
    for start in [at for at, char in enumerate(text) if char == "{"][:20]:
        with suppress(ValueError, RecursionError):
            if "do" in (found := json.JSONDecoder(strict=False).raw_decode(text, start)[0]):
                return dict(found)
    return None


class _Tools:
    def __init__(self, job: Assignment) -> None:
        self._job, self._workspace = job, job.workspace()
        self._access = Access(self._workspace)
        self._policy = policy.parse(job.policy or policy.SHIPPED["full"].read_text(), "the policy")

    def listing(self) -> str:
        names = sorted(worktree.files(self._workspace), key=lambda name: (name.count("/"), name))
        more = f"\n... and {len(names) - LISTED} more" if len(names) > LISTED else ""
        return "Files:\n" + "\n".join(sorted(names[:LISTED])) + more

    def do(self, action: dict[str, Any]) -> str:
        given = {
            key: str(action.get(key) or "") for key in "do path query lines pattern old new".split()
        }
        try:
            if given["do"] == "read":
                return self._read(given["path"], given["query"], given["lines"]) or "It is empty."
            if given["do"] == "search":
                return search.search(*self._access.files("."), search.Query(given["pattern"])).text
            if given["do"] == "edit":
                return self._edit(given["path"], given["old"], given["new"])
            raise UsageError('"do" must be read, search, edit or finish.')
        except (AgentctxError, OSError, UnicodeError) as error:
            return f"Error: {error}"

    def _read(self, path: str, query: str, lines: str) -> str:
        with self._access.opened(path) as (file, real):
            reader = Reader(file, str(real), path)
            view = reader.view(self._policy, query, lines=lines)
        call = reader_calls.ReaderCall(
            clock.now(), "", "read", str(real), view.strategy, len(view.text), reader.size, 0.25
        )
        with database.opened(self._job.store) as db:
            reader_calls.record(db, call)
        return view.text

    def _edit(self, path: str, old: str, new: str) -> str:
        def change(text: str, newline: str) -> str:
            before, after = (each.replace("\n", newline) for each in (old, new))
            if (count := text.count(before)) != 1:
                raise UsageError(f'"old" occurs {count} times in {path}, and must occur once.')
            return text.replace(before, after)

        self._workspace.edit(self._access.locate(path)[1], change)
        return "Done."
