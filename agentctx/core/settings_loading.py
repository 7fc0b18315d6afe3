"""Reads the user's settings file, and the environment variables that override it."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.settings import PROVIDERS, Overrides, Settings
from agentctx.core.text_files import exact_text_of

S = TypeVar("S", bound=Struct)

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
