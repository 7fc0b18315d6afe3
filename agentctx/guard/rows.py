"""An agent's `GuardHooks`, from a copy: the list of agents takes a tenth of a hook's time."""

import marshal
import os
from contextlib import suppress
from types import SimpleNamespace

from agentctx.core import stamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentctx.core.agent_traits import GuardHooks

_ORIGINAL = os.path.join(os.path.dirname(stamps.__file__), "agents.py")


def hooks_of(agent: str, copy: str) -> "GuardHooks | None":
    """Return the fields of the agent's hooks, and keep them in the file `copy` for next time."""
    edition = _ORIGINAL, stamps.of(_ORIGINAL)
    with suppress(OSError, EOFError, ValueError, TypeError), open(copy, "rb") as file:
        kept, fields = marshal.loads(file.read())
        if kept == edition:
            return SimpleNamespace(**fields)  # type: ignore[return-value]
    from agentctx.core.agents import AGENTS

    if hooks := AGENTS[agent].guard:
        with suppress(OSError, ValueError), open(copy, "wb") as file:
            marshal.dump((edition, hooks._asdict()), file)
    return hooks
