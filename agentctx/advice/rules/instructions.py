"""Moving the sections of instruction files that few sessions need. Agents may share the files."""

from collections.abc import Iterator, Sequence
from itertools import count

from agentctx.advice.actions import Action, Deferred, Lever
from agentctx.advice.advice import Advice, Saving
from agentctx.advice.evidence import Evidence
from agentctx.advice.instructions.pricing import scenario_of
from agentctx.advice.instructions.survey import Move, Survey
from agentctx.advice.replays import Replays
from agentctx.api.fix import MOVE
from agentctx.audit.whatif.replay import Outcome
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.core import formats
from agentctx.core.formats import plural

RISK = (
    "The agent gets a moved section only once it uses those files, or follows the pointer that "
    "stays behind. Orders and warnings stay too, as far as their wording shows them. The files are "
    "shared with your team: read the diff, and commit the new ones too."
)


def scenarios(survey: Survey, moves: Sequence[Move]) -> dict[Replays, Scenario]:
    """Return what the moves do to each agent that loads one of their files."""
    return {
        sessions.replays: scenario_of(shifts)
        for agent, sessions in survey.sessions.items()
        if (shifts := survey.shifts(moves, agent))
    }


def move_instructions(evidence: Evidence) -> Iterator[Advice]:
    agents, setup = evidence.replays, evidence.setup
    if not (agents and setup.checkout):
        return
    survey = Survey(agents, agents[0].where.project or "", setup.checkout)
    moves = sorted(survey.moves(), key=lambda move: (move.relocation.source, move.relocation.start))
    savings = {each: each.saving(scenario) for each, scenario in scenarios(survey, moves).items()}
    if (low := sum(each.low for each in savings.values())) <= 0:
        return
    outcome = sum((each.outcome for each in savings.values()), Outcome())
    keys = [each.agent.key for each in sorted(savings, key=lambda each: -savings[each].usual)]
    levers = {agent: _lever(survey, moves, agent) for agent in keys}
    ids = (f"{MOVE}-{number}" if number > 1 else MOVE for number in count(1))
    id = next(each for each in ids if each not in setup.applied)
    sessions = sum(len(each.profiles) for each in savings)
    sources = evidence.named(list(dict.fromkeys(move.relocation.source for move in moves)))
    titles = [move.title for move in sorted(moves, key=lambda move: -move.tokens)]
    most, relocations = max(m.touched for m in moves), tuple(m.relocation for m in moves)
    yield Advice(
        f"Load {plural(len(moves), 'section')} of {sources} only on demand",
        f"Every request carries {formats.count(sum(move.tokens for move in moves))} tokens about "
        f"files that {f'at most {most}' if most else 'none'} of {plural(sessions, 'session')} "
        f"touched: {evidence.named(titles)}. `agentctx audit --layer instructions` lists them.",
        "Move them to files that are loaded when they are needed.",
        "",
        sessions,
        "session",
        risk=RISK,
        id=id,
        answers=("heavy-startup",),
        agent=None if keys[1:] else keys[0],
        saving=Saving(AS_IT_WAS, sum(each.usual for each in savings.values()), low, outcome, []),
        options=("--move-instructions",),
        action=Action(
            id,
            "move",
            "startup_context",
            str(survey.root),
            lever=levers[keys[0]],
            moves=relocations,
            levers=levers,
        ),
    )


def _lever(survey: Survey, moves: Sequence[Move], agent: str) -> Lever:
    deferred = tuple(
        Deferred(
            move.block_tokens,
            move.home.file,
            move.home.triggers if agent in move.home.served else (),
        )
        for move in moves
        if agent in move.shifts
    )
    trimmed = round(sum(each.trimmed for each in survey.shifts(moves, agent)))
    startup, instructed = survey.sessions[agent].usual_start()
    return Lever("move", trimmed, startup, deferred=deferred, instructed=instructed)
