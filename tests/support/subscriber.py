"""A simulated subscriber, whose transcripts and status line inputs have a known truth.

Sessions overlap, models and tokens weigh other than they cost, and some points are used elsewhere.
Readings are whole numbers, some are stale, and their reset times jitter.
"""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from freezegun import freeze_time

from agentctx.api.statusline import STATUSLINE, StatusLineParams
from agentctx.core.caller import Caller
from agentctx.operations import base, table
from agentctx.views.statusline import last_context
from tests.support.transcripts import Claude, Codex

HOUR, DAY = 3600, 86_400
START = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
ELSEWHERE = "elsewhere"
# Dollars a million for new input, cache reads and output.
PRICES = {
    "claude": {
        "claude-opus-4-6": (6.25, 0.5, 25),
        "claude-sonnet-4-6": (3.75, 0.3, 15),
        "claude-haiku-4-5": (1.25, 0.1, 5),
    },
    "codex": {
        "gpt-5.4": (2.5, 0.25, 15),
        "gpt-5.3-codex": (1.75, 0.175, 14),
        "gpt-5.4-mini": (0.75, 0.075, 4.5),
    },
}


class Habits(NamedTuple):
    days: int = 14
    cut_after: int | None = None  # So many five-hour windows in, both limits lose a third,
    then: int = 3  # and the history ends after so many more.
    new_model_on: int | None = None  # From this day on, all work is on the heaviest model.
    steady_elsewhere: float = 0.15  # The chance that another machine works all through a sitting.


@dataclass
class Window:
    minutes: int
    resets_at: float
    points: Counter = field(default_factory=Counter)  # By session, and for ELSEWHERE.
    read: Counter = field(default_factory=Counter)  # The same, as of the freshest reading.

    @property
    def used(self):
        return self.points.total()


class Subscriber:
    def __init__(self, agent, seed, habits=Habits()):  # noqa: B008
        self.agent, self.habits = agent, habits
        self.random = rng = random.Random(f"{agent} {seed}")
        self.weights = {model: math.exp(rng.uniform(-0.6, 0.6)) for model in PRICES[agent]}
        self.parts = 1, rng.choice([1, 1, 0.5, 0.1]), rng.choice([1, 1, 1.5])
        short = rng.uniform(0.7, 1.6) * (4.5 if agent == "claude" else 9)
        self.rates = {300: short, 10_080: short / rng.uniform(6, 9)}  # Points for a dollar.
        self.whole = rng.choice([math.floor, round])
        self.counts_itself = rng.random() < 0.5  # A reading includes the request that brought it.
        self.windows, self.open = [], {}
        self.transcripts, self.said = {}, {}
        self.status_lines = []  # Each with its time.
        self.cut_at = self.now = None
        for at, act, *details in sorted(self._plan(), key=lambda event: event[0]):
            if not self._open_windows(at):
                break
            self.now = at
            act(at, *details)

    def _plan(self):
        rng = self.random
        for day in range(self.habits.days):
            for hour in rng.sample([8, 14, 20], rng.randint(1, 2)):
                start = START + day * DAY + (hour + rng.random()) * HOUR
                for number in range(rng.randint(1, 4)):
                    yield from self._session(f"{day}-{hour}-{number}", day, start)
                for _ in range(rng.choice([0, 0, 0, 1, 2])):
                    yield start + rng.uniform(-0.5, 2.5) * HOUR, self._use, rng.uniform(2, 18)
                if rng.random() < self.habits.steady_elsewhere:
                    size = rng.uniform(0.05, 0.25)
                    for _ in range(100):
                        yield start + rng.uniform(0, 2 * HOUR), self._use, rng.expovariate(1 / size)

    def _session(self, id, day, start):
        rng, at = self.random, start + self.random.uniform(0, 1.2 * HOUR)
        *usual, heaviest = sorted(self.weights, key=self.weights.get)
        if (switch := self.habits.new_model_on) is None:
            models = list(self.weights)
        else:
            models = [heaviest] if day >= switch else usual
        model, context, new = rng.choice(models), 0, rng.randint(12_000, 25_000)
        silent = rng.random() < 0.1  # It runs without a terminal, and gets no readings.
        for _ in range(rng.randint(15, 90)):
            usage = new, context, round(rng.lognormvariate(5.8, 0.9))
            yield at, self._request, id, model, usage, silent
            context, new = context + new, round(rng.lognormvariate(7, 0.9))
            at += rng.uniform(5, 70)
            if rng.random() < 0.02:
                yield at + rng.uniform(0, 600), self._repeat, id
                at += rng.uniform(600, 2400)
                context, new = 0, context + new
            if context > 150_000:
                context, new = 0, 30_000
            if rng.random() < 0.01:
                model = rng.choice(models)
        yield at + rng.uniform(0, 3 * HOUR), self._repeat, id

    def _open_windows(self, at):
        """Open the windows that are due, and return whether the history goes on."""
        for minutes in self.rates:
            if minutes in self.open and at < self.open[minutes].resets_at:
                continue
            if minutes == 300 and (cut := self.habits.cut_after) is not None:
                past = sum(each.minutes == 300 and bool(each.read) for each in self.windows)
                if past >= cut + self.habits.then:
                    return False
                if past >= cut and self.cut_at is None:
                    self.cut_at = at
            start = at - at % HOUR if self.agent == "claude" else int(at)
            self.open[minutes] = Window(minutes, start + minutes * 60)
            self.windows.append(self.open[minutes])
        return True

    def _full(self):
        return next((each for each in self.open.values() if each.used >= 100), None)

    def _use(self, at, points, by=ELSEWHERE):
        if not self._full():
            for minutes, window in self.open.items():
                share = self.rates[minutes] / self.rates[300] * (1.5 if self.cut_at else 1)
                window.points[by] += min(points * share, 100 - window.used + 1e-9)

    def _request(self, at, id, model, usage, silent):
        if id not in self.transcripts:
            make = Claude if self.agent == "claude" else Codex
            self.transcripts[id] = make(id, f"/work/{id[-1]}", _iso(at - 5))
        transcript = self.transcripts[id]
        transcript.now = datetime.fromtimestamp(at - 1, UTC)
        if full := self._full():
            self._refuse(transcript, full)
            return
        before = {minutes: Counter(each.points) for minutes, each in self.open.items()}
        amounts = zip(usage, PRICES[self.agent][model], self.parts, strict=True)
        usd = sum(tokens * price * part for tokens, price, part in amounts) / 1e6
        self._use(at, usd * self.weights[model] * self.rates[300], id)
        if silent:
            readings = None
        elif id in self.said and self.random.random() < 0.1:
            readings = self.said[id][0]
        else:
            readings = [
                self._read(window, window.points if self.counts_itself else before[minutes])
                for minutes, window in self.open.items()
            ]
        self._write(transcript, model, usage, readings)
        if readings:
            self.said[id] = readings, usage
            self._show(at + 0.3, id)

    def _read(self, window, points):
        window.read = Counter(points)
        resets_at = round(window.resets_at + self.random.uniform(-4, 4))
        return window.minutes, self.whole(points.total()), resets_at

    def _write(self, transcript, model, usage, readings):
        new, read, output = usage
        if self.agent == "claude":
            transcript.model = model
            transcript.reply(write=new, read=read, output=output)
            return
        transcript.wait(seconds=-2).add("turn_context", model=model)
        transcript.say().count(new + read, read, output)
        transcript.lines[-1]["payload"]["rate_limits"] = _codex_limits(readings)

    def _refuse(self, transcript, full):
        readings = [self._read(full, full.points)]
        if self.agent == "claude":
            kind = "five_hour" if full.minutes == 300 else "seven_day"
            said = {"status": "rejected", "rateLimitType": kind, "resetsAt": readings[0][2]}
            transcript.model = "<synthetic>"
            transcript.reply(output=0, error="rate_limit", quotaLimits=said)
        else:
            said = _codex_limits(readings) | {"rate_limit_reached_type": "rate_limit_reached"}
            transcript.add("event_msg", type="token_count", info=None, rate_limits=said)

    def _repeat(self, at, id):
        """Say an idle session's last readings again."""
        if id in self.said and self.agent == "codex":
            self.transcripts[id].now = datetime.fromtimestamp(at - 1, UTC)
            said = _codex_limits(self.said[id][0])
            self.transcripts[id].add("event_msg", type="token_count", info=None, rate_limits=said)
        elif id in self.said:
            self._show(at, id)

    def _show(self, at, id):
        if self.agent == "claude":
            readings, (new, read, _) = self.said[id]
            limits = {
                name: {"used_percentage": used, "resets_at": resets_at}
                for name, (_, used, resets_at) in zip(
                    ("five_hour", "seven_day"), readings, strict=True
                )
                if at < resets_at
            }
            usage = {"cache_creation_input_tokens": new, "cache_read_input_tokens": read}
            said = {"session_id": id, "context_window": {"current_usage": usage}}
            self.status_lines.append((at, said | {"rate_limits": limits}))

    def move_into(self, home):
        """Write the transcripts, and hand each status line's input to agentctx at its time."""
        home.add(*self.transcripts.values())
        home.run("usage")
        caller = Caller(str(home.path), str(home.path), home.env)
        with base.opened(caller, home.folders) as context, freeze_time() as clock:
            for at, said in self.status_lines:
                clock.move_to(_iso(at))
                size = last_context(said["context_window"])
                asked = StatusLineParams(said["session_id"], "", True, said["rate_limits"], size)
                table.call_in(context, STATUSLINE, asked)
        return self

    def errors(self, result):
        """Return by how many points `limits` is off, for each session and for use elsewhere."""
        found = defaultdict(list)
        for truth in self.windows:
            if truth.read.total() < 1:
                continue
            (shown,) = (
                each
                for each in result["windows"]
                if each["minutes"] == truth.minutes
                and abs(datetime.fromisoformat(each["resets_at"]).timestamp() - truth.resets_at) < 9
            )
            points = Counter({each["id"]: each["points"] for each in shown["sessions"]})
            for id in (points.keys() | truth.read.keys()) - {ELSEWHERE}:
                found[truth.minutes, "session"].append(points[id] - truth.read[id])
            found[truth.minutes, ELSEWHERE].append(
                shown["elsewhere_points"] - truth.read[ELSEWHERE]
            )
        return found


def _codex_limits(readings):
    said = {"limit_id": "codex", "primary": None, "secondary": None, "plan_type": "plus"}
    for minutes, used, resets_at in readings or ():
        window = {"used_percent": float(used), "window_minutes": minutes, "resets_at": resets_at}
        said["primary" if minutes == 300 else "secondary"] = window
    return said


def _iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat()
