"""The places from which agents would load a section on demand."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

import yaml

from agentctx.advice.instructions import files
from agentctx.advice.instructions.paths import as_glob, common_folder
from agentctx.core import globs
from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.ingest.sources.loading import Loading

PLAIN = ".agents/instructions"  # For text that no agent loads by itself.


class Home(NamedTuple):
    """Paths count from the top of the checkout, with links resolved."""

    file: str
    triggers: tuple[str, ...]  # Using any of these paths loads the file,
    served: tuple[str, ...] = ()  # in these agents. The others have to follow a pointer.
    front_matter: str = ""
    importers: tuple[str, ...] = ()  # Files beside it that have to import it.
    tokens: int = 0  # That it holds already.


def homes(
    root: Path, name: str, paths: tuple[str, ...], readers: Mapping[str, Loading]
) -> Iterator[Home]:
    """Yield the places for a section, the best first. `name` is for a new file of its own."""
    own = [loading for loading in readers.values() if not loading.is_stand_in]
    ways = [_rule, _nested] if all(loading.rules for loading in own) else [_nested, _rule]
    at_start = globs.matcher(each for loading in readers.values() for each in loading.patterns)
    for way in *ways, _plain:
        try:
            home = way(root, name, paths, readers)
        except (AgentctxError, OSError):  # A link leaves the checkout, or a file cannot be read.
            continue
        if home and not any(map(at_start, (home.file, *home.importers))):
            yield home


def free_name(title: str, taken: set[str]) -> str:
    """Return a file name for the title, without its extension, and add it to `taken`."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"\(.*\)", "", title.lower()))
    start = "-".join(words[:5])[:60] or "section"
    name = next(each for n in count(1) if (each := f"{start}-{n}" if n > 1 else start) not in taken)
    taken.add(name)
    return name


def _rule(
    root: Path, name: str, paths: tuple[str, ...], readers: Mapping[str, Loading]
) -> Home | None:
    for agent, loading in readers.items():
        if loading.rules:
            listed = yaml.safe_dump({"paths": list(map(as_glob, paths))}, allow_unicode=True)
            return Home(_new(root, loading.rules, name), paths, (agent,), f"---\n{listed}---\n")
    return None


def _plain(root: Path, name: str, paths: tuple[str, ...], readers: Mapping[str, Loading]) -> Home:
    return Home(_new(root, PLAIN, name), paths)


def _nested(
    root: Path, name: str, paths: tuple[str, ...], readers: Mapping[str, Loading]
) -> Home | None:
    """Return a home for the text in its own folder.

    One file in the folder gets the text, and the agents that look for another import it.
    """
    folder = common_folder(paths)
    # In a hidden folder, such as one of commands, a new file may be taken for something else.
    if not folder or "/." in f"/{folder}" or not confined(root, folder).is_dir():
        return None
    wanted = {}
    for agent, loading in readers.items():
        if names := [root / folder / each for each in loading.nested]:
            wanted[agent] = confined(root, next(filter(os.path.lexists, names), names[0]))
    if not wanted or any(path.parent != root / folder for path in wanted.values()):
        return None
    first = min(wanted, key=lambda agent: (readers[agent].is_stand_in, readers[agent].import_depth))
    target, there = wanted[first], {path: files.read(path) for path in wanted.values()}
    if any(
        p.suffix != ".md" or (p.exists() and not (f and f.is_unicode)) for p, f in there.items()
    ):
        return None
    served = [a for a, path in wanted.items() if path == target or readers[a].import_depth]
    lacking = {wanted[a] for a in served if not _imports(there[wanted[a]], target.name)} - {target}
    importers = tuple(sorted(str(path.relative_to(root)) for path in lacking))
    held = sum(each.tokens for each in file.document.sections) if (file := there[target]) else 0
    return Home(str(target.relative_to(root)), (folder,), tuple(served), "", importers, held)


def _imports(file: files.File | None, name: str) -> bool:
    return bool(file and any(path in (name, f"./{name}") for _, path in file.document.imports()))


def _new(root: Path, folder: str, name: str) -> str:
    names = (f"{folder}/{name}{f'.{n}' if n > 1 else ''}.md" for n in count(1))
    free = next(each for each in names if not os.path.lexists(root / each))
    return str(confined(root, free).relative_to(root))
