"""How the applied fixes have done, from what is stored."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from agentctx.advice.followup import observed
from agentctx.advice.followup.realised import Realised, realised, together
from agentctx.advice.records import USER, Applied, Records
from agentctx.advice.replayers import Replayer
from agentctx.advice.trials import trial
from agentctx.api import fix as api
from agentctx.api.advice import FixName
from agentctx.audit.selection import EVERYTHING
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.totals import dollars
from agentctx.operations import summarising
from agentctx.operations.advice.gathering import is_still_set
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session

EARLIER = 60  # Sessions before a fix that show how the work used to go.
_URGENCY = observed.HURT, observed.HELPED, observed.EARLY


def followed(context: Context, project: str | None = None) -> api.FollowUps:
    """Return the follow-ups of the fixes that hold in the project, or of all. Harm comes first."""
    records = Records(context.folders)
    fixes = records.load(context.warnings, *([project, USER] if project else []))
    follower = _Follower(context, records)
    promising = sorted(fixes, key=lambda each: -(each.offer.saving_usd or 0))
    found = [follower.follow_up(applied) for applied in promising]
    found.sort(key=lambda each: (_URGENCY.index(each["verdict"]), -abs(_saving(each))))
    return {"follow_ups": found, "realised_usd": follower.jointly(fixes)}


def name_of(applied: Applied) -> FixName:
    offer = applied.offer
    return {
        "id": offer.id,
        "agent": offer.agent,
        "title": offer.title,
        "project": applied.project or None,
        "metric": offer.metric,
        "basis": offer.basis,
    }


def undo_command(id: str, project: str, is_here: bool = False) -> str:
    where = ["--all"] if project == USER else [] if is_here else ["--repo", project]
    return shlex.join(["agentctx", "fix", "undo", id, *where])


def _by_agent(applied: Applied) -> list[Applied]:
    """Return a fix that acts on several agents as one fix for each."""
    offers = [replace(applied.offer, agent=a, lever=own) for a, own in applied.offer.levers.items()]
    return [replace(applied, offer=offer) for offer in offers] or [applied]


def _saving(follow_up: api.FollowUp) -> float:
    return follow_up["realised"]["saving_usd"] if follow_up["realised"] else 0


class _Follower:
    def __init__(self, context: Context, records: Records) -> None:
        self._context, self._records = context, records
        self._collector = summarising.collector_of(context)
        self._replayers: dict[int, Replayer] = {}

    def follow_up(self, applied: Applied) -> api.FollowUp:
        target, cost = self._observed(applied)
        replayed = None
        if applied.offer.lever:
            found = together([self._realised([own], applied.project) for own in _by_agent(applied)])
            replayed = _plain(found, is_still_set(applied))
            # Where the transcripts cannot show the setting at work, only the days can tell.
            if applied.offer.saving_usd is not None:
                target["verdict"] = found.verdict
            else:
                replayed = None
        return {
            **name_of(applied),
            "applied_at": clock.iso(applied.at, self._context.zone),
            "in_plan": applied.in_plan,
            "metric_label": observed.METRICS[applied.offer.metric][0],
            **target,
            "cost": cost,
            "realised": replayed,
            "basis": "replayed" if replayed else "observational",
            "rig": self._trial(applied),
            "undo": undo_command(applied.offer.id, applied.project),
        }

    def jointly(self, fixes: Sequence[Applied]) -> float | None:
        """Return what all the settings have saved. A session counts once, under all that held."""
        by_agent: defaultdict[str, list[Applied]] = defaultdict(list)
        for applied in (own for each in fixes for own in _by_agent(each)):
            if applied.offer.lever and applied.offer.saving_usd is not None:
                by_agent[applied.offer.agent].append(applied)
        found = []
        for own in by_agent.values():
            projects = {each.project for each in own}
            for project in projects:
                holding = [each for each in own if each.project in (project, USER)]
                found.append(self._realised(holding, project, projects - {project}))
        acted = [each.saving for each in found if each.acted]
        return dollars(sum(acted)) if acted else None

    def _realised(
        self, fixes: list[Applied], project: str, but: set[str] | None = None
    ) -> Realised:
        """Replay the sessions since the fixes, but for some projects and any that spans them."""
        agent, start = AGENTS[fixes[0].offer.agent], min(each.at for each in fixes)
        with snapshot(self._context.db):
            found = queries.sessions(
                self._context.db, Scope(project=project or None, agent=agent.key)
            )
            found = [each for each in found if each.project not in (but or ())]
            earlier = [
                self._replayer(s).course for s in [s for s in found if s.last_at < start][-EARLIER:]
            ]
            since = [(s.first_at, self._replayer(s)) for s in found if s.first_at >= start]
        levers = [(each.at, each.offer.lever) for each in fixes if each.offer.lever]
        busy = [(at, replayer) for at, replayer in since if replayer.course.work.requests]
        return realised(agent, levers, [each for each in earlier if each.work.requests], busy)

    def _replayer(self, session: Session) -> Replayer:
        if session.id not in self._replayers:
            course, prices = self._collector.course(session), self._context.prices
            self._replayers[session.id] = Replayer(
                course, AGENTS[session.agent], prices, EVERYTHING
            )
        return self._replayers[session.id]

    def _observed(self, applied: Applied) -> list[api.Judgement]:
        """Return how the fix's own metric has moved, and how a session's cost has."""
        context = self._context

        def day(at: int) -> int:
            return clock.local(at, context.zone).toordinal()

        start = applied.at - observed.BASELINE * clock.DAY
        scope = Scope(start, project=applied.project or None, agent=applied.offer.agent)
        self._collector.prepare(scope)
        samples: dict[str, tuple[list[tuple[int, float]], ...]] = {
            name: ([], []) for name in (applied.offer.metric, "cost_usd")
        }
        with snapshot(context.db):
            for session, stats in self._collector.each(
                queries.sessions(context.db, scope), EVERYTHING
            ):
                if session.first_at < applied.at <= session.last_at:
                    continue  # It ran under both settings.
                for name, sides in samples.items():
                    if (value := observed.METRICS[name][1](stats)) is not None:
                        sides[session.first_at >= applied.at].append((day(session.first_at), value))
        return [observed.judge(sides[0], sides[1], day(clock.now())) for sides in samples.values()]

    def _trial(self, applied: Applied) -> str | None:
        offer = applied.offer
        if offer.kind in ("readers", "context"):
            return trial(offer.agent, applied.project, [f"baseline,{offer.kind}"])
        arms = ["baseline,trial", "--arms-file", str(self._records.arms(applied))]
        return trial(offer.agent, applied.project, arms) if offer.arm else None


def _plain(found: Realised, is_set: bool) -> api.Realised:
    return {
        "effect": found.effect if is_set else "removed",
        "sessions": found.sessions,
        "sessions_acted": found.acted,
        "sessions_ignored": found.ignored,
        "cost_usd": dollars(found.cost),
        "saving_usd": dollars(found.saving),
        "saving_low_usd": dollars(found.low),
        "signs": [
            {"name": each.name, "before": each.before, "after": each.after, "rose": each.excess > 0}
            for each in found.signs
        ],
    }
