"""The changes under which history is replayed. They combine freely."""

from typing import Literal, NamedTuple

from agentctx.core.events import EFFORTS

Lifetime = Literal["5m", "1h"]
USUAL_EFFORT = "high"  # Where a transcript does not say.


class Scenario(NamedTuple):
    """With no field set, a replay gives the real bill."""

    cap_result: int | None = None  # Tokens, for every tool's result.
    cap_output: int | None = None  # Characters, as the agent's own setting applies them.
    compact_at: int | None = None
    fresh_after_pause: int | None = None  # Minutes.
    fresh_after_commit: bool = False
    drop: frozenset[str] = frozenset()  # Parts, named as in a course.
    cap_startup: int | None = None
    trim_startup: int = 0  # Tokens to leave out of the startup context. Below zero they are added.
    trim_reloaded: float = 0  # The share of sessions that would load those tokens after all.
    trim_reads: float = 0  # Requests a session that would fetch them.
    cache_ttl: Lifetime | None = None  # Of the main thread.
    subagent_cache_ttl: Lifetime | None = None
    model: str | None = None
    subagent_model: str | None = None
    successors: tuple[tuple[str, str], ...] = ()  # Models, each with the one now used in its place.
    effort: str | None = None
    fast: bool | None = None
    # A follow-up replays in reverse: it takes out what a setting did, and the re-reading it caused.
    undo_compact_at: int | None = None
    undo_cap_output: tuple[int, int] | None = None  # The cap that was set, and the one before it.
    usual_uncut: int = 0  # Characters of a result above that cap, where the agent does not say.

    def plus(self, other: "Scenario") -> "Scenario":
        """Return the scenario with both sets of changes. Where they differ, `other` holds."""
        changed = {
            name: value
            for name, value, default in zip(self._fields, other, AS_IT_WAS, strict=True)
            if value != default
        }
        trim = self.trim_startup + other.trim_startup
        reloaded = sum(each.trim_startup * each.trim_reloaded for each in (self, other))
        return self._replace(**changed)._replace(  # type: ignore[arg-type]
            drop=self.drop | other.drop,
            trim_startup=trim,
            trim_reloaded=reloaded / trim if trim else 0,
        )

    def thinking_kept(self, effort: str) -> float:
        """Return the share of a session's thinking that is left at this scenario's effort.

        No source gives the size of a step, so each one down is taken to halve the thinking.
        """
        if self.effort is None:
            return 1
        was = EFFORTS.index(effort if effort in EFFORTS else USUAL_EFFORT)
        return 0.5 ** max(0, was - EFFORTS.index(self.effort))


AS_IT_WAS = Scenario()
