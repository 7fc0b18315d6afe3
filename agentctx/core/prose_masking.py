"""Masks secrets in prose: sparingly, as most sentences with "key" in them hold none."""

import re
from collections.abc import Iterable, Iterator

from agentctx.core.masking import ISSUED, MASK, NAME

JUDGED = 300  # Characters of a value that decide whether it is a secret. It is still masked whole.

# In prose, the last group that matches is the secret.
_QUOTED = r"""\\?"([^"\n]{1,300}?)\\?"|'([^'\n]{1,300})'|`([^`\n]{1,300})`"""
_BARE = r"""[^\s"'`]"""
_WORD = rf"(?:{_QUOTED}|({_BARE}+))"
_CERTAIN = [
    (re.compile(hint), re.compile(pattern, re.I))
    for hint, pattern in [
        ("-----begin", r"-----BEGIN [A-Z ]{0,30}KEY(?: BLOCK)?-----((?s:.*?))(?=-----END|\Z)"),
        ("", rf"({ISSUED})"),
        ("://", r"://(?:[^/\s:@]{0,200}:([^/\s]{1,300})|([\w-]{20,300}))@"),
        ("hooks.slack", r"hooks\.slack\.com/([\w/]+)"),
        ("bearer", r"bearer +((?=[\w.~+/-]{0,19}\d|[\w.~+/-]{20})[\w.~+/=-]{8,})"),
        ("authorization", r"authorization: *(?:basic|bearer|token) +([\w.~+/=-]{8,})"),
        ("cookie", r"""cookie: *([\w.-]{1,100}=[^"'`\n]+)"""),
        ("curl", r"""\s(?:-u|--user)[ =]?["']?[^\s:]{1,100}:([^\s"'`]+)"""),
        ("mysql|mariadb", rf"\b(?:mysql|mariadb)[^|;&\n]{{0,200}}?\s(?-i:-p){_WORD}"),
        (
            "sshpass|login|redis-cli",
            rf"(?:sshpass|login|redis-cli)\b[^|;&\n]{{0,200}}?\s(?-i:-[pa]) +{_WORD}",
        ),
    ]
]
# The value is only looked at: if it is no secret, it may hold the name of one.
_NAMED = re.compile(
    rf"(?P<name>{NAME}(?:[_-]\w{{1,20}})?)(?=\\?[\"'`*]{{0,2}}"
    r"(?P<link>=(?![=>])|[ \t]{0,8}(?:=>|:=|[:=])\**[ \t]{0,8}"
    r"|(?: (?:for|of|on) [^\n]{1,40}?)? (?:is|was|to)(?: now)?:? | )"
    rf"(?:{_QUOTED}|(?P<bare>{_BARE})))",
    re.I,
)
_BARE_END = re.compile(r"""[\s"'`]|[&;](?=\w+=)|\Z""")  # A query string goes on after "&".
_STRONG = re.compile(r"(?:pass|pwd|secret|token)\w{0,6}$", re.I)
_PLACEHOLDER = re.compile(
    r"[$<{%*\[(…]|(?:true|false|none|null|nil|required|str|string|\d{1,3})$|[~.]{0,2}/[a-z.]+\b"
    r"|\w+://|[\w.]+[(\[]|[\w./-]+\.(?:[a-z]{2,4}|json|yaml)(?::\d+)?$",
    re.I,
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{8}|(?=(?:.*?[a-z][A-Z]){5})\S{20}")


def masked(text: str, known: Iterable[str] = ()) -> str:
    """The text, whole, but for its secrets and those `known` from elsewhere."""
    pieces, done = [], 0
    for start, end in sorted(_secret_spans(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    text = "".join(pieces) + text[done:]
    for secret in known:
        text = text.replace(secret, MASK)
    return text


def secrets(text: str) -> set[str]:
    """Those that are too unlike a word to be anything else, wherever they turn up again."""
    found = (text[start:end] for start, end in _secret_spans(text))
    return {each for each in found if _RANDOM.match(each[:100])}


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for hint, pattern in _CERTAIN:
        for found in pattern.finditer(text) if hint.search(lowered) else ():
            if not found[last := found.lastindex or 0].startswith(("$", "<", "{")):
                yield found.span(last)
    hidden = range(0)
    for found, start, end in _named_values(text):
        is_long = end - start > JUDGED
        if is_long and start in hidden:
            continue
        # The mark keeps the cut from passing for the end of a file's name.
        value = text[start : start + JUDGED] + "…" if is_long else text[start:end]
        if value and _is_secret(found, value, not found["bare"], text[end : end + 1]):
            hidden = range(start, end) if is_long else hidden
            yield start, end


def _named_values(text: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """One word may hold thousands of names, so its end is looked for only once."""
    word, word_end = range(0), 0
    for found in _NAMED.finditer(text):
        start, end = found.span(found.lastindex or 0)
        if found["bare"] and start not in word:
            word = range(start, next(_BARE_END.finditer(text, start)).start())
            word_end = start + len(text[start : word.stop].rstrip(".,;:)]}\\"))
        yield found, start, word_end if found["bare"] else end


def _is_secret(found: re.Match[str], value: str, quoted: bool, following: str) -> bool:
    """The vaguer the name and the looser its link to the value, the odder the value must look."""
    name, link = found["name"], found["link"]
    before = found.string[max(found.start() - 30, 0) : found.start()]
    if _PLACEHOLDER.match(value) or re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", value):
        return False
    if name.lower().endswith(("_id", "-id", "_file", "-file", "_path", "_name")):
        return False
    if name.lower() == "pass" and link != "=" and not before.endswith(("_", "-")):
        return False  # Test runners write "PASS: TestName".
    flag = bool(re.search(r"--[\w-]*$", before))
    assigned = link.strip(" \t*") in ("=", ":", "=>", ":=")
    if re.match("pass(?:w|phr)|pwd", name, re.I) and not value.startswith("-"):
        odd = len(value) >= 6 and bool(re.search(r"[\d!@#$%^&+]", value))
        alone = assigned and following in ("", "\n", "\r")
        return odd or alone or link == "=" or flag or (quoted and link != " ")
    prefixed = before.lower().endswith(("api", "api ", "api-", "api_", "access_", "secret_"))
    strong = prefixed or bool(_STRONG.match(name))
    if link == "=" and (name.isupper() if before.endswith("_") or strong else False):
        return True
    if strong and assigned and (quoted or link == "=") and len(value) >= 8:
        return True
    least = 8 if strong and (assigned or flag) else 12 if strong else 16
    return len(value) >= least and bool(_RANDOM.match(value[:100]))
