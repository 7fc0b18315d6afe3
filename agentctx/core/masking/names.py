"""Finds secrets by the name that they are given, as in `API_KEY=…` or "the password is …"."""

import re
import string
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from agentctx.core.masking.places import QUOTED
from agentctx.core.masking.shapes import Span, is_odd, is_random

JUDGED = 300  # Characters of a value that decide whether it is a secret. It is still masked whole.


class Sign(IntEnum):
    """How surely a name says that its value is a secret."""

    NONE = 0
    WEAK = 1  # key, signature
    STRONG = 2  # api_key, token
    PASSWORD = 3  # Its value may be a plain word.


KEYWORD = (
    r"pass|pwd|secret|token|credential|key|auth(?!or(?!iz))|(?:pw|pat|sig|signature|salt)(?![a-z])"
)
_HINTS = "key", "pass", "token", "secret", "auth", "pw", "credential", "pat", "sig", "salt"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(r".*(?:password|passwd|passphrase|passcode)s?|(?!old).*pwd")
_STRONG = re.compile(
    r".*(?:secrets?|token|credentials?)|.*(?:api|access|secret|private|priv|master|admin|account"
    r"|signing|encryption|licen[cs]e|auth|subscription|service|client|app|deploy) ?keys?"
)
_WEAK = {"key", "keys", "tokens", "auth", "pat", "sig", "signature", "salt", "pass", "pw"}
# After the keyword, these say that the value tells of a secret and is none.
_ABOUT = frozenset(
    """id ids file files path name names url uri dir type types count length len size limit prefix
    env var field endpoint ttl expiry expires timeout stdin helper mode method provider format
    policy arn ref version usage budget error enabled required algorithm sock command""".split()
)
_NOT_SECRET = {"public", "pub", "publishable", "primary", "foreign", "sort", "cache", "max", "page"}

# The value is only looked at: if it is no secret, it may hold the name of one.
_NAMED = re.compile(
    rf"""(?:{KEYWORD})[\w-]{{0,60}}+(?=(?P<close>\\?["'`*\]]{{0,3}})(?:(?P<equals>=(?![=>~]))"""
    r"|(?P<assigns>(?:: ?[\w.\[\]|&]{1,30}(?: \| none)?| string)? {1,40}(?::=|\??=)[ \t]{1,8}"
    r"|[ \t]{0,8}(?:=>|:=|:(?!:)|=(?![=~]))\**[ \t]{0,40}"
    r"""|,?\s{0,40}\\?["']?(?:value|content)\\?["']?(?:=|: ?))"""
    r"|(?P<says>(?: (?:for|of|on) [^\n]{1,40}?)?(?: (?:is|was|to)(?: now)?:?|:) )"
    r"""|(?<=["']), ?(?=["'])|>| \| |[ \t]{1,8})"""
    rf"""(?:{QUOTED}|`([^`\n]{{1,300}})`|(?P<bare>[^\s"'`])))"""
)
# A query string goes on after "&", and a line of JSON after an escaped line break.
_BARE_END = re.compile(r"""[\s"'`]|[&;](?=[\w-]+=)|</|\\n|\Z""")
_PLACEHOLDER = re.compile(
    r"[ $<{%*\[(…]|\.\.\.|(?:true|false|none|null|nil|required|str|string|\d{1,3})$|\w+://"
    r"|[~.]{0,2}/(?-i:[a-z.]+|Users)\b|[\w.&!]+[(\[{]"
    r"|[\w./-]+\.(?:[a-z]{2,4}|json|yaml)(?::\d+)*$|(?-i:[A-Z]+(?:_[A-Z\d]+)+)$",
    re.I,
)
_ATTRIBUTE = re.compile(r"[&*]?[A-Za-z_]{1,30}(?:\??\.[A-Za-z_]{1,40})+")
_KEY_LIKE = re.compile(r"[\w.~+/:!@#$%^&*-]+(?:=*|…)", re.A)
_SHORT_AND_ODD = re.compile(r"(?=.*\d)(?=.*[a-z])(?![uif]\d|u?int|float|sha|base)\S{6,7}")
_LONE_WORD = re.compile(
    r"""\n(?P<indent>[ \t>*-]{0,12}+)[`"']?(?P<word>[^\s`"']{6,}+)[`"']?[ \t\r]*(?=\n|\Z)"""
)
_GAP = re.compile(r"(?:\s|```\w{0,12})+")
_INTRODUCES = re.compile(r":\**$|\b(?:here|below|my|is)\b", re.I)


def spans(text: str, lowered: str) -> Iterator[Span]:
    """Yield each value that its name gives away."""
    if not any(word in lowered for word in _HINTS):
        return
    hidden = range(0)
    for found, name, start, end in _named_values(text, lowered):
        is_long = end - start > JUDGED
        if is_long and start in hidden:
            continue
        # The mark keeps the cut from passing for the end of a file's name.
        value = text[start : start + JUDGED] + "…" if is_long else text[start:end]
        if value and _is_secret(name, found, value, text[end : end + 1]):
            hidden = range(start, end) if is_long else hidden
            yield start, end
    if "\n" in text:
        yield from below_a_name(text)


def below_a_name(text: str) -> Iterator[Span]:
    """Yield each word that has a line to itself, after a line such as "here is my API key:"."""
    for found in _LONE_WORD.finditer(text):
        word = found["word"][:JUDGED]
        if _PLACEHOLDER.match(word) or word.endswith((":", ",", ";", "{", "(")):
            continue
        above = text[max(found.start() - 200, 0) : found.start()].splitlines()
        line = next((each.strip() for each in above[::-1] if each and not _GAP.fullmatch(each)), "")
        if not re.search(KEYWORD, line, re.I):
            continue
        words = re.findall(r"[\w-]+", line)
        signs = [sign_of(name) for name in words]
        is_label = any(signs[-2:]) and line.rstrip("*").endswith(":")
        if is_label and Sign.PASSWORD in signs[-2:]:
            is_secret = is_odd(word) or not found["indent"]
        elif not _KEY_LIKE.fullmatch(word):
            is_secret = False
        elif is_label:
            is_secret = len(word) >= 12 and is_odd(word)
        else:
            is_introduced = len(words) < 3 or bool(_INTRODUCES.search(line))
            is_secret = any(signs) and is_introduced and len(word) >= 12 and is_random(word)
        if is_secret:
            yield found.span("word")


@lru_cache(4096)
def sign_of(name: str) -> Sign:
    """Judge the name of a variable, an option or a field, in any style of writing."""
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    if not words or words[-1] in _ABOUT:
        return Sign.NONE
    best = Sign.NONE
    for before, word in zip(["", *words], words, strict=False):
        if before in _NOT_SECRET:
            continue
        is_short = word in ("pass", "pw") and (len(words) > 1 or name.startswith("-"))
        is_joined = name.isupper() and re.fullmatch(r"(?!(?:by|com|.*ask)pass).+pass", word)
        if _PASSWORD.fullmatch(word) or (is_short and word == words[-1]) or is_joined:
            return Sign.PASSWORD
        if _STRONG.fullmatch(f"{before} {word}"):
            best = Sign.STRONG
        elif word in _WEAK or (name.isupper() and re.fullmatch(r"(?!mon|hot|pub).+key", word)):
            best = max(best, Sign.WEAK)
    return best


def _named_values(text: str, lowered: str) -> Iterator[tuple[re.Match[str], str, int, int]]:
    """Yield each name and its value's span. A word with many names is measured only once."""
    word, word_end = range(0), 0
    for found in _NAMED.finditer(lowered):
        before = text[max(found.start() - 60, 0) : found.start()]
        opening = before.rstrip(_NAME_CHARACTERS)
        name = before[len(opening) :] + text[found.start() : found.end()]
        if opening.endswith("\\") and name[0] in "nrt":
            name = name[1:]
        if opening.lower().endswith(("api ", "access ", "secret ", "private ", "license ")):
            name = f"{opening.split()[-1]}_{name}".lower()
        if not sign_of(name):
            continue
        start, end = found.span(found.lastindex or 0)
        if found["bare"] and start not in word:
            word = range(start, next(_BARE_END.finditer(text, start)).start())
            word_end = start + len(text[start : word.stop].rstrip(".,;:)]}\\"))
        yield found, name, start, word_end if found["bare"] else end


def _is_secret(name: str, found: re.Match[str], value: str, following: str) -> bool:
    """Return whether the value is a secret.

    The vaguer the name and the looser its link to the value, the odder the value must look.
    """
    sign, is_quoted = sign_of(name), not found["bare"]
    equals, assigned = bool(found["equals"]), bool(found["equals"] or found["assigns"])
    is_flag = name.startswith("--") and not found["close"] and not value.startswith("-")
    if _PLACEHOLDER.match(value) or (name.lower() == "pass" and not equals):
        return False  # Test runners write "PASS: TestName".
    if equals and name.isupper() and not name.endswith("TOKENS"):
        return True
    if not is_quoted and not is_flag and _is_code(name, value, following):
        return False
    if sign == Sign.PASSWORD and not value.startswith("-"):
        odd = len(value) >= 6 and bool(re.search(r"[\d!@#$%^&+]", value)) and " " not in value
        alone = assigned and following in ("", "\n", "\r")
        return odd or alone or equals or is_flag or (is_quoted and bool(assigned or found["says"]))
    if sign == Sign.STRONG and (is_quoted or equals) and assigned and len(value) >= 8:
        return " " not in value
    if (is_flag or (assigned and sign == Sign.STRONG)) and _SHORT_AND_ODD.fullmatch(value):
        return True
    if is_flag and len(value) >= 12 and _KEY_LIKE.fullmatch(value):
        return True
    if not (assigned or is_flag or _KEY_LIKE.fullmatch(value)):
        return False
    if sign == Sign.WEAK:
        return len(value) >= 16 and is_random(value) and " " not in value
    return len(value) >= (8 if assigned or is_flag else 12) and is_odd(value) and " " not in value


def _is_code(name: str, value: str, following: str) -> bool:
    """Return whether a bare value is code that names the secret, as in `token=self.token`."""
    if _ATTRIBUTE.fullmatch(value):
        return True
    if not re.fullmatch(r"[A-Za-z_]+", value):
        return False
    is_argument = following in (",", ")", ";") and sign_of(value) != Sign.NONE
    return is_argument or value.strip("_") == name.strip("_")
