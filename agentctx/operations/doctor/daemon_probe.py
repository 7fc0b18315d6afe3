"""Reports what the daemon can see. A service may be denied what a shell is not."""

import os
from typing import Any

from agentctx.contextlayer import enrolment
from agentctx.core import settings, settings_loading
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.ingest import discovery
from agentctx.service import notify


def what_it_sees(own: Caller, folders: Folders, unwatched: dict[str, int]) -> dict[str, Any]:
    try:
        chosen = settings_loading.load(folders.settings, own)
    except AgentctxError:
        chosen = settings.Settings()
    roots = [root.path for root in discovery.transcript_roots(own, chosen)]
    return {
        "caller": own,
        "roots": roots,
        "denied": {path: why for path in [*roots, *_enrolled(folders)] if (why := _denial(path))},
        "unwatched": unwatched,
        "silence": notify.why_silent() if chosen.notify.desktop else "",
    }


def _enrolled(folders: Folders) -> list[str]:
    """Return each enrolled root, even one that cannot be read, which `repositories` omits."""
    return [str(record.root) for record in enrolment.records(folders)]


def _denial(path: str) -> str:
    """Return why the path may not be read, if so. It is opened, as macOS refuses only then."""
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        if os.path.isdir(path):
            os.listdir(path)
    except PermissionError as error:
        return error.strerror or "denied"
    except OSError:
        pass  # Not there, which is no denial.
    return ""
