"""Finds the files that a task names: by path, as a module, or in a traceback."""

from agentctx.contextlayer.catalog import Layout
from agentctx.reading.question import Frame, Question

AMBIGUOUS = 4  # A name that fits more files than this names none.
_ENDINGS = (
    ".py .ts .tsx .js .java .kt .rs .rb .go .php .cs /__init__.py /index.ts /index.js".split()
)


def mentioned(question: Question, layout: Layout) -> dict[str, float]:
    found: dict[str, float] = {}
    for text, weight in question.paths.items():
        paths = _by_suffix(text, layout)
        if not paths:
            paths, weight = _as_module(text, layout), weight * 0.8
        for path in paths:
            found[path] = max(found.get(path, 0), weight / len(paths))
    return found


def frames(question: Question, layout: Layout) -> list[Frame]:
    """Return the traceback frames that are in this repository, with its own paths."""
    located = ((frame, _by_suffix(frame.path, layout)) for frame in question.frames)
    return [frame._replace(path=paths[0]) for frame, paths in located if len(paths) == 1]


def _by_suffix(text: str, layout: Layout) -> list[str]:
    """Return the files that share the longest ending with a path, perhaps another machine's."""
    parts = [part for part in text.removeprefix("@").split("/") if part not in ("", ".", "..")]
    fits: dict[str, tuple[int, bool]] = {}
    for path in layout.by_end.get(parts[-1], ()) if parts else ():
        own = path.split("/")
        pairs = zip(reversed(own), reversed(parts), strict=False)
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(own), len(parts)))
        installed = "site-packages" in parts[:-shared] or "node_modules" in parts[:-shared]
        whole = shared == len(parts) or (shared == len(own) and not installed)
        if shared > 1 or whole:
            fits[path] = shared, shared == len(own)
    best = max(fits.values(), default=None)
    paths = [path for path, fit in fits.items() if fit == best]
    return paths if len(paths) <= AMBIGUOUS else []


def _as_module(text: str, layout: Layout) -> list[str]:
    """Return the files that a dotted name stands for: `pkg.mod.Thing.method` is pkg/mod.py."""
    parts = text.replace(".", "/").split("/")[:12]
    for length in range(len(parts), 0, -1):
        stem = "/".join(parts[:length])
        paths = [
            path
            for ending in _ENDINGS
            for path in layout.by_end.get(parts[length - 1] + ending, ())
            if f"/{path}".endswith(f"/{stem}{ending}")
            # `pkg.Thing` says nothing of where in the package the thing is.
            and (length > 1 or (len(parts) > 1 and len(stem) > 6 and "/" not in ending))
        ]
        if paths:
            return paths if len(paths) <= AMBIGUOUS else []
    return []
