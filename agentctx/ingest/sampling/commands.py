"""A shell command for a sample. It still reads and edits the files that stand in for its own."""

import re

from agentctx.core import shell, shell_syntax
from agentctx.ingest.sampling.stand_ins import StandIns

_DEEPEST = 3  # Scripts within scripts.
_OPTION = re.compile(r"-0?[A-Za-z]{1,3}|-delete|--(?:in-place|quiet)")
_LINES = re.compile(r"(?!.*\d{8})(?:-[nc]|--(?:lines|bytes)=)?(?:[-+\d\s,;$pq<>=&]|NR)+")
_ACTION = re.compile(r"""(?<=\{).*?(?=\}?['"]?\Z)""", re.S)  # What awk does with those lines.
_SCRIPTED = {"sed", "awk", "perl"}  # These take a script before their files.
_FILE = re.compile(r"\S+|[^{};]*\.\w{1,5}")


def command(text: str, stand_ins: StandIns, depth: int = 0) -> str:
    pieces, done, redirect = list[str](), 0, ""
    words, endings = list[str](), list[str]()
    while done < len(text):
        gap, kind, piece = shell_syntax.token_at(text, done)
        done += len(gap) + len(piece)
        if kind == "redirect":
            redirect = piece
        elif kind == "operator":
            words, redirect = [], ""
            while piece.startswith("\n") and endings:  # The bodies of here-documents follow.
                last = re.compile(rf"^[ \t]*{re.escape(endings.pop(0))}[ \t\r]*$\n?|\Z", re.M)
                end = last.search(text, done)
                assert end
                line = stand_ins.path(end[0].rstrip("\n")).ljust(len(end[0]), "\n")
                piece, done = piece + stand_ins.text(text[done : end.start()]) + line, end.end()
        elif kind != "word":
            piece = "#"[: len(piece)] + stand_ins.text(piece[1:])
        elif redirect:
            if redirect in ("<<", "<<-"):
                endings.append(shell_syntax.unquoted(piece))
            piece = stand_ins.word(piece) if redirect == "<<<" else _file(piece, stand_ins)
            redirect = ""
        else:
            piece = _word(piece, words, stand_ins, depth)
        pieces += gap, piece
    return "".join(pieces)


def arguments(argv: list[str], stand_ins: StandIns) -> list[str]:
    """Return a command that was given as a list of words."""
    if shell.shell_script(argv):
        first, rest = arguments(argv[:2], stand_ins), map(stand_ins.word, argv[3:])
        return [*first, command(argv[2], stand_ins), *rest]
    words: list[str] = []
    return [_word(each, words, stand_ins, _DEEPEST) for each in argv]


def _word(written: str, words: list[str], stand_ins: StandIns, depth: int) -> str:
    """Return what stands in for a word, and add that to `words`, the command from its program."""
    word = shell_syntax.unquoted(written)
    if not words:
        if shell_syntax.leads(word, wrapped=False):
            name, equals, value = written.partition("=")
            return stand_ins.path(name) + equals + stand_ins.word(value) if equals else written
        if word[:1] == "-" or word[:1].isdigit():  # A wrapper's own.
            return written[0] + stand_ins.word(written[1:])
        folder, slash, program = written.rpartition("/")
        words.append(program)
        is_known = program in shell.KNOWN
        return stand_ins.path(folder) + slash + program if is_known else stand_ins.word(written)
    program = words[0]
    words.append(word)
    if depth < _DEEPEST and len(words) == 3 and shell.shell_script(words) and written[0] in "'\"":
        return written[0] + command(written[1:-1], stand_ins, depth + 1) + _quote(written[-1])
    if program == "apply_patch":
        return _quote(written[:1]) + stand_ins.text(written.strip("'\"")) + _quote(written[-1:])
    is_git_search = program == "git" and word in ("grep", "ls-files")
    if not word or is_git_search or (program in shell.KNOWN and _OPTION.fullmatch(word)):
        return written
    if program in ("head", "tail", "sed", "awk") and _LINES.fullmatch(word.partition("{")[0]):
        return _ACTION.sub(lambda found: stand_ins.word(found[0]), written)
    if program in shell.WITH_FILES and (program not in _SCRIPTED or _FILE.fullmatch(word)):
        return _file(written, stand_ins)
    return "-" + stand_ins.word(written[1:]) if written[:1] == "-" else stand_ins.word(written)


def _file(written: str, stand_ins: StandIns) -> str:
    return written if written == "/dev/null" else stand_ins.path(written)


def _quote(character: str) -> str:
    return character if character in ("'", '"') else ""
