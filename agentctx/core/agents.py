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
    within: str = ""  # The table of an entry that has the type and the command, if there is one.
    extra: tuple[tuple[str, object], ...] = ()  # More fields of a new entry.


class Instructions(NamedTuple):
    """The file in a repository that an agent reads when it starts. Agents may share one."""

    file: str
    signs: tuple[str, ...]  # Any of these in a repository shows that the agent is used there.
    front_matter: str = ""  # Without it, the agent does not load the file by itself.
    stand_in: str = ""  # The agent whose file it reads only while its own is missing.


class Pruning(NamedTuple):
    """How an agent shortens old results by itself, in characters."""

    above: int  # Of text and results in the history.
    recent: int  # Steps with results that it leaves alone.
    spared: int  # Of the newest reads before those.
    left: int  # Of each other result,
    note: int  # beside a note on what is missing.
    passes: int  # That change a result. The note makes it too long again, until the note repeats.


class OutputLimits(NamedTuple):
    """How much an agent's own tools return, in characters unless it says otherwise."""

    read: int
    lines: int
    numbered: int  # What a read puts before each line.
    refused_above: int  # Bytes of a file that is answered with an error.
    shell: int  # Of a command's output,
    spilled: int  # and of one that has more.
    caps_mcp: bool = False  # The setting that lowers `shell` is for MCP results too.
    caps_reads: bool = False  # That setting also makes it read a file in smaller pieces.
    failure: int = UNLIMITED  # Of a failed command's output, if that is less than `shell`.
    note: int = 0  # That it adds to a cut result.
    pruning: Pruning | None = None
    spills_failures: bool = False  # A failed command's output gets the short preview too.

    @property
    def has_preview(self) -> bool:
        """Whether longer output is replaced by a short preview. Otherwise it is cut at the cap."""
        return self.spilled < self.shell

    def shown(self, cap: int, failed: bool) -> int:
        """Return how much the model sees of an output that is longer than this cap."""
        if failed and not self.spills_failures:
            return min(cap, self.failure) + self.note
        return self.spilled if self.has_preview else cap + self.note


class ResetCost(NamedTuple):
    """What starting the history anew costs, in tokens unless it says otherwise.

    The defaults are the more cautious of two real teams' figures. Rows add what
    `benchmarks/predictions.py` shows the agent itself to send and to keep.
    """

    kept: int = 15_000  # Above the startup context, the summary included.
    reread: int = 12_000
    requests: float = 3  # That the re-reading takes.
    cached: float = 0.5  # The share of the startup context that is still cached.
    summary: int = 4000
    written: int = 8000  # For the summary. The model goes through the conversation first.
    # What the summary's requests send, as shares of the context: from the cache, and afresh.
    resent: float = 1
    uncached: float = 0.02
    sends_pending: bool = True  # They hold the results that no turn has sent yet.
    excerpt: int = 0  # If set, they send the history afresh, with so many characters of a result.
    # Beside `kept`, so many of the newest steps stay whole, as far as they fit into so many tokens.
    newest_steps: int = 0
    newest_tokens: int = UNLIMITED


class Compacting(NamedTuple):
    """How an agent compacts its context."""

    lowest: int = 0  # The lowest threshold that it accepts, or that was seen to work.
    usual_cost: ResetCost = ResetCost()  # Stands in until the user has compactions of their own.
    looks_ahead: bool = True  # It compacts before a request would pass the threshold, not after.
    chars_per_token: float = 4  # By which it then counts the results that it has yet to send.
    # If set, it summarises only whole prompts, and keeps at least this share of the history.
    newest_share: float = 0
    # From which version on, and for which models, an update has lowered the default threshold.
    newer_default: tuple[tuple[int, ...], str, int] = (), "", 0
    # From which version on it is known to keep and send less, and the usual cost from then on.
    newer_cost: tuple[tuple[int, ...], ResetCost] | None = None


class GuardHooks(NamedTuple):
    """Where the guard's hooks go, and what the agent lets them do."""

    file: str
    usage: tuple[str, ...]  # The way to a request's usage in a line of a transcript,
    context: tuple[str, ...]  # its fields that add up to the context,
    hourly: tuple[str, ...] = ()  # and the way from it to the tokens cached for an hour.
    cache_minutes: int = 5  # Otherwise, the pause after which the cache may be known to be cold.
    prompt: str = "UserPromptSubmit"  # The event before a prompt is sent.
    # Where a subagent can be ended and its parent told: each event, with the tools that it is for.
    steps: tuple[tuple[str, str], ...] = ()
    own_prompts: tuple[str, ...] = ()  # How prompts begin that the agent sends to itself.
    ticks_a_second: int = 1  # The unit of a hook's timeout.
    has_comments: bool = False
    shows_name: bool = False  # A hook that has no name is shown with its whole command.
    off_switch: tuple[str, str, bool] | None = None  # A table ("" for none), a key and a value.
    trust: str = ""  # What the user must do before the agent runs a new hook.
    shares_process: bool = False  # One process may run the hooks of all terminals.
    handoff_with_prompt: bool = False  # It drops what a hook adds at /clear.
    without_handoff: str = "/clear again"


class Omits(NamedTuple):
    """What an agent is billed for, and does not write down."""

    note: str  # A sentence, which stands beside all totals that include the agent.
    classes: tuple[str, ...] = ()  # Fields of the totals that are too low, such as "output".


class Agent(NamedTuple):
    key: str
    title: str
    parser_version: int  # Raise it when a fix should make every transcript be read again.
    folder: str  # It exists once the agent has been used.
    variables: tuple[Variable, ...] = ()
    mcp: McpConfig | None = None
    instructions: Instructions | None = None
    limits: OutputLimits | None = None
    compaction: Compacting = Compacting()
    guard: GuardHooks | None = None
    skims: bool = False  # Its parser can take the usage alone, in far less time.
    skills: str = ""  # The user's folder of skills, if ours has been seen to work there.
    tools_beside_skill: str = ""  # A smaller profile, where `core` would pass 600 tokens with it.
    session_variable: str = ""  # In its shell: the session's id, or "1" if it names none.
    logs_servers: bool = False  # Its transcripts show which MCP servers and skills were loaded.
    reads_skills: bool = False  # Its model loads a skill by reading the file, not with a tool.
    has_runner: bool = False  # The referee can run it.
    ignore_file: str = ""  # In a repository: what the agent must not read.
    # Where its tools save long output: places with `*` in them. `**` is any depth.
    saved_output: tuple[str, ...] = ()
    asking: tuple[str, ...] = ()  # Its tools that wait for the user's answer.
    overrides: tuple[str, ...] = ()  # The variables that its `settings.py` looks at.
    omits: Omits | None = None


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
