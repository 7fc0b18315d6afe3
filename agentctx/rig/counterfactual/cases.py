"""The task and its checks: as the input gives them, or drawn from its blocks."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from agentctx.core.errors import UsageError
from agentctx.core.masking import masked_together
from agentctx.rig.counterfactual.scoring import Evaluation, has_value, loosened
from agentctx.router import ContextBlock, anchors, demo, inputs

MOST_VALUES, MOST_RULES = 24, 8  # So that the answer fits the usual limit on output.
LONGEST_VALUE, LONGEST_RULE = 120, 240
WITHHELD = 3  # Characters of a value, at the least, that its cue does not give away.

DERIVED = (
    "The input has no evaluation, so the model is asked to repeat a sample of its exact values "
    "and of the user's rules. The router's own extractor chose the values, so one that it "
    "overlooks is not tested."
)
ASKED = "The input has no task, so the model is asked to repeat what the evaluation expects."

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_RULE = re.compile(r"\b(never|always|must|do not|don['\u2019]t|make sure|avoid|only)\b", re.I)
_TYPED = ("message", "instruction", "policy", "approval")


class Case(NamedTuple):
    name: str
    task: str
    evaluation: Evaluation
    blocks: Sequence[ContextBlock]
    derived: str = ""  # Says what was made up for an input that lacked it.


class _Given(msgspec.Struct):
    name: str | None = None
    task: str | None = None
    evaluation: Evaluation | None = None


def demonstration(task: str = "") -> Case:
    blocks = demo.blocks()
    evaluation = Evaluation(True, tuple(demo.VALUES), tuple(demo.RULES))
    return Case("demo", _questions(evaluation, sorted(_values(blocks)), task), evaluation, blocks)


def case_of(
    name: str, blocks: Sequence[ContextBlock], document: Mapping[str, Any], task: str = ""
) -> Case:
    """Return the case for an input. `task` takes the place of the document's own.

    Secrets are masked here, before the router draws any into an image or a question quotes one.
    """
    given = _checked(name, document)
    name, task = given.name or name, task.strip() or (given.task or "").strip()
    wanted = given.evaluation or Evaluation()
    expected = [*wanted.expected_exact, *wanted.required_substrings]
    texts = masked_together([*(block.content for block in blocks), task, *expected])
    blocks, task = inputs.with_contents(blocks, texts), texts[len(blocks)]
    if texts[len(blocks) + 1 :] != expected:
        raise UsageError(
            f"The evaluation in {name} expects a secret, and no model is sent one. Remove it."
        )
    if given.evaluation and task:
        return Case(name, task, given.evaluation, blocks)
    values = _values(blocks)
    known = sorted(values)
    evaluation = given.evaluation or _sampled(blocks, values, known)
    if evaluation.expected_exact or evaluation.required_substrings:
        asked = _questions(evaluation, known, task)
        return Case(name, asked, evaluation, blocks, ASKED if given.evaluation else DERIVED)
    if not task:
        raise UsageError(
            f"{name} has no task, and no exact value or rule to ask about. Give one with --task."
        )
    return Case(name, task, Evaluation(), blocks)


def _checked(name: str, document: Mapping[str, Any]) -> _Given:
    try:
        given = msgspec.convert(document, _Given)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(
            f"{name} cannot be used: {error}. `name` and `task` are strings, and `evaluation` may "
            "have expect_json (true or false), expected_exact and required_substrings (lists of "
            "strings)."
        ) from None
    wanted = given.evaluation or Evaluation()
    if not all(map(str.strip, wanted.expected_exact + wanted.required_substrings)):
        raise UsageError(f"The evaluation in {name} expects an empty string. Remove it.")
    return given


def _values(blocks: Sequence[ContextBlock]) -> list[str]:
    return list(dict.fromkeys(a.value for each in blocks for a in anchors.find(each.content)))


def _sampled(blocks: Sequence[ContextBlock], values: list[str], known: list[str]) -> Evaluation:
    fit = [
        value
        for value in values
        if len(value) <= LONGEST_VALUE and value.isprintable() and _unique_start(value, known)
    ]
    text = "\n".join(block.content for block in blocks)
    sample = [value for value in _spread(fit, MOST_VALUES) if has_value(text, value)]
    typed = (b.content for b in blocks if b.role == "user" and b.kind in _TYPED)
    sentences = (each.strip(" \t\r-*") for text in typed for each in _SENTENCE_END.split(text))
    rules = {
        loosened(_opening(each)): each  # Of two that begin alike, the later one stands.
        for each in sentences
        if len(each) <= LONGEST_RULE and len(each.split()) > 2 and _RULE.search(each)
    }
    chosen = Evaluation(True, tuple(sample), tuple(_spread(list(rules.values()), MOST_RULES)))
    # One cue may spell out another's value, which could then be answered without the context.
    asked = _questions(chosen, known)
    unspoilt = tuple(value for value in sample if not has_value(asked, value))
    return Evaluation(True, unspoilt, chosen.required_substrings)


def _spread(items: list[str], most: int) -> list[str]:
    """Return an even sample, so that the old context, where the router cuts, is in it too."""
    if len(items) <= most:
        return items
    return [items[n * len(items) // most] for n in range(most)]


def _unique_start(value: str, known: list[str]) -> str:
    """Return a start that no other value shares; none if it would give the value away."""
    at = bisect_left(known, value)
    others = [each for each in known[max(0, at - 1) : at + 2] if each != value]
    length = max(min(len(value) // 2, 12), WITHHELD)
    while length < len(value) and any(each.startswith(value[:length]) for each in others):
        length += 1
    return value[:length] if length <= len(value) - WITHHELD else ""


def _opening(rule: str) -> str:
    words = rule.split()
    return " ".join(words[: min(len(words) // 2, 5)]) or rule[: len(rule) // 2]


def _questions(evaluation: Evaluation, known: list[str], task: str = "") -> str:
    """Return a prompt that names each thing by its start: an answer cannot list all values."""
    values = [_unique_start(v, known) or v[: len(v) // 2] for v in evaluation.expected_exact]
    rules = list(map(_opening, evaluation.required_substrings))
    lines = (
        [task, 'Put your answer to that under "answer" in the object below.', ""] if task else []
    )
    lines.append(
        "Reply with one JSON object and nothing else. Copy from the conversation above letter "
        "for letter, and leave out what you cannot find."
    )
    for key, what, cues in (("values", "exact value", values), ("rules", "sentence", rules)):
        if cues:
            lines += ["", f'Under "{key}", list the whole {what} that begins with each of these:']
            lines += [f"- {cue}…" for cue in cues]
    return "\n".join(lines)
