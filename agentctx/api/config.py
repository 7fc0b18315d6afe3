"""The results of `config`. It has no operation, as it must work when the settings are not valid."""

from typing import TypedDict

from agentctx.api.base import Reply


class Row(TypedDict):
    key: str
    value: object  # Whatever TOML can hold.
    source: str
    default: object
    type: str
    meaning: str
    variables: list[str]


class Files(TypedDict):
    user: str
    repository: str | None


class Listing(Reply):
    settings: list[Row]
    files: Files
    problems: list[str]


class OneSetting(Listing, Row):
    """A listing of one setting, whose row is repeated at the top."""


class Changed(Listing):
    file: str
    changed: bool
    keys: list[str]
    overridden_by: dict[str, str]  # The stronger source, by key.


class Location(Reply):
    files: Files
    file: str
