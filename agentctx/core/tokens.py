"""Counts tokens in text. These are never billed tokens: each vendor has its own tokenizer."""

import hashlib
import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from agentctx.core.caller import Caller
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private

ENCODING = "o200k_base"
VOCABULARY = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken's name for its file,
SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"  # and its contents.
DOWNLOAD = 20  # Seconds.
REMEMBERED = 500
SLICE = 1 << 16  # tiktoken panics on a million spaces in one piece.

# The pieces that o200k_base cuts text into, of which most are one token.
_PIECE = (
    r"[^\r\nA-Za-z0-9]?(?:[A-Z]{0,3}[a-z]{1,10}|[A-Z]{1,5})|[0-9]{1,3}"
    r"| ?([-=*#_~.])\1{3,31}| ?[!-/:-@\[-`{-~]{1,3}[\r\n]{0,4}|\s{0,64}[\r\n]|\s{2,64}(?=\s)|\s"
)
# Tokens for each match, fitted by least squares on the files of seven open-source packages.
_WEIGHTS = {
    _PIECE: 1.0,
    r"[^\sA-Za-z0-9._][A-Za-z]": 0.23,
    r"(?<![ a-zA-Z])[a-zA-Z][a-z]{7}": 0.45,
    r"[b-df-hj-np-tv-xz]{4}": 2.4,  # Abbreviations and random strings.
    r"[^\x00-\x7f]": 0.28,
    r"[^\x00-\u07ff]": 0.3,
}


class Count(NamedTuple):
    tokens: int
    basis: Literal["tiktoken", "estimate"]


def estimate(text: str) -> int:
    """Estimate the tokens without a vocabulary. docs/reference/measurements.md has the error."""
    return round(sum(len(re.findall(each, text)) * weight for each, weight in _WEIGHTS.items()))


class Tokenizer:
    """tiktoken, in a process that exits: its vocabulary takes a second to load, and 75 MB."""

    def __init__(self, caller: Caller, folders: Folders) -> None:
        self._offline = caller.is_offline()
        self._own = folders.cache / "tiktoken"
        self._theirs = caller.env.get("TIKTOKEN_CACHE_DIR", "")

    def folder(self) -> Path | None:
        """Return the folder that has the vocabulary, if any does."""
        places = [self._own, Path(self._theirs)] if self._theirs else [self._own]
        return next((place for place in places if (place / VOCABULARY).is_file()), None)

    def fetch(self) -> bool:
        """Download the vocabulary if that is allowed, and return whether it is there now."""
        if not self._offline and not _is_intact(self.folder()):
            make_private(self._own)
            _ask(self._own, [], DOWNLOAD)
        return _is_intact(self.folder())

    def count(self, texts: list[str]) -> list[Count]:
        keys = [hashlib.sha1(text.encode(errors="replace")).hexdigest() for text in texts]
        known = self._exact(dict(zip(keys, texts, strict=True))) if texts and self.folder() else {}
        return [
            Count(known[key], "tiktoken") if key in known else Count(estimate(text), "estimate")
            for key, text in zip(keys, texts, strict=True)
        ]

    def _exact(self, texts: dict[str, str]) -> dict[str, int]:
        memo, folder = self._own / "counts.json", self.folder()
        known: dict[str, int] = {}
        with suppress(OSError, ValueError, TypeError):
            known = dict(json.loads(memo.read_bytes()))
        new = [key for key in texts if key not in known]
        # Given a damaged file, tiktoken would delete it and download another.
        if new and folder and _is_intact(folder):
            known |= zip(new, _ask(folder, [texts[key] for key in new], 120), strict=False)
            with suppress(OSError):
                latest = dict(list(known.items())[-REMEMBERED:])
                write_atomically(memo, json.dumps(latest).encode(), 0o600)
        return known


def _is_intact(folder: Path | None) -> bool:
    with suppress(OSError):
        data = (folder / VOCABULARY).read_bytes() if folder else b""
        return hashlib.sha256(data).hexdigest() == SHA256
    return False


def _ask(folder: Path, texts: list[str], seconds: int) -> list[int]:
    """Return the exact counts, or none if the worker fails. Loading downloads the vocabulary."""
    from agentctx.core import worker

    with suppress(worker.Failed):
        env = os.environ | {"TIKTOKEN_CACHE_DIR": str(folder)}
        return worker.call("tiktoken", partial(_count_exactly, texts), seconds, env)
    return []


def _count_exactly(texts: list[str]) -> list[int]:
    import tiktoken

    encode = tiktoken.get_encoding(ENCODING).encode_ordinary
    return [
        sum(len(encode(text[start : start + SLICE])) for start in range(0, len(text), SLICE))
        for text in texts
    ]
