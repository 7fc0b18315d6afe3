"""The panes, a file for each."""

from typing import Any

from agentctx.tui.pane import Pane
from agentctx.tui.panes.alerts import Alerts
from agentctx.tui.panes.audit import Audit
from agentctx.tui.panes.digests import Digests
from agentctx.tui.panes.fixes import Fixes
from agentctx.tui.panes.health import Health
from agentctx.tui.panes.ledger import Ledger
from agentctx.tui.panes.limits import Limits
from agentctx.tui.panes.notes import Notes
from agentctx.tui.panes.session import Session
from agentctx.tui.panes.sessions import Sessions
from agentctx.tui.panes.tasks import Tasks
from agentctx.tui.panes.units import Units
from agentctx.tui.panes.waste import Waste

TABS: list[type[Pane[Any]]] = [
    Audit,
    Sessions,
    Ledger,
    Fixes,
    Health,
    Notes,
    Tasks,
    Digests,
    Alerts,
]
BELOW_TABS: list[type[Pane[Any]]] = [Limits, Session, Units, Waste]
