"""Hands a call to its back end, in this process or in one that exits and takes the SDK with it."""

from functools import partial
from importlib import import_module

import msgspec

from agentctx.core import worker
from agentctx.models.call import Call, Unanswered
from agentctx.models.protocol import ModelError, Reply
from agentctx.models.table import BACKENDS

STARTUP_SECONDS = 60  # For importing an SDK. The worker keeps the call's own time limit.


def answer(call: Call) -> Reply:
    """Return the back end's reply. Raise its failure with every secret taken out."""
    backend = import_module(f"agentctx.models.backends.{BACKENDS[call.backend].module}")
    try:
        return msgspec.convert(msgspec.to_builtins(backend.complete(call)), Reply)
    except ModelError as error:
        failure = type(error)(call.scrubbed(str(error)))
    except Exception as error:  # Whatever a server sends or an SDK raises, it may hold the key.
        failure = Unanswered(call.scrubbed(f"No usable answer ({type(error).__name__}: {error})."))
    raise failure  # Out here, it does not keep the original as its context.


def ask(call: Call) -> Reply:
    """Return `answer(call)` from a process of its own."""
    try:
        return worker.call(
            "the model", partial(answer, call), call.seconds + STARTUP_SECONDS, call.env
        )
    except worker.Failed as error:
        raise Unanswered(call.scrubbed(str(error))) from None
