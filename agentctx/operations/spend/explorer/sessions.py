"""Each session's portions, with their causes, and its requests."""

from agentctx.api.explorer import Break, Cause, Detail, Portion, Prompt, Requests
from agentctx.api.sessions import Described
from agentctx.audit import subjects, waterfall
from agentctx.audit.causes import LABELS
from agentctx.audit.portions import Key, portions
from agentctx.audit.sessions import Replayed, Thread
from agentctx.audit.stats import SessionStats
from agentctx.audit.units import attribution
from agentctx.audit.units.costs import units_of
from agentctx.core import clock
from agentctx.core.events import Call
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend.audit import describe
from agentctx.operations.spend.explorer.names import Names


class Sessions:
    def __init__(self, query: AuditQuery, names: Names) -> None:
        self._query, self._name, self._zone = query, query.name, query.context.zone
        self._names = names
        self._cause_places: dict[str, int] = {}
        self.causes: list[Cause] = []
        self.described: list[Described] = []
        self.details: list[Detail] = []
        self.portions: list[Portion] = []

    def add(self, whole: Replayed) -> int | None:
        """Add the session and return its place, unless it did nothing within the query."""
        context, place = self._query.context, len(self.described)
        found = portions(whole, self._query.selection, context.prices, self._zone)
        if not any(key.day for key in found):
            return None
        self.portions += (self._portion(place, key, stats) for key, stats in found.items())
        self.details.append(self._detail(whole))
        self.described.append(describe(whole.session, self._name, context))
        return place

    def _portion(self, place: int, key: Key, stats: SessionStats) -> Portion:
        rows = stats.ledger.values()
        return Portion(
            session=place,
            day=key.day,
            model=self._names.model(key.model),
            totals=stats.totals,
            resent=sum(cost - new_cost for _, cost, _, new_cost in rows),
            causes=list(map(self._cause, stats.ledger)),
            tokens=[tokens for tokens, *_ in rows],
            costs=[cost for _, cost, *_ in rows],
        )

    def _detail(self, whole: Replayed) -> Detail:
        timelines, agent = [thread.timeline for thread in whole.threads], whole.session.agent
        prompts = units_of(timelines, agent, self._query.context.prices).prompts
        numbers = {attribution.Asked(each.at, each.thread): each.number for each in prompts}
        steps = attribution.steps(timelines, agent)
        served = {id(step.request): numbers[step.prompt] for step in steps if step.prompt}
        return {
            "threads": [self._requests(thread, whole, served) for thread in whole.threads],
            "prompts": [
                Prompt(p.number, clock.wall_seconds(p.at, self._zone), p.subagents, p.totals)
                for p in prompts
            ],
        }

    def _requests(self, thread: Thread, whole: Replayed, served: dict[int, int]) -> Requests:
        """Return a thread's requests for the context chart.

        `served` has the number of each request's prompt, by the request's identity.
        """
        steps = thread.costs.steps
        requests = [step.request for step in steps]
        return {
            "role": waterfall.role(thread),
            "name": self._names.place(self._name.hide("thread", waterfall.thread_id(thread))),
            "time": [clock.wall_seconds(request.at, self._zone) for request in requests],
            "model": [self._names.model(request.model) for request in requests],
            "purpose": [request.purpose for request in requests],
            "prompt": [served.get(id(request), 0) for request in requests],
            "context": [request.context for request in requests],
            "output": [request.output for request in requests],
            "cost": [step.rates.cost(step.request) if step.rates else None for step in steps],
            "calls": [
                [self._names.place(self._activity(call, thread, whole)) for call in step.calls]
                for step in steps
            ],
            "breaks": [
                Break(index, step.broke.cause, step.broke.extra)
                for index, step in enumerate(steps)
                if step.broke
            ],
        }

    def _activity(self, call: Call, thread: Thread, whole: Replayed) -> str:
        """Return a call in a few words. Whole commands would make the page several times larger."""
        timeline = thread.timeline
        waste = waterfall.waste_of(call, thread, self._query.rules.thresholds.big_result_bytes)
        if call.kind in ("read", "edit") and call.targets:
            files = (subjects.file(t.path, timeline, whole.session.project) for t in call.targets)
            names = dict.fromkeys(self._name(file).rpartition("/")[2] for file in files)
            done = f"{call.kind} {', '.join(names)}"
        elif call.id in timeline.names:
            done = self._name(subjects.subject("command", timeline.names[call.id]))
        else:
            done = self._name(subjects.tool(call))
        return f"[{waste}] {done}" if waste else done

    def _cause(self, key: str) -> int:
        if key not in self._cause_places:
            above, _, last = key.rpartition(subjects.SEPARATOR)
            if above:
                cause = Cause(self._cause(above), self._names.place(self._name(last)), "")
            else:
                cause = Cause(None, self._names.place(LABELS[key]), key)
            self._cause_places[key] = len(self._cause_places)
            self.causes.append(cause)
        return self._cause_places[key]
