"""Looking for a cheaper reading policy, by trials or by replaying past reads."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from agentctx.api import improve as api
from agentctx.api.rig import Outlook
from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.ingest import discovery
from agentctx.models.access import open_model
from agentctx.models.protocol import Model, OverBudget
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features
from agentctx.operations.reading import policy_choice
from agentctx.operations.rig.preparation import Preparation, load, staged
from agentctx.reading.policy import SHIPPED, Policy, parse
from agentctx.rig import corpus as corpora
from agentctx.rig import trials
from agentctx.rig.improve import loop, past_reads, proposals
from agentctx.rig.improve.by_replay import FEWEST, ByReplay
from agentctx.rig.improve.by_trials import ByTrials

REPLAYED = 1000  # Reads, from the latest transcripts.
_NO_AGENT = trials.Plan(
    corpus="", runner="replay", model="", corpus_id="", agent_id="", unavailable={}
)


@handles(api.IMPROVE)
def improve(context: Context, asked: api.ImproveParams) -> api.Improved:
    start, corpus = _start(context, asked), load(context, asked.run.corpus)
    held_out = [task for task in corpus.tasks if task.id in corpus.held_out]
    training = [task for task in corpus.tasks if task.id not in corpus.held_out]
    with _prepared(context, asked, corpus, start) as (ready, model), ready.refereed() as referee:
        judge = ByTrials(referee, training, held_out, asked.run.repeats)
        return {
            **_search(referee.run, start, judge, model, asked),
            "basis": "trials",
            "training": len(training),
            "held_out": len(held_out),
            "spent_usd": referee.spent,
        }


@handles(api.IMPROVE_PLAN)
def improve_plan(context: Context, asked: api.ImproveParams) -> Outlook:
    start, corpus = _start(context, asked), load(context, asked.run.corpus)
    with _prepared(context, asked, corpus, start) as (ready, _):
        return ready.outlook


@handles(api.IMPROVE_BY_REPLAY)
def improve_by_replay(context: Context, asked: api.ImproveParams) -> api.Replayed:
    start, reads = _start(context, asked), _past_reads(context, asked.days)
    # By file, so that no read in training tells of one that is held out.
    held = corpora.held_out(sorted({read.path for read in reads}))
    training, held_out = ([r for r in reads if (r.path in held) == side] for side in (False, True))
    edited = [sum(bool(read.edited) for read in side) for side in (training, held_out)]
    search, covers = api.Search(rounds=[], policy=None, complete=True), api.Covers()
    if enough := min(edited) >= FEWEST:
        judge = ByReplay(training, held_out)
        run = trials.begun(context.folders, "replay", _NO_AGENT)
        search = _search(run, start, judge, None, asked)
        best = parse(search["text"], "the policy") if search["policy"] else start
        covers["whole"] = judge.cover(parse(SHIPPED["full"].read_text(), "full"), False, True)
        covers |= {"start": judge.cover(start, False, True), "best": judge.cover(best, False, True)}
    return {
        **search,
        **covers,
        "basis": "proxy",
        "training": len(training),
        "held_out": len(held_out),
        "days": asked.days,
        "edited": sum(edited),
        "enough": enough,
    }


def _start(context: Context, asked: api.ImproveParams) -> Policy:
    return policy_choice.chosen(checkouts.workspace(context), asked.policy).policy


@contextmanager
def _prepared(
    context: Context, asked: api.ImproveParams, corpus: corpora.Corpus, start: Policy
) -> Iterator[tuple[Preparation, Model | None]]:
    """Yield the run, and the model that proposes policies if there is one."""
    if not corpus.held_out:
        raise AgentctxError(f"{corpus.name} has too few tasks to hold any out. Add some.")
    model = open_model(asked.proposer, model_features.setup(context)) if asked.proposer else None
    with staged(context, corpus.folder, corpus.hidden) as stage:
        ready = Preparation(context, asked.run, corpus, stage, corpus.tasks)
        most = len(corpus.tasks) * asked.run.repeats * (asked.rounds + 1)
        ready.plan({}, [start, asked.run.repeats, asked.min_gain], most)
        yield ready, model


def _search(
    run: trials.Run, start: Policy, judge: loop.Judge, model: Model | None, asked: api.ImproveParams
) -> api.Search:
    past, propose = list(run.plan.get("rounds", [])), partial(proposals.proposals, model)

    def log(outcome: api.Round) -> None:
        run.update(rounds=past)
        verdict = "accepted" if outcome["accepted"] else "rejected"
        asked.run.say(f"Round {len(past)}, {outcome['change']}: {verdict}.")

    with suppress(OverBudget):
        loop.improve(start, judge, propose, asked.rounds, asked.min_gain, past, log)
        run.update(complete=True)
    file = run.folder / "policy.yaml"
    if text := loop.accepted(past):
        write_atomically(file, text.encode())
    return {
        "rounds": past,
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
