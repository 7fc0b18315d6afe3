"""A policy is refused with its line, or has a rule for every file and survives being saved."""

import re
from itertools import product

from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import text_of
from agentctx.reading import policy
from agentctx.reading.reader import REPLY


def seeds():
    tagged = b"rules: [&a {up_to: !!int 0x1F, strategy: head}, *a, {strategy: !!str full}]"
    numbers = b"rules:\n- {strategy: extract, share: 1.0e-1, at_least: 1_000, at_most: 20:30}"
    return [*(path.read_bytes() for path in policy.SHIPPED.values()), tagged, numbers]


def check(data):
    try:
        read = policy.parse(text_of(data), "mine.yaml")
    except AgentctxError as error:
        assert re.match(r"mine\.yaml(, line [1-9]\d*: | is over)", str(error))
        return
    saved = policy.parse(read.as_yaml(), "saved.yaml")
    for kind, size, asked in product(policy.KINDS, (0, 4000, 10**7), (False, True)):
        rule, again = (each.rule_for(kind, size, asked) for each in (read, saved))
        assert 0 <= rule.budget(size) <= REPLY
        assert (rule.strategy, rule.budget(size)) == (again.strategy, again.budget(size))
