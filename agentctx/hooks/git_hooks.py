"""Git hooks that tell agentctx that HEAD moved, beside whatever hooks a repository has."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from agentctx.core.errors import AgentctxError
from agentctx.hooks import blocks, chain, lefthook, scripts
from agentctx.hooks import launcher as clone_script
from agentctx.hooks.places import HOOKS, Change, LeftAlone, Places

__all__ = ["HOOKS", "Change", "Places", "install", "installed", "runs_cram", "uninstall"]

# Where pre-commit and lefthook put a hook that they find in their way.
RENAMED = (".legacy", ".old")


def install(places: Places, launcher: list[str], dry_run: bool = False) -> list[Change]:
    """Install the hooks. Return one change for each, then one for the launcher script."""
    text = clone_script.script(launcher)
    with _explained("install"):
        folder = _real(places.hooks)
        if obstacle := folder_obstacle(places):
            changes = [Change(hook, places.hooks / hook, "skipped", obstacle) for hook in HOOKS]
        else:
            new_folders = sum(not each.exists() for each in (folder, *folder.parents))
            changes = [_add(places, hook, new_folders, dry_run) for hook in HOOKS]
            if not dry_run:
                chain.tidy(folder)
        return [*changes, clone_script.write(places, text, dry_run)]


def uninstall(places: Places, keep_shared: bool = False) -> list[Change]:
    """Remove the hooks. Return one change for each thing of ours that was found."""
    with _explained("remove"):
        # First, so that whatever cannot be removed does nothing.
        last = clone_script.remove(places)
        if keep_shared:
            return last
        changes = []
        for folder in _folders(places):
            for hook in HOOKS:
                for path in (folder / (hook + suffix) for suffix in ("", *RENAMED)):
                    changes += _attempt(hook, path, partial(scripts.remove, path))
                changes += [_recover(hook, folder, each) for each in chain.stranded(folder, hook)]
            chain.tidy(folder)
        for hook in HOOKS:
            changes += _attempt(
                hook, lefthook.local(places), partial(lefthook.remove, places, hook)
            )
        lefthook.unhide(places)
        return changes + last


def installed(places: Places) -> list[str]:
    """Return the hooks through which git would reach the launcher script."""
    if places.leads_out(places.hooks) or not blocks.is_runnable(clone_script.path(places)):
        return []
    return [hook for hook in HOOKS if _reaches_us(places, hook)]


def runs_cram(places: Places) -> bool:
    if places.leads_out(places.hooks):
        return False
    folder = _real(places.hooks)
    paths = [folder / "post-commit", script_for(places, folder, "post-commit")]
    paths += [chain.aside(folder) / path.name for path in paths]
    return any(b"cram-ai" in blocks.read_script(places, path) for path in paths)


def _add(places: Places, hook: str, new_folders: int, dry_run: bool) -> Change:
    folder = _real(places.hooks)
    path = script_for(places, folder, hook)
    legacy = folder / f"{hook}.legacy"
    try:
        if path == folder / hook and not os.path.lexists(path) and os.path.lexists(legacy):
            raise LeftAlone(
                f"pre-commit would overwrite {legacy} with a hook created here. "
                "Rename or delete that file, then install again."
            )
        if lefthook.owns(places, folder / hook) and lefthook.can_take(places, hook):
            path, action = lefthook.local(places), lefthook.add(places, hook, dry_run)
            superseded = [folder / hook, folder / f"{hook}.old"]
        else:
            action = scripts.add(
                path,
                clone_script.block(hook),
                tracked=places.in_working_tree(folder),
                via_sh=is_husky(folder),
                new_folders=new_folders,
                dry_run=dry_run,
            )
            superseded = [folder / f"{hook}.old"]
    except LeftAlone as reason:
        return Change(hook, path, "skipped", str(reason))
    # lefthook refuses to install while a `.old` is in its way, even one that it made from ours.
    for each in [] if dry_run else superseded:
        with suppress(LeftAlone):
            scripts.remove(each)
    return Change(hook, path, action)


def _attempt(hook: str, path: Path, remove: Callable[[], str | None]) -> list[Change]:
    try:
        action = remove()
    except LeftAlone as reason:
        return [Change(hook, path, "skipped", str(reason))]
    return [Change(hook, path, action)] if action else []


def _recover(hook: str, folder: Path, moved: Path) -> Change:
    path = folder / moved.name
    if os.path.lexists(path):
        note = f"Another hook has taken the place of the one kept as {moved}. Merge or delete it."
        return Change(hook, path, "skipped", note)
    folder.mkdir(exist_ok=True)
    moved.rename(path)
    return Change(hook, path, "restored")


def script_for(places: Places, folder: Path, hook: str) -> Path:
    """Return the file that runs for this hook, and that no hook manager will overwrite."""
    if is_husky(folder):
        return folder.parent / hook
    path = folder / hook
    generated = b"File generated by pre-commit" in blocks.read_script(places, path)
    if generated and blocks.is_runnable(path):
        return folder / f"{hook}.legacy"
    return path


def is_husky(folder: Path) -> bool:
    return folder.name == "_" and b"husky" in blocks.read_unless_link(folder / "h")


def _reaches_us(places: Places, hook: str) -> bool:
    folder = _real(places.hooks)
    if not blocks.is_runnable(folder / hook):
        return False
    if lefthook.owns(places, folder / hook) and lefthook.has_job(places, hook):
        return True
    path = script_for(places, folder, hook)
    runs = is_husky(folder) or blocks.is_runnable(path)
    return runs and bool(blocks.BLOCK.search(blocks.read_script(places, path)))


def folder_obstacle(places: Places) -> str:
    """Return why nothing may be written to the hooks folder; empty if it is safe to."""
    folder = _real(places.hooks)
    remedy = "Point core.hooksPath at a folder of hooks, or unset it, then install again."
    if places.leads_out(places.hooks):
        return f"{places.hooks} is a link out of the working tree, to {folder}. {remedy}"
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    # An empty core.hooksPath turns hooks off, and git then names the working tree itself.
    if not nearest.is_dir() or folder == _real(places.root):
        return f"{places.hooks} is not a folder of hooks. {remedy}"
    if folder.parts[-2:] == (".husky", "_") and not is_husky(folder):
        return "husky is not set up in this working tree. Run `npx husky`, then install again."
    return ""


def _folders(places: Places) -> list[Path]:
    """Return every folder that an install may have written to."""
    folder = _real(places.hooks)
    found = [folder, *([folder.parent] if folder.name == "_" else [])]
    if places.leads_out(places.hooks) or folder == _real(places.root):
        found = []
    # Setting core.hooksPath, as husky does, leaves earlier hooks behind in the default folder.
    default = _real(places.common) / "hooks"
    if default not in found and not default.is_symlink():
        found.append(default)
    return [each for each in found if each.is_dir() or chain.aside(each).is_dir()]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, this survives a loop of links.


@contextmanager
def _explained(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AgentctxError(
            f"Could not {verb} the git hooks: {error}. "
            "Check that the folder is writable and the disk is not full, then try again."
        ) from error
