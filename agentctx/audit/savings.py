"""What the smart readers saved, or lost, in a session that really took place.

The other side of the comparison never happened, so it is reckoned with caution: the agent would
have read each file once with its own tool, and done all else the same.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from agentctx.audit import call_analysis
from agentctx.audit.ledger import CHARS_PER_TOKEN, FREE, RequestCost
from agentctx.audit.sessions import Replayed, Thread
from agentctx.client import claude_plugin
from agentctx.core.events import Call, Item
from agentctx.store.reader_calls import ReaderCall

SLACK = 600_000  # Milliseconds between a call's time and its record's: the user may be asked first.
SHELL_SLACK = 3000
LARGE = 2000  # Characters.
PARTS = ("smaller_results", "follow_up_reads", "extra_turns", "schemas")

_TOOL = re.compile(r"(read|log|search)_smart$")
_COMMAND = re.compile(r"\bagentctx (read|log|search)\b")


@dataclass
class Balance:
    """Savings are positive. Tokens count once for each request that carried them."""

    tokens: Counter[str] = field(default_factory=Counter)
    cost: Counter[str] = field(default_factory=Counter)  # Picodollars.
    events: Counter[str] = field(default_factory=Counter)
    matched: int = 0
    sessions: int = 0
    unpriced: bool = False

    def enter(self, part: str, tokens: int, cost: int) -> None:
        self.tokens[part] += tokens
        self.cost[part] += cost
        self.events[part] += 1


class Joiner:
    """Matches each record of a reader to at most one tool call."""

    def __init__(self, records: Iterable[ReaderCall]) -> None:
        self._waiting: defaultdict[tuple[str, int], list[ReaderCall]] = defaultdict(list)
        for record in records:
            self._waiting[
                ("call", record.call) if record.call else (record.tool, record.digest)
            ].append(record)

    def records_of(self, call: Call, thread: Thread) -> list[ReaderCall]:
        if named := _TOOL.search(call.tool):
            if found := self._waiting.pop(("call", call.id), None):
                return found[-1:]
            alike = self._waiting[named[1], call.digest]
            near = [record for record in alike if abs(record.at - call.at) < SLACK]
            return self._take(alike, sorted(near, key=lambda record: abs(record.at - call.at))[:1])
        found, result = [], thread.timeline.results.get(call.id)
        for tool in _COMMAND.findall(call.command) if result else ():
            assert result
            alike = self._waiting[tool, 0]
            during = [
                each
                for each in alike
                if call.at - SHELL_SLACK <= each.at <= result.at + SHELL_SLACK
            ]
            found += self._take(alike, during[:1])
        return found

    @staticmethod
    def _take(waiting: list[ReaderCall], chosen: list[ReaderCall]) -> list[ReaderCall]:
        for record in chosen:
            waiting.remove(record)
        return chosen


def add_session(replayed: Replayed, joiner: Joiner, balance: Balance) -> bool:
    """Add one session to the balance, and return whether the session used the readers."""
    joined = [
        {
            call.id: found
            for call in t.timeline.calls.values()
            if (found := joiner.records_of(call, t))
        }
        for t in replayed.threads
    ]
    records = [record for each in joined for found in each.values() for record in found]
    if not records or not any(thread.costs.turns for thread in replayed.threads):
        return False
    balance.matched += len(records)
    balance.sessions += 1
    for thread, own in zip(replayed.threads, joined, strict=True):
        _ThreadBalance(thread, own, balance).run(max(record.schemas for record in records))
    return True


class _ThreadBalance:
    def __init__(
        self, thread: Thread, records: dict[int, list[ReaderCall]], balance: Balance
    ) -> None:
        self._timeline, self._turns = thread.timeline, thread.costs.turns
        self._records, self._balance = records, balance
        self._known: set[str] = set()  # Files that the agent would have had in its context,
        self._via_reader: set[str] = set()  # and those of them that it has only through a reader.
        self._logs: set[str] = set()
        self._carry, self._density = _carrying(self._turns), _density(thread)
        balance.unpriced |= any(step.rates is None for step in self._turns)

    def run(self, schemas: int) -> None:
        for index, step in enumerate(self._turns):
            if step.compacted:
                self._known, self._via_reader = set(), set()
            extra = [self._weigh(call, index) for call in step.calls]
            if extra and all(extra) and index + 1 < len(self._turns):
                self._charge_turn(step, index)
        self._charge_schemas(schemas)

    def _weigh(self, call: Call, index: int) -> bool:
        """Book a call, and return whether the agent would not have made it with its own tools."""
        if call.kind == "shell" and not call.command.startswith("agentctx "):
            self._known -= self._logs  # Any command may have written them anew.
            self._via_reader -= self._logs
        if records := self._records.get(call.id):
            repeats = [self._weigh_record(record, index) for record in records]
            return all(repeats)
        targets = call_analysis.read(call, self._timeline)
        again = sum(target.path in self._via_reader for target in targets)
        self._known |= {target.path for target in targets if not (target.start or target.end)}
        words = {word.strip("'\"").rpartition("/")[2] for word in call.command.split()}
        grepped = call.kind == "search" and any(
            p.rpartition("/")[2] in words for p in self._via_reader
        )
        refused = bool(_TOOL.search(call.tool)) and self._timeline.failed(call)
        share = 1 if grepped or refused else again / max(1, len(targets))
        if share and (result := self._timeline.results.get(call.id)):
            self._enter("follow_up_reads", -result.size * share, index + 1)
        # Claude Code spends a turn on loading a tool's schema before its first use.
        following = (c for step in self._turns[index + 1 : index + 2] for c in step.calls)
        loads = call.tool == "ToolSearch" and any(_TOOL.search(c.tool) for c in following)
        return loads or share == 1

    def _weigh_record(self, record: ReaderCall, index: int) -> bool:
        """Book a reader's result, and return whether its file was known already.

        A file is credited once: with its own tool, the agent would still have all of it.
        """
        if again := record.path in self._known:
            self._enter("follow_up_reads", -record.returned, index + 1)
        else:
            self._enter("smaller_results", record.native - record.returned, index + 1)
        if record.path and not again:
            self._known.add(record.path)
            self._via_reader.add(record.path)
            self._logs |= {record.path} if record.strategy == "log_tail" else set()
        return again

    def _charge_turn(self, step: RequestCost, index: int) -> None:
        """Book an extra request, which sent the whole context and left its output there."""
        request, rates = step.request, step.rates or FREE
        sends, price = self._carry[index + 1]
        resent = rates.cache_read if request.cache_read or request.cache_write else rates.input
        tokens = request.context + request.output * (1 + sends)
        cost = request.context * resent + request.output * (rates.output + price)
        self._balance.enter("extra_turns", -tokens, -cost)

    def _charge_schemas(self, given: int) -> None:
        """Book the tools' schemas in full from the first request, even if the agent defers some."""
        servers = {call.server for call in self._timeline.calls.values() if _TOOL.search(call.tool)}
        items = (event for event in self._timeline.events if isinstance(event, Item))
        ours = {"agentctx", claude_plugin.SERVER, *servers} - {""}
        sizes = [i.size for i in items if i.kind == "tools" and i.label in ours]
        if not (servers or sizes or self._timeline.main):
            return
        starts = [index for index, step in enumerate(self._turns) if step.compacted or not index]
        size = max(given, round(sum(sizes) / CHARS_PER_TOKEN / max(1, len(starts))))
        for index in starts if size else ():
            sends, price = _carrying(self._turns, keep=index)[index]
            self._balance.enter("schemas", -size * sends, -size * price)

    def _enter(self, part: str, characters: float, first: int) -> None:
        tokens, (sends, price) = round(characters * self._density), self._carry[first]
        self._balance.enter(part, tokens * sends, tokens * price)


def _density(thread: Thread) -> float:
    """Return the tokens per character, as billed for this thread's larger results.

    One rate serves for what was saved and what was read after all, so that the two cancel exactly.
    """
    large = [
        each
        for each in thread.costs.slices
        if each.chars > LARGE and len(each.call.targets if each.call else ()) < 2
    ]
    measured = sum(each.entered_size for each in large) / max(1, sum(each.chars for each in large))
    return measured if 0.2 <= measured <= 0.5 else 1 / CHARS_PER_TOKEN


def _carrying(turns: list[RequestCost], keep: int = -1) -> list[tuple[int, int]]:
    """Return, for each request, how often its new text is sent and what a token costs in all.

    Text is written to the cache once and then read, except where the cache broke, until compaction
    drops it. What arrives with a compaction is dropped too, unless that is the request to `keep`.
    """
    found, sends, later = [(0, 0)], 0, 0
    for index, step in reversed(list(enumerate(turns))):
        request, rates = step.request, step.rates or FREE
        written = rates.cache_write_1h if request.cache_write_1h else rates.cache_write
        fresh = written if request.cache_write else rates.input
        found.append((0, 0) if step.compacted and index != keep else (sends + 1, fresh + later))
        again = rates.cache_read if request.cache_read and not step.broke else fresh
        sends, later = (0, 0) if step.compacted else (sends + 1, later + again)
    return found[::-1]
