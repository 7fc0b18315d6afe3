"""Follows up moved instructions: whether a session began with less, and what it loaded later."""

from agentctx.advice.actions import Lever
from agentctx.advice.instructions.paths import covering
from agentctx.audit.whatif.course import Course
from agentctx.audit.whatif.scenario import Scenario

SEEN = 0.5  # Of what was moved. Sizes are estimates, and the files go on changing.
CHARACTERS = 4  # In a token.


def has_shrunk(lever: Lever, course: Course) -> bool | None:
    """Go by the size of the instructions where the agent logs it, as an update moves the rest."""
    if not (course.threads and course.threads[0].main and course.threads[0].turns):
        return None
    if lever.instructed and course.instructed:
        return lever.instructed - course.instructed >= SEEN * CHARACTERS * int(lever.value)
    return lever.before - course.threads[0].turns[0].startup >= SEEN * int(lever.value)


def reverse(lever: Lever, course: Course) -> Scenario:
    """Return the scenario without the move. Text that came later counts as there from the start."""
    read = {each.file for each in lever.deferred}.intersection(course.touched)
    loaded = sum(
        each.tokens
        for each in lever.deferred
        if each.file in read or any(map(covering(each.triggers), course.touched))
    )
    return Scenario(trim_startup=loaded - int(lever.value), trim_reads=-len(read))
