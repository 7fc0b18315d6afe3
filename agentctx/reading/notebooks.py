"""A Jupyter notebook as text: its cells in order, each with the two ends of what it printed."""

import json
import re
from typing import Any

from agentctx.core.text_files import lines_of
from agentctx.reading.sections import Heading, nested
from agentctx.reading.structure import Import, Outline

OUTPUT = 15  # Lines at each end of an output.

_ESCAPE = re.compile(r"\x1b\[[\d;]*\w")
_IMPORT = re.compile(r"(?:from \S+ )?import ([\w ,.]{1,300})")
_TITLE = re.compile(r"^(?:#{1,6} |(?:async )?def |class )(.{1,80})", re.M)


def as_text(text: str) -> tuple[list[str], Outline] | None:
    """Return the notebook's lines and outline, or None if the text is no notebook."""
    lines: list[str] = []
    headings: list[Heading] = []
    try:
        for number, cell in enumerate(json.loads(text)["cells"], 1):
            source = _joined(cell["source"])
            title = f" {found[1].partition('(')[0]}" if (found := _TITLE.search(source)) else ""
            lines.append(f"# %% cell {number} [{cell['cell_type']}]")
            headings.append((len(lines), len(lines), 0, f"cell {number}{title}"))
            lines += lines_of(source)
            for output in cell.get("outputs", ()):
                lines += (f"# > {line}" for line in _printed(output))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    imports = [
        Import("", (), tuple(re.findall(r"(\w+)\s*(?:,|$)", found[1])), number, number)
        for number, line in enumerate(lines, 1)
        if (found := _IMPORT.match(line))
    ]
    return lines, Outline(nested(headings, lines), imports)


def _printed(output: dict[str, Any]) -> list[str]:
    data = output.get("data", {})
    traceback = "\n".join(output.get("traceback", ()))
    text = traceback or output.get("text") or data.get("text/plain", "")
    lines = lines_of(_ESCAPE.sub("", _joined(text)))
    if len(lines) > 3 * OUTPUT:
        left_out = len(lines) - 2 * OUTPUT
        lines[OUTPUT:-OUTPUT] = [f"({left_out} more lines, which search_smart finds)"]
    return lines + [f"({kind})" for kind in data if kind.startswith("image/")]


def _joined(text: str | list[str]) -> str:
    return "".join(text).replace("\r\n", "\n").encode(errors="replace").decode()
