"""`task`, `add` and `continue`."""

from collections.abc import Iterator

from agentctx.api import tasks as api
from agentctx.core.formats import plural, shorten
from agentctx.views.blocks import Block, Line, Paragraph, Verbatim


def brief(result: api.TaskBrief) -> Iterator[Block]:
    yield Verbatim(result["brief"])


def brief_size(result: api.TaskBrief) -> str:
    """Return how much of its budget the brief takes, and where it was written."""
    size = f"About {result['estimated_tokens']:,} of {result['budget']:,} tokens."
    return f"{size} Wrote {', '.join(result['written']) or 'nothing'}."


def saved_task(result: api.SavedTask) -> Iterator[Block]:
    yield Verbatim(result["text"].rstrip() or 'No task is set. Set one: agentctx task "..."')


def history(result: api.TaskHistory) -> Iterator[Block]:
    for each in result["tasks"]:
        yield Paragraph(shorten(each["task"], 200), lead=f"{each['ts'][:16]} ")
    if not result["tasks"]:
        yield Line("No task has been set here.")


def added(result: api.Added) -> Iterator[Block]:
    for each in result["excerpts"]:
        yield Line(f"Added {each['path']}:{each['start']}-{each['end']} {each['name']}".rstrip())


def prolonged(result: api.Prolonged) -> Iterator[Block]:
    minutes, seconds = divmod(result["grace_seconds"], 60)
    span = plural(result["grace_seconds"], "second") if seconds else plural(minutes, "minute")
    yield Line(f"For {span}, no commit ends the task: {shorten(result['task'], 100)}")
