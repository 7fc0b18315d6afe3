"""`export`: what was written."""

from collections.abc import Iterator

from agentctx.api.export import Exported
from agentctx.core.formats import plural
from agentctx.views.blocks import Block, Line
from agentctx.views.totals import caveats


def exported(result: Exported) -> Iterator[Block]:
    if file := result["file"]:
        yield Line(f"Wrote {plural(result['totals']['requests'], 'request')} to {file}.")
    if file or result["unpriced_models"] or result["unmeasured_sessions"]:
        yield from map(Line, caveats(result, result["unmeasured_sessions"]))
