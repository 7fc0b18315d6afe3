"""The entry point, and the one place where errors become messages."""

import gc
import os
import sys

from agentctx.cli import dispatch
from agentctx.core.errors import AgentctxError
from agentctx.core.text import safe
from agentctx.core.version import VERSION

QUERIES = ("usage", "audit", "whatif", "digest")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        _run(sys.argv[1] if sys.argv[1:] else "")
    except AgentctxError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _fail(
            f"{error.strerror or error}{where}. Check the path, its permissions and free space.", 1
        )
    except Exception as error:
        _fail(f"An unexpected {type(error).__name__}: {error}. {_record_crash()}", 1)


def _run(verb: str) -> None:
    if verb == "mcp" and _bridge(sys.argv[2:]):
        return
    gc.disable()  # Importing makes many objects and no garbage.
    if verb in QUERIES:
        dispatch.announce()
    from agentctx.cli.app import build

    app = build(verb)
    gc.freeze()
    gc.enable()
    app(prog_name="agentctx")


def _bridge(args: list[str]) -> bool:
    """Every agent session keeps a bridge, so it does without typer unless something is amiss."""
    from agentctx.client import bridge

    given = dict(zip(args[::2], args[1::2], strict=False))
    repo, profile = given.get("--repo"), given.get("--tools", "core")
    plain = len(args) == 2 * len(given) and given.keys() <= {"--repo", "--tools"}
    if usable := plain and bridge.can_serve(repo, profile):
        bridge.run(repo, profile)
    return usable


def _fail(message: str, code: int) -> None:
    print("agentctx:", "\n".join(map(safe, message.split("\n"))), file=sys.stderr)
    sys.exit(code)


def _record_crash() -> str:
    import traceback

    from agentctx.core.folders import user_folders

    path = user_folders().logs / "crash.log"
    try:
        os.makedirs(path.parent, mode=0o700, exist_ok=True)
        path.write_text(f"agentctx {VERSION}\n{traceback.format_exc()}", errors="replace")
    except OSError:
        return "This is a bug; please report it."
    return f"This is a bug; please report it with {path}."
