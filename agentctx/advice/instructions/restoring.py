"""Takes a move back: to the byte, or with what has been written in the files since."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agentctx.advice.actions import Relocation
from agentctx.advice.edits import Edits
from agentctx.advice.instructions.moving import LF, difference, import_of, with_ends
from agentctx.advice.records import Applied, Backup
from agentctx.connect.user_files import read, refusal
from agentctx.core.confinement import confined
from agentctx.core.text_files import edited, text_of

_BY_HAND = "Put the section in its pointer's place by hand, delete its copy, and undo again."


def is_in_place(root: Path, moves: Sequence[Relocation]) -> bool:
    """Return whether any of the sections is still moved."""
    return any(_holds(read(confined(root, move.source)), _first_line(move)) for move in moves)


def undo(edits: Edits, applied: Applied) -> list[str]:
    """Add the changes to `edits`, and return their diff. Text goes back before its copy goes."""
    root, moves = Path(applied.checkout), applied.offer.moves
    backups = {str(Path(each.path).relative_to(root)): each for each in reversed(applied.backups)}
    for name in backups:
        if confined(root, name) != root / name:
            raise refusal(root / name, "has become a link", "Make it a file, and undo again.")
    now = {name: edits.read(root / name) for name in backups}
    wanted = dict(now)

    def take_out(name: str, text: str, opening: str = "") -> None:
        if _holds(data := wanted[name], text):
            left = edited(root / name, data or b"", partial(_without, text))
            is_empty = with_ends(text_of(left), LF).strip() in ("", opening.strip())
            wanted[name] = None if is_empty and backups[name].before != b"" else left

    for move in reversed(moves):
        wanted[move.source] = _put_back(root, move, wanted, backups[move.target])
        take_out(move.target, move.block, move.front_matter)
    for move in moves:
        # A new file in which someone has written since is still worth importing.
        if wanted[move.target] is None or backups[move.target].before is not None:
            for name in move.importers:
                take_out(name, import_of(move))
    changes = []
    for name, backup in backups.items():
        if wanted[name] != now[name]:
            data = backup.before if now[name] == backup.after else wanted[name]
            edits.restore(backup, data, shared=True)
            changes.append(Backup(backup.path, now[name], data or b""))
    return difference(root, changes)


def _put_back(
    root: Path, move: Relocation, files: dict[str, bytes | None], target: Backup
) -> bytes | None:
    """Return the source with the section in it, unless that would lose what someone wrote."""
    source, copy = files[move.source], files[move.target]
    is_intact = _holds(copy, move.block)
    if not _holds(source, move.pointer):
        if _holds(source, _first_line(move)) and not _holds(source, move.body):
            raise refusal(root / move.source, "has had the text below a pointer changed", _BY_HAND)
        if is_intact and not _holds(source, move.body):
            raise refusal(root / move.source, f"no longer points to {move.target}", _BY_HAND)
        return source
    if not is_intact and text_of(copy or b"") not in ("", text_of(target.before or b"")):
        raise refusal(root / move.target, "has had the moved text changed since", _BY_HAND)

    def with_body(text: str, end: str) -> str:
        # Two sections may have the same pointer, and git may have changed the line ends.
        pointer = f"({_pattern(move.pointer)})"
        headed = [*re.finditer(_pattern(move.heading) + pointer, text)]
        found = headed[-1:] or [*re.finditer(pointer, text)]
        if len(found) > 1:
            raise refusal(root / move.source, "has had that heading changed since", _BY_HAND)
        start, stop = found[0].span(1)
        is_as_it_was = text.endswith(move.heading, 0, start)
        body = move.body if is_as_it_was else with_ends(move.body, end)
        return text[:start] + body + text[stop:]

    return edited(root / move.source, source or b"", with_body)


def _first_line(move: Relocation) -> str:
    return move.pointer.partition(LF)[0]


def _pattern(text: str) -> str:
    """Return an expression for the text with any line ends."""
    return r"(?:\r\n?|\n)".join(map(re.escape, with_ends(text, LF).split(LF)))


def _holds(data: bytes | None, text: str) -> bool:
    return with_ends(text, LF) in with_ends(text_of(data or b""), LF) + LF


def _without(addition: str, text: str, end: str) -> str:
    """Return the text less the last copy of an addition, and less the blank line before that."""
    *_, found = re.finditer(_pattern(addition.removesuffix(LF)) + r"(?:\r\n?|\n|\Z)", text)
    before, after = text[: found.start()], text[found.end() :]
    if not before:
        return after.lstrip("\r\n")
    return (before.removesuffix(end) if before.endswith(2 * end) else before) + after
