"""Reduces a shell command to what the store keeps of it.

Programs, options, variables, paths and operators stay, which is all that the audit reads. Free
text goes: messages, inline scripts, request bodies, comments, and words that look like keys. Each
such text leaves a mark like `…3f9a`, by which two commands that differed still do.
"""

import re
import shlex
from zlib import crc32

from agentctx.core import shell, shell_syntax
from agentctx.core.masking import MASK, masked, names, shapes

LONGEST = 1000
LONGEST_WORD = 200
DEEPEST = 3  # Scripts within scripts.
MARK = re.compile(r"…[0-9a-f]{4}")

_HEREDOC = re.compile(
    r"""((?<!<)<<(?!<)-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]*)\2[^\n]*)"""
    r""".*?(?:^[ \t]*\3[ \t\r]*$|\Z)""",  # It cannot fail, so no line is searched twice.
    re.S | re.M,
)
# Their operands are files, whatever those are called.
_FILE_PROGRAMS = frozenset(
    "cat nl bat less more tac head tail tee cd pushd source . ls wc mv cp rm mkdir chmod".split()
)
_EDITORS = {"sed", "awk", "perl"}  # A script, and then files.
_PRINTERS = {"echo", "printf"}
_RUNS_SCRIPTS = {"bash", "sh", "zsh", "dash", "ssh"}
_WRAPPERS = {"docker", "podman", "kubectl", "xargs", "find", "uv"}  # As in `docker exec db sh -c`.
_READ_CLOSELY = _PRINTERS | _EDITORS | {"curl", "gh"}
_TEXT_OPTION = re.compile(
    r"--(?:message|body|title|description|notes?|comment|reason|subject|text|prompt|value|eval"
    r"|data(?:-raw|-binary|-urlencode)?|post-data|form|(?:raw-)?field|header|cookie|payload)"
)
_SHORT_TEXT_OPTIONS = {
    "git": re.compile(r"-[a-z]{0,3}m"),
    "gh": re.compile(r"-[btfFH]"),
    "curl": re.compile(r"-[a-zA-Z]{0,4}[dFHb]|--json"),
    **dict.fromkeys(["python", "python3", "psql"], re.compile("-c")),
    **dict.fromkeys(["node", "ruby", "mysql"], re.compile("-e")),
}
_NO_TEXT = re.compile(r"-[neE]+|\$\w+|\$\{\w+\}|\W*")
_SETTING = re.compile(r"(-{0,2}[A-Za-z_][\w.-]*)=(.*)", re.S)
_PLAIN = re.compile(r"[\w./:@%+,=~*?^$|\\{}\[\]()#!…-]*")
_FLAGS = re.compile(r"-[\w./:=,+-]+(?: +[\w./:=,+-]+){1,7}")  # As in CFLAGS="-O2 -g".
_PATH = re.compile(r"(?:~|\.{1,2}|\$\w+|\$\{\w+\})?/[\w.@~+-]+(?:/[\w .@~+()*-]+)+/?")
_FILE = re.compile(r"[\w .@~+()/-]*\w\.[a-z]{1,5}")
_NAME = re.compile(r"(?:[\w./$*-]|\$\{\w+\})*")
_LINE_SCRIPT = re.compile(r"((?>[\d\s,;+$pq<>=&]|NR)++)(?:\{(.*)\})?", re.S)
_PATTERN_SCRIPT = re.compile(r"s/[^/]*/[^/]*/[gip]*|/[^/]*/[a-z]")
_ADDRESS = re.compile(r"\S*://\S*|[^\s?]*\?[\w.-]+=\S*")
_QUERY = re.compile(r"(?<=[?&#])([\w.%\[\]-]+=)?[^&#\"']+")
_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{30,}=*")
_HEX = re.compile(r"[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SUBSTITUTION = re.compile(
    r"""((?:[\w.-]+=)?"?[\w./:-]*[$<]\()((?>[^()]+|\([^()]*\))*+)(\)[\w./@*-]*"?)"""
)
# For speed, words that are kept under nearly any program are passed over in one match: no text,
# no key, no option that takes either, and no program of `_READ_CLOSELY`.
_ORDINARY = re.compile(
    r"(?>[ \t\n|;]++|&&|2>&1|2>/dev/null|(?:sed -n '[\d,]++p'"
    rf"|(?!(?:{'|'.join(sorted(_READ_CLOSELY))})\b|-[a-z]{{0,3}}m\b"
    rf"|{_TEXT_OPTION.pattern}|-[\w-]*?(?:{names.KEYWORD}))"
    r"(?>[a-z./_@*~,-]++|(?<!\w)[A-Z]++|\d{1,7}+(?![^\W_]))++(?:=\d{1,3})?)(?![^\s|;&]))*+"
)
_ENDS = " |", " &&", ";", "\n"
_LAST_OPERATOR = re.compile(r".*(?:[\n|;]|&&)", re.S)


def abridged(command: str) -> str:
    """Return the command without its free text and its secrets, in at most LONGEST characters."""
    # Read past the cut, so that a secret which straddles it is still recognised.
    return abridged_again(without_heredocs(command)[: 8 * LONGEST])


def abridged_again(command: str) -> str:
    """Apply today's rules to a stored command. What follows its "<<EOF" is no here-document."""
    kept = masked(_script(command, 0)[: 2 * LONGEST]).strip()
    return kept if len(kept) <= LONGEST else kept[:LONGEST] + "…"


def without_heredocs(command: str) -> str:
    """Return the command without the bodies of its here-documents."""
    return _HEREDOC.sub(r"\1", command) if "<<" in command else command


def _script(text: str, depth: int) -> str:
    pieces, done = [], 0
    program = previous = redirect = ""
    while done < len(text):
        is_free = not (redirect or previous[:1] == "-" or program in _READ_CLOSELY)
        is_free = is_free or text.startswith(_ENDS, done)
        if is_free and (passed := _ORDINARY.match(text, done)) and (piece := passed[0]):
            pieces.append(piece)
            if (done := passed.end()) == len(text):
                break
            if ended := _LAST_OPERATOR.match(piece):
                program, previous, redirect, piece = "", "", "", piece[ended.end() :]
            for word in piece.split():
                program, previous = _program(program, previous, word), word
        gap, kind, piece = shell_syntax.token_at(text, done)
        done += len(gap) + len(piece)
        if kind == "operator":
            program = previous = redirect = ""
        elif kind == "redirect":
            redirect = piece
        elif kind != "word":  # A comment.
            continue
        elif redirect:
            piece, redirect = _mark(piece) if redirect == "<<<" else piece, ""
        else:
            word = shell_syntax.unquoted(piece)
            piece = _word(piece, word, program, previous, depth)
            program, previous = _program(program, previous, word), word
        pieces += gap, piece
    return "".join(pieces)


def _program(program: str, previous: str, word: str) -> str:
    """Return the program that the words after this one belong to, if it is known yet."""
    if program:
        return word if program in _WRAPPERS and word in _RUNS_SCRIPTS else program
    return "" if shell_syntax.leads(word, bool(previous)) else word.rpartition("/")[2]


def _word(written: str, word: str, program: str, previous: str, depth: int) -> str:
    """Return what is kept of one word. `previous` is the word before it."""
    if program in _PRINTERS:
        return written if _NO_TEXT.fullmatch(word) else _mark(written)
    if program in _FILE_PROGRAMS and "\n" not in word and "$(" not in word and "<(" not in word:
        return written
    if previous[:1] == "-" and word[:1] != "-":
        if previous[:2] == "--" and "=" not in previous and names.sign_of(previous):
            return written if word.startswith("$") and _PLAIN.fullmatch(word) else MASK
        if _takes_text(program, previous):
            return _mark(written)
    if program in _RUNS_SCRIPTS and depth < DEEPEST and _is_script(program, previous, word):
        kept = _script(word, depth + 1)
        return written if kept == word else shlex.quote(kept)
    if "(" in word and depth < DEEPEST and (inner := _SUBSTITUTION.fullmatch(written)):
        return inner[1] + _script(inner[2], depth + 1) + inner[3]
    if program in _EDITORS and word[:1] != "-":
        return _script_or_file(written, word)
    if "=" in word and (setting := _SETTING.fullmatch(word)):
        name, value = setting.groups()
        if names.sign_of(name) and not re.fullmatch(r"\$\{?\w+\}?|\d{0,3}|true|false", value):
            return f"{name}={MASK}"
        kept = _mark(value) if _TEXT_OPTION.fullmatch(name) else _value(value, program)
        return written if kept == value else f"{name}={_quoted(kept)}"
    return written if (kept := _value(word, program)) == word else _quoted(kept)


def _is_script(program: str, previous: str, word: str) -> bool:
    return " " in word if program == "ssh" else bool(shell.shell_script([program, previous, word]))


def _script_or_file(written: str, word: str) -> str:
    """Return what is kept of an operand of sed, awk or perl: a file, or the numbers of lines."""
    if lines := _LINE_SCRIPT.fullmatch(word):
        return shlex.quote(f"{lines[1]}{{{_mark(lines[2])}}}") if lines[2] else written
    is_file = _PATH.fullmatch(word) or _FILE.fullmatch(word) or _NAME.fullmatch(word)
    return written if is_file and not _PATTERN_SCRIPT.fullmatch(word) else _mark(written)


def _takes_text(program: str, option: str) -> bool:
    short = _SHORT_TEXT_OPTIONS.get(program)
    return bool(_TEXT_OPTION.fullmatch(option) or (short and short.fullmatch(option)))


def _value(value: str, program: str) -> str:
    """Return a word, or the value of a setting, without what in it may be text or a key."""
    if ("://" in value or "?" in value) and _ADDRESS.fullmatch(value):
        address, mark, query = masked(value).partition("?")
        value = address + _QUERY.sub(lambda found: (found[1] or "") + MASK, mark + query)
    elif "/" in value and (_PATH.fullmatch(value) or _FILE.fullmatch(value)):
        return value
    elif len(value) > LONGEST_WORD or not (_PLAIN.fullmatch(value) or _FLAGS.fullmatch(value)):
        return _mark(value)
    if len(value) < 16:
        return value
    if program != "git":  # Its long numbers are commits.
        value = _HEX.sub(lambda found: _mark(found[0]), value)
    return _RUN.sub(_unless_words, _BASE64.sub(_unless_words, value))


def _unless_words(found: re.Match[str]) -> str:
    is_key = shapes.is_random(found[0]) and not _HEX.fullmatch(found[0])
    return _mark(found[0]) if is_key else found[0]


def _mark(text: str) -> str:
    if text == MASK or MARK.fullmatch(text):
        return text
    return f"…{crc32(text.encode(errors='replace')) & 0xFFFF:04x}"


def _quoted(value: str) -> str:
    return value if re.fullmatch(r"[\w./:@%+,=*…-]*", value) else shlex.quote(value)
