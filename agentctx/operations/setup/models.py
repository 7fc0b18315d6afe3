"""Finding, choosing and trying a model."""

from typing import Any

from msgspec.structs import replace

from agentctx.api.models import MODELS, Answer, Models, ModelsParams
from agentctx.core.errors import UsageError
from agentctx.models import access, discovery, table
from agentctx.models.protocol import Message, Prompt
from agentctx.operations import settings_files
from agentctx.operations.base import Context, handles
from agentctx.operations.context.model_features import setup

USES = ("architecture", "rerank", "mining", "summarize")
GREETING = Prompt((Message("user", "Reply with the one word: ready"),), max_tokens=256)


@handles(MODELS)
def models(context: Context, asked: ModelsParams) -> Models:
    """Save a choice, or else list the models. A model that fails `test` is not saved."""
    given, changes = setup(context), dict[str, Any]()
    if asked.name is not None:
        if asked.name.lower() not in ("none", "auto"):
            table.parse(asked.name)
        changes["model"] = "" if asked.name.lower() == "none" else asked.name.strip()
    if asked.uses is not None:
        changes["uses"] = _uses(asked.uses)
    section = replace(context.settings.models, **changes)
    given = given._replace(settings=replace(context.settings, models=section))
    result = _state(given, asked.test, changes.get("model"))
    if changes:
        result["file"] = str(file := context.folders.settings)
        settings_files.save(file, {("models", key): value for key, value in changes.items()})
    else:
        result["cram"] = discovery.from_cram(context.caller)
        result["available"] = [
            {"name": each.name, "evidence": each.evidence, "lacks": each.lacks or None}
            for each in discovery.available(access.environment(given), section.gateway)
        ]
    return result


def _uses(text: str) -> list[str]:
    words = text.lower().replace(",", " ").split()
    if words in (["all"], ["none"]):
        return list(USES) if words == ["all"] else []
    if unknown := [word for word in words if word not in USES]:
        raise UsageError(f"{unknown[0]!r} is not a use. Name {', '.join(USES)}, all or none.")
    return [use for use in USES if use in words]


def _state(given: access.Setup, test: bool, named: str | None) -> Models:
    name, variable = access.choice(given)
    name = name if named is None else named
    answer = _greet(name, given) if test else None
    return {
        "model": name or None,
        "overridden_by": variable or None,
        "priced": _is_priced(name, given),
        "uses": list(given.settings.models.uses),
        "budget": {
            "max_usd": given.settings.models.max_usd,
            "spent_usd": access.daily(given).spent_usd,
        },
        "test": answer,
    }


def _is_priced(name: str, given: access.Setup) -> bool | None:
    try:
        if table.parse(name) in (("cli", "default"), ("codex-cli", "default")):
            return None  # It is known once the CLI has chosen.
        return access.tariff(name, given).rates() is not None
    except UsageError:  # None, auto, or a misspelling that this listing should help to correct.
        return None


def _greet(name: str, given: access.Setup) -> Answer:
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
