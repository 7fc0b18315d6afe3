"""Writes the report of `agentctx audit`, as Markdown or as a page to explore."""

from pathlib import Path

from agentctx.api.explorer import EXPLORER
from agentctx.api.report import REPORT, PrintedReport, Report, SavedReport
from agentctx.api.scope import ScopeParams
from agentctx.cli import documents, options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import open_in_browser, present
from agentctx.core.errors import UsageError
from agentctx.core.folders import make_private, user_folders
from agentctx.views.blocks import Line, Verbatim
from agentctx.views.render import markdown
from agentctx.views.report.document import report
from agentctx.views.report.explorer import explorer


def write_report(file: str, scope: ScopeParams, demo: bool, as_json: bool, show: bool) -> None:
    is_page, private = file.lower().endswith((".html", ".htm")), not (scope.redact or demo)
    if show and not is_page:
        raise UsageError("--open shows a page. Leave --report out, or give it a FILE.html.")
    result, document = _page(scope, demo) if is_page else _markdown(scope, demo)
    if file == options.STDOUT:
        if private:
            documents.hide_standard_output()
        result["demo"] = demo and as_json  # The document has its own label.
        printed = PrintedReport(**result, document=document)
        present(printed, as_json, lambda _: [Verbatim(document.removesuffix("\n"))])
        return
    path = Path(file).expanduser().absolute()
    if is_ours := path == user_folders().report:
        make_private(path.parent)
    documents.save(file, document, private, 0o600 if is_ours else 0o644)
    present(SavedReport(**result, file=file), as_json, lambda _: [Line(f"Wrote {file}")])
    if show:
        open_in_browser(path)


def _page(scope: ScopeParams, demo: bool) -> tuple[Report, str]:
    found = perform(EXPLORER, scope, demo=demo)
    result = found["report"]
    if demo:
        result["demo"] = True
    if "notices" in found:
        result["notices"] = found["notices"]
    return result, explorer(result, found["history"], scope.redact)


def _markdown(scope: ScopeParams, demo: bool) -> tuple[Report, str]:
    result = perform(REPORT, scope, demo=demo)
    return result, markdown.render(report(result))
