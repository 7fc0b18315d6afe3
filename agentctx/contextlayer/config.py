"""A repository's config.toml, laid over the user's settings and under the environment."""

import tomllib
from typing import Any

import msgspec
from msgspec.structs import replace

from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.settings import Layer, Target
from agentctx.core.settings_loading import from_environment

VARIABLES = {
    "budgets": {
        f"BUDGET_{name.upper()}": name for name in ("architecture", "decisions", "gotchas", "task")
    },
    "task": {
        "MAX_FILES": "max_files",
        "MAX_LINES": "max_lines",
        "TASK_GRACE_SECONDS": "grace_seconds",
    },
    "sync": {"STALE_CRITICAL_COMMITS": "critical_commits"},
}

TEMPLATE = """\
# Settings for this repository, shown with their defaults.

[budgets]  # In tokens.
# architecture = 3000
# decisions = 1800
# gotchas = 800
# task = 2000

[sync]
# exclude = []  # Such as ["vendor", "*.gen.go"]: neither mapped nor ranked.
# commit_symbols = false

[task]
# max_files = 5
# default_target = ""  # Such as "codex": `agentctx task` then also writes AGENTS.md.
"""


def load(text: str, name: str, users: Layer, caller: Caller) -> tuple[Layer, list[str]]:
    """Return the merged settings, and warnings.

    An unknown name is only a warning, as a teammate's version may be newer.
    """
    merged, unknown = msgspec.to_builtins(users), []
    try:
        for section, given in tomllib.loads(text).items():
            if section not in merged:
                unknown.append(section)
            elif not isinstance(given, dict):
                merged[section] = given
            elif section == "targets":
                for target, keys in given.items():
                    known = _known(keys, Target.__struct_fields__, f"targets.{target}", unknown)
                    merged[section][target] = known
            else:
                merged[section] |= _known(given, tuple(merged[section]), section, unknown)
        layer = msgspec.convert(merged, Layer)
    except (ValueError, RecursionError) as error:
        raise AgentctxError(
            f"{name} is not valid: {error}. "
            "Correct it (see docs/reference/settings.md), or remove it."
        ) from error
    for section, variables in VARIABLES.items():
        overridden = from_environment(getattr(layer, section), variables, caller)
        layer = replace(layer, **{section: overridden})
    warning = f"{name}: {', '.join(unknown[:5])[:200]} cannot be set there, and had no effect."
    return layer, [warning] if unknown else []


def _known(given: Any, names: tuple[str, ...], section: str, unknown: list[str]) -> Any:
    if not isinstance(given, dict):
        return given
    unknown += [f"{section}.{key}" for key in given if key not in names]
    return {key: value for key, value in given.items() if key in names}
