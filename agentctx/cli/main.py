"""The entry point: the table of verbs, and the one place where errors become messages."""

import os
import sys
from typing import Annotated

import typer

from agentctx.cli import audit, daemon, forget, sources, usage, whatif
from agentctx.core.errors import AgentctxError
from agentctx.core.text import safe
from agentctx.core.version import VERSION

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=audit.Command)(audit.audit)
for verb in (usage.usage, whatif.whatif, sources.sources, forget.forget):
    app.command()(verb)
app.add_typer(daemon.app, name="daemon")


def _version(asked: bool) -> None:
    if asked:
        print(f"agentctx {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """See what your coding agents' tokens bought. Start with `agentctx audit`, or add --demo."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="agentctx")
    except AgentctxError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _fail(
            f"{error.strerror or error}{where}. Check the path, its permissions and free space.", 1
        )
    except Exception as error:
        _fail(f"An unexpected {type(error).__name__}: {error}. {_record_crash()}", 1)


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
