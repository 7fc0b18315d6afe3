"""Keeps files of ours out of `git add -A`. Paths are absolute, with links resolved.

The rules go in the clone's `info/exclude`, which holds on every branch and in every worktree, and
which no commit carries.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentctx.core import locks
from agentctx.core.files import DRAFTS, write_atomically
from agentctx.core.git import command
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository, stamp
from agentctx.core.memo import Memo

_SINGLE = "single files"

_listings: Memo[frozenset[str]] = Memo(32)


def repository_of(path: Path) -> Repository | None:
    """Return the checkout whose `git add` would take the path, even a home of dotfiles."""
    top = next((each for each in path.parents if os.path.lexists(f"{each}/.git")), None)
    return repository_at(top) if top else None


def is_tracked(path: Path) -> bool:
    if not (repository := repository_of(path)):
        return False
    name = path.relative_to(repository.root)

    def listing() -> frozenset[str]:
        listed = command.run(repository.root, "ls-files", "-z", "--", name.parts[0])
        return frozenset(command.fields(listed))

    index = stamp(repository.private / "index")
    return str(name) in _listings.get(repository.root / name.parts[0], listing, index)


def exposed(folder: Path, names: Iterable[str]) -> list[str]:
    """Return the names in a folder that git would add: tracked ones, and those not ignored."""
    if not (repository := repository_of(folder / "any")):
        return []
    asked = {f"./{(folder / name).relative_to(repository.root)}": name for name in names}
    query = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", "-v", "--non-matching"
    fields = []
    with suppress(command.GitError):  # Where git does not run, it adds nothing either.
        listed = os.fsencode("\0".join(asked))
        fields = command.fields(command.run(repository.root, *query, stdin=listed, check=False))
    rules = zip(fields[2::4], fields[3::4], strict=True)
    return [asked[path] for rule, path in rules if rule[:1] in ("", "!")]


def exclude_within(folder: Path, patterns: list[str]) -> None:
    """Replace the rules for a folder of ours."""
    if repository := repository_of(folder / "any"):
        start = _pattern(repository, folder).rstrip("/")
        _revise(repository, f"{start}/", lambda _: [f"{start}/{each}" for each in patterns])


def has_rules(folder: Path) -> bool:
    """Return whether `exclude_within` has been called for the folder in this clone."""
    with suppress(OSError):
        if repository := repository_of(folder / "any"):
            heading = f"# agentctx: {_pattern(repository, folder).rstrip('/')}/"
            return os.fsencode(heading) in (repository.common / "info/exclude").read_bytes()
    return False


def unstage(folder: Path, names: list[str]) -> None:
    """Take these files and folders out of the index, unless HEAD has them. They stay on disk."""
    with suppress(command.GitError):  # The user's own command holds the index.
        query = "diff-index", "--cached", "--relative", "--name-only", "-z", "--diff-filter=A"
        if added := command.run(folder, *query, "HEAD", "--", *names):
            command.run(folder, "update-index", "--force-remove", "-z", "--stdin", stdin=added)


def exclude(paths: list[Path]) -> None:
    """Ignore these paths of one checkout, until `tidy` finds them gone."""
    if paths and (repository := repository_of(paths[0])):
        added = [_pattern(repository, path) for path in paths]
        _revise(repository, _SINGLE, lambda rules: sorted({*rules, *added}))


def include(path: Path) -> None:
    """Drop the rule that `exclude` added for the path."""
    if repository := repository_of(path):
        gone = _pattern(repository, path)
        _revise(repository, _SINGLE, lambda rules: [each for each in rules if each != gone])


def tidy(repository: Repository) -> None:
    """Drop the rules for files that are gone, which would hide a later file of that name."""
    roots = {repository.root, repository.common.parent, *repository.worktrees()}

    def is_needed(rule: str) -> bool:
        name = re.sub(r"\\(.)|\?", lambda found: found[1] or "\n", rule)
        return any(os.path.lexists(f"{root}{name}") for root in roots)

    _revise(repository, _SINGLE, lambda rules: [*filter(is_needed, rules)])


@contextmanager
def excluding(paths: list[Path]) -> Iterator[None]:
    """Ignore the files that the block writes, even if a `tidy` comes before they exist."""
    exclude(paths)
    try:
        yield
    finally:
        exclude(paths)
        if paths and (repository := repository_of(paths[0])):
            tidy(repository)


def _pattern(repository: Repository, path: Path) -> str:
    """Return the path's rule. git cannot spell a line break, so "?" stands for one."""
    name = "/".join(path.relative_to(repository.root).parts)
    return "/" + re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| \Z", r"\\\g<0>", name))


def _revise(repository: Repository, section: str, change: Callable[[list[str]], list[str]]) -> None:
    """Change one section's rules. If the file cannot be written, `exposed` shows that."""
    file = repository.common / "info/exclude"
    start, end = f"# agentctx: {section}", "# agentctx: end"
    # An archive's link must not choose what is written.
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(repository.common)):
        return
    block = rf"^{re.escape(start)}\r?\n((?:(?!# agentctx: ).*\n)*){end}\r?(?:\n|\Z)"
    with suppress(OSError), locks.holding(repository.common):
        text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
        found = re.search(block, text, re.M)
        old = [
            each for each in re.findall(r"[^\r\n]+", found[1] if found else "") if each != DRAFTS
        ]
        if (new := change(old)) == old:
            return
        lines = "\n".join([start, *new, DRAFTS, end, ""]) if new else ""
        if found:
            text = text[: found.start()] + lines + text[found.end() :]
        else:
            text += lines if text[-1:] in ("", "\n") else f"\n{lines}"
        write_atomically(file, os.fsencode(text))
