"""The schema's one definition. After a change, `scripts/migration` writes the SQL for it.

Add a column at the end of its table. In a released table it needs a default, or must allow None.
The program itself uses the sqlite3 driver, so neither this file nor SQLModel is installed with it.
Times are milliseconds since 1970, and costs are picodollars.
"""

from sqlmodel import Field, Index, SQLModel, UniqueConstraint, text

from agentctx.core.totals import Totals

CLUSTERED = {"sqlite_with_rowid": False}  # Rows are stored in the order of their primary key.


class Fact(SQLModel, table=True):
    """A named number, such as the stamp of the prices behind the rollups."""

    name: str = Field(primary_key=True)
    value: int


class Reading(SQLModel, table=True):
    """One pass over one transcript, continued as the file grows."""

    id: int | None = Field(default=None, primary_key=True)
    agent: str
    path: bytes | None = Field(unique=True)  # None once other content has taken the file's place.
    size: int  # Size and time of the file when it was read to its end, else -1.
    mtime_ns: int
    parser: int  # Its version. Below zero if it only skimmed the file.
    position: int  # In uncompressed bytes.
    seal: int  # Checksum of the first bytes and of those just before the position.
    state: bytes  # The parser's.
    skipped: str | None  # JSON: how many lines, by reason.
    error: str | None
    replaces: int | None  # An earlier reading, dropped if this one turns out to hold all of it.
    supersedes: bool = False  # An older parser made the earlier reading, of the same bytes.
    __table_args__ = (
        Index(
            "reading_flawed", "id", sqlite_where=text("skipped IS NOT NULL OR error IS NOT NULL")
        ),
        Index("reading_skimmed", "id", sqlite_where=text("parser < 0")),
    )


class Thread(SQLModel, table=True):
    """A session's main conversation, or a subagent's."""

    id: int | None = Field(default=None, primary_key=True)
    agent: str
    native: str
    opened_at: int
    cwd: str
    parent: str
    forked_from: str
    metered: bool
    session: int | None  # The main thread; None until linked.
    family: int  # Shared by a thread and its forks.
    checkout: str
    project: str
    dirty: bool  # Has rows that `recompute` has not seen yet.
    revision: int  # This and the span below are kept on the main thread, for the whole session.
    first_at: int | None
    last_at: int | None
    dirty_since: int = 0  # No earlier row is dirty, so an append need not look at them.
    remote: str = ""  # As the agent recorded it.
    origin: str = ""  # The project as it was first located. `project` follows the repository.
    __table_args__ = (
        UniqueConstraint("agent", "native"),
        *(
            Index(f"thread_{name}", name)
            for name in ("session", "cwd", "dirty", "family", "origin")
        ),
        Index("thread_opening", "opened_at"),
        Index("thread_unmetered", "id", sqlite_where=text("NOT metered")),
    )


class Title(SQLModel, table=True):
    """A session's title, masked. An agent's index may give it before the session is read."""

    agent: str = Field(primary_key=True)
    native: str = Field(primary_key=True)
    rank: int
    at: int
    text: str


class Repository(SQLModel, table=True):
    """A folder that sessions ran in, and what tells its repository once the folder is gone."""

    folder: str = Field(primary_key=True)
    remote: str
    head: str  # The commit that was checked out at the last look.
    cloned_at: int
    seen_at: int  # The last look.
    replaced_at: int = 0  # When another repository took its folder; else 0.


class Sighting(SQLModel, table=True):
    """One copy of a request. Of those with equal key and family, one is counted."""

    thread: int = Field(primary_key=True)
    reading: int = Field(primary_key=True)
    key: int = Field(primary_key=True)
    family: int  # 0 where the key is unique everywhere.
    seq: int
    at: int
    model: str
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    tier: str
    branch: str
    visible: int
    purpose: str
    copied: bool
    counted: bool
    searches: int = 0
    last_pass: int = 0
    counters: int = 0
    own: bool = False
    inherited: bool = False  # A relative of its thread made the request.
    expected_output: int = 0
    unlogged_summary: int = 0
    unlogged_searches: int = 0
    cwd: str = ""  # Where `branch` was read, if not in the thread's own folder.
    __table_args__ = (
        Index("sighting_key", "key", "family"),
        Index("sighting_time", "thread", "at"),
        CLUSTERED,
    )


class Segment(SQLModel, table=True):
    """A batch's other events for one thread, as MessagePack. The span covers its requests too."""

    id: int | None = Field(default=None, primary_key=True)
    thread: int
    reading: int
    first_at: int
    last_at: int
    events: bytes
    __table_args__ = (
        Index("segment_reading", "reading"),
        Index("segment_first", "thread", "first_at"),
        Index("segment_last", "thread", "last_at"),
    )


class Rollup(SQLModel, table=True):
    """Counted requests, priced and summed by quarter of an hour. Derived."""

    thread: int = Field(primary_key=True)
    bucket: int = Field(primary_key=True)
    model: str = Field(primary_key=True)
    branch: str = Field(primary_key=True)
    requests: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    cost: int
    unpriced_requests: int
    __table_args__ = (Index("rollup_time", "bucket", *Totals._fields), CLUSTERED)


class Unlogged(SQLModel, table=True):
    """What the counted requests' usage leaves out, and its estimated cost. Derived."""

    thread: int = Field(primary_key=True)
    bucket: int = Field(primary_key=True)
    responses: int
    compactions: int
    searches: int
    cost: int
    __table_args__ = CLUSTERED


class CostRecord(SQLModel, table=True):
    """What an agent says that some usage cost. A thread keeps its latest few for each model."""

    __tablename__ = "cost_record"

    thread: int = Field(primary_key=True)
    model: str = Field(primary_key=True)
    cost: int = Field(primary_key=True)
    at: int
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    searches: int
    __table_args__ = (Index("cost_record_model", "model", "at"), CLUSTERED)


class LearnedPrice(SQLModel, table=True):
    """An unlisted model's rates, solved from the cost records. Derived."""

    __tablename__ = "learned_price"

    model: str = Field(primary_key=True)
    tier: str = Field(primary_key=True)
    input: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    output: int
    search: int


class Quota(SQLModel, table=True):
    """Equal readings of a subscription's limit in one thread. `events.Quota` has the columns."""

    thread: int = Field(primary_key=True)  # 0 if they come from no thread.
    agent: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    minutes: int = Field(primary_key=True)
    resets_at: int = Field(primary_key=True)
    used_percent: float = Field(primary_key=True)
    refused: bool = Field(primary_key=True)
    first_at: int
    last_at: int
    plan: str
    __table_args__ = (Index("quota_time", "agent", "last_at"), CLUSTERED)


class QuotaRate(SQLModel, table=True):
    """The points of a limit that a dollar of a model's work takes. Derived, for the status line."""

    __tablename__ = "quota_rate"

    agent: str = Field(primary_key=True)
    minutes: int = Field(primary_key=True)
    model: str = Field(primary_key=True)  # Empty for any other.
    points: float


class Summary(SQLModel, table=True):
    """A session's audit figures. Derived, and valid for one revision and one set of settings."""

    session: int = Field(primary_key=True)
    revision: int
    stamp: int
    figures: bytes
    course: bytes = b""  # What a replay under other settings needs.
    trail: bytes = b""  # What linking it to commits needs.
    units: bytes = b""  # Its cost by prompt, skill, subagent and tool.


class Forgetting(SQLModel, table=True):
    """A standing order from `agentctx forget`, applied to whatever is read later."""

    id: int | None = Field(default=None, primary_key=True)
    project: str | None
    session: int | None
    since: int
    until: int


class Forgotten(SQLModel, table=True):
    """A forgotten request, so that its copy in a fork is not counted in its place."""

    key: int = Field(primary_key=True)
    family: int = Field(primary_key=True)
    __table_args__ = CLUSTERED


class Run(SQLModel, table=True):
    """A scheduled job that has been done for one period."""

    job: str = Field(primary_key=True)
    period: str = Field(primary_key=True)
    at: int
    outcome: str  # JSON.


class Delivery(SQLModel, table=True):
    """The last attempt to announce one digest in one way."""

    period: str = Field(primary_key=True)
    channel: str = Field(primary_key=True)
    at: int
    error: str | None


class Look(SQLModel, table=True):
    """One call of a smart reader. `reader_calls.py` explains the columns."""

    id: int = Field(primary_key=True)
    at: int
    project: str
    tool: str
    path: str
    strategy: str
    returned: int
    native: int
    density: float
    call: int
    digest: int
    schemas: int


class Consent(SQLModel, table=True):
    """Whether the sessions of one origin may go to one server. `consents.py` has the columns."""

    server: str = Field(primary_key=True)
    origin: str = Field(primary_key=True)
    answer: str
    name: str
    former: str
    founded_at: int


class Exclusion(SQLModel, table=True):
    """A place or a repository that was found to belong to a folder of `team.exclude`."""

    folder: str = Field(primary_key=True)
    origin: str = Field(primary_key=True)
    remote: str = Field(primary_key=True)
