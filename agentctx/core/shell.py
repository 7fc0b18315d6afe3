"""What a shell command did to files: read them, search them, edit them, or none of these."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from agentctx.core.events import CallKind, Target
from agentctx.core.shell_syntax import Simple, pipelines

_SHELLS = {"bash", "sh", "zsh", "dash"}
_PRINTERS = {"cat", "nl", "bat", "less", "more", "tac", "head", "tail", "sed", "awk"}
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack", "find", "fd", "ls", "tree"}
_SILENT = {"echo", "printf", "pwd", "true", "set", "export", "for", "wc", "test", "[", "[["}
_FILTERS = {"cut", "tr", "sort", "uniq", "fold", "column", "expand"}
_WRITERS = {"cat", "echo", "printf"}
_RUNNERS = {"git", "npm", "pnpm", "yarn", "bun", "npx", "cargo", "go", "mix", "make", "just", "uv"}
_RUNNERS |= {"docker", "kubectl", "gh", "pip", "poetry", "mise", "dotnet", "bundle", "gradle"}
# The programs whose operands `classify` takes for files, and all that it tells apart.
WITH_FILES = _PRINTERS | {"cd", "pushd", "tee", "perl"}
KNOWN = WITH_FILES | _SHELLS | _SEARCHERS | _SILENT | _FILTERS | {"git", "apply_patch"}
_TAKES_VALUE = {
    "head": {"-n", "-c"},
    "tail": {"-n", "-c"},
    "nl": {"-b", "-w", "-s", "-v", "-n"},
    "bat": {"-r", "--line-range", "-l", "--style"},
    "awk": {"-F", "-v"},
    "git": {"-C", "-c"},
}
_SED_RANGE = re.compile(r"\s*(\d+)(?:,\s*(\+?\d+|\$))?\s*p\s*")
_AWK_RANGE = re.compile(r"\s*NR\s*(?:>=|==)\s*(\d+)\s*(?:&&|,)\s*NR\s*(?:<=|==)\s*(\d+)\s*(\{.*)?")
_NO_FILE = re.compile(r"[$`*?{]|^[<>]\(|^-?$|^/dev/|…")

Lines = tuple[int, int]
_WHOLE = [(0, 0)]


class Effect(NamedTuple):
    kind: CallKind
    targets: tuple[Target, ...]
    name: str  # A short heading for the command, such as "git diff".


def classify(command: str, cwd: str) -> Effect:
    """Return a command's kind and files. One that also runs something else stays `shell`."""
    kinds: list[tuple[CallKind, str]] = []
    targets: list[Target] = []
    outer: list[str] = []
    for pipeline in pipelines(command):
        first = pipeline[0]
        if first.program == "(":
            outer.append(cwd)
        elif first.program == ")":
            cwd = outer.pop() if outer else cwd
        elif first.program in ("cd", "pushd"):
            cwd = locate(first.args[-1], cwd) if first.args else "~"
        elif first.program in _SHELLS and (script := shell_script([first.program, *first.args])):
            inner = classify(script, cwd)
            kinds.append((inner.kind, inner.name))
            targets += inner.targets
        else:
            kind, touched = _pipeline(pipeline, cwd)
            targets += touched
            if kind:
                kinds.append((kind, _name(first)))
    for wanted in ("shell", "edit", "read", "search"):
        for kind, name in kinds:
            if kind == wanted:
                return Effect(kind, tuple(targets), name)
    return Effect("shell", (), "echo")


def shell_script(argv: list[str]) -> str | None:
    """Return the script in `bash -lc SCRIPT`."""
    if len(argv) > 2 and os.path.basename(argv[0]) in _SHELLS and re.fullmatch(r"-\w*c", argv[1]):
        return argv[2]
    return None


def locate(path: str, cwd: str) -> str:
    if path.startswith("/") and "/." not in path and "//" not in path and path[-1] != "/":
        return path
    return os.path.normpath(path if path.startswith("~") else os.path.join(cwd, path))


def _pipeline(pipeline: list[Simple], cwd: str) -> tuple[CallKind | None, list[Target]]:
    first, last = pipeline[0], pipeline[-1]
    if (written := _written(pipeline)) is not None:
        return "edit", [Target("edit", locate(path, cwd)) for path in _files(written)]
    in_git = first.program == "git" and _name(first) in ("git grep", "git ls-files")
    if in_git or first.program in _SEARCHERS:
        return ("shell" if "-delete" in first.args else "search"), []
    if first.program in _SILENT and len(pipeline) == 1:
        return None, []
    if first.program not in _PRINTERS or last.stdout:
        return "shell", []

    paths, ranges = _printed(first)
    for stage in pipeline[1:]:
        if stage.program in _SEARCHERS:
            return "search", []
        if stage.program in _PRINTERS:
            ranges = _narrow(ranges, _printed(stage)[1])
        elif stage.program not in _FILTERS:
            return "shell", []
    if not paths:
        return "shell", []
    if ranges is None:
        return "search", []
    return "read", [
        Target("read", locate(path, cwd), *lines) for path in _files(paths) for lines in ranges
    ]


def _written(pipeline: list[Simple]) -> list[str] | None:
    """Return the files that get new content. A program's output sent to a log is no edit."""
    first, last = pipeline[0], pipeline[-1]
    if first.program in ("sed", "perl") and any(
        re.match(r"-[Enrp0]*i|--in-place", arg) for arg in first.args
    ):
        return _script_and_files(first.args)[1]
    if first.program not in _WRITERS and first.program != "tee":
        return None
    paths = (
        _operands(last) if last.program == "tee" else [last.stdout] if len(pipeline) == 1 else []
    )
    return [path for path in paths if path and not path.startswith("/dev/")] or None


def _printed(command: Simple) -> tuple[list[str], list[Lines] | None]:
    """Return the files that a command prints, and which lines: None if a pattern picks them."""
    paths = _operands(command)
    ranges: list[Lines] | None = _WHOLE
    if command.program in ("head", "tail"):
        ranges = [_end_lines(command)]
    elif command.program == "sed":
        script, paths = _script_and_files(command.args)
        if any(re.fullmatch(r"-[Er]*n[Ere]*|--quiet", arg) for arg in command.args):
            ranges = _sed_lines(script)
    elif command.program == "awk":
        found = _AWK_RANGE.fullmatch(paths[0]) if paths else None
        paths, ranges = paths[1:], [(_line(found[1]), _line(found[2]))] if found else None
    return paths or ([command.stdin] if command.stdin else []), ranges


def _end_lines(command: Simple) -> Lines:
    options = " " + " ".join(command.args)
    if count := re.search(r" (?:-c ?|--bytes=)\+?(\d+)", options):
        lines, from_start = max(1, _line(count[1]) // 80), False  # Bytes, as typical lines.
    elif count := re.search(r" (?:-n ?|--lines=|-)(\+?)(\d+)\b", options):
        lines, from_start = _line(count[2]), bool(count[1])
    else:
        lines, from_start = 10, False
    if command.program == "head":
        return 1, lines
    return (lines if from_start else -lines), 0


def _sed_lines(script: str) -> list[Lines] | None:
    ranges = []
    for part in script.split(";"):
        if found := _SED_RANGE.fullmatch(part):
            start, end = _line(found[1]), found[2] or found[1]
            base = start if end[0] == "+" else 0
            ranges.append((start, 0 if end == "$" else base + _line(end)))
        elif not re.fullmatch(r"\s*(\d+q)?\s*", part):
            return None
    return ranges or None


def _line(digits: str) -> int:
    return int(digits[:9])


def _narrow(outer: list[Lines] | None, inner: list[Lines] | None) -> list[Lines] | None:
    """Return the lines left when a second command cuts the first one's output."""
    if outer == _WHOLE or inner is None:
        return inner
    if outer is None or len(outer) > 1 or inner == _WHOLE or outer[0][0] < 0:
        return outer
    (start, end), (first, last) = outer[0], inner[0]
    if first < 0:
        return [(max(start, end + first + 1), end)] if end else inner
    stop = start + last - 1 if last else end
    return [(start + first - 1, min(stop, end) if end else stop)]


def _script_and_files(args: list[str]) -> tuple[str, list[str]]:
    scripts, rest = [], []
    for previous, arg in zip(["", *args], args, strict=False):
        if re.fullmatch(r"-[Enrpi]*e", previous):
            scripts.append(arg)
        elif arg and not arg.startswith("-"):
            rest.append(arg)
    return (";".join(scripts), rest) if scripts else ("".join(rest[:1]), rest[1:])


def _operands(command: Simple) -> list[str]:
    takes_value: Collection[str] = _TAKES_VALUE.get(command.program, ())
    return [
        arg
        for previous, arg in zip(["", *command.args], command.args, strict=False)
        if not arg.startswith("-") and previous not in takes_value
    ]


def _files(words: list[str]) -> list[str]:
    """Return the plain file names. Variables and globs name files that only the shell knew."""
    return [word for word in words if not _NO_FILE.search(word)]


def _name(command: Simple) -> str:
    if command.program.startswith("python") and command.args[:1] == ["-m"]:
        return " ".join(["python", *command.args[:2]])
    if command.program not in _RUNNERS:
        return command.program
    operands = _operands(command)
    words = operands[: 2 if operands[:1] == ["run"] else 1]
    return " ".join([command.program, *(w for w in words if re.fullmatch(r"[\w.:-]+", w))])
