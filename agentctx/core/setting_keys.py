"""The settings as dotted keys. They are found by walking the structs, so none can be missed."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import fields

from agentctx.core import agents
from agentctx.core.errors import UsageError
from agentctx.core.settings import Settings

Key = tuple[str, ...]
ANY = "NAME"  # Stands for a name of the user's choice, such as a model's.
REQUIRED = msgspec.NODEFAULT
_WORDS = {bool: "true or false", int: "integer", float: "number", str: "text"}

# The variables that no key stands for. The first work with our prefix and with cram-ai's.
PREFIXED = {
    "PROVIDER": "Prices every model as this provider's",
    "PRICE_INPUT_PER_MTOK": "One input price for all models. Cache prices keep their proportion",
    "PRICE_OUTPUT_PER_MTOK": "One output price. With both, unpriced models are priced too",
    "CACHE_WRITE_MULT": "The price of cache writes, as a multiple of input",
    "CACHE_READ_MULT": "The price of cache reads, as a multiple of input",
    "AUDIT_DB": "The store's path, or :memory: to keep nothing. Do not share one with cram-ai",
    "CONTEXT_PROVIDER": "claude or codex: the CLI that the model `auto` tries first",
}
VARIABLES = {
    "AGENTCTX_OFFLINE": "1 forbids any download, and any model that is not on this machine",
    "AGENTCTX_WATCH": "0 makes the daemon poll instead of using file events",
    "AGENTCTX_GATEWAY_KEY": "The key for the gateway",
    "XDG_CONFIG_HOME": "Moves the settings",
    "XDG_DATA_HOME": "Moves the store",
    "XDG_STATE_HOME": "Moves the log",
    "XDG_CACHE_HOME": "Moves the index",
    "TIKTOKEN_CACHE_DIR": "Another folder in which to look for the tokenizer's vocabulary",
    **{name: variable.meaning for name, variable in agents.VARIABLES.items()},
}


class Setting(NamedTuple):
    key: Key
    kind: Any
    default: Any

    @property
    def meaning(self) -> str:
        return str(get_args(self.kind)[-1].description)

    def matches(self, key: Key) -> bool:
        return len(key) == len(self.key) and self.is_under(key)

    def is_under(self, key: Key) -> bool:
        pairs = zip(self.key, key, strict=False)
        return len(key) <= len(self.key) and all(ours in (ANY, given) for ours, given in pairs)


@cache
def every() -> list[Setting]:
    return list(_walk((), Settings, REQUIRED))


def _walk(key: Key, kind: Any, default: Any) -> Iterator[Setting]:
    if _is_struct(kind):
        for field in fields(kind):
            made = field.default if field.default_factory is REQUIRED else field.default_factory()
            yield from _walk((*key, field.name), field.type, made)
    elif get_origin(kind) is dict:
        names, inner = get_args(kind)
        for name in get_args(names) or [ANY]:
            yield from _walk(
                (*key, name), inner, [] if get_origin(forms(inner)[0]) is list else None
            )
    else:
        yield Setting(key, kind, default)


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


def find(key: Key) -> Setting | None:
    return next((each for each in every() if each.matches(key)), None)


def spelt(key: Key) -> str:
    bare = re.compile(r"[A-Za-z0-9_-]+").fullmatch
    return ".".join(name if bare(name) else json.dumps(name, ensure_ascii=False) for name in key)


def parse(text: str) -> Key:
    """Return the key of a setting or a table. The shell may have unquoted a name with dots."""
    given = split(text)
    for key in (given, ("context", *given)):  # A repository's file has no `context.`
        for setting in every():
            joined = key
            if ANY in setting.key and len(key) > (at := setting.key.index(ANY)):
                rest = setting.key[at + 1 :]
                end = len(key) - len(rest) if key[len(key) - len(rest) :] == rest else len(key)
                joined = (*key[:at], ".".join(key[at:end]), *key[end:])
            if setting.matches(joined) and all(joined):
                return joined
        for setting in every():
            if setting.is_under(key) and all(key):
                return key
            if ANY in setting.key[:-1] and setting.is_under(key[: setting.key.index(ANY) + 1]):
                return (*key[: (at := setting.key.index(ANY))], ".".join(key[at:]))
    raise UsageError(f"There is no setting called {text}. {nearest(given)}")


def split(text: str) -> Key:
    parts = re.findall(r""""(?:[^"\\]|\\.)*"|'[^']*'|[^.]+""", text.strip()) or [""]
    return tuple(map(_unquoted, parts))


def _unquoted(part: str) -> str:
    with suppress(ValueError):
        if part[:1] in ("'", '"'):
            return str(tomllib.loads(f"name = {part}")["name"])
    return part


def nearest(key: Key) -> str:
    """Return a sentence that says what to try instead."""
    names = []
    for setting in every():
        if ANY not in setting.key:
            names.append(spelt(setting.key))
        elif setting.is_under(key[: (at := setting.key.index(ANY)) + 1]):
            # The last word may be a misspelt field, or else the end of a name such as gpt-5.1.
            own = re.sub(r"\.[a-z_]+(1h)?$", "", ".".join(key[at:])) or ANY
            names.append(spelt((*key[:at], own, *setting.key[at + 1 :])))
    close = [name for name in names if name.endswith(f".{spelt(key)}")]
    close = close or get_close_matches(spelt(key), names, 1)
    return f"Did you mean {close[0]}?" if close else "`agentctx config` lists the settings."


def forms(kind: Any) -> list[Any]:
    """Return the types that a value may have, without their limits."""
    if get_origin(kind) is Annotated:
        return forms(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [form for each in get_args(kind) if each is not type(None) for form in forms(each)]
    return [kind]


def described(kind: Any) -> str:
    def word(form: Any) -> str:
        if get_origin(form) is Literal:
            return ", ".join(get_args(form))
        return _WORDS.get(form) or f"list of {described(get_args(form)[0])}"

    return " or ".join(map(word, forms(kind)))


def problems(given: Any, kind: Any = Settings, key: Key = ()) -> dict[Key, str]:
    """Return all that is wrong with a document. msgspec would stop at the first fault."""
    found: dict[Key, str] = {}
    if isinstance(given, dict) and _is_struct(kind):
        known = {field.name: field.type for field in fields(kind)}
        for name, value in given.items():
            if name in known:
                found |= problems(value, known[name], (*key, name))
            else:
                found[*key, name] = f"There is no such setting. {nearest((*key, name))}"
        if missing := [f.name for f in fields(kind) if f.required and f.name not in given]:
            return found | {key: f"It also needs {' and '.join(missing)}."}
        sound = {n: v for n, v in given.items() if not any(k[len(key)] == n for k in found)}
        if not any(f.required for f in fields(kind)) and (why := _refusal(sound, kind)):
            alone = {(*key, n): _refusal({n: v}, kind) for n, v in sound.items()}
            found |= {at: text for at, text in alone.items() if text} or {key: why}
    elif isinstance(given, dict) and get_origin(kind) is dict:
        names, inner = get_args(kind)
        for name, value in given.items():
            if _refusal(name, names):
                found[*key, name] = f"There is no such setting. {nearest((*key, name))}"
            else:
                found |= problems(value, inner, (*key, name))
    elif why := _refusal(given, kind):
        found[key] = why
    return found


def _refusal(value: Any, kind: Any) -> str:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        why = str(error).partition(" - at")[0].replace("`", "")
        return f"{why}."
    return ""
