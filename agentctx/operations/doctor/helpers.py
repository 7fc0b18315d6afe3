"""Checks what some features need: the tokenizer, the chosen model and the router."""

import hashlib
import platform
from functools import partial

from agentctx.core import tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import some
from agentctx.core.prices import PriceTable
from agentctx.models import access, discovery, table
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings

REINSTALL = "Install agentctx again."


def tokenizer(environment: Environment) -> Findings:
    own = tokens.Tokenizer(environment.caller, environment.folders)
    folder = own.folder()
    data = (folder / tokens.VOCABULARY).read_bytes() if folder else b""
    if hashlib.sha256(data).hexdigest() != tokens.SHA256:
        state = f"The vocabulary in {folder} is damaged" if folder else "There is no vocabulary"
        found = f"{state}, so sizes of text are estimates. Billed tokens are not affected."
        if environment.caller.is_offline():
            yield Finding("warn", found, "Run `agentctx doctor --fix` without AGENTCTX_OFFLINE.")
        else:
            yield Finding("warn", found, "Fetch it (3.6 MB).", partial(_fetch, own))
        return
    # With a cache of its own, where no count is remembered.
    caller = environment.caller._replace(
        env=environment.caller.env | {"TIKTOKEN_CACHE_DIR": str(folder)}
    )
    fresh = tokens.Tokenizer(caller, environment.folders._replace(caches=environment.scratch()))
    if fresh.count(["hello world"]) == [(2, "tiktoken")]:
        yield Finding("ok", f"tiktoken counts with {tokens.ENCODING}.")
    else:
        yield Finding("fail", "The vocabulary is intact, but tiktoken does not run.", REINSTALL)


def _fetch(tokenizer: tokens.Tokenizer) -> str:
    if not tokenizer.fetch():
        raise AgentctxError(
            f"The vocabulary did not arrive within {tokens.DOWNLOAD} s. Check the network, or "
            "point TIKTOKEN_CACHE_DIR at a copy."
        )
    return "Fetched the vocabulary."


def model(environment: Environment) -> Findings:
    """Check the chosen model without calling it. Only a local server is asked, for its list."""
    settings = environment.settings
    setup = access.Setup(environment.caller, settings, environment.folders, PriceTable(settings))
    if not access.chosen(setup) and not settings.models.uses:
        raise Blocked("None is picked, and none is needed.")
    name = access.open_model(access.chosen(setup), setup).name
    backend, wanted = table.parse(name)
    row = table.BACKENDS[backend]
    at_hand = discovery.offered(backend, access.environment(setup), settings.models.gateway)
    served = [each.name.partition("/")[2] for each in at_hand]
    other = "or pick another with `agentctx models --use NAME`."
    if lacks := next((each.lacks for each in at_hand if each.lacks), ""):
        yield Finding("fail", f"{name} cannot be used yet.", f"Run `{lacks}`.")
    elif row.program and not at_hand:
        yield Finding("fail", f"{name} needs {row.program} on the PATH.", f"Install it, {other}")
    elif row.free and backend != "mock" and not {wanted, f"{wanted}:latest"} & set(served):
        found = f"{backend} serves only {some(served)}." if served else f"{backend} lists no model."
        yield Finding("fail", found, f"Start it with {wanted}, {other}")
    else:
        yield Finding("ok", f"{name} is set up. `agentctx models --test` would call it.")


def router(environment: Environment) -> Findings:
    from agentctx.operations.reading.route import write_bundle
    from agentctx.router import RouterConfig, demo, route_blocks, selfcheck

    config, folder = RouterConfig(), environment.scratch() / "bundle"
    write_bundle(route_blocks(demo.blocks(), config), folder)
    results = selfcheck.checks(folder, config)
    if failed := [name for name, passed in results.items() if not passed]:
        # Early releases of Python 3.11 match possessive patterns wrongly.
        found = f"Its self check fails on Python {platform.python_version()}: {some(failed)}."
        yield Finding("fail", found, "Install agentctx again, on a newer Python if there is one.")
    else:
        yield Finding("ok", f"The demo passes all {len(results)} self checks.")
