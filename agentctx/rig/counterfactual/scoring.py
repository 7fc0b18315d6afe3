"""What an answer must hold, and how much of that it does."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from agentctx.api.counterfactual import Recall, Score

_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_LINE_START = re.compile(r"(\\[nrt]|\[[0-9;]*m)\Z")  # An escape or a colour code ends in a letter.


class Evaluation(Struct, frozen=True, forbid_unknown_fields=True):
    expect_json: bool = False
    expected_exact: tuple[str, ...] = ()
    required_substrings: tuple[str, ...] = ()


def recall(expected: int, missed: list[str]) -> Recall:
    share = (expected - len(missed)) / expected if expected else None
    return Recall(expected=expected, found=expected - len(missed), recall=share, missed=missed)


def score(answer: str, evaluation: Evaluation) -> Score:
    strings = _decoded(answer)
    text = "\n".join([answer, *(strings or ())])  # JSON escapes the quotes and backslashes in them.
    values, rules = evaluation.expected_exact, evaluation.required_substrings
    exact = recall(len(values), [each for each in values if not has_value(text, each)])
    said = loosened(text)
    kept = recall(len(rules), [each for each in rules if loosened(each) not in said])
    valid = strings is not None if evaluation.expect_json else None
    complete = bool(answer.strip()) and valid is not False and not exact["missed"] + kept["missed"]
    return {"exact": exact, "rules": kept, "json_valid": valid, "complete": complete}


def has_value(text: str, value: str) -> bool:
    """Return whether the text has the exact value, standing alone: 1234 is not in 12345."""
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        before, after = text[max(0, start - 16) : start], text[end : end + 1]
        joined = value[0].isalnum() and before[-1:].isalnum() and not _LINE_START.search(before)
        if not joined and not (value[-1].isalnum() and after.isalnum()):
            return True
        start = text.find(value, start + 1)
    return False


def loosened(text: str) -> str:
    """Return the text without case or line breaks, neither of which changes a rule."""
    return " ".join(text.casefold().split())


def similarity(one: str, other: str) -> float:
    """Return the share of their words that two answers have in common, in any order."""
    ours, theirs = (Counter(re.findall(r"\w+", text.casefold())) for text in (one, other))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else float(one == other)


def _decoded(answer: str) -> list[str] | None:
    """Return the strings in an answer that is JSON, bare or in a code fence, or else None."""
    fenced = _FENCED.fullmatch(answer.strip())
    try:
        return list(_strings(json.loads(fenced[1] if fenced else answer, parse_constant=_refuse)))
    except (ValueError, RecursionError):
        return None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(each)
