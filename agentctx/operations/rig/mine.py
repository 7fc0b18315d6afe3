"""`rig mine`: makes a corpus from the repository's own commits."""

import shlex
from pathlib import Path

import msgspec

from agentctx.api.rig import RIG_MINE, Mined, MineParams, PassedOver
from agentctx.core.errors import UsageError
from agentctx.core.files import write_atomically
from agentctx.core.git import ignoring
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts
from agentctx.operations.rig.preparation import staged
from agentctx.rig import mining, trees


@handles(RIG_MINE)
def rig_mine(context: Context, asked: MineParams) -> Mined:
    out, check, limit, commits, seconds, repo, say = asked
    try:
        words = shlex.split(check)
    except ValueError as error:
        raise UsageError(f"--check cannot be read: {error}. Correct its quoting.") from None
    repository = checkouts.workspace(context, repo).require_repository()
    folder = Path(context.caller.absolute(out)).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{out} is there already. Give --out a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    file, tasks, passed_over = folder / "corpus.json", [], list[PassedOver]()
    with ignoring.excluding([folder]), staged(context, folder) as stage:
        for commit, task, why in mining.mined(repository, stage, folder, words, commits, seconds):
            subject = commit.message.partition("\n")[0]
            say(f"{commit.id[:12]} {subject[:50]}: {why}")
            if task is None:
                passed_over.append({"commit": commit.id, "why": why})
                continue
            tasks.append({key: value for key, value in msgspec.to_builtins(task).items() if value})
            # Saved as it grows: mining can take long enough to be interrupted.
            write_atomically(
                file, msgspec.json.format(msgspec.json.encode({"tasks": tasks})) + b"\n"
            )
            if len(tasks) >= limit:
                break
    if not tasks:
        trees.remove(folder)
        ignoring.include(folder)
    return {"corpus": str(file) if tasks else None, "tasks": tasks, "passed_over": passed_over}
