"""Every setting, with its bounds, its default and its meaning."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from agentctx.core import agents


def about(meaning: str) -> Meta:
    """Return a setting's description, which `agentctx config` and the reference show."""
    return Meta(description=meaning)


Provider = Literal["anthropic", "bedrock", "openai", "azure", "gemini", "vertex_ai", "local"]
Use = Literal["architecture", "rerank", "mining", "summarize"]
Dollars = Annotated[float, Meta(ge=0, le=10_000)]
Multiple = Annotated[float, Meta(ge=0, le=100)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
Limit = Annotated[float, Meta(ge=0, le=10**9)]
Minutes = Annotated[int, Meta(ge=1, le=1440)]
Pause = Annotated[int, Meta(ge=0, le=10_080)]
Cooldown = Annotated[Pause, about("The pause before an alert is repeated")]
Several = Annotated[int, Meta(ge=2, le=1000)]
Patterns = Annotated[list[Annotated[str, Meta(max_length=300)]], Meta(max_length=500)]
# Such a name is safe in a shell command that agents are told to run.
PlainName = Annotated[str, Meta(pattern=r"\A[\w.][\w.-]*\.(txt|log|out|tmp)\Z")]
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Unknown names are refused: a misspelt price must not silently count as none."""


class Price(Section, frozen=True):
    input: Annotated[Dollars, about("Dollars per million uncached input tokens of this model")]
    output: Annotated[Dollars, about("Dollars per million output tokens")]
    cache_read: Annotated[
        Dollars | None, about("Dollars per million tokens read from the cache; else as input")
    ] = None
    cache_write: Annotated[
        Dollars | None, about("Dollars per million tokens written to the cache; else as input")
    ] = None
    cache_write_1h: Annotated[
        Dollars | None, about("The same for the one-hour cache; else as cache_write")
    ] = None
    web_searches: Annotated[Dollars | None, about("Dollars for 1,000 searches; else 10")] = None


class Audit(Section, frozen=True):
    big_result_bytes: Annotated[
        Positive, about("Characters, as the model saw them, in an oversized result")
    ] = 20_000
    tokens_per_file: Annotated[
        Positive, about("Tokens assumed for each file in orientation_tokens_estimate")
    ] = 2_500
    heavy_startup_tokens: Annotated[
        Positive, about("Tokens at start-up that make a heavy-startup finding")
    ] = 30_000


class Overrides(Section, frozen=True):
    """One price table for every model, for a single command. Set only by the environment."""

    provider: Provider | None = None
    input: Dollars | None = None
    output: Dollars | None = None
    write_multiple: Multiple | None = None
    read_multiple: Multiple | None = None

    def filled(self) -> "Overrides":
        """Return a copy with the provider's figures wherever none is given."""
        listed = PROVIDERS[self.provider] if self.provider else {}
        return replace(self, **{k: v for k, v in listed.items() if getattr(self, k) is None})


class Schedule(Section, frozen=True):
    audit_at: Annotated[str, about("The time of the daily audit")] = "08:00"
    digest: Annotated[bool, about("Whether there is a weekly digest")] = True
    digest_day: Annotated[str, about("The day on which the digest is due")] = "mon"
    digest_at: Annotated[str, about("The time at which the digest is due")] = "09:00"
    quiet_hours: Annotated[str, about("When nothing is announced; may be empty")] = "22:00-08:00"

    def __post_init__(self) -> None:
        times = self.audit_at, self.digest_at, *filter(None, self.quiet_hours.split("-"))
        for time in times:
            if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", time.strip()):
                raise ValueError(f'{time!r} is not a time such as "09:00"')
        if len(times) not in (2, 4):
            raise ValueError('quiet_hours must be a span such as "22:00-08:00", or ""')
        if not any(self.digest_day.lower() in (day, day[:3]) for day in _DAYS):
            raise ValueError(f'{self.digest_day!r} is not a day such as "mon"')


class Notify(Section, frozen=True):
    desktop: Annotated[bool, about("Announce the digest and alerts on the desktop")] = True
    command: Annotated[
        str | list[str],
        about("Arguments, or a line for sh -c, that get the digest on standard input"),
    ] = ""


class AlertRule(Section, frozen=True):
    enabled: Annotated[bool, about("Whether there are alerts of this kind")] = True
    cooldown_minutes: Cooldown = 60


class ExpiryAlert(AlertRule, frozen=True):
    min_usd: Annotated[Dollars, about("What resuming with a cold cache must cost extra")] = 1.0
    cooldown_minutes: Cooldown = 240


class StormAlert(AlertRule, frozen=True):
    breaks: Annotated[Several, about("Cache breaks that make a storm")] = 3
    minutes: Annotated[Minutes, about("The span in which they must fall")] = 15
    min_usd: Annotated[Dollars, about("What they must cost extra")] = 1.0


class LoopAlert(AlertRule, frozen=True):
    failures: Annotated[Several, about("Failures of one command in a row")] = 4


class UnattendedAlert(AlertRule, frozen=True):
    minutes: Annotated[Minutes, about("Time spent since the last prompt or edit")] = 20
    min_usd: Annotated[Dollars, about("Money spent since the last prompt or edit")] = 5.0


class BudgetAlert(AlertRule, frozen=True):
    daily_usd: Annotated[Limit, about("The limit for a day; 0 is none")] = 0
    weekly_usd: Annotated[Limit, about("The limit for a week; 0 is none")] = 0
    session_usd: Annotated[Limit, about("The limit for a session; 0 is none")] = 0
    action: Annotated[
        Literal["warn", "stop"], about("With stop, the guard refuses prompts at a limit")
    ] = "warn"
    cooldown_minutes: Cooldown = 0


class LimitAlert(AlertRule, frozen=True):
    min_percent: Annotated[
        int, Meta(ge=0, le=100), about("How much of a subscription's window must be used")
    ] = 50
    cooldown_minutes: Cooldown = 0


class Alerts(Section, frozen=True):
    enabled: Annotated[bool, about("Whether there are any alerts")] = True
    quiet_hours: Annotated[
        str | None, about("No notifications in this span; empty for none. Else the schedule's")
    ] = None
    expiry: ExpiryAlert = ExpiryAlert()
    storm: StormAlert = StormAlert()
    loop: LoopAlert = LoopAlert()
    unattended: UnattendedAlert = UnattendedAlert()
    budget: BudgetAlert = BudgetAlert()
    limit: LimitAlert = LimitAlert()

    def __post_init__(self) -> None:
        Schedule(quiet_hours=self.quiet_hours or "")  # It refuses what is not a span.


class Guard(Section, frozen=True):
    advise: Annotated[bool, about("Whether the guard says when a fresh start would save")] = True
    min_usd: Annotated[Dollars, about("What a fresh start must save for that")] = 1.0
    hold: Annotated[bool, about("Hold such a prompt back once, before anything is paid")] = False
    handoff: Annotated[bool, about("Whether a session begins with a handoff after /clear")] = True


class Budgets(Section, frozen=True):
    architecture: Annotated[Positive, about("Tokens in ARCHITECTURE.md before a warning")] = 3_000
    decisions: Annotated[Positive, about("Tokens in DECISIONS.md before a warning")] = 1_800
    gotchas: Annotated[Positive, about("Tokens in GOTCHAS.md before a warning")] = 800
    task: Annotated[Positive, about("Tokens in a brief")] = 2_000


class Task(Section, frozen=True):
    default_target: Annotated[str, about("Used when `agentctx task` has no --target")] = ""
    max_files: Annotated[Positive, about("Files in a brief")] = 5
    max_lines: Annotated[Positive, about("Lines quoted from one file")] = 300
    grace_seconds: Annotated[
        int, Meta(ge=0, le=10**9), about("For how long a commit does not end the task")
    ] = 600


class Sync(Section, frozen=True):
    exclude: Annotated[Patterns, about("Patterns of paths that are neither mapped nor ranked")] = []
    commit_symbols: Annotated[
        bool, about("Lets git track SYMBOLS.md, which then changes only on `sync`")
    ] = False
    critical_commits: Annotated[Positive, about("Structural commits for a staleness of 10")] = 10


class Output(Section, frozen=True):
    byte_cap: Annotated[
        Positive, about("The byte limit in the command-output rules of targets")
    ] = 6_000
    line_cap: Annotated[Positive, about("The line limit in those rules")] = 50
    temp_file: Annotated[
        PlainName | None, about("The file that those rules name; by default one in /tmp")
    ] = None


class Target(Section, frozen=True):
    file: Annotated[str, about("The file to which a custom target delivers the brief")]
    indicator: Annotated[str, about("A path that shows that the target is in use")] = ""
    upsert: Annotated[bool, about("Accepted for cram-ai's files, and without effect")] = True


class SharedReading(Section, frozen=True):
    policy: Annotated[
        str, about("A shipped policy or a file in the repository; before reading.policy")
    ] = ""


class Reading(Section, frozen=True):
    policy: Annotated[str, about("The reading policy: default, full or a YAML file")] = ""
    roots: Annotated[
        list[str], about("Folders outside the repository that the readers may use")
    ] = []
    allow_secrets: Annotated[
        list[str], about("Patterns of key and .env files that the readers may read")
    ] = []


class Gateway(Section, frozen=True):
    base_url: Annotated[str, about("The address of the gateway for proxy/ models")] = ""
    headers: dict[
        str, Annotated[str, about("A header for the gateway. It may name variables, as ${NAME}")]
    ] = {}


class Models(Section, frozen=True):
    model: Annotated[
        str, about("The language model, such as ollama/mistral. None is called without it")
    ] = ""
    uses: Annotated[list[Use], about("What the model is used for")] = []
    max_usd: Annotated[Dollars, about("The most that model calls may cost in a day")] = 1.0
    timeout_seconds: Annotated[
        float, Meta(gt=0, le=86_400), about("The time for one call, retries included")
    ] = 120
    gateway: Gateway = Gateway()


class Team(Section, frozen=True):
    url: Annotated[
        str, about("The team's database, as postgresql://USER@HOST/DATABASE, without a password")
    ] = ""
    user: Annotated[
        str,
        about("Your name in the team's reports, the same on all your machines; else your login"),
    ] = ""
    host: Annotated[str, about("This machine's name in reports; else its host name")] = ""
    every_minutes: Annotated[
        Pause, about("Minutes between the daemon's pushes; 0 is by hand only")
    ] = 0
    projects: Annotated[
        list[str],
        about("The only projects to push, by folder or name; if empty, those you agree to"),
    ] = []
    exclude: Annotated[
        list[str],
        about("Folders whose repositories are never pushed, and are taken back if they were"),
    ] = []


class Layer(Section, frozen=True):
    """All that a repository's own config.toml may set: nothing that runs or connects."""

    budgets: Budgets = Budgets()
    task: Task = Task()
    sync: Sync = Sync()
    output: Output = Output()
    targets: dict[str, Target] = {}
    reading: SharedReading = SharedReading()


class Settings(Section, frozen=True):
    timezone: Annotated[
        str, about("Where days begin, such as Europe/Paris or UTC+2; by default the machine's zone")
    ] = ""
    titles: Annotated[
        bool, about("Whether sessions' titles are stored and shown; false removes those stored")
    ] = True
    roots: dict[agents.Key, Annotated[list[str], about("More places with its transcripts")]] = {}
    prices: dict[str, Price] = {}
    audit: Audit = Audit()
    schedule: Schedule = Schedule()
    notify: Notify = Notify()
    alerts: Alerts = Alerts()
    guard: Guard = Guard()
    context: Layer = Layer()
    reading: Reading = Reading()
    models: Models = Models()
    team: Team = Team()


_ANTHROPIC = {"input": 3.0, "write_multiple": 1.25, "read_multiple": 0.1}
_OPENAI = {"input": 2.5, "write_multiple": 1.0, "read_multiple": 0.5}
_GOOGLE = {"input": 1.25, "write_multiple": 1.0, "read_multiple": 0.25}
PROVIDERS = {
    "anthropic": _ANTHROPIC,
    "bedrock": _ANTHROPIC,
    "openai": _OPENAI,
    "azure": _OPENAI,
    "gemini": _GOOGLE,
    "vertex_ai": _GOOGLE,
    "local": {"input": 0.0, "output": 0.0},
}
