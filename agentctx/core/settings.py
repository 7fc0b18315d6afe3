"""The user's settings file, and the environment variables that override it."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from agentctx.core import agents
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text_files import exact_text_of

S = TypeVar("S", bound=Struct)
Provider = Literal["anthropic", "bedrock", "openai", "azure", "gemini", "vertex_ai", "local"]
Dollars = Annotated[float, Meta(ge=0, le=10_000)]
Multiple = Annotated[float, Meta(ge=0, le=100)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
Limit = Annotated[float, Meta(ge=0, le=10**9)]
Minutes = Annotated[int, Meta(ge=1, le=1440)]
Pause = Annotated[int, Meta(ge=0, le=10_080)]
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Unknown names are refused: a misspelt price must not silently count as none."""


class Price(Section, frozen=True):
    """Dollars per million tokens. A cache class without a price costs the same as input."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = None
    web_searches: Dollars | None = None  # Per thousand.


class Audit(Section, frozen=True):
    big_result_bytes: Positive = 20_000
    tokens_per_file: Positive = 2_500
    heavy_startup_tokens: Positive = 30_000


class Overrides(Section, frozen=True):
    """One price table for every model, for a single command. Set only by the environment."""

    provider: Provider | None = None
    input: Dollars | None = None
    output: Dollars | None = None
    write_multiple: Multiple | None = None
    read_multiple: Multiple | None = None

    def filled(self) -> "Overrides":
        """With the provider's figures wherever none is given."""
        listed = PROVIDERS[self.provider] if self.provider else {}
        return replace(self, **{k: v for k, v in listed.items() if getattr(self, k) is None})


class Schedule(Section, frozen=True):
    audit_at: str = "08:00"
    digest: bool = True
    digest_day: str = "mon"
    digest_at: str = "09:00"
    quiet_hours: str = "22:00-08:00"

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
    desktop: bool = True
    command: str | list[str] = ""


class AlertRule(Section, frozen=True):
    enabled: bool = True
    cooldown_minutes: Pause = 60


class ExpiryAlert(AlertRule, frozen=True):
    min_usd: Dollars = 1.0
    cooldown_minutes: Pause = 240


class StormAlert(AlertRule, frozen=True):
    breaks: Annotated[int, Meta(ge=2, le=1000)] = 3
    minutes: Minutes = 15
    min_usd: Dollars = 1.0


class LoopAlert(AlertRule, frozen=True):
    failures: Annotated[int, Meta(ge=2, le=1000)] = 4


class UnattendedAlert(AlertRule, frozen=True):
    minutes: Minutes = 20
    min_usd: Dollars = 5.0


class BudgetAlert(AlertRule, frozen=True):
    """A limit of 0 is none."""

    daily_usd: Limit = 0
    weekly_usd: Limit = 0
    session_usd: Limit = 0
    cooldown_minutes: Pause = 0


class Alerts(Section, frozen=True):
    enabled: bool = True
    quiet_hours: str | None = None  # Those of the schedule.
    expiry: ExpiryAlert = ExpiryAlert()
    storm: StormAlert = StormAlert()
    loop: LoopAlert = LoopAlert()
    unattended: UnattendedAlert = UnattendedAlert()
    budget: BudgetAlert = BudgetAlert()

    def __post_init__(self) -> None:
        Schedule(quiet_hours=self.quiet_hours or "")  # It refuses what is not a span.


class Budgets(Section, frozen=True):
    architecture: Positive = 3_000
    decisions: Positive = 1_800
    gotchas: Positive = 800
    task: Positive = 2_000


class Task(Section, frozen=True):
    default_target: str = ""
    max_files: Positive = 5
    max_lines: Positive = 300
    grace_seconds: Annotated[int, Meta(ge=0, le=10**9)] = 600


class Sync(Section, frozen=True):
    exclude: Annotated[list[Annotated[str, Meta(max_length=300)]], Meta(max_length=500)] = []
    commit_symbols: bool = False
    critical_commits: Positive = 10


class Output(Section, frozen=True):
    byte_cap: Positive = 6_000
    line_cap: Positive = 50
    # It goes into a shell command that agents are told to run.
    temp_file: Annotated[str, Meta(pattern=r"\A[\w.][\w.-]*\.(txt|log|out|tmp)\Z")] | None = None


class Target(Section, frozen=True):
    file: str
    indicator: str = ""
    upsert: bool = True  # cram-ai's. Text outside the block survives either way.


class SharedReading(Section, frozen=True):
    policy: str = ""


class Reading(SharedReading, frozen=True):
    roots: list[str] = []
    allow_secrets: list[str] = []


class Gateway(Section, frozen=True):
    base_url: str = ""
    headers: dict[str, str] = {}  # A value may name environment variables, as ${NAME}.


class Models(Section, frozen=True):
    model: str = ""
    uses: list[Literal["architecture", "rerank", "mining", "summarize"]] = []
    max_usd: Dollars = 1.0  # A day.
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 120
    gateway: Gateway = Gateway()


class Team(Section, frozen=True):
    url: str = ""
    user: str = ""
    host: str = ""
    every_minutes: Pause = 0
    projects: list[str] = []
    exclude: list[str] = []


class Layer(Section, frozen=True):
    """All that a repository's own config.toml may set: nothing that runs or connects."""

    budgets: Budgets = Budgets()
    task: Task = Task()
    sync: Sync = Sync()
    output: Output = Output()
    targets: dict[str, Target] = {}
    reading: SharedReading = SharedReading()


class Settings(Section, frozen=True):
    timezone: str = ""
    roots: dict[agents.Key, list[str]] = {}
    prices: dict[str, Price] = {}
    audit: Audit = Audit()
    schedule: Schedule = Schedule()
    notify: Notify = Notify()
    alerts: Alerts = Alerts()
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
AUDIT_VARIABLES = {
    "AUDIT_BIG_RESULT_BYTES": "big_result_bytes",
    "AUDIT_TOK_PER_FILE": "tokens_per_file",
    "AUDIT_HEAVY_STARTUP_TOKENS": "heavy_startup_tokens",
}
TEAM_VARIABLES = {"TEAM_URL": "url", "TEAM_USER": "user", "TEAM_HOST": "host"}
_PRICE_VARIABLES = {
    "PROVIDER": "provider",
    "PRICE_INPUT_PER_MTOK": "input",
    "PRICE_OUTPUT_PER_MTOK": "output",
    "CACHE_WRITE_MULT": "write_multiple",
    "CACHE_READ_MULT": "read_multiple",
}


def load(path: Path, caller: Caller) -> Settings:
    try:
        settings = msgspec.convert(parse(exact_text_of(path.read_bytes())), Settings)
    except (FileNotFoundError, NotADirectoryError):
        settings = Settings()
    except OSError as error:
        raise AgentctxError(
            f"Cannot read {path}: {error.strerror}. Make it a readable file, or remove it."
        ) from error
    except ValueError as error:
        raise AgentctxError(
            f"{path} is not valid: {error}. "
            "Correct it (see docs/reference/settings.md), or remove it."
        ) from error
    team = {
        key: value for name, key in TEAM_VARIABLES.items() if (value := caller.variable(name)[1])
    }
    return replace(
        settings,
        timezone=caller.env.get("TZ") or settings.timezone,
        audit=from_environment(settings.audit, AUDIT_VARIABLES, caller),
        team=replace(settings.team, **team),
    )


def parse(text: str) -> dict[str, Any]:
    """Return the tables of a settings file, unchecked."""
    table = tomllib.loads(text)
    if isinstance(prices := table.get("prices"), dict):
        table["prices"] = dict(_by_model(prices))
    return table


def _by_model(prices: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each price under its model's whole name. TOML parts an unquoted name at its dots."""
    for name, price in prices.items():
        if not isinstance(price, dict):
            yield prefix + name, price
            continue
        deeper = {key: value for key, value in price.items() if isinstance(value, dict)}
        if len(deeper) < len(price) or not price:
            yield prefix + name, {key: price[key] for key in price if key not in deeper}
        yield from _by_model(deeper, f"{prefix}{name}.")


def overrides(caller: Caller) -> Overrides:
    return from_environment(Overrides(), _PRICE_VARIABLES, caller).filled()


def from_environment(section: S, variables: dict[str, str], caller: Caller) -> S:
    for suffix, field in variables.items():
        name, value = caller.variable(suffix)
        try:
            if value:
                given = msgspec.structs.asdict(section) | {field: _number(value)}
                section = msgspec.convert(given, type(section))
        except msgspec.ValidationError as error:
            wanted = f"Use one of {', '.join(PROVIDERS)}" if field == "provider" else ""
            wanted = wanted or str(error).partition(" - at")[0].replace("`", "")
            raise UsageError(f"{name}={value} is not valid. {wanted}, or unset it.") from error
    return section


def _number(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text.lower()
