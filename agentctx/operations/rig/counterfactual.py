"""The same task against the whole context and the routed one."""

import math
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from agentctx.core.errors import UsageError
from agentctx.core.formats import money, plural
from agentctx.core.totals import dollars
from agentctx.models import access, table
from agentctx.models.protocol import Model, ModelError, OverBudget
from agentctx.operations.base import Context, Result
from agentctx.operations.context import model_features
from agentctx.operations.reading import route
from agentctx.rig.counterfactual import cases, folder, pairs, requests
from agentctx.rig.counterfactual.reader import Reader
from agentctx.rig.counterfactual.scoring import has_value
from agentctx.router import RouterConfig, route_blocks

LONGEST_WAIT = 86_400  # Seconds.
RESPONSES = ("openai", "azure")  # The back ends that take a cache key and an image's detail.


def counterfactual(
    context: Context,
    source: str | None = None,
    model: str = "",
    provider: str | None = None,
    out: str = "comparison",
    task: str = "",
    repeats: int = 1,
    max_usd: float | None = None,
    max_tokens: int = 2048,
    timeout: float | None = None,
    cache: bool = True,
    images: bool = True,
    recent_turns: int = 2,
    cache_key: str = "",
    image_detail: str = "high",
) -> Result:
    """Only a model that is named here is called, never the one in the settings."""
    name, setup = _named(model.strip(), provider), _setup(context, timeout)
    if max_usd is not None and not math.isfinite(max_usd * 1e12):
        raise UsageError("Give --max-usd as a number of dollars.")
    budget = access.daily(setup) if max_usd is None else access.Budget(max_usd)
    asked: Model = access.open_model(name, setup, budget)
    case = _case(context, source, task)
    if asked.name == "mock":
        asked = Reader(case.evaluation)
    backend = table.parse(asked.name)[0]
    if cache_key and not (cache and backend in RESPONSES):
        context.warnings.append("The cache key was not sent: it is for OpenAI, with caching on.")
        cache_key = ""

    config = RouterConfig(
        recent_turns=recent_turns,
        vision_allowed=images,
        provider=_vendor(asked.name),
        image_detail=image_detail if backend in RESPONSES else "high",
    )
    plan = route_blocks(case.blocks, config)
    controls = requests.Controls(max_tokens, cache, cache_key, config.image_detail)
    contexts = zip(pairs.ARMS, (plan.whole(), plan.routed()), strict=True)
    prompts = {
        arm: access.as_sent(requests.prompt(messages, case.task, controls))
        for arm, messages in contexts
    }
    worst = dollars(sum(map(access.tariff(asked.name, setup).worst, prompts.values())))
    _afford(worst, budget)

    place = Path(context.caller.absolute(out))
    hashes = folder.begin(place, case, prompts, asked.name)
    route.write_bundle(plan, place / "routed-artifacts")
    runs: dict[str, list[pairs.Run]] = {arm: [] for arm in pairs.ARMS}
    done, stopped = 0, None
    try:
        while done < repeats:
            _afford(worst, budget)
            for arm, run in pairs.ask(asked, prompts, case.evaluation, done):
                runs[arm].append(run)
                folder.answered(place, arm, runs[arm])
            done += 1
    except ModelError as error:
        cause = _reworded(str(error), cache_key)
        if not done:
            raise ModelError(cause) from None
        stopped = f"Stopped after {plural(done, 'pair')} of {repeats}. {cause}"
    runs = {arm: each[:done] for arm, each in runs.items()}
    for arm, each in runs.items():
        if any(run.reply.cut for run in each):
            context.warnings.append(f"A {arm} answer was cut short. Raise --max-tokens.")

    result = {
        "name": case.name,
        "model": asked.name,
        "simulated": runs["baseline"][0].reply.simulated,
        "derived": case.derived or None,
        "task_sha256": requests.sha256(case.task),
        "controls": {
            "max_tokens": max_tokens,
            "timeout_seconds": setup.settings.models.timeout_seconds,
            "cache": cache,
            "images": images,
            "image_detail": config.image_detail,
            "recent_turns": recent_turns,
            "prompt_cache_key_sha256": requests.sha256(cache_key) if cache_key else None,
        },
        "plan": plan.to_dict()["totals"],
        "pairs": done,
        "stopped": stopped,
        **{arm: {"request_sha256": hashes[arm]} | pairs.summary(runs[arm]) for arm in pairs.ARMS},
        "similarity": pairs.likeness(runs),
        "verdict": pairs.judged(runs),
    }
    folder.finish(place, result, case.task, runs)
    return result | {"folder": str(place), "report": str(place / folder.PAGE)}


def _named(model: str, provider: str | None) -> str:
    if provider is None:
        return model or "mock"
    prefix, slash, _ = model.partition("/")
    if not model:
        return f"{provider}/{table.BACKENDS[provider].example}"
    if prefix == provider and (slash or provider == "mock"):
        return model
    if provider == "mock" or prefix in table.BACKENDS:
        raise UsageError(f"--model {model} is not of --provider {provider}. Leave one of them out.")
    return f"{provider}/{model}"


def _vendor(name: str) -> Literal["anthropic", "openai"]:
    """Whose formula prices an image."""
    is_openai = table.parse(name)[0] in (*RESPONSES, "codex-cli") or "gpt" in name
    return "openai" if is_openai else "anthropic"


def _setup(context: Context, timeout: float | None) -> access.Setup:
    setup = model_features.setup(context)
    if timeout is None:
        return setup
    if not 0 < timeout <= LONGEST_WAIT:
        raise UsageError(f"Give --timeout as a number of seconds, up to {LONGEST_WAIT:,}.")
    models = replace(setup.settings.models, timeout_seconds=timeout)
    return setup._replace(settings=replace(setup.settings, models=models))


def _case(context: Context, source: str | None, task: str) -> cases.Case:
    if source is None:
        return cases.demonstration(task.strip())
    given = route.input_of(context, source)
    case = cases.case_of(Path(source).name, given.blocks, given.document, task)
    if told := sum(has_value(case.task, each) for each in case.evaluation.expected_exact):
        context.warnings.append(
            f"The task itself holds {plural(told, 'expected value')}, which routing cannot lose."
        )
    return case


def _afford(worst: float, budget: access.Budget) -> None:
    """Half a pair would be paid for, and show nothing."""
    if worst and worst > (left := max(0, budget.max_usd - budget.spent_usd)):
        raise OverBudget(
            f"A pair of requests could cost up to {money(worst)}, and {money(left)} of the budget "
            "is left. Allow more with --max-usd."
        )


def _reworded(message: str, cache_key: str) -> str:
    """Servers quote what they refuse, and here the time limit has an option of its own."""
    message = message.replace("timeout_seconds under [models]", "--timeout")
    return message.replace(cache_key, "[hidden]") if cache_key else message
