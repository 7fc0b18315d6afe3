"""Finds the orders and warnings in a section, which may be needed before any file is read."""

import re

from agentctx.advice.instructions.sections import Document, Section

_GRAVE = re.compile(
    r"\b(security|safety|secrets?|danger\w*|warnings?|caution|critical|mandatory|forbidden"
    r"|non-negotiable|never|always|must|do not|don.ts?)\b|[⚠🚨⛔🚫🛑]",
    re.I,
)
_ORDER = re.compile(
    r"(?:(?:^|[.!?:;,(|\u2013\u2014]|\b(?:and|but|so|you|we|please|must|should)\b)[\W\d_]{0,12}"
    r"(?:never|always|do not|don.t|avoid|make sure|be sure|remember to|be careful|under no)\b)"
    r"|\b(?:must|should|may) ?(?:not|n.t)\b"
    r"|\b(?:must|should|has to|needs? to) (?:also |be )?(?:re-?)?run\b"
    r"|\b(?:never|not) (?:be )?(?:\w+ )?(?:hand-)?(?:edit|modif|commit|delet|touch|overwrit|chang)"
    r"|\b(?:before|after) (?:you |each |every |any |a |making )*"
    r"(?:commit|push|merg|chang|edit|modif|finish|open|submit|touch|start)"
    r"|\b(?:by hand|off.limits|forbidden|prohibited|not allowed|ask (?:first|before|the user))\b"
    r"|\b(?:secrets?|credentials?|destructive|irreversibl\w|dangerous)\b"
    r"|\b(?:data loss|production data)"
    r"|\b(?:all|every|any) (?:new )?(?:code|changes?|commits?|pull requests?|PRs?|sessions?)\b"
    r"|\b(?:commit messages?|pull requests?|(?:when|if) you (?:answer|reply|respond|commit))\b"
    r"|(?:^|[.!?])[\W\d_]{0,12}(?:prefer\b|(?:use|call|import)\b.*\b(?:instead of|rather than)\b)"
    r"|\b(?:everywhere|(?:repo|repository|project|codebase).wide)\b"
    r"|\b(?:throughout|across|anywhere in) the (?:whole |entire )?(?:repo|project|code)"
    r"|^\W*(?:important|critical|warning|caution)\b|[⚠🚨⛔🚫🛑]",
    re.I | re.M,
)
_SHOUTED = re.compile(r"\b(NEVER|ALWAYS|MUST|DO NOT|DON.T|IMPORTANT|CRITICAL|WARNING|REQUIRED)\b")
_LEADS_ON = re.compile(r":\W*\Z|\A\W*\*\*[^*]*\*\*\W*\Z")  # A colon, or one phrase in bold type.


def is_grave(title: str) -> bool:
    """Return whether a heading makes an order or a warning of all the text below it."""
    return bool(_GRAVE.search(title)) or has_order(title)


def has_order(text: str) -> bool:
    return bool(_ORDER.search(text) or _SHOUTED.search(text))


def lines_of_orders(document: Document, section: Section) -> set[int]:
    """Return the paragraphs and list items with an order, and what they lead to or follow from."""
    blocks = [each for each in document.blocks if section.body <= each[0].start < section.end]
    texts = [document.text(each[0].start, each[-1].stop) for each in blocks]
    found: set[int] = set()
    for number, parts in enumerate(blocks):
        if orders := [part for part in parts if has_order(document.text(part.start, part.stop))]:
            found.update(*orders)
            if number and _LEADS_ON.search(texts[number - 1]):
                found.update(*blocks[number - 1])
            if _LEADS_ON.search(texts[number]):
                found.update(*(part for block in blocks[number + 1 :][:1] for part in block))
    return found
