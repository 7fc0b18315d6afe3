"""What could be used here. It asks local servers for their lists, and calls no model."""

import json
import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from agentctx.api.models import CramModel
from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.extras import install_command
from agentctx.core.settings import Gateway
from agentctx.models import table, web
from agentctx.models.call import first
from agentctx.models.protocol import ModelError

TIMEOUT_SECONDS = 2  # For each local server.
# The clouds have credentials in many places. These show that one is set up.
_SIGNS = {
    "bedrock": ("AWS_ACCESS_KEY_ID", "AWS_PROFILE"),
    "vertex_ai": (
        "GOOGLE_APPLICATION_CREDENTIALS",
        "ANTHROPIC_VERTEX_PROJECT_ID",
        "VERTEXAI_PROJECT",
        "GOOGLE_CLOUD_PROJECT",
    ),
}
_PACKAGES = {
    "anthropic": ("anthropic",),
    "azure": ("openai",),
    "bedrock": ("anthropic", "botocore"),
    "openai": ("openai",),
    "vertex": ("anthropic", "google.auth"),
}


class Found(NamedTuple):
    name: str
    evidence: str
    lacks: str = ""  # What must be done before it can be used.


def available(env: dict[str, str], gateway: Gateway) -> list[Found]:
    return [each for backend in table.BACKENDS for each in offered(backend, env, gateway)]


def automatic(env: dict[str, str], gateway: Gateway, preferred: str) -> str:
    """Return the first model that is ready, but never the mock."""
    order = {"": [], "auto": [], "claude": ["cli"], "codex": ["codex-cli"]}.get(preferred.lower())
    if order is None:
        raise UsageError(f"CONTEXT_PROVIDER={preferred} is not valid. Use claude, codex or auto.")
    for backend in (*order, *(each for each in table.BACKENDS if each not in ("mock", "azure"))):
        for found in offered(backend, env, gateway):
            if not found.lacks:
                return found.name
    raise ModelError("The model is auto, but none is at hand. `agentctx models` says what lacks.")


def offered(backend: str, env: dict[str, str], gateway: Gateway) -> list[Found]:
    """Return the models that one back end has at hand."""
    row, url = table.BACKENDS[backend], table.address(backend, env, gateway)
    if backend == "mock":
        return [Found("mock", "built in; its answers are simulated")]
    allowed = web.is_loopback(url) or not web.is_offline(env)
    if row.free:
        served = _served(url, first(env, row.key_variables)) if allowed and web.host(url) else []
        return [Found(f"{backend}/{name}", f"served at {web.host(url)}") for name in served]
    if row.program:
        present = shutil.which(row.program, path=env.get("PATH"))
        evidence = f"{row.program} is on the PATH" if present else ""
    elif backend == "proxy":
        evidence = web.host(url) and f"the gateway at {web.host(url)}"
    else:
        names = (*row.key_variables, *_SIGNS.get(backend, ()))
        evidence = next((f"{name} is set" for name in names if first(env, (name,))), "")
    if not evidence:
        return []
    lacks = "" if allowed else "unset AGENTCTX_OFFLINE"
    if not all(map(_is_installed, _PACKAGES.get(row.extra, ()))):
        lacks = install_command(row.extra)
    return [Found(f"{backend}/{row.example}", evidence, lacks)]


def _is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except ImportError:
        return False


def _served(url: str, key: str) -> list[str]:
    from httpx2 import HTTPError, InvalidURL  # Here, it does not count against the time limit.

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with suppress(ModelError, OSError, HTTPError, InvalidURL, ValueError, LookupError, TypeError):
        listed = web.within(
            TIMEOUT_SECONDS, lambda left: web.fetch(f"{url}/models", headers, None, left)
        )
        names = [str(each["id"]) for each in listed["data"]]
        return [name for name in names if "embed" not in name.lower()]  # Those cannot chat.
    return []


def from_cram(caller: Caller) -> CramModel | None:
    """Return cram-ai's choice of model. Its headers hold keys, so only their names are taken."""
    path = Path(caller.home, ".config/cram-ai/settings.json")
    with suppress(OSError, ValueError, AttributeError, TypeError, RecursionError):
        settings = json.loads(path.read_bytes()) if os.path.isfile(path) else {}
        model, proxy = settings.get("context_model"), settings.get("proxy") or {}
        if model and isinstance(model, str):
            gateway = web.host(str(proxy.get("base_url", ""))) or None
            headers = sorted(dict(proxy.get("headers") or {}))
            return {"file": str(path), "model": model, "gateway": gateway, "headers": headers}
    return None
