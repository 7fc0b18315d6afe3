"""The two requests, and the form in which they are kept."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentctx.models.protocol import Image, Message, Prompt


class Controls(NamedTuple):
    max_tokens: int = 2048
    cache: bool = True
    cache_key: str = ""
    image_detail: str = "high"


def prompt(context: Iterable[Message], task: str, controls: Controls) -> Prompt:
    messages = (
        replace(
            message,
            cache=message.cache and controls.cache,
            images=tuple(replace(image, detail=controls.image_detail) for image in message.images),
        )
        for message in (*context, Message("user", task))
    )
    key = controls.cache_key if controls.cache else ""
    return Prompt(tuple(messages), controls.max_tokens, key)


def record(sent: Prompt, model: str) -> dict[str, Any]:
    """The same for every provider. Images and the cache key are there as hashes."""
    return {
        "model": model,
        "max_tokens": sent.max_tokens,
        "prompt_cache_key_sha256": sha256(sent.cache_key) if sent.cache_key else None,
        "messages": [
            {
                "role": message.role,
                "phase": message.phase or None,
                "cache": message.cache,
                "text": message.text,
                "images": list(map(_image, message.images)),
            }
            for message in sent.messages
        ],
    }


def sha256(data: str | bytes) -> str:
    encoded = data.encode(errors="replace") if isinstance(data, str) else data
    return hashlib.sha256(encoded).hexdigest()


def _image(image: Image) -> dict[str, Any]:
    return {
        "media_type": image.media_type,
        "detail": image.detail,
        "bytes": len(image.data),
        "sha256": sha256(image.data),
    }
