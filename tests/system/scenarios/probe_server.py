"""probe_server.py NAME FOLDER: an MCP server that shows whether it was started and sent."""

import json
import sys
from pathlib import Path

name, folder = sys.argv[1:]
Path(folder, f"started-{name}").touch()
TOOL = {
    "name": "emit",
    "description": f"Tool of server {name}.",
    "inputSchema": {"type": "object", "properties": {"characters": {"type": "integer"}}},
    "annotations": {"readOnlyHint": True},
}


def result(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": name, "version": "1"},
            "instructions": f"Instructions of server {name}.",
        }
    if method == "tools/call":
        text = ("all is well " * 8 + "...\n") * (params["arguments"]["characters"] // 100)
        return {"content": [{"type": "text", "text": text}]}
    return {"tools/list": {"tools": [TOOL]}, "ping": {}}.get(method)


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message and "method" in message:
        found = result(message["method"], message.get("params"))
        unknown = {"error": {"code": -32601, "message": "No such method."}}
        reply = unknown if found is None else {"result": found}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
