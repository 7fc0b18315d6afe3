"""One session, request by request, with what each tool call went on to cost."""

from collections import defaultdict
from datetime import tzinfo

from agentctx.api.sessions import ThreadTurns, ToolCall, Turn, WastefulCall
from agentctx.audit import subjects
from agentctx.audit.ledger import RequestCost
from agentctx.audit.sessions import Replayed, Thread
from agentctx.audit.subjects import Namer
from agentctx.audit.window import Slice
from agentctx.core import clock
from agentctx.core.events import Call
from agentctx.core.totals import dollars


class Waterfall:
    def __init__(self, replayed: Replayed, biggest: int, name: Namer, zone: tzinfo) -> None:
        self._replayed, self._biggest, self._name, self._zone = replayed, biggest, name, zone

    def threads(self) -> list[ThreadTurns]:
        return [self._thread(thread) for thread in self._replayed.threads]

    def _thread(self, thread: Thread) -> ThreadTurns:
        timeline, costs = thread.timeline, thread.costs
        slices: defaultdict[int, list[Slice]] = defaultdict(list)
        for piece in costs.slices:
            if piece.call:
                slices[piece.call.id].append(piece)
        calls = {
            call.id: self._call(call, thread, slices[call.id]) for call in timeline.calls.values()
        }
        requests = []
        before = None
        for turn, step in enumerate(costs.steps, 1):
            made = [calls.pop(call.id) for call in step.calls]
            requests.append(self._request(turn, step, before, made))
            before = before if step.request.purpose else step.request.context
        return {
            "id": thread_id(thread),
            "role": role(thread),
            "requests": requests,
            "calls_without_usage": list(calls.values()),
        }

    def _request(
        self, turn: int, step: RequestCost, before: int | None, calls: list[ToolCall]
    ) -> Turn:
        request, broke = step.request, step.broke
        return {
            "turn": turn,
            "at": clock.iso(request.at, self._zone),
            "model": self._name.model(request.model),
            "purpose": request.purpose or "turn",
            "input": request.input,
            "cache_read": request.cache_read,
            "cache_write": request.cache_write,
            "output": request.output,
            "context": request.context,
            "delta": None if before is None or request.purpose else request.context - before,
            "cost_usd": dollars(step.rates.cost(request)) if step.rates else None,
            "compacted": step.compacted,
            "cache_break": broke
            and {"cause": broke.cause, "tokens": broke.tokens, "extra_usd": dollars(broke.extra)},
            "calls": calls,
        }

    def _call(self, call: Call, thread: Thread, slices: list[Slice]) -> ToolCall:
        timeline = thread.timeline
        result = timeline.results.get(call.id)
        waste = waste_of(call, thread, self._biggest)
        # The waste in one edit too many is the edit itself, and otherwise it is the result.
        own = [piece for piece in slices if piece.is_output == (waste == "churn")]
        project = self._replayed.session.project
        return {
            "tool": self._name(subjects.tool(call)),
            "kind": call.kind,
            "subject": self._name(subjects.call_subject(call, timeline, project)),
            "files": [
                {
                    "action": target.action,
                    "path": self._name(subjects.file(target.path, timeline, project)),
                    "lines": [target.start, target.end] if target.start else None,
                }
                for target in call.targets
            ],
            "failed": timeline.failed(call),
            "result_chars": result.size if result else None,
            "tokens": sum(piece.entered_size for piece in own),
            "later_requests": max((piece.sent for piece in own), default=0),
            "carried_tokens": sum(piece.tokens for piece in own),
            "cost_usd": dollars(sum(piece.cost for piece in own)),
            "waste": waste,
        }


def thread_id(thread: Thread) -> str:
    return thread.timeline.native.rpartition("/")[2]


def role(thread: Thread) -> str:
    side = not thread.costs.turns and bool(thread.costs.steps)
    return "main" if thread.timeline.main else "side calls" if side else "subagent"


def waste_of(call: Call, thread: Thread, biggest: int) -> str | None:
    """Return the kind of waste that the call was, if any. A result may have `biggest` bytes."""
    result = thread.timeline.results.get(call.id)
    oversized = "oversized" if result and result.size > biggest else None
    return thread.analysis.waste.get(call.id) or oversized


def blame(threads: list[ThreadTurns]) -> list[WastefulCall]:
    """Return the wasteful calls, the most expensive first."""
    found: list[WastefulCall] = []
    for thread in threads:
        turns = [(request["turn"], request["calls"]) for request in thread["requests"]]
        for turn, calls in [*turns, (None, thread["calls_without_usage"])]:
            found += [{"thread": thread["id"], "turn": turn, **c} for c in calls if c["waste"]]
    return sorted(found, key=lambda call: (-call["cost_usd"], -call["carried_tokens"]))
