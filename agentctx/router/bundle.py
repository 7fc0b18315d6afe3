"""Writes a plan's files, which are as private as the session that they come from."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentctx.core import private_output
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.core.formats import plural
from agentctx.router import card, crumbs, images
from agentctx.router.plan import Plan

FOLDERS = "crumbs", "summaries", "images"
FILES = "plan.json routed.txt anchors-all.txt share-card.svg report.html benchmark.json".split()
_ARTIFACT = re.compile(r"\d{4,}-[\w-]*\.(?:crumb|txt|png)")


def prepare(folder: Path) -> None:
    """Make the folder private, unless it holds other things. Our files are private anyway."""
    make_private(folder)
    with suppress(PermissionError):
        if not any(folder.iterdir()):
            folder.chmod(0o700)


def write(plan: Plan, folder: Path) -> None:
    """Write the plan's files. They replace an earlier bundle, and nothing else."""
    prepare(folder)
    try:
        earlier = _earlier(folder)
        with private_output.files(folder, [*FOLDERS, *FILES]):
            _clear(earlier)
            for name in FOLDERS:
                make_private(folder / name)
            for name, content in _files(plan):
                _save(folder / name, content)
    except OSError as error:
        raise AgentctxError(
            f"Cannot write in {folder}: {error.strerror}. Give another --out."
        ) from error


def put(path: Path, content: str | bytes) -> None:
    """Add one private file to a folder."""
    with private_output.files(path.parent, [path.name]):
        _save(path, content)


def _save(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    write_atomically(path, data, 0o600, durable=False)


def _earlier(folder: Path) -> list[Path]:
    """Return the parts of an earlier bundle. Raise if something else has one of their names."""
    present = [path for path in folder.iterdir() if path.name in (*FOLDERS, *FILES)]
    is_ours = _has_plan(folder)
    for path in present:
        if not is_ours or path.is_symlink() or (path.is_dir() and not _has_only_artifacts(path)):
            raise UsageError(
                f"{path} is not a bundle's, or holds other files. Move it, or give another --out."
            )
    return present


def _clear(parts: list[Path]) -> None:
    for path in parts:
        if path.is_dir():
            for artifact in path.glob("[!.]*"):
                artifact.unlink()
        elif path.name != "plan.json":  # It marks the folder as ours, should writing fail.
            path.unlink()


def _has_plan(folder: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return "routed_tokens" in json.loads((folder / "plan.json").read_bytes())["totals"]
    return False


def _has_only_artifacts(folder: Path) -> bool:
    return all(_ARTIFACT.fullmatch(path.name) for path in folder.glob("[!.]*"))


def _files(plan: Plan) -> Iterator[tuple[str, str | bytes]]:
    described = plan.to_dict()
    totals = described["totals"]
    yield "plan.json", json.dumps(described, indent=2) + "\n"
    yield "routed.txt", plan.text()
    yield "anchors-all.txt", "".join(f"{v}\n" for each in plan.blocks for v in each.values)
    lines = [
        f"{plural(totals['exact_anchor_count'], 'exact value')} kept as text",
        ", ".join(f"{count:,} {lane}" for lane, count in totals["lanes"].items()),
        "Estimated from what would be sent. Not a bill.",
    ]
    before, after = totals["original_tokens"], totals["routed_tokens"]
    yield "share-card.svg", card.svg("agentctx route", before, after, lines)
    for each in plan.blocks:
        if each.body:
            yield each.body_file, each.body
        if each.values:
            yield each.sidecar_file, crumbs.sidecar(each.block.id, each.values)
        yield from zip(each.page_files, map(images.png, each.pages), strict=True)
