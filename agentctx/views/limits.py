"""`limits`: each window now, what took its points, and the windows before."""

import os
from collections.abc import Iterator
from datetime import datetime

from agentctx.api.limits import (
    LimitChange,
    LimitName,
    Limits,
    LimitsInBrief,
    LimitSummary,
    LimitWindow,
)
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.formats import duration, limit_name, minute, money, percent, plural, session_name
from agentctx.views.blocks import Block, Gap, Heading, Note, Paragraph, Table, Title

SESSIONS = 5
PAST = 12
ESTIMATED = (
    "A point is one percent of a window. The percentages are the agent's own; their split is "
    "estimated. Points that no request on this machine explains were used elsewhere."
)


def limits(result: Limits) -> Iterator[Block]:
    every = result["windows"]
    yield Title("Subscription limits")
    yield from now(result)
    for window in (
        present(result) or sorted(every, key=lambda w: (w["read_at"], -w["minutes"]))[-1:]
    ):
        yield from split(window, result["at"])
    if past := [each for each in every if not each["forecast"]]:
        yield Heading("Past windows")
        yield table(past[-PAST:])
        if more := past[:-PAST]:
            yield Note(f"... and {len(more)} before, which --json and --until show.")
    yield from summaries(result)


def present(result: LimitsInBrief) -> list[LimitWindow]:
    found = [each for each in result["windows"] if each["forecast"]]
    return sorted(found, key=lambda each: (each["agent"], each["limit"] or "", each["minutes"]))


def now(result: Limits) -> Iterator[Block]:
    """Yield a row for each window that is open, and any cut in a limit."""
    if found := present(result):
        header = ["Limit", "Used", "Resets in", "At this pace"]
        yield Table(header, [_row(each, result["at"]) for each in found], align="<>><")
        yield from (Note(text) for each in found if (text := _staleness(each, result["at"])))
    elif result["windows"]:
        yield Paragraph("No window in this period is still open.")
    else:
        yield Paragraph("No window is known in this period. `--days 0` looks at all time.")
    yield from (Paragraph(change(each), "warning") for each in result["changes"])


def summaries(result: Limits) -> Iterator[Block]:
    """Yield how often each limit stopped the user, what a point costs, and what is missing."""
    if result["windows"]:
        yield Gap()
        for each in result["limits"]:
            yield Paragraph(f"{stops(each)} {_price(each)}".strip(), quotes=True)
        yield Note(ESTIMATED)
    for lack in result["missing"]:
        yield Gap()
        yield Paragraph(f"{lack['what']} {lack['remedy']}")


def news(result: LimitsInBrief) -> list[str]:
    """Return what a user must hear of: cuts in a limit, and being stopped by one."""
    stopped = [stops(each) for each in result["limits"] if each["stopped"]]
    return [*map(change, result["changes"]), *stopped]


def for_digest(result: LimitsInBrief) -> Iterator[Block]:
    """Yield the news, and where the long windows stand. It names no session and no project."""
    yield from (Paragraph(text, quotes=True) for text in news(result))
    for window in (each for each in present(result) if each["minutes"] >= 24 * 60):
        text = _standing(window, result["at"])
        if (elsewhere := window["elsewhere_points"] or 0) >= 1:
            text += f" About {elsewhere:.0f} of those points were used elsewhere."
        yield Paragraph(text, quotes=True)
    if not any(each["stopped"] for each in result["limits"]):
        yield Paragraph("No limit stopped you.")


def for_agent(result: LimitsInBrief, session: str) -> Iterator[Block]:
    """Yield each open window in a sentence or two, with the session's points in it."""
    for window in present(result):
        own = [each["points"] for each in window["sessions"] if each["id"] == session]
        text = "".join(f" That session took about {each:.1f} of those points." for each in own)
        yield Paragraph(_standing(window, result["at"]) + text, quotes=True)
    yield from (Paragraph(change(each), quotes=True) for each in result["changes"])


def _standing(window: LimitWindow, at: str) -> str:
    pace = "it" if window["ran_out_at"] else "at this pace it"
    return (
        f"{name(window)} limit: {window['used_percent']:.0f}% used, reset in "
        f"{_left(window, at)}; {pace} {outlook(window, at)}."
    )


def _left(window: LimitWindow, at: str) -> str:
    return duration(clock.instant(window["resets_at"]) - clock.instant(at))


def name(limit: LimitName) -> str:
    return f"{AGENTS[limit['agent']].title} {limit_name(limit['minutes'], limit['limit'])}"


def outlook(window: LimitWindow, at: str) -> str:
    """Return when the window runs out, with the range where the paces disagree."""
    if window["ran_out_at"]:
        return f"ran out {when(window['ran_out_at'], at)}"
    if not ((forecast := window["forecast"]) and (earliest := forecast["earliest"])):
        return "lasts"
    if not forecast["runs_out_at"]:
        return f"lasts (at worst until {when(earliest, at)})"
    first, likely = when(earliest, at), when(forecast["runs_out_at"], at)
    last = when(forecast["latest"], at) if forecast["latest"] else "the reset"
    return f"runs out {likely}" + ("" if first == last else f" ({first} to {last})")


def when(time: str, at: str) -> str:
    """Return a time, with its day unless that is the day of `at`."""
    if time[:10] == at[:10]:
        return time[11:16]
    is_near = abs(clock.instant(time) - clock.instant(at)) < 6 * clock.DAY
    return f"{datetime.fromisoformat(time):%a %H:%M}" if is_near else minute(time)


def change(cut: LimitChange) -> str:
    return (
        f"Since {minute(cut['at'])}, the same work takes {percent(1 / cut['ratio'] - 1)} more of "
        f"the {name(cut)} limit, as if it had shrunk by {percent(1 - cut['ratio'])}."
    )


def stops(limit: LimitSummary) -> str:
    windows = plural(limit["windows"], "window")
    if not limit["stopped"]:
        return f"The {name(limit)} limit never stopped you in {windows}."
    waited = duration(limit["stopped_minutes"] * clock.MINUTE)
    return f"The {name(limit)} limit stopped you in {limit['stopped']} of {windows}, for {waited}."


def _price(limit: LimitSummary) -> str:
    if not (usd := limit["usd_per_point"]):
        return ""
    known = [(each["model"], own) for each in limit["models"] if (own := each["usd_per_point"])]
    models = f" ({', '.join(f'{model} {money(own)}' for model, own in known)})" if known[1:] else ""
    return f"A point is about {money(usd)} at API prices{models}."


def split(window: LimitWindow, at: str) -> Iterator[Block]:
    """Yield who took the window's points: its sessions, projects and causes."""
    if (elsewhere := window["elsewhere_points"]) is None or not window["used_percent"]:
        return
    span = f"since {when(window['starts_at'], at)}"
    if not window["forecast"]:
        span = f"up to {when(window['resets_at'], at)}"
    yield Heading(f"What took {window['used_percent']:.0f}% of the {name(window)} limit {span}")
    top, rest = window["sessions"][:SESSIONS], window["sessions"][SESSIONS:]
    rows = [
        [session_name(each["id"], each["title"]), _folder(each["project"]), _points(each["points"])]
        for each in top
    ]
    if rest:
        rows.append([f"{len(rest)} more", "", _points(sum(each["points"] for each in rest))])
    if elsewhere:
        rows.append(["Used elsewhere", "", _points(elsewhere)])
    yield Table(["Session", "Project", "Points"], rows, align="<<>")
    projects = [(_folder(each["project"]), each["points"]) for each in window["projects"]]
    causes = [
        (each["label"].lower().replace("mcp", "MCP"), each["points"]) for each in window["causes"]
    ]
    for lead, parts in ("By project: ", projects if projects[1:] else []), ("By cause: ", causes):
        if listed := ", ".join(
            f"{key} {_points(points)}" for key, points in parts[:SESSIONS] if points >= 0.05
        ):
            yield Paragraph(listed + (", ..." if parts[SESSIONS:] else ""), lead=lead, quotes=True)


def _row(window: LimitWindow, at: str) -> list[str]:
    return [name(window), f"{window['used_percent']:.0f}%", _left(window, at), outlook(window, at)]


def _staleness(window: LimitWindow, at: str) -> str:
    age = clock.instant(at) - clock.instant(window["read_at"])
    likely = window["forecast"]["used_percent"] if window["forecast"] else 0
    said = []
    if age > 60 * clock.MINUTE and not window["ran_out_at"]:
        said.append(f"was read {duration(age)} ago, so it lacks any use elsewhere since")
    if likely >= window["used_percent"] + 1:
        said.append(f"is at about {likely:.0f}% with the latest requests")
    return f"The {name(window)} limit {', and '.join(said)}." if said else ""


def table(windows: list[LimitWindow]) -> Table:
    rows = []
    for each in windows:
        elsewhere, top = each["elsewhere_points"], each["sessions"][:1]
        rows.append(
            [
                name(each),
                minute(each["resets_at"]),
                "ran out" if each["ran_out_at"] else f"{each['used_percent']:.0f}%",
                "-" if elsewhere is None else f"{elsewhere:.0f}",
                "".join(session_name(session["id"], session["title"]) for session in top),
                "".join(f"{session['points']:.0f}" for session in top),
            ]
        )
    header = ["Limit", "Reset", "Used", "Elsewhere", "Top session", "Points"]
    return Table(header, rows, align="<<>><>", flexible=4)


def _folder(project: str) -> str:
    return os.path.basename(project) or project


def _points(points: float) -> str:
    return f"{points:.1f}"
