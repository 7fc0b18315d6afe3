"""The build and test commands that succeed in sessions, as far as they say nothing private."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from agentctx.audit.learning.attempts import attempts
from agentctx.audit.learning.runs import Run
from agentctx.core.build_commands import purpose_of
from agentctx.core.masking import masked
from agentctx.store.timelines import Timeline

VERSION = 1  # Raise this whenever the same events would give other commands.
SESSIONS = 3  # In which a command must have succeeded.
LONGEST = 8  # Words.

# A word that names no file, address or secret. "." and "./..." mean the whole project.
_GENERAL = re.compile(r"[A-Za-z-][A-Za-z\d:,-]{0,24}(?:=[a-z\d,]{1,16})?|\.|\./\.\.\.")
_SELECTS = re.compile(r"-(?:run|bench|[kmtp])\b|--(?:filter|grep|test|package)|--$")


def find_successes(timeline: Timeline) -> Iterator[str]:
    """Yield each general command that succeeded at the top of the checkout."""
    for attempt in filter(None, attempts(timeline)):
        line = attempt.line if attempt.ended and not attempt.failed else None
        if line and not (line.hides_status and line.filters):
            yield from (_written(run) for run in line.runs if _is_general(run, timeline.checkout))


def usual(by_session: Iterable[Iterable[str]]) -> list[tuple[str, int]]:
    """Return the commands that succeeded in several sessions, and in how many, the most first."""
    counts = Counter(command for commands in by_session for command in set(commands))
    found = [(command, count) for command, count in counts.items() if count >= SESSIONS]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))


def _is_general(run: Run, checkout: str) -> bool:
    words = [
        *(re.sub(r"^(?:\./)?(?:scripts?/)?|\.sh$", "", word) for word in run.launch),
        *run.args,
    ]
    return (
        run.folder == checkout
        and not run.setup
        and len(words) <= LONGEST
        and bool(purpose_of(_written(run)))
        and all(map(_GENERAL.fullmatch, words))
        and not any(map(_SELECTS.match, run.args))
        and masked(_written(run)) == _written(run)
    )


def _written(run: Run) -> str:
    return " ".join([*run.launch, *run.args])
