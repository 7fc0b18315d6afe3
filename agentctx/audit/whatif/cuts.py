"""What a scenario takes out of a thread's context, turn by turn, other than by a reset."""

from collections import defaultdict
from dataclasses import dataclass

from agentctx.audit.whatif.course import Output, Thread
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.agent_traits import OutputLimits

LOW_END = 3  # Times the re-reading.
MARKED = 1.1  # Times its text: the size of a cut result, with the note about the cut.
UNMARKED = 40  # Characters beside a result's text, such as its exit code.
PIECE_MARGIN = 200  # Characters by which a piece of a file may differ from the cap.
READ_BACK = 1 / 3  # At the low end, the share of cut output that the agent fetches after all.


@dataclass(slots=True)
class Cut:
    """Tokens that no longer enter the context at one turn. Below zero, they are added."""

    startup: float = 0
    history: float = 0
    output: float = 0  # Tokens that are no longer written.
    requests: float = 0  # Further requests, each of which sends all of the context.


class Cuts(defaultdict[int, Cut]):
    def __init__(self) -> None:
        super().__init__(Cut)
        self.capped: list[int] = []  # A turn for each result that is cut, or no longer cut.
        self.left: dict[int, float] = {}  # The share left of such a result, by its number.


def cuts_of(
    thread: Thread, scenario: Scenario, limits: OutputLimits | None, effort: str, low: bool
) -> Cuts:
    cuts = Cuts()
    if scenario.drop:
        for part in thread.parts:
            if part.name in scenario.drop:
                if part.is_startup:
                    cuts[part.turn].startup += part.tokens
                else:
                    cuts[part.turn].history += part.tokens
    if thread.turns and (scenario.cap_startup or (scenario.trim_startup and thread.main)):
        _trim(cuts, thread, scenario, low)
    if scenario.trim_reads and thread.main and thread.turns:
        cuts[len(thread.turns) // 2].requests += scenario.trim_reads * (LOW_END if low else 1)
    if scenario.cap_result or (scenario.cap_output and limits):
        for number, output in enumerate(thread.outputs):
            if scenario.cap_result or output.chars > (scenario.cap_output or 0):
                _cap(cuts, thread, number, scenario, limits, low)
    if scenario.undo_cap_output and limits:
        usual = scenario.usual_uncut
        _uncap(cuts, thread, scenario.undo_cap_output, usual, limits, LOW_END if low else 1)
    if (kept := scenario.thinking_kept(effort)) < 1:
        for index, turn in enumerate(thread.turns):
            cuts[index].output += (1 - kept) * turn.thinking
            cuts[index].history += (1 - kept) * turn.kept_thinking
    return cuts


def is_cappable(output: Output, limits: OutputLimits) -> bool:
    """Return whether the agent's setting for a cap applies to this kind of result."""
    return output.source == "shell" or (output.source == "mcp" and limits.caps_mcp)


def is_cut_by(output: Output, cap: int, limits: OutputLimits) -> bool:
    """Return whether a cap of this size has cut the result."""
    # Claude Code cuts a failure's output without saying so.
    is_cut = output.cut or (output.failed and 0 <= output.chars - cap <= UNMARKED)
    return is_cut and is_cappable(output, limits)


def _is_read_in_pieces(output: Output, limits: OutputLimits) -> bool:
    return limits.caps_reads and output.is_read and output.source == "tool"


def _trim(cuts: Cuts, thread: Thread, scenario: Scenario, low: bool) -> None:
    left = thread.turns[0].startup - cuts[0].startup
    reloaded = min(1, scenario.trim_reloaded * (LOW_END if low else 1))
    trimmed = min(left, scenario.trim_startup * (1 - reloaded)) if thread.main else 0
    cuts[0].startup += max(
        trimmed, left - scenario.cap_startup if scenario.cap_startup else trimmed
    )


def _cap(
    cuts: Cuts,
    thread: Thread,
    number: int,
    scenario: Scenario,
    limits: OutputLimits | None,
    low: bool,
) -> None:
    output = thread.outputs[number]
    # Where old results shrink as a new one comes, the context's growth does not measure it.
    tokens = output.chars * thread.per_char if limits and limits.pruning else output.tokens
    left = min(tokens, scenario.cap_result or tokens)
    fetched = READ_BACK if low else 0
    cap = scenario.cap_output
    if cap and limits and output.chars > cap and is_cappable(output, limits):
        left = min(left, tokens * limits.shown(cap, output.failed) / output.chars)
        if output.is_read:
            fetched = 1  # The agent asked for those very lines.
    if cap and limits and _is_read_in_pieces(output, limits):
        cuts[output.turn].requests += max(0, output.chars - 1) // cap
    if left < tokens:
        # What is fetched from a file comes whole, and the preview stays beside it.
        again = tokens if cap and limits and limits.has_preview else tokens - left
        cuts[output.turn].history += tokens - left - fetched * again
        cuts[output.turn].requests += fetched
        cuts.capped.append(output.turn)
        cuts.left[number] = (left + fetched * again) / tokens


def _uncap(
    cuts: Cuts, thread: Thread, caps: tuple[int, int], usual: int, limits: OutputLimits, times: int
) -> None:
    """Put back what the cap left out, and take out the calls that fetched it after all."""
    for number, output in enumerate(thread.outputs):
        if _is_read_in_pieces(output, limits) and abs(output.chars - caps[0]) < PIECE_MARGIN:
            cuts[output.turn].requests -= 1  # For the next piece.
        if not is_cut_by(output, caps[0], limits):
            continue
        whole = output.chars + output.omitted
        if not output.omitted:
            whole = min(caps[1], max(caps[0], usual, output.read_back))
        shown = whole if whole <= caps[1] else limits.shown(caps[1], output.failed)
        if output.failed:
            shown = min(shown, limits.failure)
        if shown > MARKED * output.chars:
            cuts[output.turn].history -= (shown - output.chars) * thread.per_char
            cuts.capped.append(output.turn)
            cuts.left[number] = shown / output.chars
            if output.read_back_at:
                cuts[output.read_back_at].history += times * output.read_back * thread.per_char
                cuts[output.read_back_at].requests -= times * output.read_back_requests
