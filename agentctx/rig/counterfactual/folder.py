"""The files of a comparison."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec

from agentctx.api.counterfactual import ARMS, Counterfactual
from agentctx.core import private_output
from agentctx.models.protocol import Prompt
from agentctx.rig.counterfactual import requests
from agentctx.rig.counterfactual.cases import Case
from agentctx.rig.counterfactual.pairs import Run
from agentctx.router import bundle

PAGE, CARD, RESULT = "counterfactual.html", "counterfactual-card.svg", "counterfactual.json"


def begin(folder: Path, case: Case, prompts: Mapping[str, Prompt], model: str) -> dict[str, str]:
    """Write what is known before any call, and return the hash of each request's file."""
    bundle.prepare(folder)
    answers = [PAGE, CARD, RESULT, *(f"{arm}-response.json" for arm in ARMS)]
    asked = ["counterfactual-input.json", "routed-artifacts", *(f"{a}-request.json" for a in ARMS)]
    with private_output.files(folder, [*asked, *answers]):
        # An earlier run's answers must not be left beside these requests if a call fails.
        for name in answers:
            (folder / name).unlink(missing_ok=True)
    given = {"name": case.name, "task": case.task, "evaluation": case.evaluation}
    _save(folder / "counterfactual-input.json", given | {"blocks": list(case.blocks)})
    return {
        arm: requests.sha256(_save(folder / f"{arm}-request.json", requests.record(sent, model)))
        for arm, sent in prompts.items()
    }


def answered(folder: Path, arm: str, runs: list[Run]) -> None:
    first, *others = (run.plain() for run in runs)
    _save(folder / f"{arm}-response.json", first | {"repeats": others})


def finish(folder: Path, result: Counterfactual, page: str, card: str) -> None:
    _save(folder / RESULT, result)
    _write(folder / PAGE, page)
    _write(folder / CARD, card)


def _save(path: Path, document: object) -> bytes:
    text = json.dumps(document, indent=2, ensure_ascii=False, default=msgspec.to_builtins)
    return _write(path, text + "\n")


def _write(path: Path, text: str) -> bytes:
    data = text.encode(errors="backslashreplace")  # In JSON, that is a lone surrogate's escape.
    if path.is_symlink():  # It could lead out of the private folder.
        path.unlink()
    bundle.put(path, data)
    return data
