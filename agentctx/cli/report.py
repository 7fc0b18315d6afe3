"""Writes the report of `agentctx audit`, as Markdown or as a page to explore."""

from agentctx.api.explorer import EXPLORER
from agentctx.api.report import REPORT, PrintedReport, Report, SavedReport
from agentctx.api.scope import ScopeParams
from agentctx.cli import documents, options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import present
from agentctx.views.blocks import Line, Verbatim
from agentctx.views.render import markdown
from agentctx.views.report.document import report
from agentctx.views.report.explorer import explorer


def write_report(file: str, scope: ScopeParams, demo: bool, as_json: bool) -> None:
    private = not (scope.redact or demo)
    result, document = _page(scope, demo) if options.is_page(file) else _markdown(scope, demo)
    if file == options.STDOUT:
        if private:
            documents.hide_standard_output()
        result["demo"] = demo and as_json  # The document has its own label.
        printed = PrintedReport(**result, document=document)
        present(printed, as_json, lambda _: [Verbatim(document.removesuffix("\n"))])
    else:
        documents.save(file, document, private)
        present(SavedReport(**result, file=file), as_json, lambda _: [Line(f"Wrote {file}")])


def _page(scope: ScopeParams, demo: bool) -> tuple[Report, str]:
    found = perform(EXPLORER, scope, demo=demo)
    result = found["report"]
    if demo:
        result["demo"] = True
    if "notices" in found:
        result["notices"] = found["notices"]
    return result, explorer(found, scope.redact)


def _markdown(scope: ScopeParams, demo: bool) -> tuple[Report, str]:
    result = perform(REPORT, scope, demo=demo)
    return result, markdown.render(report(result))
