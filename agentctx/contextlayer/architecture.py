"""Draws the map in ARCHITECTURE.md, from a commit's tree alone."""

from collections import Counter, defaultdict

from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.structure import Structure
from agentctx.core import tokens
from agentctx.core.formats import plural, shorten
from agentctx.core.text import shown
from agentctx.reading.kinds import SCRIPT
from agentctx.reading.languages import NAMES

FILL = 0.7  # Of the budget, which leaves room for what people add.
MODULES, FOLDERS, ENTRIES = 30, 24, 10
_INDEX_FILES = "__init__.py mod.rs lib.rs doc.go index.ts index.js package-info.java".split()
_ROLES = {"test": "tests", "docs": "documentation", "example": "examples"}
_SCRIPT_FOLDERS = ("", "script", "scripts", "tests")
_SCRIPT_NAMES = ("test", "build", "runtests", "run_tests", "lint")


def draw(structure: Structure, catalog: Catalog, index: Index, budget: int) -> str:
    survey = _Survey(catalog, index)
    sections = {
        "Stack": _stack(structure, survey),
        "Build and test": _commands(structure),
        "Entry points": _entries(structure, survey),
        "Folders": survey.folders(),
        "Main modules, by how many source files import them": survey.modules(),
    }
    opening = (
        "<!-- `agentctx sync` rewrites this block: write outside it. "
        f"It shows {structure.stamp} -->"
    )
    lines = {
        title: [f"- {shorten(shown(line), 300)}" for line in found]
        for title, found in sections.items()
    }
    # Each section gets its next line in turn, so a small budget shortens all and drops none.
    room = budget * FILL - tokens.estimate(opening)
    kept: dict[str, list[str]] = {title: [] for title in lines}
    for turn in range(max(map(len, lines.values()))):
        for title, found in lines.items():
            if turn < len(found) and len(kept[title]) == turn:
                heading = 0 if turn else tokens.estimate(title) + 3
                needed = heading + tokens.estimate(found[turn]) + 1
                if needed <= room:
                    room -= needed
                    kept[title].append(found[turn])
    parts = ["\n".join([f"## {title}", *kept[title]]) for title in lines if kept[title]]
    return "\n\n".join([opening, *parts])


class _Survey:
    def __init__(self, catalog: Catalog, index: Index) -> None:
        self._catalog, self._index = catalog, index
        self.formats, entries = catalog.layout.formats, catalog.entries
        self.roles = {
            path: role
            for path, role in catalog.roles.items()
            if self.formats[path] != SCRIPT or (path in entries and entries[path].length)
        }
        self.sources = [path for path in entries if self.roles.get(path) == "source"]
        facts = index.facts(catalog.entries[path].id for path in self.sources)
        self.facts = {path: facts[catalog.entries[path].id] for path in self.sources}
        self.importers = Counter(
            t for ts in catalog.imported_by(self.sources, index).values() for t in ts
        )

    def folders(self) -> list[str]:
        """Return a line for each top folder, and for the largest subfolders that fit."""
        below: defaultdict[str, Counter[str]] = defaultdict(Counter)
        children = defaultdict(set)
        for path, role in self.roles.items():
            parent = ""
            for name in path.split("/")[:-1][:8]:
                folder = f"{parent}{name}/"
                children[parent].add(folder)
                below[folder][role] += 1
                parent = folder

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
        return [self._folder(folder, below[folder]) for folder in sorted(listed, key=size)]

    def _folder(self, folder: str, roles: Counter[str]) -> str:
        indexes = (folder + name for name in _INDEX_FILES)
        summaries = (self.facts[path].summary for path in indexes if path in self.facts)
        is_source = roles["source"] * 5 >= roles.total()
        main = "" if is_source else max(sorted(roles), key=roles.__getitem__)
        about = next(filter(None, summaries), "") or _ROLES.get(main, "")
        return f"`{folder}` ({plural(roles.total(), 'file')}){f': {about}' if about else ''}"

    def modules(self) -> list[str]:
        entries = self._catalog.entries
        ranked = sorted(self.sources, key=lambda p: (-self.importers[p], -entries[p].length, p))
        # Go imports folders, so the largest file stands for its package.
        units = {p.rpartition("/")[0] if p.endswith(".go") else p: p for p in reversed(ranked)}
        chosen = set(units.values())
        ranked = [path for path in ranked if entries[path].length and path in chosen][:MODULES]
        used = Counter(
            name for each in self.facts.values() for _, names in each.imports for name in names
        )
        symbols = self._index.symbols(entries[path].id for path in ranked)
        lines = []
        for path in ranked:
            defined = symbols[entries[path].id].split(", ")
            names = [name for name in defined if name.isidentifier() and name[0] != "_"]
            main = ", ".join(sorted(names, key=lambda name: -used[name])[:4])
            about = " ".join(filter(None, [self.facts[path].summary, main and f"[{main}]"]))
            lines.append(f"`{path}` ({self.importers[path]}){f': {about}' if about else ''}")
        return lines


def _stack(structure: Structure, survey: _Survey) -> list[str]:
    counts = Counter(NAMES.get(survey.formats[path], "Scripts") for path in survey.sources)
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:6]
    languages = ", ".join(f"{name} ({plural(count, 'source file')})" for name, count in ranked)
    lines = [f"Languages: {languages}"] if languages else []
    for path, each in structure.manifests.items():
        needs = list(dict.fromkeys(each.dependencies))
        more = f" and {len(needs) - 12} more" if len(needs) > 12 else ""
        said = [each.name, each.description, needs and f"Uses {', '.join(needs[:12])}{more}"]
        if any(said):
            lines.append(f"`{path}`: " + " ".join(f"{str(p).rstrip('.')}." for p in said if p))
    return lines


def _commands(structure: Structure) -> list[str]:
    by_folder: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for path, each in structure.manifests.items():
        by_folder[path.rpartition("/")[0]] |= dict.fromkeys(each.commands)
    for path in structure.paths:
        folder, _, name = path.rpartition("/")
        stem, _, ending = name.partition(".")
        if folder in _SCRIPT_FOLDERS and stem in _SCRIPT_NAMES and ending in ("", "sh", "py"):
            by_folder[""][f"python {path}" if ending == "py" else f"./{path}"] = None
    return [
        f"{f'In `{folder}/`: ' if folder else ''}{', '.join(f'`{each}`' for each in commands)}"
        for folder, commands in sorted(by_folder.items())
        if commands
    ]


def _entries(structure: Structure, survey: _Survey) -> list[str]:
    declared = [entry for each in structure.manifests.values() for entry in each.entries]
    mains = [p for p in survey.sources if survey.facts[p].runnable or p.endswith("__main__.py")]
    mains.sort(key=lambda path: ("main" not in path.lower(), path.count("/"), path))
    found = [f"`{p}`{f': {s}' if (s := survey.facts[p].summary) else ''}" for p in mains]
    return list(dict.fromkeys([*declared, *found]))[:ENTRIES]
