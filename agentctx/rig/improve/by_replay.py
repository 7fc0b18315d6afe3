"""Judges policies on past reads: what would have been sent, and would the edited lines be in it?

This is a proxy. It cannot know what else the agent needed, nor what the agent would have asked.
"""

import io
from typing import NamedTuple

from agentctx.api.improve import Cover, Effect
from agentctx.reading.policy import Policy
from agentctx.reading.reader import Reader
from agentctx.rig.improve.loop import Diagnosis, hot_spots
from agentctx.rig.improve.past_reads import Read
from agentctx.rig.trials import Reading

FEWEST = 5  # Reads that were followed by an edit, in training and held out alike.


class Replayed(NamedTuple):
    strategy: str
    characters: int  # With the whole file after all, if an edited line was not shown.
    covered: bool | None  # None if nothing was edited.


class ByReplay:
    measure = "edits in view"

    def __init__(self, training: list[Read], held_out: list[Read]) -> None:
        self._reads = {False: training, True: held_out}
        self._readers: dict[str, Reader] = {}
        self._replayed: dict[tuple[Policy, bool], list[Replayed]] = {}

    def diagnose(self, policy: Policy) -> Diagnosis:
        pairs = list(zip(self._reads[False], self.replay(policy, False), strict=True))
        spots = hot_spots(Reading(r.path, each.strategy, each.characters) for r, each in pairs)
        return Diagnosis(spots, [read.path for read, each in pairs if each.covered is False])

    def compare(self, old: Policy, new: Policy, held_out: bool) -> Effect:
        before, after = self.cover(old, held_out), self.cover(new, held_out)
        gain = 1 - after["characters"] / before["characters"] if before["characters"] else None
        return {"gain": gain, "success_change": after["covered"] - before["covered"], "doubt": ""}

    def cover(self, policy: Policy, *held_out: bool) -> Cover:
        """Return what the policy would have sent for the reads on these sides of the split."""
        replayed = [each for side in held_out for each in self.replay(policy, side)]
        checked = [each.covered for each in replayed if each.covered is not None]
        characters = sum(each.characters for each in replayed)
        return {"characters": characters, "covered": sum(checked) / max(1, len(checked))}

    def replay(self, policy: Policy, held_out: bool) -> list[Replayed]:
        if (policy, held_out) not in self._replayed:
            self._replayed[policy, held_out] = [self._one(policy, r) for r in self._reads[held_out]]
        return self._replayed[policy, held_out]

    def _one(self, policy: Policy, read: Read) -> Replayed:
        if read.id not in self._readers:
            # A NUL that the transcript has as text would make the file a binary one.
            data = read.text.replace("\0", " ").encode(errors="replace")
            self._readers[read.id] = Reader(io.BytesIO(data), read.id, read.path)
        view = self._readers[read.id].view(policy, read.query)
        if view.strategy == "full":
            return Replayed("full", len(read.text), True if read.edited else None)
        covered = read.edited <= view.lines if read.edited else None
        return Replayed(
            view.strategy, len(view.text) + (len(read.text) if covered is False else 0), covered
        )
