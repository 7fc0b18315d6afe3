"""The daily audit and the weekly digest.

No timer decides what runs. Each tick asks the store whether a job's latest slot has been served,
so sleep, a restart or a change of the clocks can neither skip a digest nor repeat one.
"""

import math
from datetime import UTC, datetime, timedelta

from apscheduler.triggers.cron import CronTrigger

from agentctx.api.base import NoParams
from agentctx.api.schedule import (
    DAILY_AUDIT,
    DUE_JOBS,
    STATUS,
    WEEKLY_DIGEST,
    DueJobs,
    JobDone,
    LastAudit,
    Status,
)
from agentctx.api.scope import ScopeParams
from agentctx.core import clock
from agentctx.core.projects import storable
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import digest_delivery as delivery
from agentctx.store import jobs, queries

AUDIT, DIGEST = "audit", "digest"
WEEK = 7
LATE_SERVES_NEXT = 2 * clock.DAY  # A digest this shortly before a due time stands for it too.
RETRY_EVERY = 10 * clock.MINUTE
RETRY_FOR = clock.DAY


@handles(DUE_JOBS)
def due_jobs(context: Context, _: NoParams) -> DueJobs:
    """Return the jobs that would now load the audit, which the daemon leaves to a worker."""
    wanted = {AUDIT: DAILY_AUDIT}
    if context.settings.schedule.digest:
        wanted[DIGEST] = WEEKLY_DIGEST
    return {"jobs": [op.name for job, op in wanted.items() if _due(context, job)]}


@handles(DAILY_AUDIT)
def daily_audit(context: Context, _: NoParams) -> JobDone:
    if (period := _due(context, AUDIT)) is None:
        return {}
    from agentctx.operations.spend.audit import audit

    result = audit(context, ScopeParams(everywhere=True))
    found = [{key: each[key] for key in ("id", "title", "cost_usd")} for each in result["findings"]]
    outcome = {"totals": result["totals"], "findings": found}
    jobs.record(context.db, jobs.Run(AUDIT, period, clock.now(), outcome))
    return {"period": period, "findings": len(found)}


@handles(WEEKLY_DIGEST)
def weekly_digest(context: Context, _: NoParams) -> JobDone:
    if not context.settings.schedule.digest:
        return {}
    done: JobDone = {}
    if (period := _due(context, DIGEST)) is not None:
        from agentctx.operations.spend import digest

        made = digest.make(context, days := _days_to_cover(context))
        notice = digest.save(context, made, period) if made["metrics"]["sessions"] else None
        jobs.record(
            context.db, jobs.Run(DIGEST, period, clock.now(), {"notice": notice, "days": days})
        )
        done = {"period": period, "empty": notice is None}
    # One that quiet hours held back is still owed when an empty week has followed it.
    for run in [run for run in _past(context, DIGEST) if run.outcome["notice"]][:1]:
        for channel in _owed(context, run):
            notice, days = run.outcome["notice"], run.outcome.get("days", WEEK)
            error = delivery.announce(context, run.period, notice, days, channel)
            done[channel] = error or "delivered"
    return done


@handles(STATUS)
def status(context: Context, _: NoParams) -> Status:
    """Return what is stored, what has run and is next, and what failed, without catching up."""
    zone, now = context.zone, clock.now()
    upcoming = _slots(context, DIGEST, now)[1] if context.settings.schedule.digest else None
    audits = _past(context, AUDIT)
    return {
        "requests": queries.stored_requests(context.db),
        "log": storable(str(context.folders.log)),
        "next_digest": upcoming.isoformat() if upcoming else None,
        "last_audit": _last_audit(context, audits[0]) if audits else None,
        "failed_deliveries": [
            {"channel": each.channel, "at": clock.iso(each.at, zone), "error": each.error}
            for each in jobs.latest_failures(context.db)
            if each.channel in delivery.channels(context)
        ],
    }


def _last_audit(context: Context, run: jobs.Run) -> LastAudit:
    at = clock.iso(run.at, context.zone)
    return {"at": at, "totals": run.outcome["totals"], "findings": run.outcome["findings"]}


def _past(context: Context, job: str) -> list[jobs.Run]:
    """Return the last two runs, without any that a wrong clock has left in the future."""
    return jobs.runs(context.db, job, 2, until=clock.now())


def _slots(context: Context, job: str, now: int) -> tuple[datetime, datetime]:
    """Return the job's latest time up to now, and its next."""
    times = context.settings.schedule
    hour, minute = (times.digest_at if job == DIGEST else times.audit_at).split(":")
    day = times.digest_day[:3].lower() if job == DIGEST else None
    trigger = CronTrigger(
        day_of_week=day, hour=int(hour), minute=int(minute), timezone=context.zone
    )
    slots = [clock.local(now, UTC) - timedelta(days=WEEK + 1)]
    while slots[-1].timestamp() * 1000 <= now:
        # Well past the last one: asked within a repeated hour, the trigger gives the same again.
        after = slots[-1].astimezone(UTC) + timedelta(hours=12)
        slots.append(trigger.get_next_fire_time(None, after))
    return slots[-2], slots[-1]


def _due(context: Context, job: str) -> str | None:
    """Return the period to serve, if any: a local date, which autumn's repeated hour shares."""
    now = clock.now()
    slot = _slots(context, job, now)[0]
    period, at = slot.date().isoformat(), slot.timestamp() * 1000
    if at < jobs.began(context.db, now):
        return None
    at -= LATE_SERVES_NEXT if job == DIGEST else 0
    served = (run.period == period or at <= run.at <= now for run in jobs.runs(context.db, job, 9))
    return None if any(served) else period


def _days_to_cover(context: Context) -> int:
    """Return a week, or after an absence all the days since the last digest."""
    now = clock.now()
    last = [run.at for run in _past(context, DIGEST)] or [jobs.began(context.db, now)]
    days = (now - last[0]) / clock.DAY
    return max(WEEK, math.ceil(days - 0.05))  # The week in which the clocks go back is longer.


def _owed(context: Context, run: jobs.Run) -> list[delivery.Channel]:
    """Return the channels on which the digest is still to be announced now."""
    now = clock.now()
    if clock.is_within(context.settings.schedule.quiet_hours, now, context.zone):
        return []
    tried = jobs.deliveries(context.db, run.period)

    def owed(channel: str) -> bool:
        if (last := tried.get(channel)) is None:
            return True
        # The daemon often starts before the desktop. A command may have failed after sending.
        again = channel == delivery.DESKTOP and last.error is not None
        return again and now - last.at >= RETRY_EVERY and now - run.at < RETRY_FOR

    return list(filter(owed, delivery.channels(context)))
