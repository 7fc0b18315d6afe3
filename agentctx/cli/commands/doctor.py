"""`agentctx doctor`"""

import re
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from agentctx.cli import options
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.core.text import shown

if TYPE_CHECKING:
    from agentctx.cli.views.screen import Screen

_STYLES = {"ok": "", "warn": "yellow", "fail": "bold red", "skipped": "dim"}
_MARGIN = 23


def doctor(
    fix: Annotated[bool, Option("--fix", help="Make the repairs that are safe.")] = False,
    notify: Annotated[bool, Option("--notify", help="Also send a test notification.")] = False,
    only: Annotated[str | None, Option(metavar="A,B", help="Only these checks.")] = None,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Check the installation, and say how to mend what is wrong."""
    from agentctx.core.folders import user_folders
    from agentctx.operations.doctor import table

    ids = (only or "").replace(",", " ").split()
    if unknown := [id for id in ids if id not in table.CHECKS]:
        raise UsageError(f"{unknown[0]!r} is not a check. Name any of {', '.join(table.CHECKS)}.")
    # Not through `dispatch`, which needs the settings and the store to be sound.
    result = table.examine(caller.current(), user_folders(), fix, notify, ids)
    show(result, as_json, _view)
    if not result["ok"]:
        raise SystemExit(1)


def _view(result: Result) -> None:
    from agentctx.cli.views.screen import Screen

    screen, checks = Screen(), result["checks"]
    for each in result["repairs"]:
        _row(screen, "fixed" if each["done"] else "unfixed", each, each["what"])
    if result["repairs"]:
        screen.heading("Checked again:")
    for each in checks:
        _row(screen, each["status"], each, each["found"])
        if each["remedy"]:
            _remedy(screen, each["remedy"] + " --fix does this." * each["fixable"])
    counts = Counter(each["status"] for each in checks)
    screen.heading(", ".join(f"{counts[name]} {name}" for name in _STYLES if counts[name]) + ".")
    if (fixable := sum(each["fixable"] for each in checks)) and not result["repairs"]:
        screen.say(f"`agentctx doctor --fix` can mend {fixable} of these.")


def _row(screen: "Screen", status: str, row: Result, text: str) -> None:
    text = f"{row['subject']}: {text}" if row["subject"] else text
    lead = f"{status:<9}{row['id']}".ljust(_MARGIN)
    screen.say(_short(text), _STYLES.get(status, ""), lead=lead)


def _remedy(screen: "Screen", text: str) -> None:
    """A command that is too long for a line is continued, so that it can still be pasted."""
    room = screen.width - _MARGIN - 3
    for index, part in enumerate(re.split(rf"`([^`]{{{room - 2},}})`[.,]?", text)):
        if index % 2:
            print(*_continued(shown(part), screen.width - 1), sep="\\\n")
        elif part.strip():
            screen.say(_short(part.strip()), indent=_MARGIN, lead="   " if index else "-> ")


def _continued(command: str, width: int) -> list[str]:
    """A backslash continues a line anywhere but within single quotes, so those are closed."""
    from rich.cells import cell_len

    lines, quote = [""], ""
    for character in command:
        if cell_len(lines[-1]) >= width - 3:
            lines[-1] += "'" * (quote == "'")
            lines.append("'" * (quote == "'"))
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        lines[-1] += character
    return lines


def _short(text: str) -> str:
    """Paths in the home folder begin with ~, but for quoted ones, where a shell would not know."""
    return shown(re.sub(rf"(?<!\S){re.escape(caller.current().home)}/", "~/", text))
