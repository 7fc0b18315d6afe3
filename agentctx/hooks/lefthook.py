"""Our job in `lefthook-local.yml`, which outlives the hook files that lefthook regenerates."""

import os
import re
from pathlib import Path

from agentctx.core.files import write_atomically
from agentctx.hooks import blocks, launcher
from agentctx.hooks.places import Places

LOCAL = "lefthook-local.yml"
PLAIN_KEY = re.compile(rb"([\w-]+):(\s|$)")


def owns(places: Places, path: Path) -> bool:
    return blocks.is_runnable(path) and b"call_lefthook run" in blocks.read_script(places, path)


def local(places: Places) -> Path:
    return places.root / LOCAL


def has_job(places: Places, hook: str) -> bool:
    return _job(blocks.read_unless_link(local(places)), hook) is not None


def can_take(places: Places, hook: str) -> bool:
    """Return whether one more top-level key is certain to be read, and to change nothing else."""
    path = local(places)
    if places.leads_out(places.root / ".config"):
        return False
    # lefthook reads only the first local file that it finds.
    rivals = {*places.root.glob("*lefthook-local.*"), *places.root.glob(".config/lefthook-local.*")}
    if rivals - {path} or not (places.root / "lefthook.yml").is_file():
        return False
    if os.path.lexists(path) and not blocks.is_plain(path):
        return False
    if has_job(places, hook):
        return True
    lines = [line for line in blocks.read(path).splitlines() if line.strip()[:1] not in b"#"]
    keys = [PLAIN_KEY.match(line) for line in lines[:1] + [x for x in lines if x[:1] != b" "]]
    return all(key and key[1] != hook.encode() for key in keys)


def add(places: Places, hook: str, dry_run: bool) -> str:
    path = local(places)
    data = blocks.read_for_editing(path)
    run = f"agentctx:\n      run: |\n        {launcher.start(hook, '{3}')}\n".encode()
    block = b"".join(b"    " + part for part in (blocks.BEGIN, run, blocks.END))
    if job := _job(data, hook):
        text = data[: job.start()] + block + data[job.end() :]
        action = "unchanged" if text == data else "updated"
    elif path.exists():
        action, text = "extended", _keys(hook) + block + data
    else:
        action, text = "created", _keys(hook) + block + blocks.signature()
    if not dry_run:
        write_atomically(path, text)
        if action == "created":
            _hide(places)
    return action


def remove(places: Places, hook: str) -> str | None:
    """Remove our job for the hook. Return the action, or None if there was no job."""
    path = local(places)
    data = blocks.read_for_editing(path)
    job = _job(data, hook)
    if not job:
        return None
    before, after = data[: job.start()], data[job.end() :]
    # The keys are outside the markers so that they can stay, if the user has put jobs under them.
    if not re.match(rb"(\s*(#.*)?\n)* +[^\s#]", after):
        before = before.removesuffix(_keys(hook))
    if blocks.BLOCK.search(before + after):
        write_atomically(path, before + after)
    else:
        blocks.write_back(path, before + after)
    return "restored" if path.exists() else "removed"


def unhide(places: Places) -> None:
    path = places.common / "info/exclude"
    data = blocks.read_unless_link(path)
    if blocks.BLOCK.search(data):
        blocks.write_back(path, blocks.BLOCK.sub(b"", data))


def _hide(places: Places) -> None:
    """Make git ignore the file. Committed, it would overwrite colleagues' files of that name."""
    path = places.common / "info/exclude"
    block = blocks.BEGIN + f"/{LOCAL}\n".encode() + blocks.END
    if not os.path.lexists(path):
        write_atomically(path, block + blocks.signature(0 if path.parent.exists() else 1))
    elif blocks.is_plain(path):
        write_atomically(path, blocks.with_block(path.read_bytes(), block))


def _keys(hook: str) -> bytes:
    return f"{hook}:\n  commands:\n".encode()


def _job(data: bytes, hook: str) -> re.Match[bytes] | None:
    return next((job for job in blocks.BLOCK.finditer(data) if hook.encode() in job[0]), None)
