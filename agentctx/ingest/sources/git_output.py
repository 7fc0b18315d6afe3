"""Finds, in a tool's output, the commits that git made and the pull request that was opened."""

import re

from agentctx.core.events import Result
from agentctx.ingest.sources import failures

MOST = 50  # Commits in one output.
# Begins with a literal, so that searching every result costs next to nothing.
_HINT = re.compile(r"\] (?<=[0-9a-f]{7}\] )")
# "[main (root-commit) 1a2b3c4] Subject", at the start of a line, also in JSON or after a label.
_COMMIT = re.compile(
    r'(?:^|(?<=")|(?<=\\n)|(?<=: ))'
    r"\[([^\s\[\]]{1,200})(?: [^\]\n]{1,30})? ([0-9a-f]{7,64})\] ",
    re.M,
)
_PULL = re.compile(r"/([\w.-]{1,100})/(?:pull|-/merge_requests)/(\d{1,9})(?:\r?$|\\n)", re.M)
_TAIL = 1000  # Characters at the end of the output, where the address of a new pull request is.


def noted(result: Result, text: str) -> Result:
    """Return the result, with what its text says of commits, pull requests and errors."""
    result.errors = failures.errors_in(text, result.failed)
    if _HINT.search(text):
        result.commits = tuple(_COMMIT.findall(text)[:MOST])
    if ("/pull/" in (tail := text[-_TAIL:]) or "/merge_requests/" in tail) and (
        found := _PULL.findall(tail)
    ):
        result.pull = pull_name(*found[-1])
    return result


def pull_name(repository: str, number: int | str) -> str:
    """Return "shop#12" for the twelfth pull request of acme/shop."""
    return f"{repository.rpartition('/')[2][:100].lower()}#{number}"
