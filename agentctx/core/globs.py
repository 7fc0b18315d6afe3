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
