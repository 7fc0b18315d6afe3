"""Whether one run is another one started in a different way, and what the difference is."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from agentctx.audit.learning.runs import Run
from agentctx.core import shell

# Programs that stand in for one another.
_EQUIVALENT = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "gradlew": "gradle", "mvnw": "mvn"}
_EQUIVALENT |= {"gmake": "make", "podman": "docker"}
# Options with which a command succeeds by doing less, by overriding a check, or by chance.
_NO_REMEDY = re.compile(
    r"-(?:[kmtgxhnsyaDV]|[a-zA-Z]{0,2}f[a-zA-Z]{0,2}|X\w*|force|auto-approve|run|skip|short|list|count"
    r"|race|cover\w*|json|exec|Dtest|DskipTests|Dmaven\.test\.skip)"
    r"|--(?:help|version|verbose|quiet|silent|debug|trace|tb|color|no-color|list|co|lf|ff|failed"
    r"|lib|bin|doc|tests?|stale|seed|grep|write|check|hard|amend|no-verify|no-gpg-sign|exit-zero"
    r"|continue|abort|json|jq|yes|auto-approve|no-check-certificate|trusted-host|strategy-option"
    r"|no-preserve-root|(?:force|fix|unsafe|only|skip|exclude|ignore|deselect|select|filter|last"
    r"|collect|dry|max"
    r"|update|snapshot|allow|pass|testName|testPath|insecure|break-system|report)[\w-]*)"
)
_NO_REMEDY_VARIABLE = re.compile(
    r"SKIP\w*|HUSKY|GOOS|GOARCH"
    r"|\w*(?:DEBUG|VERBOSE|COLOR|TRACE|UPDATE|VERIFY|INSECURE|UNAUTHORIZED|FORCE|UNSAFE)\w*"
)
# When one of these fails, the failure may be what saved the data.
_DESTRUCTIVE = re.compile(
    r"(?:rm|rmdir|mv|dd|shred|kill|pkill|chmod|chown)\b"
    r"|.*\b(?:reset|clean|destroy|delete|drop|prune|purge|rm)(?: |$)"
)
_TAKES_PATH = re.compile(r"-[cCI]|--[\w-]*(?:config|dir|path|prefix|project|file|settings)")


class Change(NamedTuple):
    """One thing that a retry did differently."""

    kind: Literal["script", "variable", "launch", "folder", "option"]
    name: str  # Of a variable or an option, without the value. Else the whole change.
    words: tuple[str, ...]


class Difference(NamedTuple):
    changes: tuple[Change, ...]
    same_work: bool  # Nothing else differs, such as which tests ran.


def difference(failed: Run, retry: Run, checkout: str) -> Difference | None:
    """Return what the retry changed that may be a remedy, or None if there is no such thing."""
    named = (run.heading.partition(" ") for run in (failed, retry))
    if len({(_EQUIVALENT.get(program, program), verb) for program, _, verb in named}) > 1:
        return None
    as_root = {"sudo", "doas"} & set(retry.launch) - set(failed.launch)
    if as_root or _DESTRUCTIVE.match(" ".join([retry.program, *retry.args[:3]])):
        return None
    changes = [
        Change("script", each, (each,))
        if each.startswith("source ")
        else Change("variable", each.partition("=")[0], (each,))
        for each in retry.setup
        if each not in failed.setup
    ]
    if retry.launch != failed.launch:
        changes.append(Change("launch", launch := shlex.join(retry.launch), (launch,)))
    if retry.folder != failed.folder:
        if not all(f"{run.folder}/".startswith(f"{checkout}/") for run in (failed, retry)):
            return None
        changes.append(
            Change("folder", folder := os.path.relpath(retry.folder, checkout), (folder,))
        )
    added = _added(failed, retry)
    changes += _options(_new_options(failed, retry) if added is None else added)
    remedies = tuple(each for each in changes if _may_be_remedy(each, retry.program))
    same_work = added is not None and len(remedies) == len(changes)
    return Difference(remedies, same_work) if remedies else None


def _may_be_remedy(change: Change, program: str) -> bool:
    if change.kind == "variable":
        return not _NO_REMEDY_VARIABLE.fullmatch(change.name)
    # -u sets git's upstream, and makes test runners overwrite their snapshots.
    overwrites = change.name in ("-u", "-p") and program != "git"
    return change.kind != "option" or not (overwrites or _NO_REMEDY.fullmatch(change.name))


def _added(failed: Run, retry: Run) -> list[str] | None:
    """Return the added options and their values, or None if a word went or the operands differ."""
    wanted, added, option = list(failed.args), [], ""
    for word in retry.args:
        if wanted and (word == wanted[0] or _place(word, retry) == _place(wanted[0], failed)):
            wanted, option = wanted[1:], ""
            continue
        if word.startswith("-"):
            option = "" if "=" in word else word
        elif not _is_value(word, option, retry):
            return None
        added.append(word)
    return None if wanted else added


def _new_options(failed: Run, retry: Run) -> Iterator[str]:
    """Yield the options that only the retry has, each with the word after it if that is a value."""
    known, option = {word.partition("=")[0] for word in failed.args}, ""
    for word in retry.args:
        is_new = word.startswith("-") and word.partition("=")[0] not in known
        if is_new or (word[:1] != "-" and word not in known and _is_value(word, option, retry)):
            yield word
        option = word if is_new and "=" not in word else ""


def _options(words: Iterable[str]) -> list[Change]:
    found: list[Change] = []
    for word in words:
        if word.startswith("-"):
            found.append(Change("option", word.partition("=")[0], (word,)))
        else:
            found[-1] = found[-1]._replace(words=(*found[-1].words, word))
    return found


def _place(word: str, run: Run) -> str:
    return shell.locate(word.removesuffix("/...") or ".", run.folder)


def _is_value(word: str, option: str, run: Run) -> bool:
    """Return whether a word is the option's value, and not a file or a test to run."""
    selects = run.args[:1] != ("push",) and re.search(r"/|::|test|spec|\.[a-z]+$", word)
    return bool(option and (not selects or _TAKES_PATH.fullmatch(option)))
