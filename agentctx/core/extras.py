"""Optional packages, and the command that adds a missing one to this very installation."""

import json
import os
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
    """Return the command that installs an extra.

    It never names our package without a source: an unrelated project could take the name on PyPI.
    """
    prefix, origin = Path(sys.prefix), _origin()
    tool, others = _receipt(prefix)
    # uv makes a tool's environment anew, so all that it has now must be named again.
    ours = _from_source(origin, sorted({extra, *tool.get("extras", [])}))
    if tool and ours:
        python = ["--python", os.path.realpath(sys.executable)]
        return shlex.join(["uv", "tool", "install", "--force", *python, *others, *ours])
    wanted = ours or _packages(origin["requires"], extra) or [f"/PATH/TO/THE/CHECKOUT[{extra}]"]
    if (prefix / "pipx_metadata.json").exists():
        return shlex.join(["pipx", "runpip", prefix.name, "install", *wanted])
    if origin["installer"] == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *wanted])
    return shlex.join([sys.executable, "-m", "pip", "install", *wanted])


def _origin() -> dict[str, Any]:
    """Return where our package came from, as its installer recorded (PEP 610)."""
    from importlib import metadata

    for found in metadata.distributions(name=DISTRIBUTION):
        origin: dict[str, Any] = json.loads(found.read_text("direct_url.json") or "{}")
        installer = (found.read_text("INSTALLER") or "").strip()
        return origin | {"installer": installer, "requires": found.requires or []}
    return {"installer": "", "requires": []}


def _from_source(origin: dict[str, Any], extras: list[str]) -> list[str]:
    """Return the arguments that install from our source; none if that is unknown or gone."""
    source, named = origin.get("url", ""), f"[{','.join(extras)}]"
    path = unquote(urlsplit(source).path)
    if not source or (source.startswith("file:") and not os.path.exists(path)):
        return []
    if origin.get("dir_info", {}).get("editable"):
        return ["--editable", path + named]
    if vcs := origin.get("vcs_info"):
        if origin["installer"] != "uv":  # Debian 12's pip refuses a git URL without a host here.
            source = source.replace("file:///", "file://localhost/", 1)
        source = "@".join(filter(None, [f"{vcs['vcs']}+{source}", vcs.get("requested_revision")]))
    return [f"{DISTRIBUTION}{named} @ {source}"]


def _packages(requires: list[str], extra: str) -> list[str]:
    marked = (each.partition(";") for each in requires)
    return [name.strip() for name, _, marker in marked if f"extra == '{extra}'" in marker]


def _receipt(prefix: Path) -> tuple[dict[str, Any], list[str]]:
    """Return what `uv tool install` was asked for: our package, and the `--with` ones."""
    try:
        receipt = tomllib.loads((prefix / "uv-receipt.toml").read_text("utf-8"))
        tool, *others = receipt["tool"]["requirements"]
    except (OSError, ValueError, LookupError):
        return {}, []
    return tool, [
        f"--with={each['name']}[{','.join(each.get('extras', []))}]".removesuffix("[]")
        + each.get("specifier", "")
        for each in others
        if each.keys() <= {"name", "extras", "specifier"}
    ]
