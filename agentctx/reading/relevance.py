"""How well the parts of a file match a question: by BM25, and by being named in it."""

from math import log

from agentctx.reading.chunks import Chunk
from agentctx.reading.question import PLAIN, Frame, Question
from agentctx.reading.structure import Definition

K1, B = 1.2, 0.75
TYPICAL = 80  # Terms in a chunk.


def rarity(having: int, among: int) -> float:
    return log(1 + (among - having + 0.5) / (having + 0.5))


def scores(chunks: list[Chunk], weights: dict[str, float]) -> list[float]:
    """Return each chunk's BM25 score. The weights include each term's rarity."""
    found = []
    for chunk in chunks:
        counts, damping, score = chunk.terms, K1 * (1 - B + B * chunk.size / TYPICAL), 0.0
        for term in filter(weights.__contains__, counts):
            score += weights[term] * counts[term] / (counts[term] + damping)
        found.append(score)
    return found


def named(
    definitions: list[Definition], question: Question, frames: list[Frame]
) -> dict[int, float]:
    """Return a bonus for each definition that the question names or a traceback passes through."""
    found = {}
    owned = {name.partition(".")[2] for name in question.names if name[0].isupper()}
    for index, each in enumerate(definitions):
        qualified = ".".join(each.name.split(".")[-2:])
        whole = 3 * question.names.get(qualified, 0) if "." in qualified else 0
        # `Option.__init__` says little for any other `__init__`.
        bare = question.names.get(each.short, 0) / (4 if each.short in owned else 1)
        if bonus := whole or bare:
            found[index] = bonus
    # Nor is it about all of `Option`.
    for index in [index for index, bonus in found.items() if bonus > 1]:
        if (parent := definitions[index].parent) in found:
            found[parent] = min(found[parent], PLAIN)
    for depth, frame in enumerate(frames):
        # The traceback may be from another version, so its function's name is trusted first.
        called = [i for i, each in enumerate(definitions) if each.short == frame.function]
        around = [i for i, each in enumerate(definitions) if each.start <= frame.line <= each.end]
        if places := called or around[-1:]:
            index = min(
                places, key=lambda i: (i not in around, abs(definitions[i].line - frame.line))
            )
            found[index] = found.get(index, 0) + 1 / (1 + depth / 2)
    return found
