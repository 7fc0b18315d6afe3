"""What every model is asked, and what it answers."""

from typing import Literal, Protocol

from msgspec import Struct

from agentctx.core.errors import AgentctxError
from agentctx.core.totals import Totals

Role = Literal["system", "developer", "user", "assistant"]


class Image(Struct, frozen=True):
    media_type: str
    data: bytes
    detail: str = "auto"  # How closely to look at it, where the API has such a thing.


class Message(Struct, frozen=True):
    role: Role
    text: str
    images: tuple[Image, ...] = ()
    cache: bool = False  # The prompt up to and including this message is worth caching.
    phase: str = ""  # Of an assistant's message, where the API has such a thing.


class Prompt(Struct, frozen=True):
    messages: tuple[Message, ...]
    max_tokens: int = 1024
    cache_key: str = ""


class Reply(Struct, frozen=True):
    text: str
    usage: Totals | None  # Of one request, priced where that is possible. None if not reported.
    model: str  # As the back end names it.
    seconds: float = 0
    simulated: bool = False
    cut: bool = False  # It was stopped before its end, as at the limit on output. It is billed.


class ModelError(AgentctxError):
    """The model could not be reached, or refused. The message never has a key in it."""


class OverBudget(ModelError):
    """The call was not made, as it could have cost more than is left."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, prompt: Prompt) -> Reply: ...
