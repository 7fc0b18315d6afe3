"""The normalised events that every agent's transcript becomes.

They hold kinds, sizes, paths and usage, never conversation text. Sizes are characters as the
model saw them. Events are stored as arrays: add fields only at the end, with a default.
"""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

CallKind = Literal[
    "read", "search", "edit", "shell", "poll", "mcp", "agent", "web", "skill", "other"
]
ItemKind = Literal[
    "prompt",  # Typed by the user, or handed to a subagent.
    "injected",  # Reminders, hook output and other text that the agent adds.
    "system",
    "tools",  # Tool schemas. The label names the MCP server, if any.
    "skills",
    "instructions",  # CLAUDE.md, AGENTS.md and the like.
    "image",
    "summary",  # What a compaction left in place of the history.
    "compaction",  # The last three have no size: they mark that something happened.
    "toolchange",
    "inherited",
]
MarkerKind = Literal[
    "version",
    "effort",
    "skill",  # One that the user called.
    "pull",  # A pull request that the session opened.
    "serving",  # The skill that the agent books the next requests to; empty for none.
    "subagent",  # The thread's kind.
    "command",  # The user's command that the whole thread carries out.
]
Purpose = Literal["", "compaction", "aside", "averaged"]  # The last is a share of a run's totals.

EFFORTS = "low", "medium", "high", "xhigh", "max"  # How hard a model is told to think.
UNEXPLAINED = 0  # Among a result's errors, a line that reports a failure and gives no reason.


class Event(Struct, array_like=True, gc=False):
    seq: int  # Order within one reading of a transcript.
    at: int


class Request(Event, tag=0):
    """One model response, with its billed usage. `input` is the uncached part."""

    key: int  # The same in every copy of the response.
    model: str
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    tier: str = ""
    branch: str = ""
    visible: int = 0  # Size of the text and tool calls in the response.
    purpose: Purpose = ""  # Set when the request is not a turn of the conversation.
    searches: int = 0  # Web searches that the usage counts. Each has a fee.
    last_pass: int = 0  # The context, where the usage sums several passes over it.
    copied: bool = False  # The transcript shows that the original is elsewhere.
    relative: bool = False  # The key is unique only among a thread and its descendants.
    counters: int = 0  # The thread's running totals afterwards. A descendant's copy repeats them.
    own: bool = False  # The transcript shows that this thread made the request.
    # What the transcript's usage leaves out. These are estimates, and never enter the totals.
    expected_output: int = 0  # Going by the response's size, if it was not logged to its end.
    unlogged_summary: int = 0  # Output tokens of a compaction that followed.
    unlogged_searches: int = 0
    cwd: str = ""  # Where `branch` was read, if the thread has left its first folder.

    @property
    def context(self) -> int:
        return self.last_pass or self.input + self.cache_read + self.cache_write

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def single_pass(self) -> "Request":
        """Return the request without its repeated passes, which mostly read from the cache."""
        if not self.last_pass:
            return self
        fresh = min(self.input, self.last_pass)
        write = min(self.cache_write, self.last_pass - fresh)
        hour, read = min(self.cache_write_1h, write), self.last_pass - fresh - write
        return replace(
            self, input=fresh, cache_read=read, cache_write=write, cache_write_1h=hour, last_pass=0
        )


class CostRecord(Struct, array_like=True, frozen=True, gc=False):
    """What an agent says that some usage of one model cost. Unlisted prices are solved from it."""

    at: int
    model: str
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    searches: int
    cost: int  # Picodollars.


class Quota(Struct, array_like=True, gc=False):
    """How much of a subscription's limit was used, and the span in which the agent said so."""

    name: str  # Empty for the main limit.
    minutes: int  # The window's length. This and `resets_at` are 0 if they were not recorded.
    resets_at: int
    used_percent: float
    first_at: int
    last_at: int
    refused: bool = False  # The limit turned a request down.
    plan: str = ""


class Item(Event, tag=1):
    """Something other than a tool result that entered the context."""

    kind: ItemKind
    size: int = 0
    label: str = ""
    id: int = 0
    listed: dict[str, int] | None = None  # Sizes of its entries, as "skill:NAME" or "agent:NAME".


class Target(Struct, array_like=True, frozen=True, gc=False):
    """A file that a call touched. Lines count from 1; 0 is open; a negative start is a tail."""

    action: Literal["read", "edit"]
    path: str
    start: int = 0
    end: int = 0


class Call(Event, tag=2):
    """A tool call. A `poll` collects more output of a command that is still running."""

    id: int
    tool: str
    kind: CallKind
    digest: int = 0  # Equal for calls with equal arguments.
    targets: tuple[Target, ...] = ()
    command: str = ""  # Shell command with secrets masked, skill name or subagent type.
    cwd: str = ""
    server: str = ""


class Result(Event, tag=3):
    id: int  # The call's.
    size: int
    failed: bool = False
    exit_code: int | None = None
    images: int = 0
    cut: bool = False  # The agent says that it showed the model only part of the output,
    omitted: int = 0  # and how many characters it left out.
    commits: tuple[tuple[str, str], ...] = ()  # The branch and short id of each that git printed.
    pull: str = ""  # The pull request whose address ends the output, as "shop#12".
    errors: tuple[int, ...] = ()  # A number for each error that the output reports.


class Marker(Event, tag=4):
    """Something that the transcript says about the session. It is not in the context."""

    kind: MarkerKind
    label: str


class Thread(Struct, array_like=True, gc=False):
    """One conversation with one context: a session's main thread, or a subagent."""

    native: str  # The agent's own id for it.
    opened_at: int
    cwd: str = ""
    parent: str = ""
    forked_from: str = ""
    metered: bool = True  # False where the agent does not record usage.
    remote: str = ""  # The repository's remote, where the agent records it.


class Title(NamedTuple):
    """What a session is called. Of its titles, the latest of the highest rank holds."""

    native: str
    rank: int  # 0 is a summary, 1 a title, and 2 one that only the user can have given.
    at: int
    text: str


Activity = Item | Call | Result | Marker
