"""What the router is given."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from agentctx.core.errors import UsageError

Role = Literal["system", "developer", "user", "assistant", "tool"]
Count = Annotated[int, Meta(ge=0)]

_OUTPUT = frozenset(
    "tool_call tool_result tool_output function_call_output".split()
    + "log logs file_read search_result".split()
)


class ContextBlock(Struct, frozen=True):
    """A piece of a session. Of `metadata`, only `reads` (a path), `lines` and `phase` count."""

    id: str
    role: Role
    kind: str
    content: str
    age_turns: Count = 0
    reuse_count: Count = 0
    authoritative: bool = False
    metadata: dict[str, Any] = {}

    @property
    def is_output(self) -> bool:
        """Return whether this is a tool's result, which some APIs carry in the user's role."""
        return self.role == "tool" or (self.role == "user" and self.kind in _OUTPUT)


class RouterConfig(Struct, frozen=True):
    recent_turns: int = 2
    minimum_compress_chars: int = 1800
    image_min_chars: int = 6000
    cache_reuse_threshold: int = 3
    vision_allowed: bool = True
    summary_ratio: float = 0.22  # The most of a block that its extract quotes, rules aside.
    crumb_ratio: float = 0.30
    provider: Literal["anthropic", "openai"] = "anthropic"  # Whose formula counts an image.
    image_detail: str = "high"


def checked(fields: dict[str, Any], number: int) -> ContextBlock:
    """Return the fields as a block, or raise.

    Unknown keys are ignored, except for misspellings, which could cost a block its protection.
    """
    known = ContextBlock.__struct_fields__
    for name in fields.keys() - known:
        if close := get_close_matches(name.lower(), known, 1, 0.85):
            raise UsageError(f"blocks[{number}] has the key {name!r}. Spell it {close[0]!r}.")
    try:
        block = msgspec.convert(fields, ContextBlock)
    except ValueError as error:
        raise UsageError(
            f"blocks[{number}] is not valid: {error}. docs/guides/router.md lists the fields."
        ) from None
    return msgspec.structs.replace(block, kind=block.kind.lower())
