"""Why git would not reach our block in a hook. No hook is run: it may do anything."""

import os
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentctx.core.files import write_atomically
from agentctx.hooks import blocks, git_hooks, lefthook
from agentctx.hooks.places import Places

# An `exec` that only redirects goes on with the script.
_LEAVING = rb"(exit\b|exec[ \t]+(?![0-9]*[<>]))"
_LEAVES = re.compile(rb"^" + _LEAVING, re.M)
_MAY_LEAVE = re.compile(rb"^([^#\n]*[\s;&|])?" + _LEAVING, re.M)


class Fault(NamedTuple):
    why: str
    remedy: str = ""  # Empty if installing the hooks again mends it.
    mend: Callable[[], object] | None = None
    certain: bool = True


def fault(places: Places, hook: str) -> Fault | None:
    folder = Path(os.path.realpath(places.hooks))
    entry, script = folder / hook, git_hooks.script_for(places, folder, hook)
    if lefthook.owns(places, entry) and lefthook.has_job(places, hook):
        return None
    data, husky = blocks.read_script(places, script), git_hooks.is_husky(folder)
    if not (block := blocks.BLOCK.search(data)):
        if folder != Path(os.path.realpath(places.common / "hooks")):
            return Fault(f"core.hooksPath is {places.hooks}, where our hook is not")
        return Fault("something else has overwritten ours" if data else "the file is gone")
    if husky and not blocks.is_runnable(entry):
        return Fault("husky's own script for it cannot run", "Run `npx husky` there.")
    before, after = data[: block.start()], data[block.end() :]
    # What git tracks is the team's, and so is not changed in passing.
    private = not places.in_working_tree(script)
    if not husky and not blocks.is_runnable(script):
        # With lines of the user's in it, it may have been turned off on purpose.
        ours = blocks.SIGNATURE.sub(b"", before + after).strip() == blocks.SHEBANG.strip()
        mend = partial(script.chmod, script.stat().st_mode | 0o111) if ours and private else None
        return Fault("it is not executable", f"Run `chmod +x {shlex.quote(str(script))}`.", mend)
    if b"\r\n" in block[0]:
        return Fault("it has CRLF line endings", f"Save {script} with LF line endings.")
    if _MAY_LEAVE.search(before):
        first = blocks.with_block(before + after, block[0])
        return Fault(
            "an `exit` or `exec` comes before our block",
            f"Move the lines marked agentctx to the top of {script}, below any #! line.",
            partial(write_atomically, script, first) if private else None,
            certain=bool(_LEAVES.search(before)),
        )
    return None
