"""The same task against the whole context and the routed one."""

import math
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from agentctx.api.counterfactual import (
    ARMS,
    COUNTERFACTUAL,
    Controls,
    Counterfactual,
    CounterfactualParams,
)
from agentctx.core.errors import UsageError
from agentctx.core.formats import money, plural
from agentctx.core.totals import dollars
from agentctx.models import access, table
from agentctx.models.budget import Budget
from agentctx.models.protocol import Model, ModelError, OverBudget, Prompt
from agentctx.operations.base import Context, handles
from agentctx.operations.context import model_features
from agentctx.operations.reading import route
from agentctx.rig.counterfactual import cases, folder, pairs, requests
from agentctx.rig.counterfactual.reader import Reader
from agentctx.rig.counterfactual.scoring import has_value
from agentctx.router import RouterConfig, card, route_blocks
from agentctx.views import counterfactual as views
from agentctx.views.render import html

LONGEST_WAIT = 86_400  # Seconds.
RESPONSES = ("openai", "azure")  # The back ends that take a cache key and an image's detail.


@handles(COUNTERFACTUAL)
def counterfactual(context: Context, asked: CounterfactualParams) -> Counterfactual:
    """Ask both ways, and save it all. Only a model that is named here is ever called."""
    name, setup = _named(asked.model.strip(), asked.provider), _setup(context, asked.timeout)
    if asked.max_usd is not None and not math.isfinite(asked.max_usd * 1e12):
        raise UsageError("Give --max-usd as a number of dollars.")
    budget = access.daily(setup) if asked.max_usd is None else Budget(asked.max_usd)
    model: Model = access.open_model(name, setup, budget)
    case = _case(context, asked.source, asked.task)
    if model.name == "mock":
        model = Reader(case.evaluation)
    backend, cache_key = table.parse(model.name)[0], asked.cache_key
    if cache_key and not (asked.cache and backend in RESPONSES):
        context.warn("The cache key was not sent: it is for OpenAI, with caching on.")
        cache_key = ""
    controls: Controls = {
        "max_tokens": asked.max_tokens,
        "timeout_seconds": setup.settings.models.timeout_seconds,
        "cache": asked.cache,
        "images": asked.images,
        "image_detail": asked.image_detail if backend in RESPONSES else "high",
        "recent_turns": asked.recent_turns,
        "prompt_cache_key_sha256": requests.sha256(cache_key) if cache_key else None,
    }

    config = RouterConfig(
        recent_turns=asked.recent_turns,
        vision_allowed=asked.images,
        provider=_vendor(model.name),
        image_detail=controls["image_detail"],
    )
    plan = route_blocks(case.blocks, config)
    prompts: dict[str, Prompt] = {
        arm: access.as_sent(requests.prompt(messages, case.task, controls, cache_key))
        for arm, messages in zip(ARMS, (plan.whole(), plan.routed()), strict=True)
    }
    worst = dollars(sum(map(access.tariff(model.name, setup).worst, prompts.values())))
    _require_budget(worst, budget)

    place = Path(context.caller.absolute(asked.out))
    hashes = folder.begin(place, case, prompts, model.name)
    route.write_bundle(plan, place / "routed-artifacts")
    runs: dict[str, list[pairs.Run]] = {arm: [] for arm in ARMS}
    done, stopped = 0, None
    try:
        while done < asked.repeats:
            _require_budget(worst, budget)
            for arm, run in pairs.ask(model, prompts, case.evaluation, done):
                runs[arm].append(run)
                folder.answered(place, arm, runs[arm])
            done += 1
    except ModelError as error:
        cause = _reworded(str(error), cache_key)
        if not done:
            raise ModelError(cause) from None
        stopped = f"Stopped after {plural(done, 'pair')} of {asked.repeats}. {cause}"
    runs = {arm: each[:done] for arm, each in runs.items()}
    for arm, each in runs.items():
        if any(run.reply.cut for run in each):
            context.warn(f"A {arm} answer was cut short. Raise --max-tokens.")

    result: Counterfactual = {
        "name": case.name,
        "model": model.name,
        "simulated": runs["baseline"][0].reply.simulated,
        "derived": case.derived or None,
        "task_sha256": requests.sha256(case.task),
        "controls": controls,
        "plan": plan.to_dict()["totals"],
        "pairs": done,
        "stopped": stopped,
        "baseline": pairs.summary(runs["baseline"], hashes["baseline"]),
        "routed": pairs.summary(runs["routed"], hashes["routed"]),
        "similarity": pairs.mean_similarity(runs),
        "verdict": pairs.judged(runs),
    }
    page = views.page(result, case.task, [runs[arm][0].reply.text for arm in ARMS])
    folder.finish(place, result, html.render(page), card.svg(*views.card(result)))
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
    """Return the vendor whose formula prices the model's images."""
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
        context.warn(
            f"The task itself holds {plural(told, 'expected value')}, which routing cannot lose."
        )
    return case


def _require_budget(worst: float, budget: Budget) -> None:
    """Raise unless a whole pair can be paid for: half a pair would show nothing."""
    if worst and worst > (left := max(0, budget.max_usd - budget.spent_usd)):
        raise OverBudget(
            f"A pair of requests could cost up to {money(worst)}, and {money(left)} of the budget "
            "is left. Allow more with --max-usd."
        )


def _reworded(message: str, cache_key: str) -> str:
    """Return a model's error without the cache key, and naming this command's --timeout."""
    message = message.replace("timeout_seconds under [models]", "--timeout")
    return message.replace(cache_key, "[hidden]") if cache_key else message
