"""Registering the MCP bridge in agents' own configuration files, and undoing exactly that."""
