"""Where each setting's value comes from. The files are read as they are, valid or not."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, get_origin
from urllib.parse import unquote

from agentctx.api.config import Row
from agentctx.contextlayer import config
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import masking, settings, settings_loading
from agentctx.core import setting_keys as keys
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.setting_keys import ANY, REQUIRED, Key, Setting
from agentctx.core.text_files import exact_text_of
from agentctx.operations.settings_files import at

PREFIXES = "AGENTCTX_", "CRAM_", "AICONTEXT_"
POLICY = "reading", "policy"
_SECRET = re.compile(r"headers\..*|(^|[._])(secret|password|token|key|salt)$", re.I)
_REFERENCE = re.compile(r"((Bearer|Basic) )?\$\{\w+\}")
_PASSWORD = re.compile(r"(://[^/\s:@]*:).*(?=@)")


def prefixed(*suffixes: str) -> list[str]:
    return [prefix + suffix for prefix in PREFIXES for suffix in suffixes]


_SECTIONS: dict[Key, dict[str, str]] = {
    ("audit",): settings_loading.AUDIT_VARIABLES,
    ("team",): settings_loading.TEAM_VARIABLES,
    **{("context", section): names for section, names in config.VARIABLES.items()},
}
# The variables that override each setting, strongest first.
OVERRIDES: dict[Key, list[str]] = {
    ("timezone",): ["TZ"],
    POLICY: prefixed("POLICY"),
    ("context", *POLICY): prefixed("POLICY"),
    ("models", "model"): prefixed("MODEL", "CONTEXT_MODEL"),
    ("models", "gateway", "base_url"): ["AGENTCTX_GATEWAY_URL"],
    **{
        (*section, field): prefixed(suffix)
        for section, names in _SECTIONS.items()
        for suffix, field in names.items()
    },
}


class Sources:
    def __init__(self, caller: Caller, folders: Folders) -> None:
        self.caller, self.file = caller, folders.settings
        self.workspace = Workspace(caller.cwd, caller, settings.Settings(), folders)
        self.shared_name = self.workspace.own("config.toml")
        self.shared_file = self.workspace.root / self.shared_name
        self.env = {**os.environ, **caller.env}  # Not all of it travels with a caller.
        self._unread: list[str] = []

    @cached_property
    def users(self) -> dict[str, Any]:
        try:
            return settings_loading.parse(exact_text_of(self.file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            self._unread.append(unreadable(self.file, error))
            return {}

    @cached_property
    def shared(self) -> dict[str, Any]:
        """Return the repository's settings under `context`, where the user's file has the same."""
        try:
            return {"context": tomllib.loads(self.workspace.text(self.shared_name))}
        except (AgentctxError, ValueError, RecursionError) as error:
            self._unread.append(unreadable(self.shared_file, error))
            return {}

    def problems(self) -> list[str]:
        documents = (self.file, self.users, 0), (self.shared_file, self.shared, 1)
        found = [
            f"{file}: {keys.spelt(key[skip:])} is not valid. {why}"
            for file, document, skip in documents
            for key, why in keys.problems(document).items()
        ]
        try:
            settings_loading.overrides(self.caller)
            settings_loading.from_environment(
                settings.Audit(), settings_loading.AUDIT_VARIABLES, self.caller
            )
            config.load("", "", settings.Layer(), self.caller)
        except AgentctxError as error:
            found.append(str(error))
        return self._unread + found

    def rows(self) -> Iterator[Row]:
        """Yield every setting. A table of the user's own names has each name, or else NAME."""
        tables: dict[Key, list[Setting]] = {}
        for setting in keys.every():
            end = setting.key.index(ANY) if ANY in setting.key else None
            tables.setdefault(setting.key[:end], []).append(setting)
        for table, members in tables.items():
            if ANY not in members[0].key:
                yield self.row(table, members[0])
                continue
            given = [at(document, table) for document in (self.users, self.shared)]
            names = {name for each in given if isinstance(each, dict) for name in each}
            for name in sorted(names) or [ANY]:
                for each in members:
                    yield self.row((*table, name, *each.key[len(table) + 1 :]), each)

    def row(self, key: Key, setting: Setting) -> Row:
        default = None if setting.default is REQUIRED else setting.default
        value, source = next(self._candidates(key, setting), (default, "default"))
        return {
            "key": keys.spelt(key),
            "value": masked(keys.spelt(key), value),
            "source": source,
            "default": default,
            "type": keys.described(setting.kind),
            "meaning": setting.meaning,
            "variables": OVERRIDES.get(key, []),
        }

    def _candidates(self, key: Key, setting: Setting) -> Iterator[tuple[Any, str]]:
        for name in OVERRIDES.get(key, []):
            if text := self.caller.env.get(name, "").strip():
                yield typed(text, setting.kind), name
        if key == POLICY:
            outer = self._candidates(("context", *key), setting)
            if (first := next(outer, None)) and first[0]:
                yield first
        # A repository's target replaces the user's of that name as a whole.
        replaced = key[:2] == ("context", "targets") and at(self.shared, key[:3]) is not None
        for document, source in (self.shared, "repository"), (self.users, "user file"):
            if (value := at(document, key)) is not None:
                yield value, source
            if replaced:
                break

    def variables(self) -> Iterator[Row]:
        for names, meaning in lone_variables():
            source = next((name for name in names if self.env.get(name, "").strip()), None)
            yield {
                "key": names[0],
                "value": source and masked(source, self.env[source].strip()),
                "source": source or "default",
                "default": None,
                "type": "variable",
                "meaning": meaning,
                "variables": names,
            }


def lone_variables() -> list[tuple[list[str], str]]:
    """Return the variables that no key stands for, each with its spellings and its meaning."""
    ours = [(prefixed(suffix), meaning) for suffix, meaning in keys.PREFIXED.items()]
    return ours + [([name], meaning) for name, meaning in keys.VARIABLES.items()]


def unreadable(file: object, error: Exception) -> str:
    return f"Cannot read {file}: {str(error).rstrip('.')}. Correct it in an editor, or remove it."


def typed(text: str, kind: Any) -> Any:
    """Return the text as a value of that type. What does not fit stays text, to be refused."""
    forms = keys.forms(kind)
    if bool in forms:
        words = {"true": True, "yes": True, "on": True, "1": True}
        words |= {"false": False, "no": False, "off": False, "0": False}
        return words.get(text.strip().lower(), text)
    for number in (int, float) if int in forms or float in forms else ():
        with suppress(ValueError):
            return number(text)
    if forms != [str] and text.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return tomllib.loads(f"value = {text}")["value"]
    if any(get_origin(form) is list for form in forms) and str not in forms:
        items = text.strip().removeprefix("[").removesuffix("]") if text[:1] == "[" else text
        return [item.strip() for item in items.split(",") if item.strip()]
    return text


def holds_password(url: str) -> bool:
    """Return whether the URL has a password, even a misspelt one. A user may have an @ too."""
    before_host = re.search(r":(?!\d+/[\w-]*\?).*@", re.sub(r"^[\w+]+://", "", url))
    return bool(before_host or re.search(r"password\s*=", unquote(url), re.I))


def masked(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: masked(f"{key}.{name}", each) for name, each in value.items()}
    if isinstance(value, list):  # In a command, one word may give away the next.
        line = " ".join(map(str, value))
        plain = all(isinstance(each, str) for each in value) and masked(key, line) == line
        return value if plain else [masked(key, line)]
    if _SECRET.search(key) and value and not _REFERENCE.fullmatch(str(value)):
        return masking.MASK
    if isinstance(value, int) or value is None or (isinstance(value, float) and value - value == 0):
        return value
    if key == "team.url" and holds_password(str(value)) and not _PASSWORD.search(str(value)):
        return masking.MASK
    return masking.masked(_PASSWORD.sub(rf"\1{masking.MASK}", str(value)))
