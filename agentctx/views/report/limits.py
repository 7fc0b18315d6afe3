"""The page of limits: what is said of them all, and their windows for `page/limits.js`."""

from collections.abc import Iterator
from typing import NamedTuple

from agentctx.api.limits import Limits, LimitWindow
from agentctx.api.sessions import Described
from agentctx.views import limits as views
from agentctx.views.blocks import Block


class Window(NamedTuple):
    limit: int  # Its place in `names`.
    starts_at: str
    resets_at: str
    used: float
    ran_out_at: str | None
    is_open: bool
    elsewhere: float | None
    sessions: list[tuple[int, float]]  # Each one's place in the report, and its points.
    outside: float  # The points of sessions that the report does not have.
    causes: list[tuple[str, str, float]]


def blocks(limits: Limits) -> Iterator[Block]:
    yield from views.now(limits)
    yield from views.summaries(limits)


def names(limits: Limits) -> list[tuple[str, str]]:
    """Return each limit's agent and name."""
    return [(each["agent"], views.name(each)) for each in limits["limits"]]


def windows(limits: Limits, sessions: list[Described]) -> list[Window]:
    listed = names(limits)
    places = {(each["agent"], each["id"]): place for place, each in enumerate(sessions)}

    def window(found: LimitWindow) -> Window:
        agent = found["agent"]
        points = [(places.get((agent, each["id"])), each["points"]) for each in found["sessions"]]
        return Window(
            listed.index((agent, views.name(found))),
            found["starts_at"],
            found["resets_at"],
            found["used_percent"],
            found["ran_out_at"],
            bool(found["forecast"]),
            found["elsewhere_points"],
            [(place, share) for place, share in points if place is not None],
            sum(share for place, share in points if place is None),
            [(each["cause"], each["label"], each["points"]) for each in found["causes"]],
        )

    return list(map(window, limits["windows"]))
