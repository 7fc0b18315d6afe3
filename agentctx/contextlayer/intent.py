"""How likely each role of file is to be what a task is about."""

import re

from agentctx.reading.kinds import Role

USUAL: dict[Role, float] = {
    "source": 1.0,
    "stub": 0.6,
    "config": 0.45,
    "test": 0.35,
    "docs": 0.3,
    "example": 0.3,
    "foreign": 0.2,
}
ASKED, HINTED = 1.3, 0.6

_DO = (
    r"\b(?:add|write|fix|update|improve|extend|expand|correct|remove|delete|rewrite|refactor|cover"
    r"|speed up|clarify|repair|create|port|skip|rename|split|revise|mention|explain|describe)\b"
)
_END = (
    r"(?=\W*$|\s*[,:;(]"
    r"|\s+(?:for|of|on|in|to|that|about|with|so|and|which|when|around|covering|is|are)\b)"
)
_SUBJECTS: dict[Role, tuple[str, str]] = {  # Nouns, and signs that need no verb.
    "test": (
        r"tests?|specs?|test (?:cases?|suite|coverage|files?)",
        r"^tests?\b(?! (?:client|runner|database))|\bflaky\b|\btest_\w+"
        r"|\b(?:failing|unit|regression) tests?\b|\btests? (?:fails?|for)\b",
    ),
    "docs": (
        r"docs?|documentation|guide|tutorial|manual|(?:docs?|documentation) (?:pages?|section)|faq",
        r"^(?:docs?:|document\b)|\b(?:readme|changelog|release notes)\b",
    ),
    "example": (r"examples?|benchmarks?|samples?|demo", r"^(?:examples?|bench):"),
    "config": (
        r"templates?|stylesheets?|css|dependency|dependencies|workflow",
        r"^(?:ci|build|deps):|\b(?:dockerfile|makefile|github actions?|ci|bump)\b",
    ),
}


def priors(title: str) -> dict[Role, float]:
    """Return a weight for each role of file, judging by the task's first line.

    "Add tests for the parser" asks for tests. "The test runner hangs" is about source.
    """
    found, title = dict(USUAL), title[:300].lower()
    for role, (nouns, signs) in _SUBJECTS.items():
        if re.search(rf"{signs}|{_DO}(?:\s+\S+){{0,5}}?\s+(?:{nouns}){_END}", title):
            found[role] = ASKED
        elif re.search(rf"\b(?:{nouns})\b", title):
            found[role] = HINTED
    return found
