"""The reading policy: a YAML file whose first fitting rule says how a file is read."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

import yaml

from agentctx.core.errors import AgentctxError
from agentctx.core.formats import either

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("policies").glob("*.yaml"))}
LARGEST = 100_000  # Characters.
KINDS = ("code", "prose", "data", "notebook", "log", "other")
# Each strategy, and the settings that it takes.
STRATEGIES = {
    "full": (),
    "skeleton": ("share", "at_least", "at_most"),
    "extract": ("share", "at_least", "at_most"),
    "grep_window": ("share", "at_least", "at_most", "context"),
    "summarize": ("share", "at_least", "at_most"),
    "log_tail": ("lines", "at_most"),
    "head": ("lines", "at_most"),
}
_CONDITIONS = ("kind", "question", "up_to", "larger_than")
_RANGES: dict[str, tuple[float, float]] = {
    "up_to": (0, 10**15),
    "larger_than": (0, 10**15),
    "share": (0.0, 1.0),
    "at_least": (0, 26_000),
    "at_most": (500, 26_000),
    "context": (0, 100),
    "lines": (1, 2000),
}


@dataclass(frozen=True)
class Rule:
    """Which files a strategy is for, and its settings. Sizes are characters."""

    strategy: str
    kind: tuple[str, ...] = KINDS
    question: bool | None = None
    up_to: int | None = None
    larger_than: int = -1
    share: float = 0.15
    at_least: int = 4500
    at_most: int = 24_000
    context: int = 3
    lines: int = 60

    def fits(self, kind: str, size: int, asked: bool) -> bool:
        within = self.larger_than < size and (self.up_to is None or size <= self.up_to)
        return within and kind in self.kind and self.question in (None, asked)

    def budget(self, size: int) -> int:
        return min(self.at_most, self.at_least + int(self.share * size))


@dataclass(frozen=True)
class Policy:
    rules: tuple[Rule, ...]

    def rule_for(self, kind: str, size: int, asked: bool) -> Rule:
        return next(rule for rule in self.rules if rule.fits(kind, size, asked))

    def as_yaml(self) -> str:
        usual, rules = Rule(""), []
        for rule in self.rules:
            stated = [key for key in _CONDITIONS if getattr(rule, key) != getattr(usual, key)]
            keys = *stated, "strategy", *STRATEGIES[rule.strategy]
            values = {key: getattr(rule, key) for key in keys}
            if values.get("at_least", 0) > rule.at_most:
                values["at_least"] = rule.at_most
            rules.append(values)
        return yaml.safe_dump({"rules": rules}, sort_keys=False)


@lru_cache(8)
def parse(text: str, name: str) -> Policy:
    return _Reader(name).policy(text)


class _Reader:
    """Validates a policy. It works on YAML's nodes, since values do not know their lines."""

    def __init__(self, name: str) -> None:
        self._name = name

    def policy(self, text: str) -> Policy:
        if len(text) > LARGEST:
            raise AgentctxError(f"{self._name} is over {LARGEST:,} characters. Shorten the policy.")
        try:
            top = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            self._fail(mark.line if mark else 0, f"this is not valid YAML ({error.problem})")
        except (yaml.YAMLError, RecursionError):
            self._fail(0, "this is not valid YAML")
        if top is None:
            self._fail(0, "`rules` is missing")
        given = self._mapping(top, ("version", "rules"), "the policy")
        if "version" in given and self._scalar(given["version"]) != 1:
            self._refuse(given["version"], "`version` must be the number 1")
        listed = given.get("rules")
        if not isinstance(listed, yaml.SequenceNode) or not listed.value:
            self._refuse(listed or top, "`rules` must be a list of at least one rule")
        rules = [self._rule(node) for node in listed.value]
        for place, (rule, node) in enumerate(zip(rules, listed.value, strict=True), 1):
            fits_all = all(getattr(rule, key) == getattr(Rule(""), key) for key in _CONDITIONS)
            if fits_all and place < len(rules):
                self._refuse(
                    node, "this rule fits every file, so the `rules` after it are never used"
                )
            if not fits_all and place == len(rules):
                self._refuse(
                    node,
                    f"the last of the `rules` must fit every file, "
                    f"so it can have no {either(_CONDITIONS)}",
                )
        return Policy(tuple(rules))

    def _rule(self, node: yaml.Node) -> Rule:
        given = self._mapping(node, ("strategy", *_CONDITIONS, *_RANGES), "a rule")
        if "strategy" not in given:
            self._refuse(node, "`strategy` is missing from this rule")
        strategy = self._choice("strategy", given.pop("strategy"), tuple(STRATEGIES))
        values: dict[str, Any] = {}
        for key, value in given.items():
            if key not in (*_CONDITIONS, *STRATEGIES[strategy]):
                self._refuse(value, f"`{key}` has no effect on the strategy {strategy}")
            values[key] = self._value(key, value)
        rule = Rule(strategy, **values)
        if rule.up_to is not None and rule.up_to <= rule.larger_than:
            self._refuse(given["up_to"], "`up_to` must be above `larger_than`")
        if "at_least" in given and rule.at_least > rule.at_most:
            self._refuse(
                given["at_least"], f"`at_least` must not be above `at_most` ({rule.at_most})"
            )
        return rule

    def _value(self, key: str, node: yaml.Node) -> object:
        if key == "kind":
            nodes = node.value if isinstance(node, yaml.SequenceNode) and node.value else [node]
            chosen = {self._choice(key, each, KINDS) for each in nodes}
            return tuple(kind for kind in KINDS if kind in chosen)
        value = self._scalar(node)
        if key == "question":
            if not isinstance(value, bool):
                self._refuse(node, "`question` must be true or false")
            return value
        low, high = _RANGES[key]
        if type(value) not in (int, type(low)) or not low <= value <= high:
            whole = "whole " if isinstance(low, int) else ""
            upper = f"to {high:,}" if high < 10**9 else "up"
            self._refuse(node, f"`{key}` must be a {whole}number from {low} {upper}")
        return value

    def _mapping(self, node: yaml.Node, known: tuple[str, ...], what: str) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            self._refuse(node, f"{what} must be keys with values, such as `{known[0]}: ...`")
        given: dict[str, yaml.Node] = {}
        for key_node, value in node.value:
            if (key := str(self._scalar(key_node))[:60]) in given:
                self._refuse(key_node, f"`{key}` is given twice")
            if key not in known:
                likely = get_close_matches(key, known, 1) or tuple(dict.fromkeys(known))
                self._refuse(key_node, f"`{key}` is not a key of {what}; use {either(likely)}")
            given[key] = value
        return given

    def _choice(self, key: str, node: yaml.Node, choices: tuple[str, ...]) -> str:
        if (value := self._scalar(node)) not in choices:
            self._refuse(node, f"`{key}` must be {either(choices)}, not {str(value)[:40]!r}")
        return str(value)

    def _scalar(self, node: yaml.Node) -> Any:
        """Return the value, or None for a list or mapping, which aliases could make enormous."""
        if not isinstance(node, yaml.ScalarNode):
            return None
        try:
            return yaml.SafeLoader("").construct_object(node)
        except (yaml.YAMLError, ValueError, KeyError, AttributeError, IndexError):
            return node.value

    def _refuse(self, node: yaml.Node, problem: str) -> NoReturn:
        self._fail(node.start_mark.line, problem)

    def _fail(self, line: int, problem: str) -> NoReturn:
        raise AgentctxError(
            f"{self._name}, line {line + 1}: {problem}. "
            "`agentctx policy show default` has an example."
        )
