"""The settings that change Copilot CLI's bill. See `tuning.Tuner`.

Both are variables, which none of its files can hold, so a change says what to set.
"""

import re

from agentctx.ingest.sources import tuning as t
from agentctx.ingest.sources.copilot.paths import PLACES
from agentctx.ingest.sources.recent import last_match

_SHARE, _CAP = "COPILOT_BACKGROUND_COMPACTION_THRESHOLD", "COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES"
_BY_HAND = "Copilot CLI has only a variable for this. Add `export {}={}` to your shell's profile."


def in_force(where: t.Where, model: str = "", version: str = "") -> t.InForce:
    share, cap = (where.caller.env.get(name, "").strip() for name in (_SHARE, _CAP))
    is_share = re.fullmatch(r"0?\.[0-9]{1,9}", share)
    tokens = round(_window(where, model) * float(share)) if is_share else 0
    return t.InForce(
        threshold=tokens or None,
        cap=int(cap) if re.fullmatch(r"[1-9][0-9]{0,11}", cap) else None,
    )


def change(where: t.Where, wish: t.Wish, model: str = "", version: str = "") -> t.Blocked | None:
    if isinstance(wish, t.Cap):
        return t.Blocked(_BY_HAND.format(_CAP, wish.characters))
    if not isinstance(wish, t.Compact):
        return None
    if not (window := _window(where, model)):
        return t.Blocked(f"The window of {model} is not known. Run a session with it first.")
    if wish.tokens >= window:
        return t.Blocked(f"{model} cannot hold {wish.tokens:,} tokens. Choose fewer.")
    share = f"That is a share of each model's window, here of {window:,} tokens."
    return t.Blocked(f"{_BY_HAND.format(_SHARE, round(wish.tokens / window, 3))} {share}")


def _window(where: t.Where, model: str) -> int:
    """Return the most that Copilot CLI last allowed a request to the model, or 0."""
    logged = rf'"model": ?"{re.escape(model)}",[^{{}}\n]{{0,2000}}?"maxPromptTokens": ?(\d{{1,9}})'
    return int(last_match(PLACES.roots(where.caller), ["*/events.jsonl"], logged) or 0)
