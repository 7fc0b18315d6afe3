"""Shares out a session's requests among the commits that it worked towards."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from agentctx.audit.commits.links import WAIT, Clue
from agentctx.audit.commits.trail import Stretch


def share_out(stretches: list[Stretch], clues: list[Clue]) -> Iterator[tuple[Stretch, Clue | None]]:
    """Yield each stretch with the clue that it led to, if any.

    A request serves the next edit or commit within its prompt, or else the last one. A prompt that
    changed nothing was preparation for the next that did.
    """
    by_prompt = defaultdict(list)
    for clue in sorted(clues, key=lambda each: (each.stretch.at, each.basis == "edits")):
        by_prompt[clue.stretch.prompt].append(clue)
    deciding = {prompt: _deciding(each) for prompt, each in sorted(by_prompt.items())}
    prompts = list(deciding)
    for stretch in stretches:
        if within := deciding.get(stretch.prompt):
            # Subagents that work side by side each pay for their own commits.
            own = [each for each in within if each.stretch.thread == stretch.thread]
            options = own if own and stretch.thread else within
            index = bisect_left(options, stretch.at, key=lambda each: each.stretch.at)
            yield stretch, options[min(index, len(options) - 1)]
        elif (index := bisect_left(prompts, stretch.prompt)) < len(prompts):
            following = deciding[prompts[index]][0]
            yield stretch, following if following.stretch.at - stretch.at <= WAIT else None
        else:
            yield stretch, None


def _deciding(clues: list[Clue]) -> list[Clue]:
    """Return the clues of a prompt that count.

    Neither a scratch file nor a guess takes requests from a commit that follows on firmer ground.
    """
    committed = [each for each in clues if each.commit]
    end = max((each.stretch.at for each in committed if each.basis != "nearby"), default=0)
    return [each for each in committed if each.basis != "nearby" or each.stretch.at > end] or clues
