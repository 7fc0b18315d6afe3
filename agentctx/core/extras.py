"""Optional packages, and the command that adds a missing one to this very installation."""

import json
import shlex
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from agentctx.core.errors import AgentctxError

DISTRIBUTION = "agentctx-daemon"


def need(module: str, extra: str, error: type[AgentctxError] = AgentctxError) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise error(f"This needs the {extra} extra. Add it: {install_command(extra)}") from None


def install_command(extra: str) -> str:
    """It always names the source: an unrelated project could take our name on PyPI."""
    prefix, origin = Path(sys.prefix), _origin()
    source = origin.get("url", "file:///PATH/TO/THE/CHECKOUT")
    if vcs := origin.get("vcs_info"):
        source = "@".join(filter(None, [f"{vcs['vcs']}+{source}", vcs.get("requested_revision")]))
    # uv makes the environment anew, so the extras that it has now must be named again.
    extras = ",".join(sorted({extra, *_extras_from_uv(prefix)}))
    wanted = [f"{DISTRIBUTION}[{extras}] @ {source}"]
    if origin.get("dir_info", {}).get("editable"):
        wanted = ["--editable", f"{unquote(urlsplit(source).path)}[{extras}]"]
    if (prefix / "uv-receipt.toml").exists():
        return shlex.join(["uv", "tool", "install", "--force", *wanted])
    if (prefix / "pipx_metadata.json").exists():
        return shlex.join(["pipx", "runpip", prefix.name, "install", *wanted])
    if origin["installer"] == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])
    return shlex.join([sys.executable, "-m", "pip", "install", *wanted])


def _origin() -> dict[str, Any]:
    """Installers record where a package came from (PEP 610)."""
    from importlib import metadata

    for found in metadata.distributions(name=DISTRIBUTION):
        origin: dict[str, Any] = json.loads(found.read_text("direct_url.json") or "{}")
        return origin | {"installer": (found.read_text("INSTALLER") or "").strip()}
    return {"installer": ""}


def _extras_from_uv(prefix: Path) -> list[str]:
    try:
        receipt = tomllib.loads((prefix / "uv-receipt.toml").read_text())
        return list(receipt["tool"]["requirements"][0]["extras"])
    except (OSError, ValueError, LookupError):
        return []
