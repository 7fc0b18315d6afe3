"""The smart readers' tools, and the one that says whether they pay."""

from typing import Annotated
from zlib import crc32

import msgspec
from msgspec import Meta

from agentctx.core import savings_phrases as wording
from agentctx.core.events import local_id
from agentctx.daemon.mcp.tools.tool import Arguments, Call, Tool
from agentctx.operations.base import Result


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


def _origin(call: Call) -> Result:
    """Claude Code names the call. For the others, a transcript has the same arguments."""
    id = call.meta.get("claudecode/toolUseId")
    return {
        "client": call.client.name,
        "schemas": call.client.schemas,
        "call": local_id(id) if isinstance(id, str) else 0,
        "digest": crc32(msgspec.json.encode(call.arguments)),
    }


def _read_smart(call: Call, arguments: ReadArguments) -> str:
    given = msgspec.structs.asdict(arguments) | {"lines": str(arguments.lines or "")}
    return call.perform("read", origin=_origin(call), **given)["text"] or "[The file is empty.]"


def _log_smart(call: Call, arguments: LogArguments) -> str:
    given = msgspec.structs.asdict(arguments)
    return call.perform("log", origin=_origin(call), **given)["text"] or "[The log is empty.]"


def _search_smart(call: Call, arguments: SearchArguments) -> str:
    given = msgspec.structs.asdict(arguments)
    return str(call.perform("search", origin=_origin(call), **given)["text"])


def _savings(call: Call, arguments: Arguments) -> str:
    result = call.perform("savings")
    lines = [wording.gross(result), *([wording.net(result)] if result["calls"] else [])]
    lines += ["- {} ({}): {} tokens sent, {}".format(*row) for row in wording.rows(result)]
    return "\n".join(lines + wording.remarks(result))


TOOLS = {
    "read_smart": Tool(
        'The parts of a file that a query is about; else an outline. lines="10-40" is a range.',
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
        "Send long test or build output to a file in the repository, and call log_smart on it.",
        core=True,
        slow=True,
    ),
    "search_smart": Tool(
        "Regex search of the repository; definitions first.",
        SearchArguments,
        _search_smart,
        core=True,
        slow=True,
    ),
    "savings": Tool(
        "What these readers saved or lost, gross and net.", Arguments, _savings, core=True
    ),
}
