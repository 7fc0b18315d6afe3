"""Running a back end that is a program."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.core import processes
from agentctx.models.call import late
from agentctx.models.protocol import ModelError


def run(
    command: list[str], given: bytes, env: dict[str, str], folder: Path, seconds: float
) -> processes.Ended:
    try:
        ended = processes.run(command, folder, env, seconds, given)
    except processes.NotFound as error:
        raise ModelError(str(error)) from None
    if ended.code is None:
        raise late(seconds)
    return ended


def events(output: str) -> list[dict[str, Any]]:
    """Return the lines that are JSON objects. Wrappers and updaters print others."""
    found = []
    for line in output.split("\n"):
        with suppress(ValueError):
            found.append(json.loads(line))
    return [each for each in found if isinstance(each, dict)]
