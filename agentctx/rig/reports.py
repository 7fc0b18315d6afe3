"""A run as a document to keep or share."""

from collections.abc import Iterator

from agentctx.core import rig_phrases as wording
from agentctx.core.phrases import Plain
from agentctx.views.blocks import Block, Heading, Note, Paragraph, Table, Title
from agentctx.views.render import html, markdown


def as_markdown(result: Plain) -> str:
    return markdown.render(_blocks(result))


def as_html(result: Plain) -> str:
    return html.render(_blocks(result))


def _blocks(result: Plain) -> Iterator[Block]:
    yield Title(wording.title(result))
    yield Table(wording.ARM_COLUMNS, wording.arm_rows(result), align=wording.ARM_ALIGN)
    yield from map(Paragraph, wording.verdicts(result))
    yield Heading("Task by task")
    yield Table(*wording.task_table(result))
    yield from map(Note, wording.caveats(result))
