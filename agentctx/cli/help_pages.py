"""The first page of help: the verbs in their groups."""

import shutil
import sys
import textwrap

from agentctx.cli import declarations, verbs

INDENT = 18
CLOSING = """
`agentctx VERB --help` explains a verb, and --version shows the version.
New here? Run `agentctx audit`, or `agentctx audit --demo`."""


def show() -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    print("Usage: agentctx VERB [OPTIONS]\n\nSee what your coding agents' tokens bought.")
    for title, names in verbs.GROUPS.items():
        print("\n" + bold.format(title))
        for name in names.split():
            sentence = declarations.summary(name).split(". ")[0].removesuffix(".")
            lead = f"  {name}".ljust(INDENT)
            print(
                textwrap.fill(sentence, width, initial_indent=lead, subsequent_indent=" " * INDENT)
            )
    print(CLOSING)
