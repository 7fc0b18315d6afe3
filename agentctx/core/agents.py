"""The agents that agentctx knows. No other module lists them.

Each has a row here and a folder of the same key in `ingest/sources/`. A place is a path that begins
with `~` or with a `$VARIABLE`; of several with `|` between them, the first whose variable has a
value counts.
"""

from typing import TYPE_CHECKING, Literal, NamedTuple

UNLIMITED = 10**12


class Variable(NamedTuple):
    """An environment variable that moves an agent's files."""

    name: str
    meaning: str
    default: str = ""  # Below the home folder.
    is_folder: bool = True  # Otherwise the agent resolves it in a way of its own.


class McpConfig(NamedTuple):
    """Where an agent lists its MCP servers, and in what shape."""

    files: tuple[str, ...]  # If it reads several, the first is the one to create.
    section: str
    type: str = ""  # Of a new entry, if entries have one.
    has_comments: bool = True  # It accepts them in JSON.
    joined: bool = False  # The command and its arguments are one list.
    starts_elsewhere: bool = False  # Its servers must be told the open folder.


class Instructions(NamedTuple):
    """The file in a repository that an agent reads when it starts."""

    file: str
    signs: tuple[str, ...]  # Any of these in a repository shows that the agent is used there.
    front_matter: str = ""  # Without it, the agent does not load the file by itself.


class OutputLimits(NamedTuple):
    """How much an agent's own tools return, in characters unless it says otherwise."""

    read: int
    lines: int
    numbered: int  # What a read puts before each line.
    refused_above: int  # Bytes of a file that is answered with an error.
    shell: int  # Of a command's output,
    spilled: int  # and of one that has more.


class Agent(NamedTuple):
    key: str
    title: str
    parser_version: int  # Raise it when a fix should make every transcript be read again.
    folder: str  # It exists once the agent has been used.
    variables: tuple[Variable, ...] = ()
    mcp: McpConfig | None = None
    instructions: Instructions | None = None
    limits: OutputLimits | None = None
    ignore_file: str = ""  # In a repository: what the agent must not read.
    asking: tuple[str, ...] = ()  # Its tools that wait for the user's answer.


# Limits were observed in Claude Code 2.1.358, and in Codex 0.177.3, which reads through its shell.
# For Gemini CLI and OpenCode, those on lines are from their documentation.
_ROWS = (
    Agent(
        "claude",
        "Claude Code",
        parser_version=2,
        folder="$CLAUDE_CONFIG_DIR|~/.claude",
        variables=(Variable("CLAUDE_CONFIG_DIR", "Where Claude Code keeps its files"),),
        mcp=McpConfig(
            ("$CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json",),
            "mcpServers",
            "stdio",
            has_comments=False,
        ),
        instructions=Instructions("CLAUDE.md", ("CLAUDE.md", ".claude")),
        limits=OutputLimits(87_500, UNLIMITED, 4, 256 * 1024, 30_000, 2_200),
        asking=("AskUserQuestion", "ExitPlanMode"),
    ),
    Agent(
        "codex",
        "Codex",
        parser_version=2,
        folder="$CODEX_HOME",
        variables=(Variable("CODEX_HOME", "Where Codex keeps its files", ".codex"),),
        mcp=McpConfig(("$CODEX_HOME/config.toml",), "mcp_servers", has_comments=False),
        instructions=Instructions("AGENTS.md", ("AGENTS.md",)),
        limits=OutputLimits(40_000, UNLIMITED, 0, UNLIMITED, 40_000, 40_000),
        asking=("request_user_input",),
    ),
    Agent(
        "cursor",
        "Cursor",
        parser_version=2,
        folder="~/.cursor",
        variables=(Variable("CURSOR_DATA_DIR", "Where Cursor keeps its transcripts", ".cursor"),),
        mcp=McpConfig(("~/.cursor/mcp.json",), "mcpServers", starts_elsewhere=True),
        instructions=Instructions(
            ".cursor/rules/agentctx-task.mdc",
            (".cursor", ".cursorrules"),
            "---\ndescription: The current task\nalwaysApply: true\n---\n",
        ),
        ignore_file=".cursorignore",
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        parser_version=2,
        folder="$GEMINI_CLI_HOME/.gemini",
        variables=(
            Variable("GEMINI_CLI_HOME", "The folder in which Gemini CLI keeps its .gemini", "."),
        ),
        mcp=McpConfig(("$GEMINI_CLI_HOME/.gemini/settings.json",), "mcpServers"),
        instructions=Instructions("GEMINI.md", ("GEMINI.md", ".gemini")),
        limits=OutputLimits(40_000, 2000, 0, UNLIMITED, 40_000, 40_000),
        ignore_file=".geminiignore",
    ),
    Agent(
        "opencode",
        "OpenCode",
        parser_version=2,
        folder="$XDG_CONFIG_HOME/opencode",
        variables=(Variable("OPENCODE_DB", "OpenCode's database", is_folder=False),),
        mcp=McpConfig(
            ("$XDG_CONFIG_HOME/opencode/opencode.json", "$XDG_CONFIG_HOME/opencode/opencode.jsonc"),
            "mcp",
            "local",
            joined=True,
        ),
        limits=OutputLimits(50_000, 2000, 5, UNLIMITED, 50_000, 50_000),
    ),
)
AGENTS = {agent.key: agent for agent in _ROWS}
VARIABLES = {variable.name: variable for agent in _ROWS for variable in agent.variables}
ASKING = {tool for agent in _ROWS for tool in agent.asking}
# Every file that a brief can be written to, with those of editors whose transcripts are not read.
INSTRUCTIONS = {agent.key: agent.instructions for agent in _ROWS if agent.instructions} | {
    "windsurf": Instructions(
        ".windsurf/rules/agentctx-task.md",
        (".windsurf", ".windsurfrules"),
        "---\ntrigger: always_on\n---\n",
    ),
    "copilot": Instructions(".github/copilot-instructions.md", (".github",)),
}

if TYPE_CHECKING:
    Key = str
    KeyOrAll = str
else:  # Options and settings are checked against these.
    Key, KeyOrAll = Literal[*AGENTS], Literal[*AGENTS, "all"]


def of_client(name: str) -> Agent | None:
    """Return the agent that an MCP client with this name is, if we know it."""
    return next((agent for agent in _ROWS if agent.key in name.lower()), None)
