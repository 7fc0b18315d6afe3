"""Serves MCP to one client with the official SDK, in either of the protocol's two eras."""

import socket
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

import anyio
import anyio.abc
import msgspec
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agentctx.core import tokens
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import user_folders
from agentctx.core.text import shown
from agentctx.core.version import VERSION
from agentctx.daemon.log import log
from agentctx.daemon.mcp import tools
from agentctx.daemon.mcp.lines import Lines
from agentctx.daemon.mcp.roots import Roots
from agentctx.daemon.mcp.tools.tool import Call, Client, page
from agentctx.operations.base import opened

# Calls compete for one interpreter, and each holds a database connection and its cache.
# Slow tools wait only for one another.
_AT_ONCE = {slow: threading.BoundedSemaphore(2) for slow in (False, True)}


def serve(
    connection: socket.socket, caller: Caller, profile: str, in_daemon: bool, pinned: bool = False
) -> None:
    """Serve one client, in this thread and an event loop of its own.

    With `pinned`, the caller's directory is the repository whatever roots the client has.
    """
    client, roots = Client(_schema_tokens(profile), in_daemon), Roots(caller, pinned)

    async def list_tools(ctx: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing(profile))

    async def call_tool(
        ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # get_usage stays callable in `core`, for clients that have known it there.
        if params.name not in (*tools.offered(profile), "get_usage"):
            raise MCPError(types.INVALID_PARAMS, f"There is no tool called {params.name[:80]}.")
        if introduction := ctx.session.client_params:
            client.name = introduction.client_info.name
        given = params.arguments or {}
        placed = await roots.caller_for(ctx.session, given)
        arguments = placed, client, params.name, given, ctx.meta or {}
        text, failed = await anyio.to_thread.run_sync(_answer, *arguments)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def session() -> None:
        server = Server(
            "agentctx",
            version=VERSION,
            instructions=tools.instructions(profile),
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        server.add_notification_handler(
            "notifications/roots/list_changed", types.NotificationParams, roots.forget
        )
        async with await anyio.abc.UNIXSocketStream.from_socket(connection.dup()) as stream:
            lines: Any = Lines(stream)
            async with stdio_server(lines, lines) as (read, write):
                await server.run(read, write, server.create_initialization_options())

    anyio.run(session)


@cache
def listing(profile: str) -> list[types.Tool]:
    found = []
    for name, tool in tools.offered(profile).items():
        (schema,) = msgspec.json.schema_components([tool.arguments])[1].values()
        for each in schema["properties"].values():
            # A number is tolerated in place of a text, and some clients want an enum's type.
            if each.pop("anyOf", None) or "enum" in each:
                each["type"] = "string"
            if not each.get("default"):
                each.pop("default", None)
        # Some clients want `properties` even where there are none.
        terse = {k: v for k, v in schema.items() if k == "properties" or (v and k != "title")}
        hints = types.ToolAnnotations(read_only_hint=tool.read_only)
        found.append(
            types.Tool(
                name=name, description=tool.description, input_schema=terse, annotations=hints
            )
        )
    return found


@cache
def _schema_tokens(profile: str) -> int:
    listed = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in listing(profile)]
    return tokens.estimate("".join([*listed, tools.instructions(profile)]))


def _answer(
    caller: Caller, client: Client, name: str, arguments: dict[str, Any], meta: Mapping[str, Any]
) -> tuple[str, bool]:
    tool = tools.TOOLS[name]
    try:
        given = {key: value for key, value in arguments.items() if value is not None}
        checked = msgspec.convert(given, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        return f"Wrong arguments for {name}: {str(error)[:200]}", True
    try:
        with _AT_ONCE[tool.slow], opened(caller, user_folders()) as context:
            context.hurried, context.client = client.in_daemon, client.name
            text = tool.answer(Call(context, client, arguments, meta), checked)
        text = page(text, rest="Ask for less, or read the files that it names")
        return text.encode(errors="replace").decode(), False
    except AgentctxError as error:
        return shown(str(error))[:2000], True
    except OSError as error:  # With a full disk, the log could not tell the cause.
        return shown(f"{name} failed: {error}. Check the permissions and free space.")[:2000], True
    except Exception:
        log.exception("a tool failed", tool=name)
        return f"{name} failed. `agentctx daemon logs` has the cause.", True
