"""Prints the help. typer's own pages name Python types, such as `<bool>` beside a flag."""

import shutil
import sys
import textwrap

from agentctx.cli import declarations, verbs

CLOSING = """
`agentctx VERB --help` explains a verb, and --version shows the version.
New here? Run `agentctx setup`, or only look: `agentctx audit`."""


def show_overview() -> None:
    """Print the first page: the verbs in their groups."""
    groups = {
        title: {name: declarations.summary(name).split(". ")[0].rstrip(".") for name in row.split()}
        for title, row in verbs.GROUPS.items()
    }
    show("agentctx VERB [OPTIONS]", "See what your coding agents' tokens bought.", groups)
    print(CLOSING)


def show_verb(usage: str, about: str, parameters: list[declarations.Parameter]) -> None:
    arguments = {each.label: each.meaning for each in parameters if not each.flags}
    options = {each.label: each.meaning for each in parameters if each.flags and not each.hidden}
    show(usage, about, {"Arguments": arguments, "Options": options | {"--help, -h": "Show this."}})


def show(usage: str, about: str, sections: dict[str, dict[str, str]]) -> None:
    """Print a page. Each section has a title, and names with their meanings."""
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    indent = min(width // 2, 4 + max(len(name) for rows in sections.values() for name in rows))
    print(f"Usage: {usage}")
    for paragraph in about.split("\n\n"):
        print("\n" + textwrap.fill(" ".join(paragraph.split()), width, break_on_hyphens=False))
    for title, rows in sections.items():
        if rows:
            print(f"\n\x1b[1m{title}\x1b[0m" if sys.stdout.isatty() else f"\n{title}")
        for name, meaning in rows.items():
            line = f"  {name}  ".ljust(indent) + meaning
            print(
                textwrap.fill(line, width, subsequent_indent=" " * indent, break_on_hyphens=False)
            )
