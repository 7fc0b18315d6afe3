"""A run as a document to keep or share."""

from collections.abc import Iterator

from agentctx.core import rig_phrases as wording
from agentctx.core.phrases import Plain
from agentctx.views.render import markup
from agentctx.views.render.markup import Html, tag
from agentctx.views.report import markdown


def as_markdown(result: Plain) -> str:
    header, rows = wording.task_table(result)
    blocks = [
        f"# {markdown.escape(wording.title(result))}",
        markdown.table(wording.ARM_COLUMNS, wording.arm_rows(result), wording.ARM_ALIGN),
        "\n".join(f"- {markdown.escape(line)}" for line in wording.verdicts(result)),
        "## Task by task",
        markdown.table(header, rows, "<" + ">" * (len(header) - 1)),
        markdown.escape(" ".join(wording.caveats(result))),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_html(result: Plain) -> str:
    return markup.page(wording.title(result), _sections(result))


def _sections(result: Plain) -> Iterator[Html]:
    header, rows = wording.task_table(result)
    yield tag("header", tag("h1", wording.title(result)))
    arms = markup.table(wording.ARM_COLUMNS, wording.arm_rows(result), wording.ARM_ALIGN)
    yield tag("section", arms, (tag("p", line) for line in wording.verdicts(result)))
    yield tag(
        "section",
        tag("h2", "Task by task"),
        markup.table(header, rows, "<" + ">" * (len(header) - 1)),
    )
    yield tag("footer", " ".join(wording.caveats(result)))
