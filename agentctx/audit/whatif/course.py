"""The course of a session: all that a replay needs. It holds tokens, and depends on no price."""

from typing import Literal

from msgspec import Struct


class Usage(Struct, array_like=True, gc=False):
    at: int
    model: str
    tier: str
    context: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    searches: int


class Turn(Usage, array_like=True, gc=False):
    """One request of the conversation."""

    carried: int  # Tokens that the request before had sent too.
    startup: int  # The part of the context that is there from the start.
    expired: int  # Tokens that were paid for again because the cache had expired.
    thinking: int  # Output tokens beyond those of the text and the calls.
    kept_thinking: int  # Those of the turn before that stayed in the context.
    said: int  # Characters of the response, unless it is an edit.


class Prompt(Struct, array_like=True, gc=False):
    turn: int
    after_commit: bool  # The work for the prompt before it made a commit.


class Output(Struct, array_like=True, gc=False):
    """A tool's result."""

    turn: int  # The first to send it.
    tokens: int
    chars: int
    source: Literal["shell", "mcp", "tool"]
    is_read: bool  # It shows a file.
    failed: bool
    cut: bool  # The agent showed only part of it,
    omitted: int  # and left out this many characters, if it says.
    read_back: int = 0  # Characters of later results that fetched the rest,
    read_back_at: int = 0  # the turn that sent the first of those,
    read_back_requests: int = 0  # and the requests that did nothing else.


class Part(Struct, array_like=True, gc=False):
    """Something that the agent loads by itself, and that a setting can leave out."""

    turn: int
    name: str  # As "mcp:NAME", "skill:NAME" or "agent:NAME".
    tokens: int
    is_startup: bool


class Compaction(Struct, array_like=True, gc=False):
    """A compaction that really happened, and what it cost."""

    turn: int  # The first after it.
    by_hand: bool
    before: int  # The context of the turn before it.
    pending: int  # Tokens of that turn's response and its results, which no turn sent.
    kept: int  # Tokens above the startup context afterwards, the summary among them.
    summary: int  # 0 where the transcript does not show it.
    cached: float  # The share of the startup context that was still cached.
    # Files read again, less the re-reading that goes on anyway. So either may be negative.
    reread: int
    requests: float
    reread_at: int  # The turn in the middle of that reading.
    followed: int  # The turns after it that those figures rest on.
    logged: list[Usage]  # The requests that wrote the summary, if the agent logs them.


class Thread(Struct, array_like=True, gc=False):
    main: bool
    turns: list[Turn]
    asides: list[Usage]  # All else that was billed, but for the compactions' own requests.
    prompts: list[Prompt]
    outputs: list[Output]
    parts: list[Part]
    compactions: list[Compaction]
    shrinks: list[int]  # Turns before which the agent dropped some history without compacting.
    peak: int
    per_char: float  # Tokens in a character of a result.


class Work(Struct, array_like=True, gc=False):
    """How the work went. A follow-up watches these for a worse result."""

    prompts: int = 0
    requests: int = 0
    rereads: int = 0
    failures: int = 0


class Course(Struct, array_like=True):
    threads: list[Thread]  # The main one first, if it made a request.
    work: Work
    used: list[str]  # Named as parts are. "mcp:*" if a resource of some server was read.
    version: str = ""  # The agent's.
    effort: str = ""
    orientation: tuple[int, int] | None = None  # Tokens and requests before the first edit.
    touched: list[str] = []  # Paths within the checkout.
    instructed: int = 0  # Characters of instruction files at the start, if they are logged.
