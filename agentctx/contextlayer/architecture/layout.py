"""Where things are in a commit: its entry points, its folders and its main modules."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import partial
from itertools import accumulate

from agentctx.contextlayer import manifests
from agentctx.contextlayer.architecture.survey import Name, Survey, described, module_of
from agentctx.core.formats import plural, shorten
from agentctx.reading import words

MODULES, FOLDERS, ENTRIES, NAMES = 24, 24, 8, 4  # The most that are shown of each.
FEW = 12  # Modules that are shown even if nothing imports them and they have no summary.

_INDEX_FILES = "__init__.py mod.rs lib.rs index.ts index.js package-info.java".split()
_ROLES = {"test": "tests", "docs": "documentation", "example": "examples"}


def entry_points(survey: Survey) -> list[str]:
    found, declared = [], set()
    for path, manifest in survey.structure.manifests.items():
        for name, target in manifest.programs.items():
            if ":" not in target:  # Else it is Python's module and function.
                target = posixpath.normpath(manifests.folder_of(path) + target)
            found.append(f"`{name}` runs `{target}`")
            declared.add(target)
    mains = [p for p in survey.sources if survey.facts[p].runnable or p.endswith("__main__.py")]
    names = {word for each in survey.packages.values() for word in each.name.split("/")}
    mains.sort(key=lambda path: ("main" not in path.lower(), path.count("/"), path.split("/")))
    mains.sort(key=lambda path: names.isdisjoint(path.split("/")[-2:-1]))  # As cmd/NAME/.
    for path in mains:
        # Beside declared programs, other scripts are mostly their parts.
        if path not in declared and ("main" in path.lower() or not declared):
            found.append(described(f"`{path}`", survey.summary(module_of(path))))
    return list(dict.fromkeys(found))[:ENTRIES]


def folders(survey: Survey, shown: Collection[str]) -> list[str]:
    """Return a line for each large source folder that describes itself, and lists of the rest."""
    counts = Counter(
        (
            path.rpartition("/")[0],
            "other" if role == "source" and path not in survey.facts else role,
        )
        for path, role in survey.roles.items()
        if role != "foreign" and path[0] != "." and "/" in path
    )
    below: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (parent, kind), count in counts.items():
        for folder in accumulate(f"{name}/" for name in parent.split("/")[:8]):
            below[folder][kind] += count
    found, plain, others = [], [], []
    for folder in (listed := _largest(below)):
        roles = below[folder]
        repeats = folder.endswith("/src/") and folder.removesuffix("src/") in listed
        if repeats or folder in shown or survey.instructions.describes(folder):
            continue
        if roles["source"] * 5 < roles.total() and roles["source"] < 8:
            held = _ROLES.get(max(sorted(roles), key=roles.__getitem__), folder)
            others.append(f"`{folder}`" if held[:3] == folder[:3] else f"`{folder}` ({held})")
        elif about := _about(folder, survey, shown):
            found.append(f"`{folder}` ({plural(roles['source'], 'source file')}): {about}")
        else:
            plain.append(f"`{folder}` ({roles['source']})")
    lists = [("Source files in", plain[at : at + 8]) for at in range(0, len(plain), 8)]
    lists.append(("Also", others[:12]))
    return [f"{title} {', '.join(names)}" for title, names in lists if names] + found


def main_modules(survey: Survey, shown: Collection[str]) -> dict[str, str]:
    """Return a line for each of the most imported modules, with the names that importers use."""

    def size(module: str) -> int:
        return sum(survey.catalog.entries[path].length for path in survey.modules[module])

    importers = survey.importers
    ranked = [module for module in survey.modules if module not in shown and size(module)]
    ranked = [module for module in ranked if importers[module] or not survey.is_program(module)]
    ranked.sort(key=lambda module: (-len(importers[module]), -size(module), module))
    told = [m for n, m in enumerate(ranked[:200]) if n < FEW or importers[m] or survey.summary(m)]
    offered = survey.offered(told[:MODULES])
    members = {module: _imported_names(module, survey) for module in offered}
    # Where imports name no members, as in Go, the importers' words have to tell.
    unnamed = (names for module, names in offered.items() if not members[module])
    terms = {words.joined(each.name) for names in unnamed for each in names}
    having = survey.catalog.files_with(terms, survey.index)
    found = {}
    for module, names in offered.items():
        names.sort(key=partial(_order, members[module], importers[module], having))
        main = ", ".join(each.name for each in names[:NAMES])
        if any(about := [survey.summary(module), main and f"[{main}]"]):
            found[module] = described(f"`{module}` ({len(importers[module])})", *about)
    return found


def _imported_names(module: str, survey: Survey) -> Counter[str]:
    taken = (survey.facts[path].imports for path in survey.importers[module])
    return Counter(name for imports in taken for _, names in imports for name in names)


def _order(
    members: Counter[str], importers: set[str], having: dict[str, list[str]], each: Name
) -> tuple[int, float]:
    """Return a name's place: by imports of it, then by the importers that have it and its size."""
    users = len(importers.intersection(having.get(words.joined(each.name), ())))
    return -members[each.name], -(users + 0.1) * (1 + each.lines) ** 0.5


def _largest(below: dict[str, Counter[str]]) -> list[str]:
    """Return each top folder, and the subfolders with most source that fit."""
    children = defaultdict(list)
    for folder in below:
        children[folder[: folder.rfind("/", 0, -1) + 1]].append(folder)

    def size(folder: str) -> tuple[int, int, str]:
        return -below[folder]["source"], -below[folder].total(), folder

    listed = sorted(children[""], key=size)[:FOLDERS]
    waiting = list(listed)
    while waiting and len(listed) < FOLDERS:
        waiting.sort(key=size)
        folder = waiting.pop(0)
        inner = [f for f in sorted(children[folder], key=size) if below[f]["source"] > 1]
        if len(inner) == 1 and below[inner[0]] == below[folder]:  # As in src/main/java/.
            listed.remove(folder)
        listed += (inner := inner[: FOLDERS - len(listed)])
        waiting += inner
    return sorted(listed, key=size)


def _about(folder: str, survey: Survey, shown: Collection[str]) -> str:
    """Return what a folder's package says of itself, in a comment or in its manifest."""
    modules = [folder, f"{folder[:-1]}.rs", *(folder + name for name in _INDEX_FILES)]
    said = [survey.summary(module) for module in modules if module not in shown]
    own = (
        each for p, each in survey.structure.manifests.items() if manifests.folder_of(p) == folder
    )
    return shorten(next(filter(None, [*said, *(each.description for each in own)]), ""), 110)
