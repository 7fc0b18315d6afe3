"""What a library offers its users: a Go package's names, or what a package's front file exports."""

import posixpath
import re
from collections import Counter, defaultdict

from agentctx.contextlayer import manifests
from agentctx.contextlayer.architecture.survey import Name, Survey, described

FRONTS, FILES, NAMES, METHODS = 5, 6, 6, 5  # The most that are shown of each.
REACH = 60  # Files that are searched for what a front exports.

_README = re.compile(r"readme(\.\w+)?", re.I)
_EXPORTS = re.compile(
    r"^(?:export (?:type )?\{([^}]*)|export default (\w+)|pub use ([^;]*)"
    r"|__all__\b[^=\n]*= *[\[(]([^\])]*))",
    re.M,
)
_IMPORTED = re.compile(r"^from \S+ import (\([^)]*|.*)", re.M)  # Not within a function.
_EXPORTS_ALL = re.compile(r"^(?:export \* from|pub use [^;]*\*|from \S+ import \*)", re.M)


def lines(survey: Survey) -> tuple[list[str], list[str]]:
    """Return the section's lines, and the modules that they describe."""
    readme = list(filter(_README.fullmatch, survey.structure.tree))
    mentions = Counter(re.findall(r"\w+", " ".join(survey.structure.texts(readme).values())))

    def weight(each: Name) -> tuple[bool, int]:
        # An ordinary word in the README may not mean the definition.
        boost = 1 + min(3, mentions[each.name]) if not each.name.islower() else 1
        return each.is_constant, -boost * (each.lines + 10 * len(each.methods))

    def place(own: list[Name]) -> float:
        """Return a file's place, by its first name and far less by its others."""
        return weight(own[0])[1] + sum(weight(each)[1] for each in own) / 10

    found: list[str] = []
    shown: list[str] = []
    for front in _fronts(survey)[:FRONTS]:
        names = _exported(front, survey, {})
        modules = re.findall(r"^pub mod (\w+);", survey.text(front), re.M)
        if not (names or modules):
            continue
        by_file = defaultdict(list)
        for each in sorted(names, key=weight):
            by_file[each.path].append(each)
        about = [survey.summary(front), f"Modules: {', '.join(modules)}" if modules else ""]
        if shown or list(by_file) == [front]:  # Only the first gets a line for each file.
            about.append(_named(sorted(names, key=weight)))
            by_file.clear()
        found.append(described("The root package" if front == "./" else f"`{front}`", *about))
        shown.append(front)
        for path, own in sorted(by_file.items(), key=lambda pair: place(pair[1]))[:FILES]:
            summary = "" if path == front else survey.summary(path)
            found.append(described(f"  `{path}`", summary, _named(own)))
            shown.append(path)
    return found, shown


def _named(names: list[Name]) -> str:
    """Return the first names, the very first with its methods."""
    if not names:
        return ""
    methods = f" ({', '.join(names[0].methods[:METHODS])})" if names[0].methods else ""
    more = [f"{len(names) - NAMES} more"] if len(names) > NAMES else []
    first = [names[0].name + methods, *(each.name for each in names[1:NAMES])]
    return f"[{', '.join(first + more)}]"


def _fronts(survey: Survey) -> list[str]:
    """Return the modules through which users come in, the most important first."""
    found = []
    for path, manifest in survey.packages.items():
        folder, name = manifests.folder_of(path), path.rpartition("/")[2]
        if name == "go.mod":
            found += _go_packages(folder, survey)
        elif name == "Cargo.toml":
            found.append(f"{folder}src/lib.rs")
        elif name == "package.json" and manifest.main and (not folder or "index" in manifest.main):
            found += _sources_of(folder, manifest.main)
        elif name in ("pyproject.toml", "setup.py", "setup.cfg"):
            package = re.compile(rf"{re.escape(folder)}(?:src/|lib/)?\w+/__init__\.py")
            found += filter(package.fullmatch, survey.modules)
    return list(dict.fromkeys(each for each in found if each in survey.modules))


def _go_packages(folder: str, survey: Survey) -> list[str]:
    """Return the packages that others can import. Of a program, only pkg/ is meant for that."""
    programs = set(filter(survey.is_program, survey.modules))
    packages = [m for m in survey.modules if m.endswith("/") and m.startswith(folder)]
    packages = [m for m in packages if m not in programs and not re.search(r"\b(internal|cmd)/", m)]
    packages.sort(key=lambda each: (each != (folder or "./"), -len(survey.importers[each])))
    is_library = (folder or "./") in packages or not programs
    return [each for each in packages if is_library or each.startswith(f"{folder}pkg/")]


def _sources_of(folder: str, main: str) -> list[str]:
    """Return the files from which a package's main file may be built."""
    stem = re.sub(r"(?:\.d)?\.\w+$", "", posixpath.normpath(main))
    inner = re.sub(r"^(?:(?:dist|build|out|lib|esm?|cjs|types|src)/)+", "", stem)
    endings = "ts", "tsx", "mts", "js", "mjs"
    return [f"{folder}{each}.{end}" for each in (f"src/{inner}", inner, stem) for end in endings]


def _exported(front: str, survey: Survey, known: dict[str, list[Name]]) -> list[Name]:
    """Return the names that a file defines or passes on. `known` gathers those of each file."""
    if front in known or len(known) >= REACH:
        return known.get(front, [])
    own = known[front] = survey.offered([front])[front]
    text = survey.text(front)
    listed = set(re.findall(r"\w+", " ".join(map("".join, _EXPORTS.findall(text)))))
    starred = _starred(front, text, survey)
    if front.endswith(".py") and listed:  # `__all__` has the last word.
        own, starred = [each for each in own if each.name in listed], set()
    elif front.endswith("__init__.py"):
        listed = set(re.findall(r"\w+", " ".join(_IMPORTED.findall(text))))
    found = {each.name: each for each in own}
    for path in sorted(survey.imports.get(front, ()), key=lambda each: (each not in starred, each)):
        if path in survey.modules and (path in starred or listed - found.keys()):
            passed = _exported(path, survey, known)
            found = {e.name: e for e in passed if e.name in listed or path in starred} | found
    known[front] = list(found.values())
    return known[front]


def _starred(front: str, text: str, survey: Survey) -> set[str]:
    """Return the files of which the front passes on everything."""
    starts = (found.start() for found in _EXPORTS_ALL.finditer(text))
    named = set(re.findall(r"[\w-]+", " ".join(text[at:].partition("\n")[0] for at in starts)))
    stems = {
        p: re.sub(r"(?:/(?:index|mod|__init__))?\.\w+$", "", p)
        for p in survey.imports.get(front, ())
    }
    return {path for path, stem in stems.items() if stem.rpartition("/")[2] in named}
