"""A transcript's record for a sample: the same shape and sizes, and only what the rules keep."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from agentctx.core.model_names import bare
from agentctx.ingest import parsers
from agentctx.ingest.sampling import commands, vocabulary
from agentctx.ingest.sampling.stand_ins import StandIns, Words
from agentctx.ingest.sources.fields import Record
from agentctx.ingest.sources.sampled import Kept

# Fields are told by their last word. These hold a tool's own data, where any field may be a user's,
_DATA = {"input", "args", "arguments", "params", "result", "response", "schema", "parameters"}
# these may be JSON within a string,
_NESTED = _DATA | {"output", "content"}
# and these are what somebody wrote, however short.
_TEXT = _NESTED | set("text thinking message prompt summary title string description".split())
_PLACES = set("path paths file files cwd dir directory directories folder root workdir".split())
_KINDS = set(
    "type subtype role kind status state source mode tier speed geo reason trigger effort scope"
    " origin entrypoint phase api finish outcome provenance initiator mime operation".split()
)
_TOOL_FIELDS = {"name", "tool", "toolName", "tool_name", "function_name", "event.name"}
_SCRIPT_TOOLS = {"exec", "wait", "execute", "codemode"}
_NUMBERS_IN_DATA = {"offset", "limit", "line", "lines", "indexed", "inclusive", "range", "exit"}
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]{5,18}(?:Z|[-+][\d:]{2,5})?")
_VERSION = re.compile(r"\d{1,3}\.\d{1,3}\.\d{1,4}(?:-(?:alpha|beta|preview|nightly)[.\d]{0,12})?")
_FAMILY = re.compile(r"\w{1,40}(?:\.\w{1,40}){1,3}")
_TIME_IN_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-")
_ID = re.compile(r"\S{1,300}")
_DEEPEST = 100


class Disguise:
    """Replaces one agent's records. With the same `words`, a name is the same in every file."""

    def __init__(self, agent: str, words: Words) -> None:
        self.kept = parsers.kept(agent) or Kept()
        self.stand_ins = StandIns(self.kept, words)
        self._tools = parsers.tools(agent)
        parsers.parse(agent)  # Importing the parser defines its structs.
        self._fields = {*_fields_of(Record), *self._tools.argument_names()}
        self._keys: dict[str, tuple[str, list[str]]] = {}

    def key(self, key: str) -> str:
        return self._key(key)[0]

    def value(self, value: Any, trail: tuple[str, ...] = ("",), is_data: bool = False) -> Any:
        """Return what stands in for a JSON value. `trail` has the fields that lead to it."""
        if len(trail) > _DEEPEST:
            return None
        if isinstance(value, dict):
            is_data = is_data or self._last_word(trail[-1]) in _DATA
            return {self.key(k): self.value(v, (*trail, k), is_data) for k, v in value.items()}
        if isinstance(value, list):
            if trail[-1] in ("command", "cmd") and all(isinstance(each, str) for each in value):
                return commands.arguments(value, self.stand_ins)
            return [self.value(each, (*trail, trail[-1]), is_data) for each in value]
        if isinstance(value, str):
            return self._string(value, trail, is_data) if value.strip(" \n") else value
        if value is None or isinstance(value, bool) or self._is_count(trail, is_data):
            return value
        digits = str(abs(value)) if isinstance(value, int) else ""
        return int(f"1{self.stand_ins.word(digits)[1:]}") if digits else 0.0

    def _key(self, key: str) -> tuple[str, list[str]]:
        """Return what stands in for a field's name, and the words by which its value is judged."""
        if key not in self._keys:
            is_plain = "." not in key.removeprefix("event.")  # Or it may be a file's name.
            is_field = key in self._fields or (is_plain and vocabulary.is_of_format(key))
            if is_field or vocabulary.is_of_model(key):
                new = key
            elif _ID.fullmatch(key) or key.startswith("/"):
                new = self.stand_ins.id(key)
            else:
                new = self.stand_ins.word(key)
            self._keys[key] = new, vocabulary.words_of(key[:80]) or [""]
        return self._keys[key]

    def _last_word(self, key: str) -> str:
        return self._key(key)[1][-1]

    def _is_count(self, trail: tuple[str, ...], is_data: bool) -> bool:
        new, words = self._key(trail[-1])
        if is_data:
            return new == trail[-1] and not _NUMBERS_IN_DATA.isdisjoint(words)
        is_of_usage = {"tokens", "usage"} & {
            word for key in trail[-2:] for word in self._key(key)[1]
        }
        return words[-1] not in ("id", "number") and bool(new == trail[-1] or is_of_usage)

    def _string(self, text: str, trail: tuple[str, ...], is_data: bool) -> str:
        key, stand_ins = trail[-1], self.stand_ins
        last = self._last_word(key)
        if last in _NESTED and text[0] in "{[":
            with suppress(ValueError, RecursionError):
                return self._nested(text, trail)
        if last in ("command", "commands", "cmd"):
            return commands.command(text, stand_ins)
        if is_data and last in _NUMBERS_IN_DATA and text.isdigit() and len(text) < 8:
            return text
        if self._is_of_format(text, trail, is_data):
            return text
        if key == "type" and not is_data and _FAMILY.fullmatch(text):  # As in "turn.started".
            parts = text.split(".")
            return ".".join(p if vocabulary.is_of_format(p) else stand_ins.path(p) for p in parts)
        if key in self.kept.timed_ids.split() and (time := _TIME_IN_ID.match(text)):
            return time[0][:-4] + "000-" + stand_ins.path(text[time.end() :])
        if last == "model" and not is_data and vocabulary.is_of_model(model := bare(text)):
            return f"{stand_ins.word(text[: -len(model) - 1])}/{model}"  # Behind a gateway's name.
        if text.startswith("file://") and "\n" not in text and last not in _TEXT:
            return "file://" + stand_ins.path(unquote(text[7:]))
        if last in _TEXT or "\n" in text or len(text) > 4096:
            return stand_ins.text(text)
        if last in _PLACES or text.startswith(("/", "~/")):
            return stand_ins.path(text)
        return stand_ins.id(text) if _ID.fullmatch(text) else stand_ins.text(text)

    def _is_of_format(self, text: str, trail: tuple[str, ...], is_data: bool) -> bool:
        """Return whether a string is a type of record, a tool, a model, a version or a time."""
        key, words = trail[-1], self._key(trail[-1])[1]
        if len(text) > 80 or (is_data and key not in ("type", "status")):
            return False
        if key in _TOOL_FIELDS:
            is_compound = len(vocabulary.words_of(text)) > 1 and not text.startswith("mcp__")
            is_plain = "." not in text or key == "event.name"
            is_known = self._tools.kind_of(text) != "other" or text in _SCRIPT_TOOLS
            if is_known or (is_compound and is_plain and vocabulary.is_of_format(text)):
                return True
        if words[-1] in _KINDS and not {"agent", "subagent"} & set(words):  # Users name those.
            return vocabulary.is_of_format(text) or (key == "mime" and text == "image/png")
        if any("model" in self._key(each)[1] for each in trail[-2:]):
            return vocabulary.is_of_model(text)
        pattern = _VERSION if words[-1] == "version" else _TIME
        return words[-1] not in _TEXT and bool(pattern.fullmatch(text))

    def _nested(self, text: str, trail: tuple[str, ...]) -> str:
        """Return JSON of the same length. Parsers look at both ends, so spaces go in between."""
        value = self.value(json.loads(text, strict=False), trail, is_data=True)
        start, colon, rest = json.dumps(value, separators=(",", ":")).partition('":')
        return (start + colon).ljust(len(text) - len(rest)) + rest


def _fields_of(kind: type[Record]) -> Iterator[str]:
    """Yield the name of every field that a parser reads."""
    for each in kind.__subclasses__():
        yield from each.__struct_encode_fields__
        yield from _fields_of(each)
