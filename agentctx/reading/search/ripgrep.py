"""Lets ripgrep rule files out. Python does the matching, so results are the same without it."""

import os
import shutil
import subprocess
from pathlib import Path

ARGUMENTS = 100_000  # Bytes on one command line.
# A file that is not plain ASCII with LF is never ruled out: only we know how it is decoded.
_UNUSUAL = r"(?-u:[\x00\x0b-\x1f\x80-\xff])"
_OPTIONS = "--no-config --files-with-matches --null --text --no-messages --encoding=none".split()


def candidates(root: Path, paths: list[str], pattern: str) -> list[str]:
    """Return the paths that may have a match. All must be those of regular files."""
    # A relative folder on the PATH could hold a clone's own `rg`.
    if not (program := shutil.which("rg")) or not os.path.isabs(program) or not paths:
        return paths
    kept: set[str] = set()
    step = max(1, ARGUMENTS // (8 + max(len(os.fsencode(path)) for path in paths)))
    for start in range(0, len(paths), step):
        batch = paths[start : start + step]
        # `(?i)` applies to all that follows it, so the pattern comes last.
        command = [program, *_OPTIONS, "-e", _UNUSUAL, "-e", pattern, "--"]
        command += (f"./{path}" for path in batch)
        try:
            done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError:
            return paths
        listed = (path[2:] for path in os.fsdecode(done.stdout).split("\0"))
        kept.update(listed if done.returncode in (0, 1) else batch)
    return [path for path in paths if path in kept]
