"""`agentctx audit` for one commit, pull request or branch."""

from agentctx.api.commits import WORK, PrintedWork, SavedWork, WorkParams
from agentctx.cli import documents, options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import present
from agentctx.views import commits as views
from agentctx.views.blocks import Line, Verbatim
from agentctx.views.render import html, markdown


def show(asked: WorkParams, report: str | None, demo: bool, as_json: bool) -> None:
    """Print the audit, or write its report. That is meant for others, so git may see the file."""
    result = perform(WORK, asked, demo=demo, screen=report is None and not as_json)
    if report is None:
        present(result, as_json, views.audit)
        return
    render = html.render if options.is_page(report) else markdown.render
    document = render(views.report(result))
    if report == options.STDOUT:
        result["demo"] = demo and as_json  # The document has its own label.
        printed = PrintedWork(**result, document=document)
        present(printed, as_json, lambda _: [Verbatim(document.removesuffix("\n"))])
    else:
        documents.save(report, document, private=False)
        present(SavedWork(**result, file=report), as_json, lambda _: [Line(f"Wrote {report}")])
