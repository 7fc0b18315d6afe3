"""What each turn adds to a thread's history under a scenario, and what a compaction makes of it."""

from bisect import bisect_left
from operator import attrgetter

from agentctx.audit.whatif.course import Output, Thread
from agentctx.audit.whatif.cuts import Cuts
from agentctx.core.agent_traits import ResetCost

_TURN = attrgetter("turn")


class Steps:
    """A step is a response with the results of its calls. It has the number of the next turn."""

    def __init__(self, thread: Thread, cuts: Cuts) -> None:
        self._thread, self._cuts = thread, cuts

    def tokens(self, index: int) -> float:
        turn, cut = self._thread.turns[index], self._cuts.get(index)
        added = turn.context - max(turn.carried, turn.startup)
        return max(0, added - (cut.history if cut else 0))

    def results(self, index: int) -> list[tuple[Output, float]]:
        """Return the step's results, each with the share of it that the scenario leaves."""
        outputs = self._thread.outputs
        first, end = (bisect_left(outputs, turn, key=_TURN) for turn in (index, index + 1))
        return [(outputs[n], self._cuts.left.get(n, 1)) for n in range(first, end)]

    def overcount(self, index: int, chars_per_token: float) -> float:
        """Return by how much an agent that goes by characters overrates the step's results."""
        results = self.results(index)
        return sum(left * (each.chars / chars_per_token - each.tokens) for each, left in results)

    def kept_from(self, first: int, index: int, cost: ResetCost) -> tuple[int, float]:
        """Return the oldest step that a compaction before this turn keeps, and the tokens kept."""
        oldest, kept = index + 1, 0.0
        while oldest > max(first, index + 1 - cost.newest_steps):
            if (more := kept + self.tokens(oldest - 1)) > cost.newest_tokens:
                break
            oldest, kept = oldest - 1, more
        return oldest, kept

    def excerpted(self, steps: range, most: int) -> float:
        """Return the tokens of these steps if each result is cut to `most` characters."""
        total = sum(map(self.tokens, steps))
        for each, left in (result for index in steps for result in self.results(index)):
            total -= each.tokens * max(0, left - most / each.chars)
        return max(0, total)
