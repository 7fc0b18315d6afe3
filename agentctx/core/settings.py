"""The user's settings file, and the environment variables that override it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from agentctx.core.errors import AgentctxError

Agent = Literal["claude", "codex", "cursor", "gemini", "opencode"]
Dollars = Annotated[float, Meta(ge=0, le=10_000)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Unknown names are refused: a misspelt price must not silently count as none."""


class Price(Section, frozen=True):
    """Dollars per million tokens. A cache class without a price costs the same as input."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = None


class Settings(Section, frozen=True):
    timezone: str = ""
    roots: dict[Agent, list[str]] = {}
    prices: dict[str, Price] = {}


def load(path: Path, env: Mapping[str, str]) -> Settings:
    try:
        settings = msgspec.convert(tomllib.loads(_text(path.read_bytes())), Settings)
    except (FileNotFoundError, NotADirectoryError):
        settings = Settings()
    except OSError as error:
        raise AgentctxError(
            f"Cannot read {path}: {error.strerror}. Make it a readable file, or remove it."
        ) from error
    except ValueError as error:
        raise AgentctxError(
            f"{path} is not valid: {error}. Correct it (see docs/settings.md), or remove it."
        ) from error
    return msgspec.structs.replace(settings, timezone=env.get("TZ") or settings.timezone)


def _text(data: bytes) -> str:
    """Editors add byte order marks, and some save as UTF-16 or Windows-1252."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")
