"""What the user has agreed to send to each team server, and what was found to be excluded."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from agentctx.store.database import Store, writing

Answer = Literal["yes", "no", "left"]  # After `team leave`, the question is open again.


class Consent(NamedTuple):
    answer: Answer
    name: str  # The project's name when the answer was given or last used.
    former: str = ""  # The remotes that it was sent under before, with spaces between them.
    founded_at: int = 0  # The time of the repository's first commit, if that is known.


class Pin(NamedTuple):
    """A place or a repository that belongs to an excluded folder."""

    folder: str
    origin: str
    remote: str


def load(db: Store, server: str) -> dict[str, Consent]:
    """Return the answers by origin."""
    query = f"SELECT origin, {', '.join(Consent._fields)} FROM consent WHERE server = ?"
    return {origin: Consent(*rest) for origin, *rest in db.execute(query, (server,))}


def save(db: Store, server: str, answers: Mapping[str, Consent]) -> None:
    with writing(db):
        db.executemany(
            "INSERT OR REPLACE INTO consent VALUES (?, ?, ?, ?, ?, ?)",
            [(server, origin, *consent) for origin, consent in answers.items()],
        )


def revoke(db: Store, server: str) -> None:
    """Withdraw every agreement, also those that so far only the server's rows stand for."""
    db.execute(
        "INSERT INTO consent SELECT DISTINCT ?, origin, 'left', '', '', 0 FROM thread WHERE true"
        " ON CONFLICT DO UPDATE SET answer = 'left' WHERE answer = 'yes'",
        (server,),
    )


def pins(db: Store) -> set[Pin]:
    return set(map(Pin._make, db.execute("SELECT folder, origin, remote FROM exclusion")))


def replace_pins(db: Store, found: Iterable[Pin]) -> None:
    with writing(db):
        db.execute("DELETE FROM exclusion")
        db.executemany("INSERT INTO exclusion VALUES (?, ?, ?)", found)
