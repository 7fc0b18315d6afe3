"""Finding, choosing and trying a model."""

from typing import Any

import msgspec
from msgspec.structs import replace

from agentctx.core.errors import UsageError
from agentctx.core.settings import Models
from agentctx.models import access, discovery, table
from agentctx.models.protocol import Message, Prompt
from agentctx.operations import settings_files
from agentctx.operations.base import Context, Result
from agentctx.operations.context.model_features import setup

USES = ("architecture", "rerank", "mining", "summarize")
GREETING = Prompt((Message("user", "Reply with the one word: ready"),), max_tokens=256)


def models(context: Context, test: bool = False) -> Result:
    """Calls a model only with `test`."""
    given = setup(context)
    found = discovery.available(access.environment(given), context.settings.models.gateway)
    rows = [each._asdict() | {"lacks": each.lacks or None} for each in found]
    return _state(given, test) | {"available": rows, "cram": discovery.from_cram(context.caller)}


def use_model(
    context: Context, name: str | None = None, uses: str | None = None, test: bool = False
) -> Result:
    """`uses` is a list with commas. "none" clears either. A model that fails `test` is not kept."""
    changes: dict[str, Any] = {}
    if name is not None:
        if name.lower() not in ("none", "auto"):
            table.parse(name)
        changes["model"] = "" if name.lower() == "none" else name.strip()
    if uses is not None:
        changes["uses"] = _uses(uses)
    section = msgspec.convert(msgspec.to_builtins(context.settings.models) | changes, Models)
    given = setup(context)._replace(settings=replace(context.settings, models=section))
    result = _state(given, test, changes.get("model"))
    settings_files.save(context.folders.settings, {("models", k): v for k, v in changes.items()})
    return result | {"file": str(context.folders.settings)}


def _uses(text: str) -> list[str]:
    words = text.lower().replace(",", " ").split()
    if words in (["all"], ["none"]):
        return list(USES) if words == ["all"] else []
    if unknown := [word for word in words if word not in USES]:
        raise UsageError(f"{unknown[0]!r} is not a use. Name {', '.join(USES)}, all or none.")
    return [use for use in USES if use in words]


def _state(given: access.Setup, test: bool, named: str | None = None) -> Result:
    name, variable = access.choice(given)
    name = name if named is None else named
    tried = _try(name, given) if test else None
    return {
        "model": name or None,
        "overridden_by": variable or None,
        "priced": _is_priced(name, given),
        "uses": list(given.settings.models.uses),
        "budget": {
            "max_usd": given.settings.models.max_usd,
            "spent_usd": access.daily(given).spent_usd,
        },
        "test": tried,
    }


def _is_priced(name: str, given: access.Setup) -> bool | None:
    try:
        if table.parse(name) in (("cli", "default"), ("codex-cli", "default")):
            return None  # It is known once the CLI has chosen.
        return access.tariff(name, given).rates() is not None
    except UsageError:  # None, auto, or a misspelling that this listing should help to correct.
        return None


def _try(name: str, given: access.Setup) -> Result:
    model = access.open_model(name, given)
    reply = model.complete(GREETING)
    return {
        "name": model.name,
        "model": reply.model,
        "text": reply.text,
        "seconds": round(reply.seconds, 2),
        "simulated": reply.simulated,
        "cut": reply.cut,
        "totals": reply.usage.plain() if reply.usage else None,
    }
