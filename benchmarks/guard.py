"""Goes through a home's prompts with the guard's own rule, and times the guard's hook.

    python benchmarks/guard.py HOME [--settings FILE] [--list] [--no-timing]

The home is only read. At each prompt the rule sees what had happened until then, and the user is
taken to go on as they really did. The money at stake is a replay with a fresh start at just those
prompts, and so an estimate. Exits 1 if the hook misses its target.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import measure
import msgspec

from agentctx.advice import occasions
from agentctx.advice.replayers import Replayer
from agentctx.audit import cache
from agentctx.audit.collect import Collector
from agentctx.audit.selection import EVERYTHING
from agentctx.audit.sessions import Rules
from agentctx.audit.whatif.course import Prompt
from agentctx.audit.whatif.habits import Habits
from agentctx.audit.whatif.scenario import Scenario
from agentctx.audit.whatif.tracing import is_commit
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.events import Call, Item, Request
from agentctx.core.folders import Folders
from agentctx.core.totals import dollars
from agentctx.guard import tail
from agentctx.guard.notes import Note
from agentctx.operations import base
from agentctx.operations.guard.occasion import outlook_for
from agentctx.store import queries, timelines

ROUNDS = 21


class Told(NamedTuple):
    at: int
    turn: int  # The first request for the prompt.
    occasion: dict
    outlook: occasions.Outlook


def spoken(opened, session, timeline, counts):
    """Yield each prompt at which the guard would have spoken."""
    hooks, note, turns, committed = AGENTS[session.agent].guard, Note(), [], False
    for place, event in enumerate(timeline.events):
        if isinstance(event, Request) and not event.purpose:
            turns.append(event)
        committed |= isinstance(event, Call) and is_commit(event)
        if not (isinstance(event, Item) and event.kind == "prompt"):
            continue
        counts["prompts"] += 1
        if not turns:
            continue
        last = turns[-1]
        lifetime = cache.LONG_TTL if last.cache_write_1h else hooks.cache_minutes * clock.MINUTE
        end, committed = tail.Tail(0, last.at, last.context, lifetime, committed), False
        if not tail.may_be_news(end, note, event.at):
            continue
        counts["looked"] += 1
        if pause := occasions.pause(replace(timeline, events=timeline.events[:place]), event.at):
            outlook = outlook_for(opened, session, event.at)
            least = opened.settings.guard.min_usd
            if found := occasions.occasion(pause, outlook, opened.prices, least):
                note = note._replace(told_of=last.at, told_context=last.context)
                yield Told(event.at, len(turns), found, outlook)


def savings(collector, session, told):
    """Return the dollars that fresh starts at those prompts save in a replay, and the low end."""
    course, agent = collector.course(session), AGENTS[session.agent]
    prompts = [Prompt(each.turn, True) for each in told]
    main = msgspec.structs.replace(course.threads[0], prompts=prompts)
    replayer = Replayer(
        msgspec.structs.replace(course, threads=[main]), agent, collector.prices, EVERYTHING
    )
    habits = Habits(agent.compaction.usual_cost, told[0].outlook.cost, 0)
    scenario = Scenario(fresh_after_commit=True)
    outcomes = (replayer.outcome(scenario, habits, low) for low in (False, True))
    return [dollars(each.actual - each.replayed) for each in outcomes]


def go_through(opened, listing):
    """Return the counts and the dollars for all sessions of agents that can have the guard."""
    opened.catch_up()
    collector = Collector(opened.db, Rules(opened.prices, opened.settings.audit), opened.progress)
    collector.prepare(queries.Scope())
    counts, days = Counter(), Counter()
    for session in queries.sessions(opened.db, queries.Scope()):
        if not AGENTS[session.agent].guard:
            continue
        main = timelines.load(opened.db, session.id)[0]
        turns = [each for each in main.events if isinstance(each, Request) and not each.purpose]
        told = list(spoken(opened, session, main, counts))
        days.update({each.at // clock.DAY: 0 for each in turns})
        days.update(each.at // clock.DAY for each in told)
        counts.update(sessions=1, told=len(told), sessions_told=bool(told))
        if told:
            saving, low = savings(collector, session, told)
            counts.update(saving=saving, low=low)
        for each in told:
            found, alone = each.occasion, savings(collector, session, [each])[0]
            counts.update(losing=alone < 0, loss=max(0, -alone))
            if found["rewrite_usd"] is not None:
                sent = turns[each.turn : each.turn + 1]
                counts.update(cold=1, rewrite=found["rewrite_usd"], sent=len(sent))
                counts.update(missed=sum(2 * it.cache_read < it.context for it in sent))
            if listing:
                kind = "commit" if found["rewrite_usd"] is None else "cold"
                print(
                    f"{clock.iso(each.at, UTC)} {session.native[:8]} {kind:6} "
                    f"{found['context']:>7} tokens, {found['requests']} requests: going on "
                    f"${found['going_on_usd']:.2f}, fresh ${found['fresh_usd']:.2f}; "
                    f"replayed saving ${alone:.2f}"
                )
    bill = sum(sums.cost for _, sums in queries.usage(opened.db, queries.Scope(), "model"))
    counts.update(days=len(days), busiest=max(days.values(), default=0), bill=dollars(bill))
    return counts


def report(card, n):
    def share(part, whole):
        return part / whole if whole else 0

    told = n["told"]
    kinds = f"{n['cold']} for a cold cache, {told - n['cold']} after a commit"
    card.add("messages", told, "", None, kinds)
    card.add(
        "messages per 100 prompts",
        100 * share(told, n["prompts"]),
        "",
        None,
        f"{n['prompts']} prompts",
    )
    sessions = f"{n['sessions_told']} of {n['sessions']} sessions had any"
    card.add("messages per session", share(told, n["sessions"]), "", None, sessions)
    days = f"{n['days']} days with work; at most {n['busiest']} in one"
    card.add("messages per day", share(told, n["days"]), "", None, days)
    low = f"low end ${n['low']:,.0f}; the bill is ${n['bill']:,.0f}"
    card.add("replayed saving, if all are followed", n["saving"], " USD", None, low)
    card.add(
        "messages that lose money if followed", n["losing"], "", None, f"${n['loss']:.2f} in all"
    )
    missed = f"{n['missed']} of {n['sent']} that were then sent did miss the cache"
    card.add("cost of sending the cold contexts again", n["rewrite"], " USD", None, missed)
    card.add("prompts that need the store", 100 * share(n["looked"], n["prompts"]), "%")


class Run(NamedTuple):
    wall: float  # Milliseconds.
    processor: float
    printed: bytes


def timed(home, command, event):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    env, given = measure.environment(home), json.dumps(event).encode()
    done = subprocess.run(["sh", "-c", command], input=given, env=env, capture_output=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(1000 * wall, 1000 * (sum(after[:2]) - sum(before[:2])), done.stdout)


def time_hook(card, home):
    """Time the commands that `connect` writes, on a session of 500 requests and 10 MB."""
    path = home / ".claude/projects/app/long.jsonl"
    path.parent.mkdir(parents=True)
    measure.agentctx(home, "connect", "claude", "--guard", "--yes")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]

    def grow(requests, age):
        with path.open("a") as file:
            for _ in range(requests):
                at = datetime.fromtimestamp(time.time() - age, UTC).isoformat()
                usage = {"cache_read_input_tokens": 600_000, "cache_creation_input_tokens": 500}
                message = {"id": f"msg_{at}", "model": "claude-opus-4-6", "usage": usage}
                message["content"] = [{"type": "text", "text": "word " * 4000}]
                line = {"type": "assistant", "sessionId": "long", "cwd": str(home), "timestamp": at}
                print(json.dumps(line | {"message": message}), file=file)

    def add(name, event_name, most=None, speaks=False, **more):
        event = {"hook_event_name": event_name, "session_id": "long", "transcript_path": str(path)}
        runs = []
        for _ in range(ROUNDS):
            if speaks:
                grow(1, 7200)
            runs.append(timed(home, hooks[event_name][0]["hooks"][0]["command"], event | more))
        spoke = sum(bool(run.printed) for run in runs)
        if bool(spoke) != speaks:
            raise RuntimeError(f"{name}: the hook printed {runs[-1].printed!r}")
        add_times(card, name, runs, most, ROUNDS - spoke if speaks else 0)

    grow(500, 9000)
    measure.agentctx(home, "usage")
    bare = [timed(home, f"{sys.executable} -c ''", {}) for _ in range(ROUNDS)]
    add_times(card, "Python, doing nothing", bare)
    start = statistics.median(run.wall for run in bare)
    add("a prompt with a message, no daemon", "UserPromptSubmit", speaks=True)
    with measure.daemon(home):
        add("a prompt with a message", "UserPromptSubmit", speaks=True)
    grow(1, -3600)  # It stays warm, however long this takes.
    add("a prompt with nothing to say, no daemon", "UserPromptSubmit", most=round(2.5 * start, 1))
    add("a tool call, no budget that stops", "PreToolUse", agent_id="a1")
    budget = "alerts.budget.action", "stop", "alerts.budget.daily_usd", "100000"
    measure.agentctx(home, "config", *budget)
    add("a budget to check, no daemon", "PreToolUse", agent_id="a1")
    with measure.daemon(home):
        add("a budget to check", "PreToolUse", agent_id="a1")


def add_times(card, name, runs, most=None, gave_up=0):
    detail = f"{statistics.median(run.processor for run in runs):.0f} ms of processor time"
    if gave_up:
        detail += f"; it gave up {gave_up} times"
    card.add(name, statistics.median(run.wall for run in runs), " ms", most, detail)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--settings", type=Path, help="a settings file to try")
    parser.add_argument("--list", action="store_true", help="also print each message's prices")
    parser.add_argument("--no-timing", action="store_true", help="only go through the history")
    parser.add_argument("home", type=lambda text: Path(text).resolve())
    args, card = parser.parse_args(), measure.Scorecard()
    caller = Caller(str(args.home), str(args.home), measure.environment(args.home) | {"TZ": "UTC"})
    with tempfile.TemporaryDirectory() as name:
        folders = Folders(Path(name), Path(name), Path(name))
        if args.settings:
            folders.settings.write_bytes(args.settings.read_bytes())
        with base.opened(caller, folders) as opened:
            report(card, go_through(opened, args.list))
        if not args.no_timing:
            time_hook(card, Path(name, "home"))
    sys.exit(card.missed)


if __name__ == "__main__":
    main()
