"""What the map's sections know of a commit's source: its modules, and what each offers."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from agentctx.contextlayer.architecture.instructions import Instructions
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.manifests import Manifest, folder_of
from agentctx.contextlayer.structure import Structure
from agentctx.reading.kinds import SCRIPT
from agentctx.reading.structure import Definition

# Where the scripts are that serve the work on a project, and are no part of its product.
_TOOLING = re.compile(
    r"(?:^|/)(?:\.[^/]+|scripts?|mise-tasks|hack|xtask|bench)/|^(?:tools|ci|build|packaging|fuzz|mise)/"
    r"|(?:^|/)build\.rs$"
)
_PUBLIC_NAME = re.compile(r"(?!_|constructor$)[\w$]+")
_GO_DOC = re.compile(r"(?:Package|Command) \S+ ")
# What the line of a definition has if other files may use it.
_EXPORTED = {
    **dict.fromkeys(["javascript", "typescript", "tsx"], re.compile(r"\bexports?\b")),
    "rust": re.compile(r"\bpub\b"),
}
# JavaScript can also export a name away from its definition.
_LISTED = re.compile(
    r"^(?:export|export default|module\.exports =) (\{[^}]{0,5000}|[\w$]+;?$)", re.M
)


class Name(NamedTuple):
    """A definition that other files may use."""

    name: str
    path: str
    is_constant: bool
    methods: list[str]  # The longest first.
    lines: int  # With those of its methods.


class Survey:
    """A module is a file, or in Go a folder with its slash: "./" at the top."""

    def __init__(self, structure: Structure, catalog: Catalog, index: Index) -> None:
        self.structure, self.catalog, self.index = structure, catalog, index
        self.instructions = Instructions(structure)
        self.formats, entries = catalog.layout.formats, catalog.entries
        self.roles = {
            path: role
            for path, role in catalog.roles.items()
            if self.formats[path] != SCRIPT or (path in entries and entries[path].length)
        }
        sources = [path for path in sorted(entries) if self.roles.get(path) == "source"]
        sources = [path for path in sources if not _TOOLING.search(path)] or sources
        programs = [path for path in sources if self.formats[path] != "shell"]
        self.sources = programs if 2 * len(programs) > len(sources) else sources
        facts = index.facts(entries[path].id for path in self.sources)
        self.facts = {path: facts[entries[path].id] for path in self.sources}
        self.modules: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.sources:
            self.modules[module_of(path)].append(path)
        self.imports = catalog.imported_by(self.sources, index)
        self.importers: defaultdict[str, set[str]] = defaultdict(set)
        for path, targets in self.imports.items():
            for target in targets:
                self.importers[module_of(target)].add(path)

    @cached_property
    def packages(self) -> dict[str, Manifest]:
        """Return the manifests that have source below them: those at the top, then the largest."""
        named = self.structure.manifests
        folders = {path: folder_of(path) for path in named}
        sizes = {p: sum(each.startswith(folders[p]) for each in self.sources) for p in named}
        kept = [path for path in named if sizes[path] or not folders[path]]
        return {p: named[p] for p in sorted(kept, key=lambda p: (-sizes[p], not named[p].name))}

    def text(self, path: str) -> str:
        """Return a file's text, or nothing for a folder."""
        return "" if path.endswith("/") else self.structure.texts([path])[path]

    def is_program(self, module: str) -> bool:
        return any(self.facts[path].runnable for path in self.modules[module])

    def summary(self, module: str) -> str:
        """Return what a module's own comment says that it is for, if the instructions do not."""
        paths = sorted(self.modules.get(module, ()), key=lambda path: not path.endswith("doc.go"))
        said = [self.facts[path].summary for path in paths]
        if module.endswith("/"):  # Other comments at the top of a file are about that file.
            said = [each[found.end() :] for each in said if (found := _GO_DOC.match(each))]
        if not said or said[0].endswith((";", "{")) or self.instructions.describes(module):
            return ""
        return self.instructions.unsaid(said[0])

    def offered(self, modules: Collection[str]) -> dict[str, list[Name]]:
        """Return the names that each module lets others use."""
        entries = self.catalog.entries
        paths = [path for module in modules for path in self.modules[module]]
        details = self.index.details(entries[path].id for path in paths)
        texts = self.structure.texts([path for path in paths if self.formats[path] in _EXPORTED])

        def public(path: str) -> list[Definition]:
            return _public(
                details[entries[path].id].definitions, self.formats[path], texts.get(path, "")
            )

        return {m: _with_methods({p: public(p) for p in self.modules[m]}) for m in modules}


def described(subject: str, *parts: str) -> str:
    """Return a line of the map: the subject, and after a colon the parts that are not empty."""
    return f"{subject}: {' '.join(filter(None, parts))}" if any(parts) else subject


def module_of(path: str) -> str:
    return f"{path.rpartition('/')[0] or '.'}/" if path.endswith(".go") else path


def _public(defined: list[Definition], format: str, text: str) -> list[Definition]:
    named = [
        e
        for e in defined
        if e.kind not in ("section", "module") and _PUBLIC_NAME.fullmatch(e.short)
    ]
    if format == "go":
        return [each for each in named if each.short[0].isupper()]
    if not (exported := _EXPORTED.get(format)):
        return named
    lines, listed = text.split("\n"), set(re.findall(r"[\w$]+", " ".join(_LISTED.findall(text))))
    return [
        each
        for each in named
        if each.short in listed
        or (each.kind == "method" and format != "rust")
        or exported.search("".join(lines[each.line - 1 : each.line]))
    ]


def _with_methods(defined: dict[str, list[Definition]]) -> list[Name]:
    methods: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in (each for found in defined.values() for each in found if each.kind == "method"):
        methods[each.name.rpartition(".")[0]][each.short] += each.end - each.start
    found = {
        each.short: Name(
            each.short,
            path,
            each.kind == "constant",
            [name for name, _ in methods[each.name].most_common() if each.kind != "function"],
            max(each.end - each.start, methods[each.name].total()),
        )
        for path, own in defined.items()
        for each in own
        if each.kind != "method" and ("." not in each.name or each.kind == "class")
    }
    return list(found.values())
