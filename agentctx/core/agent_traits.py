"""What can be said of an agent. `agents.py` says it of each.

A place is a path that begins with `~` or with a `$VARIABLE`; of several with `|` between them, the
first whose variable has a value counts.
"""

from typing import NamedTuple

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
