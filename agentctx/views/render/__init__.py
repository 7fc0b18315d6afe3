"""A renderer for each medium: the terminal and the dashboard, MCP text, Markdown and HTML."""
