"""The result of `setup`. Like `connect`, it has no operation."""

from typing import NotRequired, TypedDict

from agentctx.api.audit import FirstAudit
from agentctx.api.connect import Connections


class DaemonChange(TypedDict):
    needed: bool
    changed: bool
    manager: str | None  # None where the daemon runs detached.
    files: list[str]  # The service's.
    error: NotRequired[str]


class SetUp(Connections):
    daemon: DaemonChange
    left_alone: list[str]  # The parts of which the user has their own.
    audit: NotRequired[FirstAudit]  # Not after an undo or a dry run.
