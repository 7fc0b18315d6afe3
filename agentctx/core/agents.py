"""The agents that agentctx knows. No other module lists them.

Each has a row here and a folder of the same key in `ingest/sources/`.
"""

from typing import TYPE_CHECKING, Literal

from agentctx.core.agent_traits import (
    UNLIMITED,
    Agent,
    Compacting,
    GuardHooks,
    Instructions,
    McpConfig,
    Omits,
    OutputLimits,
    Pruning,
    ResetCost,
    Variable,
)

_OPENCODE_LIMITS = OutputLimits(50_000, 2000, 5, UNLIMITED, 50_000, 50_000, caps_mcp=True, note=125)
# A summary that is written from excerpts, after which the newest steps stay whole.
_FROM_EXCERPTS = ResetCost(
    kept=4000,
    cached=1,
    resent=0,
    uncached=0,
    sends_pending=False,
    excerpt=2000,
    newest_steps=UNLIMITED,
    newest_tokens=15_000,
)

# Limits were observed in Claude Code 2.1.358, and in Codex 0.177.3, which reads through its shell.
# For Gemini CLI and OpenCode, those on lines are from their documentation.
_ROWS = (
    Agent(
        "claude",
        "Claude Code",
        parser_version=2,
        folder="$CLAUDE_CONFIG_DIR|~/.claude",
        skims=True,
        variables=(Variable("CLAUDE_CONFIG_DIR", "Where Claude Code keeps its files"),),
        mcp=McpConfig(
            ("$CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json",),
            "mcpServers",
            "stdio",
            has_comments=False,
        ),
        guard=GuardHooks(
            "$CLAUDE_CONFIG_DIR/settings.json|~/.claude/settings.json",
            ("message", "usage"),
            ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            ("cache_creation", "ephemeral_1h_input_tokens"),
            # Not PostToolBatch: older versions drop the whole file for an event that they lack.
            steps=(("PreToolUse", "*"), ("PostToolUse", "Agent|Task")),
            own_prompts=("<task-notification>",),
            off_switch=("", "disableAllHooks", True),
        ),
        skills="$CLAUDE_CONFIG_DIR/skills|~/.claude/skills",
        session_variable="CLAUDE_CODE_SESSION_ID",
        instructions=Instructions("CLAUDE.md", ("CLAUDE.md", ".claude")),
        limits=OutputLimits(87_500, UNLIMITED, 4, 256 * 1024, 30_000, 2_200, failure=10_000),
        saved_output=(
            "$CLAUDE_CONFIG_DIR/projects/*/*/tool-results/*|~/.claude/projects/*/*/tool-results/*",
            "$TMPDIR/claude*/*/tasks/*.output",
            "$TMPDIR/claude*/*/*/tasks/*.output",
            "$TMPDIR/claude*/*/*/scratchpad/**",
        ),
        asking=("AskUserQuestion", "ExitPlanMode"),
        compaction=Compacting(
            67_000,
            chars_per_token=2.8,
            newer_default=((2, 1, 241), r"(opus|sonnet|fable)-[5-9]", 367_000),
            # It names the latest files, where earlier versions attached them again.
            newer_cost=(
                (2, 1, 358),
                ResetCost(4500, cached=0.75, uncached=0.01, sends_pending=False, newest_steps=1),
            ),
        ),
        logs_servers=True,
        has_runner=True,
        overrides=(
            *("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
            *("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT", "CLAUDE_CODE_DISABLE_1M_CONTEXT"),
            *("CLAUDE_CODE_PROMPT_CACHE_TTL", "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL"),
            *("ENABLE_PROMPT_CACHING_1H", "FORCE_PROMPT_CACHING_5M", "DISABLE_PROMPT_CACHING"),
            *("BASH_MAX_OUTPUT_LENGTH", "ENABLE_CLAUDEAI_MCP_SERVERS"),
        ),
    ),
    Agent(
        "codex",
        "Codex",
        parser_version=2,
        folder="$CODEX_HOME",
        skims=True,
        variables=(Variable("CODEX_HOME", "Where Codex keeps its files", ".codex"),),
        mcp=McpConfig(("$CODEX_HOME/config.toml",), "mcp_servers", has_comments=False),
        guard=GuardHooks(
            "$CODEX_HOME/hooks.json",
            ("payload", "info", "last_token_usage"),
            ("input_tokens",),
            cache_minutes=30,
            trust="Codex skips hooks until you trust them: it asks when it starts, or see /hooks.",
            shares_process=True,
            without_handoff="begin with /new",
        ),
        skills="~/.agents/skills",
        session_variable="CODEX_THREAD_ID",
        instructions=Instructions("AGENTS.md", ("AGENTS.md",)),
        asking=("request_user_input",),
        limits=OutputLimits(40_000, UNLIMITED, 0, UNLIMITED, 40_000, 40_000, caps_mcp=True),
        # Its summaries are encrypted, so all that is written is taken to stay.
        compaction=Compacting(60_000, ResetCost(10_900, 19_100, 3.3, 0.76, 8000, uncached=0)),
        reads_skills=True,
        logs_servers=True,
        has_runner=True,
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
        omits=Omits("Cursor records the tokens of few of its requests."),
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
        guard=GuardHooks(
            "$GEMINI_CLI_HOME/.gemini/settings.json",
            ("tokens",),
            ("input",),
            cache_minutes=60,
            prompt="BeforeAgent",
            ticks_a_second=1000,
            has_comments=True,
            shows_name=True,
            off_switch=("hooksConfig", "enabled", False),
            handoff_with_prompt=True,
        ),
        skills="$GEMINI_CLI_HOME/.agents/skills",
        tools_beside_skill="lean",
        session_variable="GEMINI_CLI",
        instructions=Instructions("GEMINI.md", ("GEMINI.md", ".gemini")),
        limits=OutputLimits(
            *(40_000, 2000, 0, UNLIMITED, 40_000, 40_000),
            caps_mcp=True,
            note=265,
            pruning=Pruning(256 * 1024, 3, 64 * 1024, 2048, 90, 3),
        ),
        # It sends the history twice, the second time to check its summary.
        compaction=Compacting(
            105_000, ResetCost(4000, cached=1, uncached=1), looks_ahead=False, newest_share=0.3
        ),
        ignore_file=".geminiignore",
        saved_output=("$GEMINI_CLI_HOME/.gemini/tmp/*/tool-outputs/**",),
        overrides=(
            *("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
            *("GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
            "GEMINI_RESTRICTED_MODE",
        ),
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
        instructions=Instructions("AGENTS.md", (".opencode", "opencode.json"), stand_in="claude"),
        limits=_OPENCODE_LIMITS,
        saved_output=(
            "$XDG_DATA_HOME/opencode/tool-output/*",
            "$XDG_DATA_HOME/opencode/shell/*/*.out",
        ),
        compaction=Compacting(
            100_000,
            _FROM_EXCERPTS,
            looks_ahead=False,
            newer_cost=((2,), ResetCost(5500, cached=1, resent=0.6)),
        ),
        overrides=(
            *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
            *("OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_DISABLE_AUTOCOMPACT"),
            *("OPENCODE_MODELS_PATH", "XDG_CACHE_HOME"),
        ),
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        parser_version=1,
        folder="$COPILOT_HOME",
        variables=(Variable("COPILOT_HOME", "Where Copilot CLI keeps its files", ".copilot"),),
        mcp=McpConfig(
            ("$COPILOT_HOME/mcp-config.json",),
            "mcpServers",
            "local",
            has_comments=False,
            extra=(("tools", ["*"]),),
        ),
        instructions=Instructions(".github/copilot-instructions.md", (".github",)),
        limits=OutputLimits(
            *(20_480, UNLIMITED, 0, 20_480, 20_480, 900), caps_reads=True, spills_failures=True
        ),
        compaction=Compacting(67_000, ResetCost(4500, cached=1, newest_steps=1)),
        saved_output=("$TMPDIR/*-copilot-tool-output-*.txt",),
        asking=("ask_user",),
        overrides=(
            "COPILOT_BACKGROUND_COMPACTION_THRESHOLD",
            "COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES",
        ),
        omits=Omits("Copilot CLI does not record how long it caches, so five minutes are assumed."),
    ),
    Agent(
        "pi",
        "pi",
        parser_version=1,
        folder="$PI_CODING_AGENT_DIR",
        variables=(
            Variable("PI_CODING_AGENT_DIR", "Where pi keeps its files", ".pi/agent"),
            Variable("PI_CODING_AGENT_SESSION_DIR", "Where pi keeps its sessions, if elsewhere"),
        ),
        mcp=McpConfig(("$PI_CODING_AGENT_DIR/mcp.json",), "mcpServers", has_comments=False),
        instructions=Instructions("AGENTS.md", (".pi",), stand_in="claude"),
        limits=OutputLimits(51_200, 2000, 0, UNLIMITED, 51_200, 51_200, note=110),
        saved_output=("$TMPDIR/pi-bash-*.log", "$TMPDIR/pi-output-*.log"),
        compaction=Compacting(67_000, _FROM_EXCERPTS._replace(newest_tokens=20_000)),
        reads_skills=True,
    ),
    Agent(
        "kilo",
        "Kilo",
        parser_version=1,
        folder="$XDG_CONFIG_HOME/kilo",
        variables=(Variable("KILO_DB", "Kilo's database", is_folder=False),),
        mcp=McpConfig(
            ("$XDG_CONFIG_HOME/kilo/kilo.json", "$XDG_CONFIG_HOME/kilo/kilo.jsonc"),
            "mcp",
            "local",
            joined=True,
        ),
        instructions=Instructions("AGENTS.md", (".kilo", "kilo.json"), stand_in="claude"),
        limits=_OPENCODE_LIMITS,
        saved_output=("$XDG_DATA_HOME/kilo/tool-output/*",),
        compaction=Compacting(100_000, _FROM_EXCERPTS, looks_ahead=False),
        overrides=(
            *("KILO_CONFIG", "KILO_CONFIG_DIR", "KILO_MODELS_PATH", "XDG_CACHE_HOME"),
            *("KILO_DISABLE_PROJECT_CONFIG", "KILO_DISABLE_AUTOCOMPACT"),
        ),
        omits=Omits("Kilo does not record its requests for titles, or how long it caches."),
    ),
    Agent(
        "qwen",
        "Qwen Code",
        parser_version=1,
        folder="$QWEN_HOME",
        variables=(
            Variable("QWEN_HOME", "Where Qwen Code keeps its files", ".qwen"),
            Variable("QWEN_RUNTIME_DIR", "Where Qwen Code keeps its transcripts"),
        ),
        mcp=McpConfig(("$QWEN_HOME/settings.json",), "mcpServers"),
        instructions=Instructions("QWEN.md", ("QWEN.md", ".qwen")),
        limits=OutputLimits(
            *(25_000, 1000, 0, UNLIMITED, 30_000, 4500), caps_mcp=True, caps_reads=True
        ),
        # It attaches the latest files again.
        compaction=Compacting(
            80_000, ResetCost(10_000, cached=0.85, uncached=0.01, newest_steps=1)
        ),
        session_variable="QWEN_CODE_SESSION_ID",
        ignore_file=".qwenignore",
        saved_output=(
            "$QWEN_RUNTIME_DIR/tmp/*/**/*.output|$QWEN_HOME/tmp/*/**/*.output",
            "$QWEN_RUNTIME_DIR/tmp/*/tool-results/*|$QWEN_HOME/tmp/*/tool-results/*",
        ),
        asking=("ask_user_question", "exit_plan_mode"),
        overrides=("QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"),
        omits=Omits(
            "Qwen Code records cache writes as ordinary input, and none of its small requests for "
            "titles and suggestions.",
            ("cache_write",),
        ),
    ),
    Agent(
        "cline",
        "Cline",
        parser_version=1,
        folder="$CLINE_DIR",
        variables=(
            Variable("CLINE_DIR", "Where Cline keeps its files", ".cline"),
            Variable("CLINE_DATA_DIR", "Where Cline keeps its settings and transcripts"),
            Variable("CLINE_SESSION_DATA_DIR", "Where Cline keeps its transcripts"),
            Variable("CLINE_MCP_SETTINGS_PATH", "Cline's list of MCP servers", is_folder=False),
        ),
        mcp=McpConfig(
            (
                "$CLINE_MCP_SETTINGS_PATH|$CLINE_DATA_DIR/settings/cline_mcp_settings.json"
                "|$CLINE_DIR/data/settings/cline_mcp_settings.json",
            ),
            "mcpServers",
            "stdio",
            has_comments=False,
            within="transport",
        ),
        # Not in .clinerules, which may be a file.
        instructions=Instructions(".cline/rules/agentctx-task.md", (".cline", ".clinerules")),
        limits=OutputLimits(48_000, 2000, 6, UNLIMITED, 8000, 8000, caps_mcp=True),
        compaction=Compacting(80_000, _FROM_EXCERPTS._replace(newest_tokens=20_000)),
        ignore_file=".clineignore",
        asking=("ask_question",),
        omits=Omits(
            "Cline does not record reasoning tokens, so its output and cost are lower bounds.",
            ("output",),
        ),
    ),
    Agent(
        "kimi",
        "Kimi Code",
        parser_version=1,
        folder="$KIMI_CODE_HOME",
        variables=(Variable("KIMI_CODE_HOME", "Where Kimi Code keeps its files", ".kimi-code"),),
        mcp=McpConfig(("$KIMI_CODE_HOME/mcp.json",), "mcpServers", has_comments=False),
        instructions=Instructions("AGENTS.md", (".kimi-code",)),
        limits=OutputLimits(100_000, UNLIMITED, 4, UNLIMITED, 50_000, 5800),
        # Above about 145,000 tokens it drops the oldest messages first, and so loses the cache.
        compaction=Compacting(80_000, ResetCost(5000, cached=1, resent=0.15, uncached=0.75)),
        logs_servers=True,
        saved_output=(
            "$KIMI_CODE_HOME/sessions/*/*/agents/*/tasks/*/output.log",
            "$KIMI_CODE_HOME/sessions/*/*/agents/*/tool-results/*",
        ),
        asking=("AskUserQuestion", "ExitPlanMode"),
    ),
)
AGENTS = {agent.key: agent for agent in _ROWS}
VARIABLES = {variable.name: variable for agent in _ROWS for variable in agent.variables}
ASKING = {tool for agent in _ROWS for tool in agent.asking}
SESSION_VARIABLES = {agent.session_variable: agent for agent in _ROWS if agent.session_variable}
OVERRIDES = frozenset(name for agent in _ROWS for name in agent.overrides)
# Every file that a brief can be written to, with those of editors whose transcripts are not read.
INSTRUCTIONS = {agent.key: agent.instructions for agent in _ROWS if agent.instructions} | {
    "windsurf": Instructions(
        ".windsurf/rules/agentctx-task.md",
        (".windsurf", ".windsurfrules"),
        "---\ntrigger: always_on\n---\n",
    ),
}

if TYPE_CHECKING:
    Key = str
    KeyOrAll = str
else:  # Options and settings are checked against these.
    Key, KeyOrAll = Literal[*AGENTS], Literal[*AGENTS, "all"]


def of_client(name: str) -> Agent | None:
    """Return the agent that an MCP client with this name is, if we know it."""
    return next(iter(named_in(name)), None)


def named_in(text: str) -> list[Agent]:
    """Return the agents whose keys a text has. A short key must be a word, unlike in "api"."""
    text = text.lower()
    words = "".join(each if each.isalpha() else " " for each in text).split()
    return [agent for agent in _ROWS if agent.key in (text if len(agent.key) > 3 else words)]
