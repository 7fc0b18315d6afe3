"""Patterns for paths, much as in .gitignore, except that `*` also crosses folders."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from unicodedata import normalize


def matcher(patterns: Iterable[str]) -> Callable[[str], object]:
    """A pattern covers what is below it. One with no inner slash matches at any depth."""
    forms = []
    for pattern in patterns:
        pattern = normalize("NFC", pattern).strip().rstrip("/")
        anywhere = "/" not in pattern or pattern.startswith("**/")
        pattern = pattern.removeprefix("**/").removeprefix("./").lstrip("/")
        for form in {pattern, pattern.replace("/**/", "/")} - {""}:
            starts = [form, f"*/{form}"] if anywhere else [form]
            forms += [start + end for start in starts for end in ("", "/*")]
    # fnmatch's expressions do not backtrack, whatever a clone's patterns are.
    match = re.compile("|".join(map(fnmatch.translate, forms)) or "(?!)").match
    return lambda path: match(normalize("NFC", path))  # macOS takes accents apart.
