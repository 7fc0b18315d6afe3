"""The report with every session behind it, for the page that explores them."""

from agentctx.api.explorer import EXPLORER, Break, Cause, Explorable, History, Portion, Requests
from agentctx.api.scope import ScopeParams
from agentctx.audit import sessions, subjects, waterfall
from agentctx.audit.causes import LABELS
from agentctx.audit.portions import Key, portions
from agentctx.audit.sessions import Replayed, Thread
from agentctx.audit.stats import SessionStats
from agentctx.core import clock
from agentctx.core.events import Call
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend.audit import describe
from agentctx.operations.spend.report import report_of
from agentctx.operations.spend.usage import UNKNOWN
from agentctx.store.database import snapshot

MANY = 100  # Sessions, from which on progress is shown.


@handles(EXPLORER)
def explorer(context: Context, asked: ScopeParams) -> Explorable:
    query = AuditQuery(context, asked)
    query.prepare()
    with snapshot(context.db):
        report, builder, found = report_of(query), _Builder(query), query.sessions()
        for done, session in enumerate(found):
            if len(found) >= MANY:
                context.progress(done, len(found))
            builder.add(sessions.replay(context.db, session, context.prices))
        return {"report": report, "history": builder.history}


class _Builder:
    """Collects the history. All text passes the query's namer, which is what `--redact` acts on."""

    def __init__(self, query: AuditQuery) -> None:
        self._query, self._name, self._zone = query, query.name, query.context.zone
        self._names: dict[str, int] = {}
        self._causes: dict[str, int] = {}
        self.history = History(names=[], causes=[], sessions=[], threads=[], portions=[])

    def add(self, whole: Replayed) -> None:
        history, context = self.history, self._query.context
        found = portions(whole, self._query.selection, context.prices, self._zone)
        if any(key.day for key in found):
            history["portions"] += (self._portion(key, stats) for key, stats in found.items())
            history["threads"].append([self._requests(each, whole) for each in whole.threads])
            history["sessions"].append(describe(whole.session, self._name, context))

    def _portion(self, key: Key, stats: SessionStats) -> Portion:
        rows = stats.ledger.values()
        return Portion(
            session=len(self.history["sessions"]),
            day=key.day,
            model=None if key.model is None else self._model(key.model),
            totals=stats.totals,
            resent=sum(cost - new_cost for _, cost, _, new_cost in rows),
            causes=list(map(self._cause, stats.ledger)),
            tokens=[tokens for tokens, *_ in rows],
            costs=[cost for _, cost, *_ in rows],
        )

    def _requests(self, thread: Thread, whole: Replayed) -> Requests:
        steps = thread.costs.steps
        requests = [step.request for step in steps]
        return {
            "role": waterfall.role(thread),
            "name": self._number(self._name.hide("thread", waterfall.thread_id(thread))),
            "time": [clock.wall_seconds(request.at, self._zone) for request in requests],
            "model": [self._model(request.model) for request in requests],
            "purpose": [request.purpose for request in requests],
            "context": [request.context for request in requests],
            "output": [request.output for request in requests],
            "cost": [step.rates.cost(step.request) if step.rates else None for step in steps],
            "calls": [
                [self._number(self._activity(call, thread, whole)) for call in step.calls]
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
        if key not in self._causes:
            above, _, last = key.rpartition(subjects.SEPARATOR)
            if above:
                cause = Cause(self._cause(above), self._number(self._name(last)), "")
            else:
                cause = Cause(None, self._number(LABELS[key]), key)
            self._causes[key] = len(self._causes)
            self.history["causes"].append(cause)
        return self._causes[key]

    def _model(self, model: str) -> int:
        return self._number(self._name.model(model) or UNKNOWN)

    def _number(self, name: str) -> int:
        if name not in self._names:
            self._names[name] = len(self._names)
            self.history["names"].append(name)
        return self._names[name]
