"""What an outline says about a file. Lines count from 1, and ranges include both ends."""

from typing import Literal

from msgspec import Struct

Kind = Literal["class", "function", "method", "type", "module", "constant", "section"]


class Definition(Struct, array_like=True, frozen=True, gc=False):
    name: str  # With what encloses it, joined by dots: "Option.consume_value".
    kind: Kind
    start: int  # Decorators, attributes and the comment above it belong to it.
    line: int  # Where its name is.
    head: int  # The last line of its signature.
    end: int
    parent: int = -1  # The index of the definition that it lies within.

    @property
    def short(self) -> str:
        return self.name if self.kind == "section" else self.name.rpartition(".")[2]


class Import(Struct, array_like=True, frozen=True, gc=False):
    module: str  # As written, without quotes: "..db.models", "./route.js", "crate::a::b".
    members: tuple[str, ...]  # What it takes from the module.
    binds: tuple[str, ...]  # The names that it makes usable here. Empty if that cannot be told.
    start: int
    end: int


class Outline(Struct, array_like=True, gc=False):
    definitions: list[Definition] = []  # In source order, each after its parent.
    imports: list[Import] = []
    summary: str = ""  # The first sentence of the file's own documentation.
    runnable: bool = False  # It has a `main`, or whatever the language starts programs with.
    broken: bool = False  # It has syntax errors, so definitions may be missing.


def symbols(definitions: list[Definition]) -> list[Definition]:
    """Return the definitions that code can refer to. A heading or a test has only a title."""
    return [each for each in definitions if each.kind != "section"]
