"""Follows the history of an agent that shortens old results by itself, as Gemini CLI does.

A setting changes when that happens, and each time the cache is lost from the first shortened
result on. So the replay follows two such histories: the real one, and the one under its scenario.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agentctx.audit.whatif.course import Compaction, Thread
from agentctx.audit.whatif.steps import Steps
from agentctx.core.agent_traits import Pruning

NEARLY = 0.8


class Pruned(NamedTuple):
    """Tokens, at one turn."""

    added: float = 0
    dropped: float = 0
    rewritten: float = 0  # Of the old history that is left, and is no longer cached.


@dataclass(slots=True)
class _Result:
    step: int
    chars: float
    is_read: bool  # By the agent's own tool for that, and not through its shell.
    passes: int = 0


class PrunedHistory:
    def __init__(self, thread: Thread, steps: Steps, rules: Pruning) -> None:
        self._thread, self._steps, self._rules = thread, steps, rules
        self._prompts = [each.turn for each in thread.prompts]
        self._tokens: list[float] = []  # For each step. Those before `_first` are summarised.
        self._chars: list[float] = []  # Only those that the agent counts: not a call's arguments.
        self._first, self._summary = 0, 0.0
        self._with_results: list[int] = []
        self._open: list[_Result] = []  # That pruning could still change or spare.
        self._unread = 0.0  # Characters that were read again after a compaction that is left out.

    def advance(self, index: int, prunes: bool = True) -> Pruned:
        """Shorten the history as the agent would before this turn, and add the turn's step."""
        thread, per_char = self._thread, self._thread.per_char
        turn, previous = thread.turns[index], thread.turns[max(0, index - 1)]
        results, tokens = [*self._results(index)], self._steps.tokens(index)
        self._chars.append(previous.said if index else 0)
        if not results and self._steps.results(index):  # The request would not have been made.
            self._tokens.append(0)
            return Pruned()
        dropped, rewritten = self._prune() if prunes else (0, 0)
        if not results:
            self._chars[index] += tokens / per_char
        elif turn.cache_read < previous.context:  # The growth may be net of a drop.
            tokens = previous.output - previous.thinking + per_char * sum(r.chars for r in results)
        self._tokens.append(tokens)
        self._add_results(index, results)
        return Pruned(tokens, dropped, rewritten)

    def is_nearly_full(self) -> bool:
        """Return whether the agent may be pruning. Its own count is not known exactly."""
        return self._size() >= NEARLY * self._rules.above

    def split(self, index: int, share: float) -> tuple[int, float, float] | None:
        """Return the prompt from which a compaction keeps all, and the tokens before and after.

        It is the first prompt that leaves at most `share` of the history, or else the latest.
        """
        total = self._summary + sum(self._tokens[self._first : index])
        found = None
        for turn in (each for each in self._prompts if max(1, self._first) <= each <= index):
            head = self._summary + sum(self._tokens[self._first : turn])
            found = turn, head, sum(self._tokens[turn:])
            if head >= (1 - share) * total:
                break
        return found

    def summarise(self, first: int, summary: float, reread: float = 0) -> None:
        """Replace the steps before `first` by a summary, and add the files that are read again."""
        self._first, self._summary, last = first, summary, len(self._tokens) - 1
        self._open = [each for each in self._open if each.step >= first]
        if chars := reread / self._thread.per_char:
            self._tokens[last] += reread
            self._chars[last] += chars
            self._open.append(_Result(last, chars, True))

    def follow(self, real: Compaction) -> None:
        """Add the turn after a real compaction."""
        index, kept, summary = real.turn, real.kept, real.summary
        self.advance(index, prunes=False)
        self._tokens[index] = 0  # The transcript has the summary and all that was kept in it.
        starts = [turn for turn in self._prompts if self._first <= turn < index] + [index]
        first = min(starts, key=lambda turn: abs(summary + sum(self._tokens[turn:]) - kept))
        self._tokens[index] = max(0, kept - summary - sum(self._tokens[first:]))
        self._chars[index] = self._tokens[index] / self._thread.per_char
        self.summarise(first, summary)

    def resume(self, real: Compaction) -> Pruned:
        """Add the turn after a real compaction that would not have happened."""
        previous = self._thread.turns[real.turn - 1]
        chars = max(0, real.pending - previous.output) / self._thread.per_char
        self._chars.append(previous.said)
        dropped, rewritten = self._prune()
        self._tokens.append(real.pending)
        self._add_results(real.turn, [_Result(real.turn, chars, False)] if chars else [])
        self._unread = real.reread / self._thread.per_char
        return Pruned(real.pending, dropped, rewritten)

    def _results(self, index: int) -> Iterator[_Result]:
        for output, left in self._steps.results(index):
            if output.is_read and self._unread > output.chars / 2:
                self._unread -= output.chars
            else:
                yield _Result(
                    index, output.chars * left, output.is_read and output.source == "tool"
                )

    def _add_results(self, index: int, results: list[_Result]) -> None:
        if results:
            self._with_results.append(index)
        self._chars[index] += sum(each.chars for each in results)
        self._open += [each for each in results if each.is_read or each.chars > self._rules.left]

    def _size(self) -> float:
        return self._summary / self._thread.per_char + sum(self._chars[self._first :])

    def _prune(self) -> tuple[float, float]:
        rules, per_char = self._rules, self._thread.per_char
        if len(self._with_results) <= rules.recent or self._size() < rules.above:
            return 0, 0
        spared, dropped, oldest = float(rules.spared), 0.0, None
        for each in reversed(self._open):
            if each.step >= self._with_results[-rules.recent]:
                continue
            if each.is_read and (spared := spared - each.chars) >= 0:
                continue
            if each.chars <= rules.left:
                each.passes = rules.passes
                continue
            lost = each.chars - rules.left - rules.note
            each.chars, each.passes, each.is_read = each.chars - lost, each.passes + 1, False
            self._chars[each.step] -= lost
            self._tokens[each.step] -= lost * per_char
            dropped, oldest = dropped + lost * per_char, each.step
        self._open = [each for each in self._open if each.passes < rules.passes]
        if oldest is None:
            return 0, 0
        return dropped, rules.left * per_char + sum(self._tokens[oldest + 1 :])
