"""Reduces a replayed session to its course."""

import re
from collections import defaultdict
from statistics import median
from typing import Literal

from agentctx.audit import cache, call_analysis, sessions
from agentctx.audit.ledger import CHARS_PER_TOKEN, RequestCost
from agentctx.audit.whatif import rereading, touching
from agentctx.audit.whatif.course import (
    Compaction,
    Course,
    Output,
    Part,
    Prompt,
    Thread,
    Turn,
    Usage,
    Work,
)
from agentctx.audit.whatif.rereading import Rereading
from agentctx.audit.window import Slice, shares
from agentctx.core.agent_traits import UNLIMITED
from agentctx.core.events import Call, Item, Request
from agentctx.store.timelines import Timeline

ANY_SERVER = "mcp:*"
USUAL_STARTUP = 25_000  # Tokens.
# Output tokens of a response's text and calls, as `benchmarks/unlogged.py` fits them.
PER_CHARACTER, PER_RESPONSE = 0.35, 65
LONG_RESULT = 2000  # Characters. The tokens of a shorter one are too rough an estimate.
_COMMITS = re.compile(r"\bgit\s+(?:-[Cc]\s+\S+\s+)*commit\b")
_SKILL_FILE = re.compile(r"/([^/\s]+)/SKILL\.md\b")


def trace(replayed: sessions.Replayed) -> Course:
    course = Course([], Work(), sorted({name for t in replayed.threads for name in _used(t)}))
    # The ledger counts inherited history as startup, but a compaction does not keep it.
    begun = (t.costs for t in replayed.threads if t.costs.turns and not t.costs.inherited)
    startup = next((costs.turns[0].startup for costs in begun), USUAL_STARTUP)
    for thread in replayed.threads:
        if thread.costs.steps:
            most = startup if thread.costs.inherited else UNLIMITED
            course.threads.append(_thread(thread, most, course.work))
        if thread.timeline.main:
            marks = {marker.kind: marker.label for marker in thread.timeline.markers}
            course.version, course.effort = marks.get("version", ""), marks.get("effort", "")
            course.orientation = _orientation(thread)
            course.instructed = touching.instructed(thread.timeline)
    course.touched = sorted({p for t in replayed.threads for p in touching.touched(t.timeline)})
    return course


def _thread(thread: sessions.Thread, most_startup: int, work: Work) -> Thread:
    """Return one thread's course, and add what it did to `work`."""
    timeline, steps = thread.timeline, thread.costs.steps
    turns = thread.costs.turns
    numbers = {step: turn for turn, step in enumerate(_turn_steps(steps))}
    entering: defaultdict[int, list[Slice]] = defaultdict(list)
    for piece in thread.costs.slices:
        if piece.entered in numbers:
            entering[numbers[piece.entered]].append(piece)
    outputs = _outputs(entering, timeline)
    traced_turns = [_turn(turns, n, entering[n], most_startup) for n in range(len(turns))]
    rereading.note_read_backs(timeline, turns, outputs)
    rereads = rereading.Rereads(timeline, turns, outputs)
    ratios = [each.tokens / each.chars for each in outputs.values() if each.chars > LONG_RESULT]
    per_char = median(ratios or [0]) or 1 / CHARS_PER_TOKEN
    traced = Thread(
        timeline.main,
        traced_turns,
        [],
        _prompts(turns, entering, timeline),
        sorted(outputs.values(), key=lambda output: output.turn),
        [part for turn in sorted(entering) for part in _parts(turn, entering[turn])],
        [
            _compaction(
                traced_turns,
                index,
                step,
                entering[index],
                _pending(turns[index - 1], timeline, per_char),
                rereads.after(index),
            )
            for index, step in enumerate(turns)
            if step.compacted and index
        ],
        [
            index
            for index, step in enumerate(turns[1:], 1)
            if not step.compacted and step.carried < turns[index - 1].request.context
        ],
        max((step.request.context for step in turns), default=0),
        per_char,
    )
    _note_asides(traced, steps)
    work.prompts += len(traced.prompts) if timeline.main else 0
    work.requests += len(turns)
    work.rereads += rereads.count
    work.failures += sum(map(timeline.failed, timeline.calls.values()))
    return traced


def _turn_steps(steps: list[RequestCost]) -> list[int]:
    return [index for index, step in enumerate(steps) if not step.request.purpose]


def _counts(request: Request) -> tuple[int, int, int, int, int]:
    r = request
    return r.input, r.cache_read, r.cache_write, r.cache_write_1h, r.output


def _thinking(request: Request) -> int:
    return max(0, request.output - int(PER_RESPONSE + PER_CHARACTER * request.visible))


def _turn(turns: list[RequestCost], index: int, entering: list[Slice], most_startup: int) -> Turn:
    step = turns[index]
    once, kept = step.request.single_pass(), 0
    for piece in entering:
        if piece.is_output:
            before = turns[index - 1].request
            kept = max(0, min(piece.entered_size - before.output, 0) + _thinking(before))
    expired = step.broke.tokens if step.broke and step.broke.cause == cache.IDLE else 0
    head = once.at, once.model, once.tier, once.context
    sizes = step.carried, min(step.startup, most_startup), expired
    said = 0 if any(call.kind == "edit" for call in step.calls) else once.visible
    return Turn(*head, *_counts(once), once.searches, *sizes, _thinking(once), kept, said)


def _note_asides(thread: Thread, steps: list[RequestCost]) -> None:
    """Add what was billed beside the turns, to the compaction that it served or to the thread."""
    compactions, turn = {each.turn: each for each in thread.compactions}, 0
    for step in steps:
        request = step.request
        head = request.at, request.model, request.tier, request.context
        if request.purpose:
            served = compactions.get(turn) if request.purpose == "compaction" else None
            usage = Usage(*head, *_counts(request), request.searches)
            (served.logged if served else thread.asides).append(usage)
            continue
        turn += 1
        if request.last_pass:
            whole, once = _counts(request), _counts(request.single_pass())
            input, read, write, hour, _ = (a - b for a, b in zip(whole, once, strict=True))
            thread.asides.append(Usage(*head, input, read, write, hour, 0, 0))


def _outputs(entering: dict[int, list[Slice]], timeline: Timeline) -> dict[int, Output]:
    """Return the results by call. One that printed several files has a slice for each."""
    outputs: dict[int, Output] = {}
    for turn, slices in entering.items():
        for piece in slices:
            if not (call := piece.call) or piece.is_output or not piece.chars:
                continue
            if call.id not in outputs:
                result = timeline.results[call.id]
                kind = _source(call, timeline), call.kind == "read"
                outputs[call.id] = Output(
                    turn, 0, result.size, *kind, result.failed, result.cut, result.omitted
                )
            outputs[call.id].tokens += piece.entered_size
    return outputs


def _source(call: Call, timeline: Timeline) -> Literal["shell", "mcp", "tool"]:
    return "shell" if call.id in timeline.names else "mcp" if call.server else "tool"


def _parts(turn: int, entering: list[Slice]) -> list[Part]:
    sizes: defaultdict[tuple[str, bool], int] = defaultdict(int)
    for piece in entering:
        if piece.server:
            sizes[f"mcp:{piece.server}", piece.startup] += piece.entered_size
        elif piece.item and (listed := piece.item.listed):
            weights = [*listed.values(), max(0, piece.item.size - sum(listed.values()))]
            for name, tokens in zip(listed, shares(piece.entered_size, weights), strict=False):
                sizes[name, piece.startup] += tokens
    return [Part(turn, name, tokens, startup) for (name, startup), tokens in sizes.items()]


def _prompts(
    turns: list[RequestCost], entering: dict[int, list[Slice]], timeline: Timeline
) -> list[Prompt]:
    prompts, committed = [], False
    for index, step in enumerate(turns):
        is_typed = any(piece.item and piece.item.kind == "prompt" for piece in entering[index])
        # A message that is typed while the agent works begins no new piece of work.
        if is_typed and not (index and turns[index - 1].calls):
            prompts.append(Prompt(index, committed))
            committed = False
        for call in step.calls:
            if is_commit(call) and not timeline.failed(call):
                committed = True
            elif call.kind == "edit":
                committed = False  # The work went on.
    return prompts


def is_commit(call: Call) -> bool:
    return "commit" in call.command and bool(_COMMITS.search(call.command))


def _pending(step: RequestCost, timeline: Timeline, per_char: float) -> int:
    """Return the tokens of a response and of the results of its calls."""
    results = (timeline.results[call.id] for call in step.calls if call.id in timeline.results)
    return step.request.output + round(per_char * sum(each.size for each in results))


def _compaction(
    turns: list[Turn],
    index: int,
    step: RequestCost,
    entering: list[Slice],
    pending: int,
    again: Rereading,
) -> Compaction:
    turn = turns[index]
    summary = sum(p.entered_size for p in entering if p.item and p.item.kind == "summary")
    return Compaction(
        index,
        step.compacted_by_hand,
        turns[index - 1].context,
        pending,
        max(0, turn.context - turn.startup),
        summary,
        min(1.0, turn.cache_read / max(1, turn.startup)),
        *again,
        [],
    )


def _orientation(thread: sessions.Thread) -> tuple[int, int] | None:
    """Return the tokens and requests that the first prompt's reading took, up to any edit."""
    turns = thread.costs.turns
    for index, step in enumerate([] if thread.costs.inherited else turns):
        if not step.calls or any(call_analysis.edited(c, thread.timeline) for c in step.calls):
            return (
                (max(0, step.request.context - turns[0].request.context), index) if index else None
            )
    return None


def _used(thread: sessions.Thread) -> set[str]:
    """Return the servers, skills and kinds of subagent that the thread made use of."""
    used = {f"skill:{each.label}" for each in thread.timeline.markers if each.kind == "skill"}
    texts = []
    for event in thread.timeline.events:
        if isinstance(event, Item) and event.kind == "skills" and not event.listed:
            used.add(f"skill:{event.label}")
        elif isinstance(event, Call):
            if event.server:
                used.add(f"mcp:{event.server}")
            elif event.kind in ("skill", "agent"):
                used.add(f"{event.kind}:{event.command}")
            elif "mcpresource" in event.tool.lower().replace("_", ""):
                used.add(ANY_SERVER)
            texts.append(event.command)
            texts += [target.path for target in event.targets]
    if "/SKILL.md" in (text := "\n".join(texts)):
        used.update(f"skill:{name}" for name in _SKILL_FILE.findall(text))
    return used
