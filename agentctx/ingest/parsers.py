"""Loads the modules in an agent's folder."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol, cast

from agentctx.ingest.sources.places import Places

if TYPE_CHECKING:
    from agentctx.core.caller import Caller
    from agentctx.core.events import Quota
    from agentctx.ingest.sources.draft import Draft
    from agentctx.ingest.sources.loading import Loading
    from agentctx.ingest.sources.parser import Parse
    from agentctx.ingest.sources.sampled import Kept
    from agentctx.ingest.sources.stated import Stated
    from agentctx.ingest.sources.tools import Tools
    from agentctx.ingest.sources.tuning import Tuner, Where
    from agentctx.ingest.sources.whole_file import Source


class Conversations(Protocol):
    recognises: Callable[["Source"], bool]
    read: Callable[["Source", "Draft"], None]


class Totals(Protocol):
    BASIS: str  # What our count is compared with.
    stated: Callable[["Source"], "Iterator[Stated]"]


class Limits(Protocol):
    source: Callable[["Caller"], str]  # Where readings come from, and how to get them.
    cached: Callable[["Caller"], "list[Quota]"]  # The readings outside the transcripts.


@cache
def places(agent: str) -> Places:
    return cast(Places, import_module(f"{__package__}.sources.{agent}.paths").PLACES)


def parse(agent: str) -> "Parse":
    return cast("Parse", import_module(f"{__package__}.sources.{agent}.events").parse)


def settings(agent: str) -> "Tuner | None":
    """Return the module that reads and changes the agent's settings, if it has one."""
    name = f"{__package__}.sources.{agent}.settings"
    return cast("Tuner", import_module(name)) if find_spec(name) else None


def limits(agent: str) -> Limits | None:
    """Return what the agent says of a subscription's limits, or None if it says nothing."""
    name = f"{__package__}.sources.{agent}.limits"
    return cast(Limits, import_module(name)) if find_spec(name) else None


def totals(agent: str) -> Totals | None:
    """Return the reader of the agent's own totals, or None if it writes none."""
    name = f"{__package__}.sources.{agent}.totals"
    return cast(Totals, import_module(name)) if find_spec(name) else None


def kept(agent: str) -> "Kept | None":
    """Return what a sample must keep of the agent's files, if that is more than usual."""
    name = f"{__package__}.sources.{agent}.sample"
    return cast("Kept", import_module(name).KEPT) if find_spec(name) else None


def tools(agent: str) -> "Tools":
    return cast("Tools", import_module(f"{__package__}.sources.{agent}.records").TOOLS)


def conversations(agent: str) -> Conversations | None:
    """Return the agent's reader of conversations, or None if it has none."""
    name = f"{__package__}.sources.{agent}.conversation"
    return cast(Conversations, import_module(name)) if find_spec(name) else None


@cache
def loading(agent: str) -> "Callable[[Where, str], Loading] | None":
    """Return the function that says which instruction files the agent loads, if it has one."""
    name = f"{__package__}.sources.{agent}.instructions"
    return import_module(name).loading if find_spec(name) else None
