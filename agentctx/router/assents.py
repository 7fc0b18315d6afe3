"""What a short answer such as "yes" or "let's do 2" answers: the agent's proposal before it."""

import re
from itertools import takewhile

from agentctx.core.conversation import Entry

SHORT = 120  # Characters of a message that may not stand alone.
LINE = 300  # Characters of an option that are quoted.
LOOKED_BACK = 3  # Turns, for the list that has an option by its number.
GAP = "[…]"

_YES = re.compile(
    r"\W*(?:y|yes+|yeah?|yep|yup|sure|agreed?|approved?|correct|lgtm|sgtm|(?:sounds|looks) good"
    r"|go (?:ahead|on|for it)|proceed|please do|no|nope"
    r"|ja|nein|oui|sí|si|sim|да|はい|好的?|可以|네)"
    r"(?!\w)|\W*(?:ok(?:ay)?|go|continue|both|all|\U0001f44d)\W*$|\s*\U0001f44d",
    re.I,
)
_NO = re.compile(r"\W*(?:no|nope|nein)\b", re.I)
_TAKES_UP = re.compile(
    r"\b(?:do|implement|add|apply|fix|patch|try|ship|build|use|take|go with|start with)"
    r" (?:it|both|them|those|these|all|so|th(?:at|is)(?= ?(?:\W|$)"
    r"| (?:then|now|too|first|please)\b)|the (?:plan|first|second|third|last|rest))\b"
    r"|\byou(?:r| just)? (?:suggest|propos|recommend|list)"
    r"|^\W*ok\w*\W+(?:let['\u2019]?s|go|just|now|do|continue)\b",
    re.I,
)
_CHOICE = re.compile(
    r"(?:^|\b(?:do|try|fix|implement|option|with|to|take|use|and|or|yes|only)[ ,]+|[+#(]\s*)"
    r"(\d{1,2}(?![\w]|\.\d)|[b-e]\b|a(?=\s*(?:[^\w\s]|$|then\b|and\b|for\b)))",
    re.I,
)
_OFFER = re.compile(
    r"[?\uff1f][\s*_)]*$|\b(?:if you(?:['\u2019]d)? (?:want|like)|want me|shall I|should I)\b", re.I
)
_OPTION = re.compile(
    r"[#*_ ]{0,8}(?:(?i:option|tier|phase|approach|fix) (\d{1,2}|[A-Ea-e])\b"
    r"|[(#]?(\d{1,2}|[A-Ea-e])[.):]\W)"
)
_HEADING = re.compile(r"#+ .+|\*\*[^*]+\*\*:?")


def accepts(text: str) -> bool:
    return bool(_YES.match(text) or _TAKES_UP.search(text[:SHORT])) and not _NO.match(text)


def proposals(entries: list[Entry]) -> dict[int, list[str]]:
    """Return the closing replies before each message that needs them, by that message's place."""
    found, closing = {}, list[str]()
    waiting = ""  # A reply after which the agent did nothing more.
    for place, entry in enumerate(entries):
        if entry.kind in ("reply", "tool"):
            waiting = entry.text.strip() if entry.kind == "reply" else ""
        elif entry.kind == "typed" and waiting and not entry.text.lstrip().startswith(("/", "!")):
            if closing[-1:] != [waiting]:
                closing.append(waiting)
            if _leans_on(entry.text.strip(), waiting):
                found[place], waiting = closing[-LOOKED_BACK:], ""
    return found


def excerpt(message: str, replies: list[str], size: int) -> str:
    """Return about `size` characters of the replies: the options chosen, and how the last ends."""
    chosen = {each.lower() for each in _CHOICE.findall(message[:SHORT])}
    lines = replies[-1].split("\n")
    # An option may have been listed before the user asked about it.
    for earlier in replies[-2::-1]:
        if chosen and not chosen & _options(lines).keys():
            older = earlier.split("\n")
            lines = [*older, "", *lines] if chosen & _options(older).keys() else lines
    options = _options(lines)
    heads = [options[label] for label in sorted(chosen & options.keys())]
    details = [
        n
        for head in heads
        for n in takewhile(lambda n: n not in options.values(), range(head + 1, head + 4))
    ]
    ending = [n for n in reversed(range(len(lines))) if lines[n].strip()]
    headings = [n for n, line in enumerate(lines) if _HEADING.fullmatch(line)]
    listed = sorted(n for n in options.values() if n >= options.get("1", options.get("a", 0)))
    kept = {ending[0]: _end(lines[ending[0]], size)}
    room = size - min(len(kept[ending[0]]), size // 2)
    for run in (heads, details) if heads else (ending[:2], listed, headings[::-1], ending):
        for n in (n for n in run if n < len(lines) and n not in kept):
            if len(line := _start(lines[n])) > room:
                break
            kept[n], room = line, room - len(line)
    quoted, last = [], -1
    for n in sorted(n for n in kept if kept[n].strip()):
        quoted += [GAP, kept[n]] if "".join(lines[last + 1 : n]).strip() else [kept[n]]
        last = n
    return "\n".join(quoted)


def _leans_on(message: str, reply: str) -> bool:
    """Return whether the message means little without the reply. A question needs no keyword."""
    if _YES.match(message):
        return True
    if len(message) > SHORT:
        return False
    ending = reply.rpartition("\n\n")[2][-2 * LINE :]
    answers = bool(_OFFER.search(ending)) and not message.endswith("?")
    return answers or bool(_TAKES_UP.search(message) or _CHOICE.search(message))


def _options(lines: list[str]) -> dict[str, int]:
    """Return the line of each numbered or lettered item. A later list wins over an earlier one."""
    found = ((_OPTION.match(line), n) for n, line in enumerate(lines))
    return {(option[1] or option[2]).lower(): n for option, n in found if option}


def _start(line: str) -> str:
    return line if len(line) <= LINE else f"{line[:LINE].rpartition(' ')[0] or line[:LINE]} {GAP}"


def _end(line: str, size: int) -> str:
    return line if len(line) <= size else f"{GAP} {line[-size:].partition(' ')[2] or line[-size:]}"
