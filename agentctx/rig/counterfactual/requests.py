"""The two requests, and the form in which they are kept."""

import hashlib
from collections.abc import Iterable

from msgspec.structs import replace

from agentctx.api.counterfactual import Controls
from agentctx.models.protocol import Image, Message, Prompt


def prompt(context: Iterable[Message], task: str, controls: Controls, cache_key: str) -> Prompt:
    messages = (
        replace(
            message,
            cache=message.cache and controls["cache"],
            images=tuple(
                replace(image, detail=controls["image_detail"]) for image in message.images
            ),
        )
        for message in (*context, Message("user", task))
    )
    return Prompt(tuple(messages), controls["max_tokens"], cache_key)


def record(sent: Prompt, model: str) -> dict[str, object]:
    """Return the request in one form for all providers, with images and the key as hashes."""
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


def _image(image: Image) -> dict[str, object]:
    return {
        "media_type": image.media_type,
        "detail": image.detail,
        "bytes": len(image.data),
        "sha256": sha256(image.data),
    }
