"""Loads a session and replays each of its threads."""

from dataclasses import dataclass

from agentctx.audit import call_analysis, ledger
from agentctx.audit.selection import EVERYTHING, Selection
from agentctx.core.prices import PriceTable
from agentctx.core.settings import Audit
from agentctx.store import timelines
from agentctx.store.database import Store
from agentctx.store.queries import Session


@dataclass(frozen=True)
class Rules:
    """All that a session's statistics depend on, besides its events."""

    prices: PriceTable
    thresholds: Audit


@dataclass(frozen=True)
class Thread:
    timeline: timelines.Timeline
    analysis: call_analysis.CallAnalysis
    costs: ledger.ThreadCosts


@dataclass(frozen=True)
class Replayed:
    session: Session
    selection: Selection
    edits: call_analysis.Edits
    threads: list[Thread]


def replay(
    db: Store, session: Session, prices: PriceTable, selection: Selection = EVERYTHING
) -> Replayed:
    loaded = [timeline for timeline in timelines.load(db, session.id) if timeline.events]
    edits = call_analysis.edits_of(loaded)
    threads = []
    for timeline in loaded:
        judged = call_analysis.judge(timeline, edits)
        costs = ledger.replay(timeline, judged, session.project, prices, selection)
        threads.append(Thread(timeline, judged, costs))
    return Replayed(session, selection, edits, threads)
