"""Looking for a cheaper reading policy, by trials or by replaying past reads."""

from functools import partial

from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.ingest import discovery
from agentctx.models.access import open_model
from agentctx.models.protocol import Model, OverBudget
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, model_features
from agentctx.operations.reading import policy_choice
from agentctx.operations.rig import rig
from agentctx.operations.rig.rig import Consent, Say
from agentctx.reading import policy as reading
from agentctx.rig import arms, trials
from agentctx.rig import corpus as corpora
from agentctx.rig.improve import loop, past_reads, proposals
from agentctx.rig.improve.by_replay import FEWEST, ByReplay
from agentctx.rig.improve.by_trials import ByTrials
from agentctx.rig.runners.runner import Means
from agentctx.rig.trials import Run

_NO_AGENT = {"runner": "replay", "model": ""}
REPLAYED = 1000  # Reads, from the latest transcripts.


def improve(
    context: Context,
    corpus: str,
    means: Means,
    rounds: int = 6,
    repeats: int = 3,
    min_gain: float = 0.05,
    policy: str | None = None,
    proposer: str | None = None,
    max_usd: float | None = None,
    dry_run: bool = False,
    say: Say = print,
    consent: Consent = lambda plan: None,
) -> Result:
    start, loaded = _start(context, policy), rig.load(context, corpus)
    held_out = [task for task in loaded.tasks if task.id in loaded.held_out]
    training = [task for task in loaded.tasks if task.id not in loaded.held_out]
    if not held_out:
        raise AgentctxError(f"{corpus} has too few tasks to hold any out. Add some.")
    model = open_model(proposer, model_features.setup(context)) if proposer else None
    with rig.staged(context, loaded.folder, loaded.hidden) as stage:
        identity, starts = rig.vetted(
            context, loaded.tasks, stage, means, [start, repeats, min_gain]
        )
        plan = rig.described(loaded, means)
        most = len(loaded.tasks) * repeats * (rounds + 1)
        earlier = rig.resumable(context, identity, plan, say)
        outlook: Result = plan | rig.estimate(context, plan, most, earlier) | {"unavailable": {}}
        outlook["max_usd"] = max_usd = rig.budget(context, max_usd, means, outlook, earlier)
        if dry_run:
            return outlook | {"dry_run": True}
        consent(outlook)
        run = trials.begun(context.folders, identity, plan)
        with rig.refereed(context, stage, starts, means, run, max_usd, say) as referee:
            readers = arms.resolve("readers", {}, None)["readers"]
            judge = ByTrials(referee, readers, training, held_out, repeats)
            result = _looped(run, start, judge, model, rounds, min_gain, say)
    split = {"training": len(training), "held_out": len(held_out)}
    return result | split | {"basis": "trials", "spent_usd": referee.spent}


def improve_by_replay(
    context: Context,
    rounds: int = 6,
    min_gain: float = 0.05,
    policy: str | None = None,
    days: int = 30,
    say: Say = print,
) -> Result:
    start, reads = _start(context, policy), _past_reads(context, days)
    # By file, so that no read in training tells of one that is held out.
    held = corpora.held_out(sorted({read.path for read in reads}))
    training, held_out = ([r for r in reads if (r.path in held) == side] for side in (False, True))
    edited = [sum(bool(read.edited) for read in side) for side in (training, held_out)]
    result: Result = {"basis": "proxy", "training": len(training), "held_out": len(held_out)}
    result |= {"days": days, "edited": sum(edited), "enough": min(edited) >= FEWEST}
    if not result["enough"]:
        return result | {"rounds": [], "policy": None, "complete": True}
    judge, run = (
        ByReplay(training, held_out),
        trials.begun(context.folders, "replay", _NO_AGENT, fresh=True),
    )
    result |= _looped(run, start, judge, None, rounds, min_gain, say)
    best = reading.parse(result["text"], "the policy") if result["policy"] else start
    compared = {
        "whole": reading.parse(reading.SHIPPED["full"].read_text(), "full"),
        "start": start,
        "best": best,
    }
    for name, each in compared.items():
        sides = [judge.figures(each, side) for side in (False, True)]
        covered = sum(share * count for (_, share), count in zip(sides, edited, strict=True))
        result[name] = {
            "characters": sum(size for size, _ in sides),
            "covered": covered / sum(edited),
        }
    return result


def _start(context: Context, name: str | None) -> reading.Policy:
    return policy_choice.chosen(checkouts.workspace(context), name).policy


def _looped(
    run: Run,
    start: reading.Policy,
    judge: loop.Judge,
    model: Model | None,
    rounds: int,
    min_gain: float,
    say: Say,
) -> Result:
    past = [loop.Round(**each) for each in run.plan.get("rounds", [])]

    def log(outcome: loop.Round) -> None:
        run.update(rounds=loop.plain(past))
        verdict = "accepted" if outcome.accepted else "rejected"
        say(f"Round {len(past)}, {outcome.change}: {verdict}.")

    try:
        loop.improve(start, judge, partial(proposals.proposals, model), rounds, min_gain, past, log)
        run.update(complete=True)
    except OverBudget:
        pass
    file = run.folder / "policy.yaml"
    if text := loop.accepted(past):
        write_atomically(file, text.encode())
    return {
        "rounds": loop.plain(past),
        "policy": str(file) if text else None,
        "text": text,
        "log": str(run.folder / "plan.json"),
        "complete": bool(run.plan.get("complete")),
    }


def _past_reads(context: Context, days: int) -> list[past_reads.Read]:
    files = discovery.scan([root for root in context.roots if root.agent == "claude"]).files
    since = (clock.now() - days * clock.DAY) * 10**6 if days else 0
    found: dict[str, past_reads.Read] = {}  # A fork repeats its parent's.
    for path in sorted(files, key=lambda path: (-files[path].mtime_ns, path)):
        if files[path].mtime_ns >= since and path.endswith(b".jsonl") and len(found) < REPLAYED:
            found |= {read.id: read for read in past_reads.reads_in(path)}
    return list(found.values())
