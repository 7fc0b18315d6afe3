"""Patterns for paths, much as in .gitignore, except that `*` also crosses folders."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from unicodedata import normalize


def matcher(patterns: Iterable[str]) -> Callable[[str], object]:
    """Return a test of whether any pattern matches a path or a folder above it.

    A pattern with no inner slash matches at any depth.
    """
    parsed = []
    for pattern in patterns:
        pattern = normalize("NFC", pattern).strip().rstrip("/")  # macOS takes accents apart.
        anywhere = "/" not in pattern or pattern.startswith("**/")
        if pattern := pattern.removeprefix("**/").removeprefix("./").lstrip("/"):
            parsed.append((re.split(r"[*?[]", pattern)[0], pattern, anywhere))

    def covers(path: str) -> bool:
        # Compiling takes milliseconds, and every note has patterns. Their plain starts spare most.
        path = normalize("NFC", path)
        return any(start in path and _compiled(text, a).match(path) for start, text, a in parsed)

    return covers if parsed else lambda _: False


@lru_cache(4096)
def _compiled(pattern: str, anywhere: bool) -> re.Pattern[str]:
    forms = {pattern, pattern.replace("/**/", "/")}
    starts = forms | {f"*/{form}" for form in forms if anywhere}
    # fnmatch's expressions do not backtrack, whatever a clone's patterns are.
    return re.compile("|".join(fnmatch.translate(s + end) for s in starts for end in ("", "/*")))


def fits(glob: str, path: str) -> bool:
    """Return whether the glob matches the path or, if it has no slash, the file's name.

    This is the stricter rule of shells and ripgrep: only `**` crosses folders.
    """
    parts = path.split("/")
    if "/" not in glob:
        return fnmatch.fnmatchcase(parts[-1], glob)
    depths = {0}  # How many parts of the path the glob so far can stand for.
    for step in re.sub(r"/\*\*$", "/**/*", glob).removeprefix("./").lstrip("/").split("/"):
        if step == "**":
            depths = set(range(min(depths, default=len(parts)), len(parts)))
        else:
            depths = {
                n + 1 for n in depths if n < len(parts) and fnmatch.fnmatchcase(parts[n], step)
            }
    return len(parts) in depths
