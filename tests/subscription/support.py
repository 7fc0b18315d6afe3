"""Small sessions under a subscription, in which a request costs 25 cents and takes one point."""

from datetime import datetime, timedelta

from freezegun import freeze_time

from tests.support.transcripts import START, Claude, Codex

OPENED = datetime.fromisoformat(START)
RESET = int((OPENED + timedelta(hours=5)).timestamp())
WEEK_RESET = int((OPENED + timedelta(days=5)).timestamp())


def read(session, used, resets_at=RESET, minutes=300, week=None, **more):
    """Add a Codex reading to the last token count, or in one of its own."""
    said = {"limit_id": "codex", "plan_type": "plus"}
    said["primary"] = {"used_percent": used, "window_minutes": minutes, "resets_at": resets_at}
    if week is not None:
        said["secondary"] = {"used_percent": week, "window_minutes": 10080, "resets_at": WEEK_RESET}
    if "rate_limits" in session.lines[-1]["payload"] or "info" not in session.lines[-1]["payload"]:
        session.add("event_msg", type="token_count", info=None)
    session.lines[-1]["payload"]["rate_limits"] = said | more
    return session


def work(session, readings, seconds=58, **more):
    for used in readings:
        read(session.wait(seconds=seconds).say().count(100_000, output=0), used, **more)
    return session


def codex(id="t1", minutes_in=0, cwd="/work/kettle"):
    return Codex(id, cwd, (OPENED + timedelta(minutes=minutes_in)).isoformat())


def limits(home, minutes_in=600, **params):
    with freeze_time(OPENED + timedelta(minutes=minutes_in)):
        return home.run("limits", **{"days": 0} | params)


def points(window):
    found = {each["id"]: round(each["points"]) for each in window["sessions"]}
    return found | {"elsewhere": round(window["elsewhere_points"])}


def show(home, session, used, **later):
    """Hand the status line a Claude Code session's reading, that long after its last line."""
    size = sum(n for n in session.lines[-1]["message"]["usage"].values() if isinstance(n, int))
    said = {"five_hour": {"used_percentage": used, "resets_at": RESET}}
    with freeze_time(session.now + timedelta(**later)):
        return home.run("statusline", session=session.id, rate_limits=said, context=size)


def claude_works(home, id, readings, minutes_in=0):
    session = Claude(id, at=(OPENED + timedelta(minutes=minutes_in)).isoformat())
    for used in readings:
        home.add(session.wait(seconds=59).reply(input=100_000 + used, output=0))
        show(home, session, used)
    return session
