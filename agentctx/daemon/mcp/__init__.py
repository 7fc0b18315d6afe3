"""The MCP server and its tools, imported when the first client connects."""
