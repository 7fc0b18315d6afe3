"""The layout of a task's file: the task, our brief between markers, and whatever else is added."""

import re

from agentctx.contextlayer import blocks
from agentctx.core.formats import shorten
from agentctx.core.text import shown

NO_TASK = '# Current Task\n\n## Task\n<!-- Replace with `agentctx task "..."` -->\n'
MARKERS = blocks.Markers(
    "<!-- agentctx: brief. Write outside it, as it is made anew. -->",
    "<!-- agentctx: brief ends -->",
)

_TASK = re.compile(r"^## Task[ \t]*\n(.*?)(?=^#|^<!-- agentctx|\Z)|^# Task: ([^\n]*)", re.S | re.M)
_BRIEF = re.compile(rf"^{re.escape(MARKERS.start)}$.*?(?:^{MARKERS.end}$|\Z)", re.S | re.M)
_HINT = re.compile(r"^<!--[^\n]*-->$", re.M)
_CRAM_SECTIONS = re.compile(r"^## Models\n.*?(?=^## |\Z)|^## Relevant Files\n.*", re.S | re.M)


def heading(task: str) -> str:
    title = task.strip().partition("\n")[0]
    return f"# Task: {shown(shorten(' '.join(title.split()), 120))}"


def task_in(text: str) -> str:
    """Return the task that a file states, in our layout or in either of cram-ai's."""
    found = _TASK.search(text)
    stated = _HINT.sub("", found[1] or found[2] or "") if found else ""
    return re.sub(r"^\\(?=[#<`~\\])", "", stated, flags=re.M).strip()


def is_ours(text: str) -> bool:
    return MARKERS.start in text


def additions(text: str) -> str:
    """Return what people and `add` have put around the brief."""
    rest = _TASK.sub("", text, count=1).removeprefix("# Current Task")
    rest = _HINT.sub("", _BRIEF.sub("", rest) if is_ours(text) else _CRAM_SECTIONS.sub("", rest))
    return re.sub(r"^## [^\n]*\s*(?=^## |\Z)", "", rest, flags=re.M).strip()


def brief_in(text: str) -> str:
    found = _BRIEF.search(text)
    return "\n".join(found[0].split("\n")[1:-1]) if found else ""


def composed(task: str, brief: str, added: str) -> str:
    stated = re.sub(r"^(?=[#<`~\\])", r"\\", task, flags=re.M)
    text = blocks.with_block(f"# Current Task\n\n## Task\n{stated}\n", "\n", "", brief, MARKERS)
    return f"{text}\n{added}\n" if added else text
