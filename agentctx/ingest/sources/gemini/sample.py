"""What a sample keeps of Gemini CLI's files."""

from agentctx.ingest.sources.sampled import Kept

KEPT = Kept(
    names="chats projects",
    prefixes="session",
    phrases=(
        r"Output too large\. Showing first|\[[\d.,' ]{1,15} characters omitted\]",
        r"Workspace Directories:\*\*\s+- (.+)|working in the directory: (.+)",
        r"\((.{1,100}) MCP Server\)\Z|\A<summary>",
    ),
)
