"""Hooks that cannot take a block are moved aside, and called by a script of ours.

They go to a sibling of the hooks folder, under their own name and among links to their former
neighbours, because hooks find things through `basename $0`, `dirname $0` and relative links.
"""

import os
import re
import shlex
from pathlib import Path

from agentctx.core.files import write_atomically
from agentctx.hooks import blocks
from agentctx.hooks.places import HOOKS, LeftAlone

SUFFIX = ".before-agentctx"
CALL = """\
# >>> agentctx moved {name} >>>
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
moved=$(CDPATH='' cd -P -- "${{self%/*}}/.." && pwd)/{moved}
if [ -f "$moved" ] && [ -x "$moved" ]; then "$moved" "$@" || exit; fi
# <<< agentctx moved {name} <<<
"""
CALLED = re.compile(rb"^# >>> agentctx moved ([\w.-]+) >>>\n.*?^# <<< agentctx .*?\n", re.M | re.S)


def aside(folder: Path) -> Path:
    return folder.parent / (folder.name + SUFFIX)


def move(path: Path, block: bytes, dry_run: bool) -> None:
    moved = aside(path.parent) / path.name
    if moved.parent.is_symlink():
        raise LeftAlone(f"{moved.parent} is a link. Rename it, then install again.")
    if _is_moved(moved):
        raise LeftAlone(f"An earlier hook is kept as {moved}. Move it away, then install again.")
    if alias := _alias(path):
        raise LeftAlone(f"{alias} is a link to this hook. Make it a copy, then install again.")
    if dry_run:
        return
    call = CALL.format(name=path.name, moved=shlex.quote(f"{moved.parent.name}/{path.name}"))
    moved.parent.mkdir(exist_ok=True)
    path.replace(moved)
    try:
        script = blocks.SHEBANG + blocks.signature() + block + os.fsencode(call)
        write_atomically(path, script, 0o755)
    except BaseException:
        moved.replace(path)
        raise


def restore(path: Path, rest: bytes) -> bool:
    """Put the moved hook in place of its caller, whatever a hook manager has renamed that to."""
    called = CALLED.search(rest)
    if not called:
        return False
    moved = aside(path.parent) / called[1].decode()
    others = CALLED.sub(b"", rest)
    if moved.parent.is_symlink() or not _is_moved(moved):
        blocks.write_back(path, others)
    elif blocks.SIGNATURE.sub(b"", others).strip() == blocks.SHEBANG.strip():
        moved.replace(path)
    else:
        write_atomically(path, rest)
        raise LeftAlone(f"{path} was edited, so it stays and still calls {moved}. Merge the two.")
    return True


def tidy(folder: Path) -> None:
    """Keep the links to neighbours current, for as long as a moved hook needs them."""
    kept = aside(folder)
    if kept.is_symlink() or not kept.is_dir():
        return
    needed = any(_is_moved(each) and each.stem in HOOKS for each in kept.iterdir())
    for each in list(kept.iterdir()):
        absent = not os.path.lexists(folder / each.name)
        if not _is_moved(each):
            if absent or not needed:
                each.unlink()
        elif absent and not needed:  # Something that a moved hook wrote beside itself.
            each.rename(folder / each.name)
    if needed:
        for each in folder.glob("*"):
            if not os.path.lexists(kept / each.name):
                (kept / each.name).symlink_to(f"../{folder.name}/{each.name}")
    elif not any(kept.iterdir()):
        kept.rmdir()


def stranded(folder: Path, hook: str) -> list[Path]:
    """Return the moved hooks that nothing calls, because our script was deleted or overwritten."""
    kept = aside(folder)
    callers = b"".join(blocks.read_unless_link(each) for each in folder.glob(f"{hook}*"))
    called = [name.decode() for name in CALLED.findall(callers)]
    found = [] if kept.is_symlink() else sorted(kept.glob("*"))
    return [p for p in found if p.stem == hook and _is_moved(p) and p.name not in called]


def _is_moved(path: Path) -> bool:
    """Return whether the path is something of the user's, rather than our link to a neighbour."""
    if not path.is_symlink():
        return path.exists()
    return os.readlink(path) != f"../{path.parent.name.removesuffix(SUFFIX)}/{path.name}"


def _alias(path: Path) -> Path | None:
    """Return another hook that links to this one, and would lose its name through our script."""
    for each in path.parent.iterdir():
        if not each.is_symlink():
            continue
        link = os.readlink(each)
        moves_too = each.name in HOOKS and link == path.name
        target = path.parent / link
        if not moves_too and Path(os.path.realpath(target.parent), target.name) == path:
            return each
    return None
