"""One request, as a back end receives it, and what all back ends have in common."""

import base64
import re
from typing import Any

from msgspec import Struct

from agentctx.core import extras
from agentctx.core.formats import shorten
from agentctx.core.totals import Totals
from agentctx.models.protocol import Image, Message, ModelError, Prompt

MOST_MARKS = 4  # Anthropic and OpenAI both take no more.
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|HEADERS")


class Call(Struct, frozen=True):
    backend: str
    model: str
    prompt: Prompt
    seconds: float
    url: str  # Empty where the SDK or the CLI knows the address.
    key: str
    headers: dict[str, str]
    env: dict[str, str]
    offline: bool

    def __repr__(self) -> str:
        return f"Call({self.backend}/{self.model})"

    def variable(self, *names: str) -> str:
        return first(self.env, names)

    def scrubbed(self, text: str) -> str:
        """Return the text without any key. Servers echo the keys that they refuse."""
        given = [self.key, *self.headers.values()]
        given += [word for value in given for word in value.split()[1:]]  # After "Bearer".
        named = [value.strip() for name, value in self.env.items() if _SECRET_NAME.search(name)]
        secrets = {each for each in given if each} | {each for each in named if len(each) >= 8}
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "[hidden]")
        return shorten(" ".join(text.split()), 600)


class Unanswered(ModelError):
    """The request may have been served, and so billed, but no usable answer came."""


def late(seconds: float) -> Unanswered:
    return Unanswered(f"No answer within {seconds:g} s. Raise timeout_seconds under [models].")


def first(env: dict[str, str], names: tuple[str, ...]) -> str:
    return next(filter(None, (env.get(name, "").strip() for name in names)), "")


def sdk(module: str, extra: str) -> Any:
    return extras.need(module, extra, ModelError)


def encoded(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{encoded(image)}"


def marked(messages: tuple[Message, ...]) -> list[int]:
    """Return the indexes of the messages that get cache marks. The last cover the most."""
    return [n for n, message in enumerate(messages) if message.cache][-MOST_MARKS:]


def split(context: int, read: int | None, written: int | None, output: int) -> Totals:
    """Return the usage from an API whose count of input includes the cached part."""
    read, written = int(read or 0), int(written or 0)
    return Totals(1, max(0, int(context) - read - written), read, written, 0, int(output))


def flattened(prompt: Prompt) -> tuple[str, str]:
    """Return the instructions and one message, for a CLI that takes no conversation."""
    messages, instructions = list(prompt.messages), []
    while len(messages) > 1 and messages[0].role in ("system", "developer"):
        instructions.append(messages.pop(0).text)
    turns = [f"<{each.role}>\n{each.text}\n</{each.role}>" for each in messages]
    text = "\n\n".join([*turns, "Write the assistant's next message, without the tags."])
    return (
        "\n\n".join(instructions) or "Answer the request.",
        text if len(messages) > 1 else messages[0].text,
    )
