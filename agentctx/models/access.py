"""Opening a model by name, with its time limit, its prices and its budget."""

import os
import time
from typing import NamedTuple

from msgspec.structs import replace

from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.core.masking import masked_together
from agentctx.core.prices import NONE, PriceTable
from agentctx.core.settings import Settings
from agentctx.models import discovery, table, web, worker
from agentctx.models.budget import Budget, DailyBudget
from agentctx.models.call import Call, Unanswered, first
from agentctx.models.pricing import Tariff
from agentctx.models.protocol import Model, ModelError, Prompt, Reply


class Setup(NamedTuple):
    caller: Caller
    settings: Settings
    folders: Folders
    prices: PriceTable


def choice(setup: Setup) -> tuple[str, str]:
    """Return the model that the user has picked, and the variable that says so, if one does."""
    found = [setup.caller.variable(suffix) for suffix in ("MODEL", "CONTEXT_MODEL")]
    # Ours come first, and last the oldest of cram-ai's.
    for prefix in ("AGENTCTX_", "CRAM_", "AICONTEXT_"):
        for name, value in found:
            if name.startswith(prefix):
                return value, name
    return setup.settings.models.model.strip(), ""


def chosen(setup: Setup) -> str:
    """Return the picked model's name, or an empty one. `open_model` resolves `auto`."""
    return choice(setup)[0]


def environment(setup: Setup) -> dict[str, str]:
    """Return the call's environment. Keys are this process's, as they do not travel."""
    return {**os.environ, **setup.caller.env}


def daily(setup: Setup) -> Budget:
    return DailyBudget(setup.settings.models.max_usd, setup.folders.data / "model-spending")


def tariff(name: str, setup: Setup) -> Tariff:
    # An audit's what-if prices, such as CRAM_PROVIDER=local, must not make real calls free.
    prices = setup.prices if setup.prices.overrides == NONE else PriceTable(setup.settings)
    return Tariff(*table.parse(name), setup.settings, prices)


def open_model(name: str, setup: Setup, budget: Budget | None = None, apart: bool = False) -> Model:
    """Return the model, without calling it. With `apart`, each call runs in a worker."""
    if not name.strip():
        raise ModelError("No model is picked. Pick one with `agentctx models --use NAME`.")
    if name.strip().lower() == "auto":
        preferred = setup.caller.variable("CONTEXT_PROVIDER")[1]
        name = discovery.automatic(environment(setup), setup.settings.models.gateway, preferred)
    return _Metered(name, setup, budget or daily(setup), apart)


class _Metered:
    def __init__(self, name: str, setup: Setup, budget: Budget, apart: bool) -> None:
        backend, model = table.parse(name)
        self.name = "mock" if backend == "mock" else f"{backend}/{model}"
        self._call = _prepared(backend, model, setup)
        self._tariff, self._budget = tariff(name, setup), budget
        # A CLI is a process that exits already, and a second one would hide it from the time limit.
        self._apart = apart and not table.BACKENDS[backend].program

    def complete(self, prompt: Prompt) -> Reply:
        call = replace(self._call, prompt=as_sent(prompt))
        worst = self._tariff.worst(call.prompt)
        hold = self._budget.reserve(worst)
        began, charge = time.monotonic(), worst  # It stands unless we learn better.
        try:
            reply = worker.ask(call) if self._apart else worker.answer(call)
            if reply.usage and reply.usage.tokens:
                usage, charge = self._tariff.priced(reply, reply.usage)
            else:
                usage = None
            return replace(reply, usage=usage, seconds=time.monotonic() - began)
        except ModelError as error:
            charge = worst if isinstance(error, Unanswered) else 0
            raise ModelError(f"{self.name}: {error}") from None
        finally:
            self._budget.settle(hold, charge)


def _prepared(backend: str, model: str, setup: Setup) -> Call:
    row, env, settings = table.BACKENDS[backend], environment(setup), setup.settings.models
    url, key = table.address(backend, env, settings.gateway), first(env, row.key_variables)
    name, offline = f"{backend}/{model}", web.is_offline(env)
    if not url and backend in ("azure", "proxy"):
        where = "base_url under [models.gateway]" if backend == "proxy" else row.url_variables[0]
        raise ModelError(f"{name} has no address. Set {where}.")
    if url and not web.host(url):
        raise ModelError(f"The address of {name} is not an http or https URL. Correct it.")
    if offline and backend != "mock" and not web.is_loopback(url):
        raise ModelError(
            f"{name} is not on this machine, and AGENTCTX_OFFLINE is set. Unset it, or pick a "
            "local model."
        )
    if row.needs_key and not key:
        raise ModelError(f"{name} needs a key. Set {row.key_variables[0]}.")
    headers = table.headers(settings.gateway, env) if backend == "proxy" else {}
    # HTTP libraries quote a header that they refuse, escaped in ways that scrubbing would miss.
    if not all(each.isascii() and each.isprintable() for each in (key, *headers.values())):
        raise ModelError(f"A key or header of {name} has a character that HTTP forbids. Remove it.")
    seconds = settings.timeout_seconds
    return Call(backend, model, Prompt(()), seconds, url, key, headers, env, offline)


def as_sent(prompt: Prompt) -> Prompt:
    """Return the prompt as any model gets it: without secrets.

    Images cannot be masked here, so whoever draws text must mask it first.
    """
    if not prompt.messages or prompt.max_tokens < 1:
        raise ModelError("A prompt needs a message, and room for an answer.")
    # File names and damaged text bring lone surrogates, which no API takes.
    texts = masked_together([m.text.encode(errors="replace").decode() for m in prompt.messages])
    messages = (replace(m, text=text) for m, text in zip(prompt.messages, texts, strict=True))
    return replace(prompt, messages=tuple(messages))
