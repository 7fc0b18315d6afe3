"""Says of each request in a session which prompt, skill and subagent it served."""

import re
from bisect import bisect_right, insort
from collections import deque
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.events import Call, Item, Marker, Request
from agentctx.store.timelines import Timeline

UNNAMED = "(unnamed)"  # A subagent or a tool whose name the transcripts do not give.
_SKILL_FILE = re.compile(r"/skills/(?:[^/]+/)*([^/]+)/SKILL\.md$")
_time, _request_time = attrgetter("at"), attrgetter("request.at")


class Asked(NamedTuple):
    """A prompt, by when and in which thread the user gave it."""

    at: int
    thread: str


@dataclass(slots=True)
class Step:
    """A request, what it served, and the calls that its response made."""

    request: Request
    thread: str
    prompt: Asked | None
    skill: str
    subagent: str  # Its kind. Empty in the main thread.
    calls: list[Call] = field(default_factory=list)


@dataclass(slots=True)
class _Moment:
    """What a thread was serving from `at` on. A subagent that it starts serves the same."""

    at: int
    prompt: Asked | None = None
    skill: str = ""
    until: int = clock.FOREVER  # The thread's next turn.
    kinds: set[str] = field(default_factory=set)  # Of the subagents that it asked for.


def steps(threads: list[Timeline], agent: str) -> list[Step]:
    """Return a step for each request of a session's threads, as `timelines.load` gives them."""
    session = _Session(agent in AGENTS and AGENTS[agent].reads_skills)
    aside: list[Request] = []
    for thread in threads:
        requests = [event for event in thread.events if isinstance(event, Request)]
        if thread.main or not all(request.purpose for request in requests):
            _Walk(session, thread).run()
        else:  # An agent may keep its compactions and side calls in a thread of their own.
            aside += requests
    turns = sorted((step for step in session.steps if step.subagent), key=_request_time)
    return session.steps + [
        _beside(request, session.main_at(request.at), turns) for request in aside
    ]


def _beside(request: Request, main: _Moment, delegated: list[Step]) -> Step:
    """Return a side request's step. A compaction is of the thread that was active last."""
    before = delegated[: bisect_right(delegated, request.at, key=_request_time)]
    if request.purpose == "compaction" and before and before[-1].request.at > main.at:
        return replace(before[-1], request=request, calls=[])
    return Step(request, "", main.prompt, main.skill, "")


@dataclass
class _Session:
    reads_skills: bool
    steps: list[Step] = field(default_factory=list)
    main: list[_Moment] = field(default_factory=list)
    launches: list[_Moment] = field(default_factory=list)  # Of calls that may start a subagent.

    def launch_at(self, at: int) -> _Moment | None:
        """Return the latest call for a subagent whose thread has not gone on since."""
        earlier = range(bisect_right(self.launches, at, key=_time))
        return next(
            (self.launches[n] for n in reversed(earlier) if at <= self.launches[n].until), None
        )

    def main_at(self, at: int) -> _Moment:
        index = bisect_right(self.main, at, key=_time)
        return self.main[index - 1] if index else _Moment(0)


class _Walk:
    """Goes through one thread. The threads that began before it have been gone through."""

    def __init__(self, session: _Session, thread: Timeline) -> None:
        self.session, self.thread = session, thread
        self.markers = deque(sorted(thread.markers, key=_time))
        self.prompt: Asked | None = None
        self.skill, self.kind = "", ""
        self.began = 0  # When the thread was last prompted.
        self.is_told = False  # The agent itself names each request's skill.
        self.is_users = thread.main  # Its prompts are the user's.
        self.launches: list[_Moment] = []  # Of the last turn.
        self.kinds: set[str] = set()
        self.turn: Step | None = None

    def run(self) -> None:
        if not self.thread.main:
            self._start_subagent()
        for event in self.thread.events:
            if isinstance(event, Request):
                self._request(event)
            elif isinstance(event, Call):
                self._call(event)
            elif isinstance(event, Item) and event.kind == "prompt":
                self._prompted(event.at)

    def _start_subagent(self) -> None:
        at = self.thread.events[0].at
        launch = self.session.launch_at(at)
        named = {each.label for each in self.markers if each.kind == "subagent"}
        kinds = named or (launch.kinds if launch else set())
        self.kind = (min(kinds) if len(kinds) == 1 else "") or UNNAMED
        # A command of the user's can run in a thread of its own, as Codex's /review does.
        self.is_users = any(each.kind == "command" for each in self.markers)
        self._inherit(at)

    def _inherit(self, at: int) -> None:
        origin = self.session.launch_at(at) or self.session.main_at(at)
        self.prompt, self.skill = origin.prompt, origin.skill

    def _prompted(self, at: int) -> None:
        self.began = at
        if self.is_users:
            self.prompt = Asked(at, self.thread.native)
            self.skill = self.skill if self.is_told else ""
            self._note(at)
        elif self.turn:  # More work for a subagent, which a later prompt may have asked for.
            self._inherit(at)

    def _request(self, request: Request) -> None:
        if not request.purpose:
            if self.is_users and not self.is_told and self.turn and not self.turn.calls:
                self.skill = ""  # The agent had finished, and something has woken it.
            while self.markers and self.markers[0].at <= request.at:
                self._marked(self.markers.popleft())
            for launch in self.launches:
                launch.until = request.at
            self.launches, self.kinds = [], set()
        step = Step(request, self.thread.native, self.prompt, self.skill, self.kind)
        self.session.steps.append(step)
        if not request.purpose:
            self.turn = step
            self._note(request.at)

    def _marked(self, marker: Marker) -> None:
        if marker.kind in ("serving", "command"):
            self.skill, self.is_told = marker.label, True
        elif marker.kind == "skill" and marker.at >= self.began and not self.is_told:
            self.skill = marker.label

    def _call(self, call: Call) -> None:
        if self.turn:
            self.turn.calls.append(call)
        skill = self._skill_in(call)
        if skill and not self.is_told:
            self.skill = skill
        if call.kind in ("agent", "skill"):  # A skill may run in a subagent too.
            if call.kind == "agent" and call.command:
                self.kinds.add(call.command)
            launch = _Moment(call.at, self.prompt, skill or self.skill, kinds=self.kinds)
            self.launches.append(launch)
            insort(self.session.launches, launch, key=_time)

    def _skill_in(self, call: Call) -> str:
        """Return the skill that a call has loaded, if any."""
        names = [call.command] if call.kind == "skill" else []
        if call.kind == "read" and self.session.reads_skills:
            names = [found[1] for each in call.targets if (found := _SKILL_FILE.search(each.path))]
        return names[0] if names and not self.thread.failed(call) else ""

    def _note(self, at: int) -> None:
        if self.thread.main:
            insort(self.session.main, _Moment(at, self.prompt, self.skill), key=_time)
