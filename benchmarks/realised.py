"""How often the follow-up of a setting is right, on real sessions drawn at random.

    python benchmarks/realised.py HOME [--runs 200]

HOME has Claude Code transcripts, and is only read. Each session is rewritten, event by event, as it
would have been logged under the setting, with a random amount of re-reading. This shares no code
with the replay. A run draws 40 sessions for before the fix and 20 for after it, and reads the
verdict after each of those.
"""

import argparse
import random
import tempfile
from dataclasses import replace as copied
from functools import cache
from pathlib import Path
from statistics import fmean

from measure import Scorecard
from msgspec.structs import replace

from agentctx.advice.actions import Lever
from agentctx.advice.followup.observed import HELPED, HURT
from agentctx.advice.followup.realised import ENOUGH, realised
from agentctx.advice.replayers import Replayer
from agentctx.audit import call_analysis, ledger, sessions
from agentctx.audit.selection import EVERYTHING
from agentctx.audit.whatif import habits
from agentctx.audit.whatif.scenario import AS_IT_WAS
from agentctx.audit.whatif.tracing import trace
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.events import Call, Item, Request, Result, Target
from agentctx.core.folders import Folders
from agentctx.operations import base
from agentctx.store import queries, timelines

CLAUDE = AGENTS["claude"]
BEFORE, AFTER, VARIANTS = 40, 20, 3
CAP, PREVIEW, CHARS = 8000, 2200, 3.5


class Rewriter:
    """Logs a thread again, with each request's usage following from the context that it has now."""

    def __init__(self, timeline, chance):
        self.old, self.chance = timeline, chance
        self.new = copied(timeline, events=[], calls={}, results={}, names={**timeline.names})
        self.shift = self.sent = self.real = 0  # The contexts of the last request, here and really.
        self.lag = 0  # By how much those two differed at the last real request.
        self.read = []

    def log(self, event):
        self.new.events.append(event)
        if isinstance(event, Call):
            self.new.calls[event.id] = event
            self.read += [each.path for each in event.targets if each.action == "read"]
        elif isinstance(event, Result):
            self.new.results[event.id] = event

    def request(self, like, context, cached, **more):
        cached = min(cached, context)
        hour = context - cached if like.cache_write_1h else 0
        usage = {"cache_read": cached, "cache_write": context - cached, "cache_write_1h": hour}
        self.log(replace(like, input=0, last_pass=0, **usage, **more))
        self.sent = context

    def turn(self, request):
        """Log a real request. One that found the cache cold still does."""
        is_warm = request.cache_read > 0.8 * self.real or self.sent != self.real + self.lag
        cached = self.sent if is_warm else min(self.sent, request.cache_read)
        self.request(request, max(1000, request.context + self.shift), cached)
        self.real, self.lag = request.context, self.sent - request.context

    def reading(self, like, path, chars, cached):
        """Log one more request, which only reads a file."""
        self.request(like, like.context + self.shift, cached, output=120, visible=150)
        id = self.chance.getrandbits(60)
        self.log(Call(0, like.at, id, "Read", "read", id, (Target("read", path),)))
        self.log(Result(0, like.at, id, chars))
        self.shift += 120 + int(chars / CHARS)


def compacting(timeline, chance, threshold, rereads=3):
    writer, startup = Rewriter(timeline, chance), 0
    for event in timeline.events:
        if not isinstance(event, Request) or event.purpose:
            writer.log(event)
            continue
        startup = startup or event.context
        if event.context + writer.shift > threshold and writer.sent:
            cached = writer.sent if event.cache_read > 0.8 * writer.real else 0
            writer.request(event, writer.sent + 1400, cached, output=7000, purpose="compaction")
            writer.log(Item(0, event.at, "compaction"))
            writer.log(Item(0, event.at, "summary", 13_000))
            writer.shift = startup + chance.randint(6000, 22_000) - event.context
            writer.sent = startup // 2
            for _ in range(chance.randint(0, 2 * rereads) if writer.read else 0):
                size = int(chance.lognormvariate(9.2, 0.8))
                if event.context + writer.shift + size / CHARS > threshold:
                    break
                writer.reading(event, chance.choice(writer.read[-20:]), size, writer.sent)
        writer.turn(event)
    return writer.new


def capping(timeline, chance, fetched):
    """`fetched` is the chance that the agent reads all of a capped output from its file."""
    writer, waiting = Rewriter(timeline, chance), []
    for event in timeline.events:
        is_shell = isinstance(event, Result) and event.id in timeline.names
        if is_shell and event.size > CAP and not event.failed:
            writer.log(replace(event, size=PREVIEW, cut=True, omitted=event.size - PREVIEW))
            writer.shift -= int((event.size - PREVIEW) / CHARS)
            waiting += [event.size] if chance.random() < fetched else []
        elif isinstance(event, Request) and not event.purpose:
            while waiting:
                path = f"/home/tool-results/{chance.getrandbits(40)}.txt"
                writer.reading(event, path, waiting.pop(), writer.sent)
            writer.turn(event)
        else:
            writer.log(event)
    return writer.new


class Remembering(Replayer):
    @cache  # noqa: B019 (a few hundred, for as long as the program runs)
    def outcome(self, scenario, habits, low=False):
        return super().outcome(scenario, habits, low)


def pool(context, real, rewrite):
    """Return each real session, rewritten a few times."""
    chance, made = random.Random(1), []
    for session, threads in real * VARIANTS:
        new = [rewrite(each, chance) for each in threads]
        edits = call_analysis.edits_of(new)
        judged = [(each, call_analysis.judge(each, edits)) for each in new]
        replayed = [
            sessions.Thread(t, calls, ledger.replay(t, calls, "", context.prices, EVERYTHING))
            for t, calls in judged
        ]
        course = trace(sessions.Replayed(session, EVERYTHING, edits, replayed))
        made.append(Remembering(course, CLAUDE, context.prices, EVERYTHING))
    return made


def cost(replayers):
    usual = habits.measure(CLAUDE, [], [])
    return sum(each.outcome(AS_IT_WAS, usual).actual for each in replayers)


def verdicts(before, after, lever, runs):
    """Return the shares of runs that ever said "helped" and "hurt", and the saving reported."""
    chance, said, saved, spent = random.Random(2), [], 0, 0
    for _ in range(runs):
        earlier = [each.course for each in chance.choices(before, k=BEFORE)]
        since = [(1, each) for each in chance.choices(after, k=AFTER)]
        looks = [
            realised(CLAUDE, [(0, lever)], earlier, since[:n]) for n in range(ENOUGH, AFTER + 1)
        ]
        said.append({each.verdict for each in looks})
        saved, spent = saved + looks[-1].saving, spent + looks[-1].cost
    helped, hurt = (100 * fmean(word in each for each in said) for word in (HELPED, HURT))
    return helped, hurt, saved / (saved + spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    given, card = parser.parse_args(), Scorecard()
    with tempfile.TemporaryDirectory() as scratch:
        folders, home = Folders(*[Path(scratch)] * 3), str(given.home.resolve())
        with base.opened(Caller(home, home, {"AGENTCTX_OFFLINE": "1"}), folders) as context:
            context.catch_up()
            found = queries.sessions(context.db, queries.Scope(agent=CLAUDE.key))
            real = [(each, timelines.load(context.db, each.id)) for each in found]
            score(card, lambda rewrite: pool(context, real, rewrite), given.runs)
    return card.missed


def score(card, rewritten, runs):
    same = rewritten(lambda timeline, chance: compacting(timeline, chance, 10**9))
    peak = max(thread.peak for each in same for thread in each.course.threads)

    def compacted(threshold, rereads=3):
        return rewritten(lambda t, chance: compacting(t, chance, threshold, rereads))

    def report(name, after, lever, wanted, limit):
        helped, hurt, reported = verdicts(same, after, lever, runs)
        true = 1 - cost(after) / cost(same)
        detail = f"True {true:.1%}, reported {reported:.1%}; helped {helped:.1f}%, hurt {hurt:.1f}%"
        wrong = {HELPED: 100 - helped, HURT: 100 - hurt, None: helped}[wanted]
        card.add(name, wrong, "%", limit, detail)

    tried = {threshold: compacted(threshold) for threshold in range(110_000, peak, 30_000)}
    quarter = max(t for t in tried if cost(tried[t]) <= 0.755 * cost(same))
    threshold, cap = Lever("compact_at", quarter, peak), Lever("cap_output", CAP, 30_000)
    report(f"Compacting at {quarter:,}: never confirmed", tried[quarter], threshold, HELPED, 20)
    for lever in (threshold, cap, Lever("cache_ttl", "5m")):
        report(f'No change, {lever.kind}: called "helped"', same, lever, None, 5)
    thrashing = compacted(100_000, rereads=14)
    low = Lever("compact_at", 100_000, peak)
    report('Compacting with heavy re-reading: called "helped"', thrashing, low, None, 5)
    everything = rewritten(lambda timeline, chance: capping(timeline, chance, 1))
    report('A cap, and all is read again: never called "hurt"', everything, cap, HURT, 20)
    nothing = rewritten(lambda timeline, chance: capping(timeline, chance, 0))
    report("A cap, and nothing is read again: never confirmed", nothing, cap, HELPED, None)


if __name__ == "__main__":
    raise SystemExit(main())
