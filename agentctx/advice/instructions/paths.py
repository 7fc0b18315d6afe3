"""The paths of a repository that a text names. A folder ends in a slash."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from agentctx.core import globs
from agentctx.core.git import command
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import stamp
from agentctx.core.memo import Memo

_WORD = re.compile(r"[\w.*/@\[\]-]+")
_QUOTED = re.compile(r"`([^`\n]* [^`\n]*)`")  # Only so can a path have a space.
_URL = re.compile(r"\b\w{2,8}://\S+")
_LABEL = re.compile(r"(?<!/)\[([^\[\]]*)\](?![/.]\w)")  # Not the brackets in `app/[id]/page.tsx`.


class Tree:
    """The files that git tracks."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files, self.version = list(files), object()
        self.sizes: Counter[str] = Counter(self.files)  # How many files each path stands for.
        for folder, files_in_it in Counter(map(folder_of, self.files)).items():
            while folder:
                self.sizes[folder] += files_in_it
                folder = folder_of(folder.rstrip("/"))
        self.by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.sizes:
            self.by_name[name_of(path).lower()].append(path)

    def size(self, paths: Iterable[str]) -> int:
        return sum(self.sizes[p] or sum(map(bool, map(covering([p]), self.files))) for p in paths)

    def named_in(self, text: str) -> list[str]:
        """Return the paths and globs in the text that exist, each once and in order."""
        text = _URL.sub("", text)
        spaced = [each for each in _QUOTED.findall(text) if "/" in each]
        words = dict.fromkeys([*spaced, *_WORD.findall(_LABEL.sub(r" \1 ", text))])
        return list(dict.fromkeys(filter(None, map(self._resolved, words))))

    def _resolved(self, word: str) -> str | None:
        word = re.sub(r"^\*\*(?![/.])|(?<!/)\*\*\.?$", "", word)  # Bold type.
        word = re.sub(r"(?<=/)(\.\.\.|\*\*?|\*\*/\*)$", "", word).rstrip(".")
        word = re.sub(r"^@?(\.\.?/)*", "", word)
        if word.startswith("/") or not re.search(r"[./]", word) or not re.search(r"\w", word):
            return None
        if "*" in word:
            pattern = word if "/" in word else f"**/{word}"
            return pattern if any(map(covering([pattern]), self.files)) else None
        fits = [
            path
            for path in self.by_name.get(name_of(word).lower(), ())
            if f"/{path.rstrip('/')}".endswith(f"/{word.rstrip('/')}")
        ]
        whole = [path for path in fits if path.rstrip("/") == word.rstrip("/")]
        return (whole or fits)[0] if whole or len(fits) == 1 else None


_trees: Memo[Tree] = Memo(4)


def tree_of(root: Path) -> Tree | None:
    """Return the tree of the checkout that begins at this folder, if one does."""
    if not (repository := repository_at(root)):
        return None

    def listed() -> Tree:
        return Tree(command.fields(command.run(root, "ls-files", "-z")))

    return _trees.get(root, listed, stamp(repository.private / "index"))


def folder_of(path: str) -> str:
    """Return the folder that holds all that a path or a glob stands for. The top is empty."""
    plain = path.partition("*")[0]
    return plain[: plain.rfind("/") + 1]


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def common_folder(paths: Iterable[str]) -> str:
    folders = list(map(folder_of, paths))
    common = folders[0]
    while not all(each.startswith(common) for each in folders):
        common = folder_of(common.rstrip("/"))
    return common


def as_glob(path: str) -> str:
    """Return a glob that matches the path.

    Any one character stands for those that a reader of globs would take for its own.
    """
    return re.sub(r"[\[\]{},\\]|^[!#]", "?", path) + ("**" if path.endswith("/") else "")


def covering(paths: Iterable[str]) -> Callable[[str], object]:
    """Return a test of whether a path is one of these, or within one."""
    patterns = (as_glob(path.rstrip("/")) for path in paths)
    return globs.matcher(each if each.startswith("**/") else f"/{each}" for each in patterns)
