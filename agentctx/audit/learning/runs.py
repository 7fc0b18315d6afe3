"""Finds the programs that do the work in a command line, through its pipes, lists and `cd`."""

import os
import re
import shlex
from typing import NamedTuple

from agentctx.core import shell
from agentctx.core.shell_syntax import Simple, pipelines, token_at

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_NEUTRAL = re.compile(
    r"env|time|timeout|nice|nohup|command|exec|\d+[smh]?|-.*|[!{]|if|then|else|do"
)
_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda) run(?: --[\w-]+)*|uvx|npx|bunx|xvfb-run"
    r"|(?:bundle|pnpm|npm|yarn|mise|asdf|direnv) exec(?: --)?|(?:\S*/)?python[\d.]* -m) "
)
_INTERPRETERS = {"python", "node", "ruby", "bash", "sh", "perl", "php", "tsx"}
# Options that change what is printed or how long a run may take, and never what it does.
_INCIDENTAL = re.compile(r"-[vq]+|--(?:verbose|quiet|no-color)|--?(?:count|timeout|tb|color)=.*")
_COPIES = {"tail", "head", "tee", "cat"}  # They pass on errors as they come.
_LOOKS_AROUND = {
    *"echo printf pwd true false set for wc test [ [[ which type printenv whoami file stat".split(),
    *"nl sed awk grep egrep rg find fd ls tree cut tr sort uniq jq sleep date diff exit".split(),
    *(f"git {verb}" for verb in "status diff log show rev-parse grep ls-files blame".split()),
    *_COPIES,
}
_SETS_UP = {"cd", "pushd", "export", "source", ".", "set", "(", ")"}


class Run(NamedTuple):
    """One program, and how it was started."""

    folder: str
    setup: tuple[str, ...]  # Variables, and scripts that were sourced.
    launch: tuple[str, ...]  # The program as written, with what runs it.
    program: str
    args: tuple[str, ...]

    @property
    def heading(self) -> str:
        """Return a short name for the work, such as "git push"."""
        if self.program in _INTERPRETERS and self.args:
            return f"{self.program} {self.args[0].rpartition('/')[2]}"
        return shell.classify(shlex.join([self.program, *self.args]), "").name


class Line(NamedTuple):
    runs: tuple[Run, ...]  # Without those that only look around.
    hides_status: bool  # It can succeed although a run failed.
    filters: frozenset[str]  # What may have kept a run's errors out of the output.


def parse(command: str, cwd: str, checkout: str) -> Line | None:
    """Return the line, or None if the store lacks a part of it or it ends in the background."""
    if command.endswith(("…", "&")) or "<<" in command or "`" in command:
        return None
    found = pipelines(command)
    if len(found) == len(found[0] if found else ()) == 1:
        first = found[0][0]
        if script := shell.shell_script([first.program, *first.args]):
            return parse(script, cwd, checkout)
    runs: list[Run] = []
    setup: list[str] = []
    outer: list[str] = []
    filters = set()
    for pipeline in found:
        program, args, *_ = pipeline[0]
        if program == "(":
            outer.append(cwd)
        elif program == ")":
            cwd = outer.pop() if outer else cwd
        elif program in ("cd", "pushd"):
            cwd = shell.locate(args[-1], cwd) if args else "~"
        elif program == "export":
            setup += args
        elif program in ("source", "."):
            setup += [f"source {script}" for script in args[:1]]
        elif working := [each for each in pipeline if not _looks_around(each)]:
            runs += [_run(each, setup, cwd, checkout) for each in working]
            after = pipeline[pipeline.index(working[-1]) + 1 :]
            filters |= {" ".join([s.program, *s.args]) for s in after if s.program not in _COPIES}
            filters |= {f"> {each.stdout}" for each in working if each.stdout}
    return Line(tuple(runs), _hides_status(command), frozenset(filters))


def _looks_around(simple: Simple) -> bool:
    asks = simple.args[:1] in (["version"], ["help"], ["env"]) or "--help" in simple.args
    names = simple.program, " ".join([simple.program, *simple.args[:1]])
    return asks or simple.args == ["--version"] or not _LOOKS_AROUND.isdisjoint(names)


def _hides_status(command: str) -> bool:
    """Return whether anything but `&&` joins a command to the next, leaving aside set-up."""
    done, first, is_hidden = 0, "", False
    while done < len(command):
        gap, kind, text = token_at(command, done)
        done += len(gap) + len(text)
        if kind == "word":
            if is_hidden:
                return True
            first = first or text
        elif kind == "operator":
            is_hidden |= text not in ("&&", "(", ")") and bool(first) and first not in _SETS_UP
            first = ""
    return False


def _run(simple: Simple, setup: list[str], cwd: str, checkout: str) -> Run:
    def portable(word: str) -> str:
        if not checkout or checkout not in word:
            return word
        top = os.path.relpath(checkout, cwd) if cwd else "."
        found = rf"(?<![\w/.-]){re.escape(checkout)}(/|(?![\w.-]))"
        return re.sub(found, lambda m: "" if m[1] and top == "." else top + m[1], word)

    *lead, written = simple.lead
    setup = [*setup, *filter(_ASSIGNMENT.match, lead)]
    wrappers = [w for w in lead if not _ASSIGNMENT.match(w) and not _NEUTRAL.fullmatch(w)]
    words, start = [written, *simple.args], 0
    while found := _RUNNER.match(" ".join(words[start:])):
        if (following := start + found[0].count(" ")) >= len(words):
            break
        start = following
    return Run(
        cwd,
        tuple(sorted(map(portable, setup))),
        tuple(map(portable, wrappers + words[: start + 1])),
        re.sub(r"^(python|pip)[\d.]+$", r"\1", words[start].rpartition("/")[2]),
        tuple(map(portable, _essential(words[start + 1 :]))),
    )


def _essential(args: list[str]) -> list[str]:
    kept: list[str] = []
    for word in args:
        if kept and word[:1].isdigit() and _INCIDENTAL.fullmatch(f"{kept[-1]}={word}"):
            kept.pop()
        elif not _INCIDENTAL.fullmatch(word):
            kept.append(word)
    return kept
