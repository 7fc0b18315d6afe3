"""The smart readers' tools, and the one that says whether they pay."""

from typing import Annotated
from zlib import crc32

import msgspec
from msgspec import Meta

from agentctx.api import readers as api
from agentctx.api.savings import SAVINGS
from agentctx.api.scope import ScopeParams
from agentctx.core.fingerprints import local_id
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool
from agentctx.views.render.text import render
from agentctx.views.savings import savings


class ReadArguments(Arguments):
    path: str
    query: str = ""
    full: bool = False
    lines: str | int = ""


class LogArguments(Arguments):
    path: str
    lines: Annotated[int, Meta(ge=0)] = 30


class SearchArguments(Arguments):
    pattern: str
    root: str = ""
    glob: str = ""
    type: str = ""
    context: int = 0
    before: int = 0
    after: int = 0
    output: api.SearchOutput = "lines"
    limit: int = api.HITS


def _origin(call: Call) -> api.Origin:
    """Return what identifies the call in a transcript: Claude Code's id, or else its arguments."""
    id = call.caller_ids().get("call")
    digest = crc32(msgspec.json.encode(call.arguments))
    return api.Origin(call.client.name, local_id(id) if id else 0, digest, call.client.schemas)


def _read_smart(call: Call, arguments: ReadArguments) -> str:
    asked = arguments.path, arguments.query, arguments.full, str(arguments.lines or "")
    text = call.run(api.READ, api.ReadParams(*asked, origin=_origin(call)))["text"]
    return text or "[The file is empty.]"


def _log_smart(call: Call, arguments: LogArguments) -> str:
    asked = api.LogParams(arguments.path, arguments.lines, origin=_origin(call))
    return call.run(api.LOG, asked)["text"] or "[The log is empty.]"


def _search_smart(call: Call, arguments: SearchArguments) -> str:
    given = msgspec.structs.asdict(arguments)
    context = given.pop("context")
    given |= {"before": arguments.before or context, "after": arguments.after or context}
    return call.run(api.SEARCH, api.SearchParams(**given, origin=_origin(call)))["text"]


def _savings(call: Call, arguments: Arguments) -> str:
    return render(savings(call.run(SAVINGS, ScopeParams()), for_agent=True))


TOOLS = {
    "read_smart": Tool(
        'The parts of a file that a query is about; else an outline. lines="10-40" is a range. '
        "path may be a.go:296.",
        ReadArguments,
        _read_smart,
        "To consult a large file, call read_smart with what you need from it; read a file that you "
        "will edit with your own tool.",
        core=True,
    ),
    "log_smart": Tool(
        "A log's errors with tracebacks, warnings, and last lines.",
        LogArguments,
        _log_smart,
        "When your tools save long test or build output to a file, call log_smart on that file.",
        core=True,
        slow=True,
    ),
    "search_smart": Tool(
        "Regex search like ripgrep; definitions first. (?i) ignores case. root: folder or file.",
        SearchArguments,
        _search_smart,
        core=True,
        slow=True,
    ),
    "savings": Tool(
        "What these readers saved or lost, gross and net.", Arguments, _savings, core=True
    ),
}
