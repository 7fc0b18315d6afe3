"""Whether one shell command is another one run in a different way, and what the difference is."""

import os
import re
import shlex
from typing import NamedTuple

from agentctx.core import shell
from agentctx.core.shell_syntax import Simple, pipelines

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_NEUTRAL = re.compile(r"env|time|timeout|nice|nohup|command|exec|\d+[smh]?|-.*")
_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda) run(?: --[\w-]+)*|uvx|npx|bunx|xvfb-run"
    r"|(?:bundle|pnpm|npm|yarn|mise|asdf|direnv) exec(?: --)?|(?:\S*/)?python[\d.]* -m) "
)
# Programs that stand in for one another.
_EQUIVALENT = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "gradlew": "gradle", "mvnw": "mvn"}
_EQUIVALENT |= {"gmake": "make", "podman": "docker"}
_INTERPRETERS = {"python", "node", "ruby", "bash", "sh", "perl", "php", "tsx"}
# Options with which a command succeeds by doing less, by overriding a check, or by chance.
_NO_REMEDY = re.compile(
    r"-(?:[kmtgxhnsyaDV]|[a-zA-Z]{0,2}f[a-zA-Z]{0,2}|X\w*|force|auto-approve|[vq]+|run|skip|short|list|count|Dtest|DskipTests|Dmaven\.test\.skip)"
    r"|--(?:help|version|verbose|quiet|silent|debug|trace|tb|color|no-color|list|co|lf|ff|failed"
    r"|lib|bin|doc|tests?|stale|seed|grep|write|check|hard|amend|no-verify|no-gpg-sign|exit-zero"
    r"|yes|auto-approve|no-check-certificate|trusted-host|strategy-option|no-preserve-root"
    r"|(?:force|fix|unsafe|only|skip|exclude|ignore|deselect|select|filter|last|collect|dry|max"
    r"|update|snapshot|allow|pass|testName|testPath|insecure|break-system|report)[\w-]*)"
)
_NO_REMEDY_VARIABLE = re.compile(
    r"SKIP\w*|HUSKY"
    r"|\w*(?:DEBUG|VERBOSE|COLOR|TRACE|UPDATE|VERIFY|INSECURE|UNAUTHORIZED|FORCE|UNSAFE)\w*"
)
# When one of these fails, the failure may be what saved the data.
_DESTRUCTIVE = re.compile(
    r"(?:rm|rmdir|mv|dd|shred|kill|pkill|chmod|chown)\b"
    r"|.*\b(?:reset|clean|destroy|delete|drop|prune|purge|rm)(?: |$)"
)
_TAKES_PATH = re.compile(r"-[cCI]|--[\w-]*(?:config|dir|path|prefix|project|file|settings)")


class Run(NamedTuple):
    """A command whose exit status is that of one program."""

    folder: str
    setup: tuple[str, ...]  # Variables, and scripts that were sourced.
    launch: tuple[str, ...]  # The program as written, with what runs it.
    program: str
    args: tuple[str, ...]


class Difference(NamedTuple):
    command: str  # A heading, such as "git push".
    setup: tuple[str, ...] = ()
    launch: str = ""
    folder: str = ""  # From the top of the checkout.
    options: tuple[str, ...] = ()  # With their values.


def parse(command: str, cwd: str, checkout: str) -> Run | None:
    """Return the run, or None for a pipe or a list, whose status is not that of one program."""
    if command.endswith(("…", "&")) or "<<" in command or "`" in command:
        return None
    stages = [each for each in pipelines(command) if each[0].program not in ("(", ")")]
    if not stages or any(len(each) > 1 for each in stages):
        return None
    *before, last = (each[0] for each in stages)
    if script := shell.shell_script([last.program, *last.args]):
        return None if before else parse(script, cwd, checkout)
    setup = []
    for each in before:
        if each.program == "cd" and each.args:
            cwd = shell.locate(each.args[-1], cwd)
        elif each.program == "export":
            setup += each.args
        elif each.program in ("source", ".") and each.args:
            setup.append(f"source {each.args[0]}")
        else:
            return None
    return _run(last, setup, cwd, checkout)


def _run(simple: Simple, setup: list[str], cwd: str, checkout: str) -> Run:
    def portable(word: str) -> str:
        top = os.path.relpath(checkout, cwd) if checkout and cwd else "."
        found = rf"(?<![\w/.-]){re.escape(checkout)}(/|(?![\w.-]))"
        inside = re.sub(found, lambda m: "" if m[1] and top == "." else top + m[1], word)
        return inside if checkout else word

    *lead, written = simple.lead
    setup = [*setup, *filter(_ASSIGNMENT.match, lead)]
    wrappers = [w for w in lead if not _ASSIGNMENT.match(w) and not _NEUTRAL.fullmatch(w)]
    words, start = [written, *simple.args], 0
    while found := _RUNNER.match(" ".join(words[start:])):
        if (following := start + found[0].count(" ")) >= len(words):
            break
        start = following
    program = re.sub(r"^(python|pip)[\d.]+$", r"\1", words[start].rpartition("/")[2])
    return Run(
        cwd,
        tuple(sorted(map(portable, setup))),
        tuple(map(portable, wrappers + words[: start + 1])),
        program,
        tuple(map(portable, words[start + 1 :])),
    )


def difference(failed: Run, worked: Run, checkout: str) -> Difference | None:
    """Return how the two runs differ, or None unless they do the same work in different ways."""
    if _EQUIVALENT.get(failed.program, failed.program) != _EQUIVALENT.get(
        worked.program, worked.program
    ):
        return None
    as_root = {"sudo", "doas"} & set(worked.launch) - set(failed.launch)
    if as_root or _DESTRUCTIVE.match(" ".join([worked.program, *worked.args[:3]])):
        return None
    folder = ""
    if worked.folder != failed.folder:
        if not all(f"{run.folder}/".startswith(f"{checkout}/") for run in (failed, worked)):
            return None
        folder = os.path.relpath(worked.folder, checkout)
    setup = tuple(each for each in worked.setup if each not in failed.setup)
    options = _added(failed, worked)
    if options is None or any(_NO_REMEDY_VARIABLE.fullmatch(s.partition("=")[0]) for s in setup):
        return None
    launch = shlex.join(worked.launch) if worked.launch != failed.launch else ""
    if not (setup or launch or folder or options):
        return None
    return Difference(_heading(failed), setup, launch, folder, options)


def _added(failed: Run, worked: Run) -> tuple[str, ...] | None:
    """Return the added options, or None if a word was dropped or the operands differ."""
    wanted, added, option = list(failed.args), [], ""
    for word in worked.args:
        if wanted and (
            word == wanted[0]
            or shell.locate(word or ".", worked.folder)
            == shell.locate(wanted[0] or ".", failed.folder)
        ):
            wanted, option = wanted[1:], ""
            continue
        if word.startswith("-"):
            name = word.partition("=")[0]
            # -u sets git's upstream, and makes test runners overwrite their snapshots.
            if _NO_REMEDY.fullmatch(name) or (name in ("-u", "-p") and worked.program != "git"):
                return None
            option = "" if "=" in word else word
        elif not option or (_selects(word, worked) and not _TAKES_PATH.fullmatch(option)):
            return None
        added.append(word)
    return None if wanted else tuple(added)


def _selects(word: str, run: Run) -> bool:
    """Return whether a word after an option may be a file or a test, and so not its value."""
    return run.args[:1] != ("push",) and bool(re.search(r"/|::|test|spec|\.[a-z]+$", word))


def _heading(run: Run) -> str:
    if run.program in _INTERPRETERS and run.args:
        return f"{run.program} {run.args[0].rpartition('/')[2]}"
    return shell.classify(shlex.join([run.program, *run.args]), "").name
