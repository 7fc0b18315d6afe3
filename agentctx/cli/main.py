"""The entry point, and the one place where errors become messages."""

import gc
import os
import sys

from agentctx.core.errors import AgentctxError

# The spellings that other typer programs have taught people.
_ALIASES = {
    "--show-completion": ["completion"],
    "--install-completion": ["completion", "--install"],
}


def program() -> None:
    """Run `main`, and spare the taking apart of the interpreter: a tenth of a hook's time."""
    main()
    if {"atexit", "threading"}.isdisjoint(sys.modules):  # So nothing waits to be run at the exit.
        sys.stderr.flush()
        os._exit(0)
    gc.freeze()  # Spares at least the search for garbage.


def main() -> None:
    gc.set_threshold(20_000)  # Imports and queries make many objects, and next to no cycles.
    _prepare_streams()
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `agentctx usage | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except AgentctxError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _fail(
            f"{error.strerror or error}{where}. Check the path, its permissions and free space.", 1
        )
    except Exception as error:
        _fail(f"An unexpected {type(error).__name__}: {error}. {_record_crash()}", 1)


def _prepare_streams() -> None:
    """Point closed streams at the null device, and drop a terminal size that cannot be right."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It gets its own number, which is the lowest that is free.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    for name, least in (("COLUMNS", 20), ("LINES", 1)):
        if not (size := os.environ.get(name, "")).isdecimal() or not least <= int(size[:9]) < 10**4:
            os.environ.pop(name, None)


def _run(args: list[str]) -> None:
    if args[:2] == ["hook", "guard"] and not {"-h", "--help"} & {*args}:
        from agentctx.cli import guard

        # No parser sees this line. Each costs time, and an agent takes their exit code 2 for a no.
        guard.run(args[2:])
    elif args == ["statusline"]:
        from agentctx.cli.commands.statusline import statusline

        statusline()
    else:
        _run_verb(args)
    sys.stdout.flush()


def _run_verb(args: list[str]) -> None:
    from agentctx.cli import fast_parser, verbs

    args = [*_ALIASES.get(args[0], args[:1]), *args[1:]] if args else args
    verb, names, rest = verbs.find(args)
    if args[:1] == ["__complete"]:
        from agentctx.cli import suggestions

        suggestions.answer(args[1:])
    elif args in ([], ["--help"], ["-h"], ["help"]):
        from agentctx.cli import help_pages

        help_pages.show_overview()
    elif verb and (given := fast_parser.parse(verb, rest)) is not None:
        verb(**given)
    else:
        from agentctx.cli.app import build

        build("".join(names[:1]))([*names, *rest], prog_name="agentctx")


def _fail(message: str, code: int) -> None:
    from agentctx.core.text import safe

    print("agentctx:", "\n".join(map(safe, message.split("\n"))), file=sys.stderr)
    sys.exit(code)


def _record_crash() -> str:
    import traceback

    from agentctx.core.folders import user_folders
    from agentctx.core.masking import masked
    from agentctx.core.version import VERSION

    path = user_folders().logs / "crash.log"
    try:
        os.makedirs(path.parent, mode=0o700, exist_ok=True)
        path.write_text(f"agentctx {VERSION}\n{masked(traceback.format_exc())}", errors="replace")
    except OSError:
        return "This is a bug; please report it."
    return f"This is a bug; please report it with {path}."
