"""Which files of a repository an import refers to, judging by their paths alone."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterable
from functools import cached_property

Members = tuple[str, ...]

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs")
_TYPED = (".ts", ".tsx", ".d.ts", ".mts", ".cts")
_SOURCES = {".js": _TYPED[:3], ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_PYTHON = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
_ROOTS = ("", "src", "lib", "python")
_ALIAS = re.compile(r"(?:[@~#]/|[~#$])(.+)")
_GO_STANDARD = frozenset(
    "archive compress container crypto database debug encoding go hash html image index io log "
    "math mime net os path regexp runtime sync testing text time unicode".split()
)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _join(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and path else folder or path


def _beside(folder: str, path: str) -> str:
    joined = posixpath.normpath(_join(folder, path))
    return "" if joined == "." else joined


def _upwards(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


def _nearest(folder: str, paths: Iterable[str]) -> list[str]:
    """Return the path nearest to the folder: in a monorepo, each package has a `src/config`."""
    above = [f"{each}/" for each in _upwards(folder)]

    def distance(path: str) -> tuple[int, int, str]:
        return -sum(map(f"{path}/".startswith, above)), path.count("/"), path

    return sorted(paths, key=distance)[:1]


class Resolver:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = frozenset(paths)
        self._known: dict[tuple[str, str, str, Members], list[str]] = {}
        self._modules: dict[str, set[str]] = {}
        self._roots: dict[str, list[str]] = {}
        self._stems: dict[str, list[str]] = {}
        self._unambiguous = set(sys.stdlib_module_names)  # These mean the same in every folder.

    def targets(self, importer: str, language: str, module: str, members: Members) -> list[str]:
        """Return the imported files: none for other people's packages, never the importer."""
        if not module or not (rule := _RULES.get(language)):
            return []
        # Only in Rust does it matter which file of a folder asks.
        origin = importer if language == "rust" else _folder(importer)
        if language == "python" and module.partition(".")[0] in self._unambiguous:
            origin = ""
        key = (origin, language, module, members)
        if (found := self._known.get(key)) is None:
            found = self._known[key] = rule(self, origin, module, members)
        return [path for path in found if path != importer]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._paths, 2)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self._paths, 0)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """Return all folders by name, including those that hold only other folders."""
        folders: set[str] = set()
        for folder in self._by_folder:
            while folder and folder not in folders:
                folders.add(folder)
                folder = _folder(folder)
        return _grouped(folders, 2)

    def _first(self, stem: str, endings: Iterable[str]) -> list[str]:
        for ending in endings:
            if (path := (stem + ending).lstrip("/")) in self._paths:
                return [path]
        return []

    def _ending(self, stem: str, endings: Iterable[str] = ("",)) -> list[str]:
        tails = [f"/{stem}{ending}" for ending in endings]
        return [path for tail in tails for path in _ends_with(self._by_name, tail)]

    def _files(self, folders: list[str], endings: tuple[str, ...]) -> list[str]:
        inside = (path for folder in folders for path in self._by_folder.get(folder, ()))
        return sorted(path for path in inside if path.endswith(endings))

    def _python(self, folder: str, module: str, members: Members) -> list[str]:
        name = module.lstrip(".")
        path = name.replace(".", "/")
        if dots := len(module) - len(name):
            bases = _upwards(folder)[dots - 1 : dots]
        else:
            bases = self._python_roots(folder, name.partition(".")[0])
        for base in bases:
            stem = _join(base, path)
            inner = [self._python_file(_join(stem, member)) for member in members]
            own = [] if inner and all(inner) else self._python_file(stem)
            if found := own + [each[0] for each in inner if each]:
                return list(dict.fromkeys(found))
        return []

    def _python_file(self, stem: str) -> list[str]:
        if stem not in self._stems:
            self._stems[stem] = self._first(stem, _PYTHON)
        return self._stems[stem]

    def _python_roots(self, folder: str, top: str) -> list[str]:
        """Return the `sys.path` folders that could hold `top`. A package is never one."""
        if top in sys.stdlib_module_names:
            return []
        if top not in self._modules:
            named = [*self._folders.get(top, ()), *self._ending(top, (".py", ".pyi"))]
            roots = map(_folder, named)
            self._modules[top] = {r for r in roots if _join(r, "__init__.py") not in self._paths}
        if (holders := self._modules[top]) <= {""}:
            self._unambiguous.add(top)
            return list(holders)
        if folder not in self._roots:
            self._roots[folder] = [_join(up, root) for up in _upwards(folder) for root in _ROOTS]
        if near := [root for root in self._roots[folder] if root in holders]:
            return near
        # From afar, only a real package counts: some script's `yaml.py` is not `import yaml`.
        return _nearest(folder, (r for r in holders if f"{r}/{top}/__init__.py" in self._paths))

    def _ecmascript(self, folder: str, module: str, _: Members) -> list[str]:
        module = module.partition("?")[0]
        if module.startswith("."):
            return self._script(_beside(folder, module))
        if alias := _ALIAS.fullmatch(module):
            stems = [_join(up, root + alias[1]) for up in _upwards(folder) for root in ("src/", "")]
            found = next(filter(None, map(self._script, stems)), [])
            endings = [index + ending for index in ("", "/index") for ending in _TYPED + _SCRIPTS]
            return found or _nearest(folder, self._ending(alias[1], ["", *endings]))
        scoped = module.startswith("@")
        package, _slash, rest = module.split("/", 1 if scoped else 0)[-1].partition("/")
        # `@acme/ui` may be a workspace. A bare `react` is too likely to be a namesake.
        if scoped:
            named = self._ending(f"{package}/package.json")
            homes = map(_folder, _nearest(folder, named))
            stems = [_join(home, _join(root, rest)) for home in homes for root in ("src", "")]
        else:  # With `baseUrl`, paths start at a folder above.
            roots = _upwards(folder) if package in ("src", "app") and rest else []
            stems = [_join(root, module) for root in roots]
        return next(filter(None, map(self._script, stems)), [])

    def _script(self, path: str) -> list[str]:
        stem, extension = posixpath.splitext(path)
        endings = (*_TYPED[:2], *_SCRIPTS, *_TYPED[2:], ".json", ".vue", ".svelte")
        return (
            self._first(path, ("",))
            or self._first(stem, _SOURCES.get(extension, ()))
            or self._first(path, endings)
            or self._first(f"{path}/index", endings)
            or self._entry(path)
        )

    def _entry(self, package: str) -> list[str]:
        """Return the file that `main` in the package's `package.json` most likely names."""
        if _join(package, "package.json") not in self._paths:
            return []
        if found := self._first(package, ("/src/index.ts", "/src/index.js", "/lib/index.js")):
            return found
        scripts = self._files([package], (".js",))
        plain = [path for path in scripts if path.rpartition("/")[2].count(".") == 1]
        return plain if len(plain) == 1 else []

    def _go(self, folder: str, module: str, _: Members) -> list[str]:
        parts = module.split("/")
        if module.startswith("."):
            tails = [_beside(folder, module)]
        elif parts[0] in _GO_STANDARD:
            return []
        else:
            # The module's own name comes first, and on these hosts it has three parts.
            skip = 3 if parts[0] in ("github.com", "gitlab.com", "golang.org") else 1
            tails = ["/".join(parts[index:]) for index in range(skip, len(parts))]
        homes = [up for up in _upwards(folder) if _join(up, "go.mod") in self._paths]
        for tail in tails:
            for home in [""] if module.startswith(".") else [*homes, ""]:
                files = self._files([_join(home, tail)], (".go",))
                if files := [path for path in files if not path.endswith("_test.go")]:
                    return files
        return []

    def _rust(self, importer: str, module: str, members: Members) -> list[str]:
        folder, _, name = importer.rpartition("/")
        entry = name in ("lib.rs", "main.rs", "build.rs") or (
            folder.rpartition("/")[2] in ("bin", "tests", "examples", "benches")
            and not self._first(folder, (".rs", "/mod.rs"))
        )
        here = folder if entry or name == "mod.rs" else importer.removesuffix(".rs")
        first, *parts = module.split("::")
        if first == "crate":
            roots = (up for up in _upwards(folder) if self._first(up, ("/lib.rs", "/main.rs")))
            here = folder if entry else next(roots, folder)
        elif first in ("self", "super") or self._first(_join(here, first), (".rs", "/mod.rs")):
            parts.insert(0, first)
        else:
            crates = self._ending(f"{first}/src/lib.rs")
            crates += self._ending(f"{first.replace('_', '-')}/src/lib.rs")
            if not crates or first in ("std", "core", "alloc"):
                return []
            here = _folder(_nearest(folder, crates)[0])
        while parts and parts[0] in ("self", "super"):
            here = _folder(here) if parts.pop(0) == "super" else here
        found = []
        for member in members or ("",):
            # The path goes on into the file: its end names an item, or a module written inline.
            stems = [_join(here, up) for up in _upwards(_join("/".join(parts), member))]
            files = (self._first(stem, (".rs", "/mod.rs", "/lib.rs", "/main.rs")) for stem in stems)
            found += next(filter(None, files), [])
        return list(dict.fromkeys(found))

    def _jvm(self, folder: str, module: str, members: Members) -> list[str]:
        parts, endings = module.split("."), (".java", ".kt", ".scala")
        # A nested class or a static member is in the file of the class before it.
        for count in range(len(parts), 1, -1):
            if found := self._ending("/".join(parts[:count]), endings):
                return _nearest(folder, found)
        packages = _ends_with(self._folders, "/" + "/".join(parts)) if members == ("*",) else []
        return self._files(_nearest(folder, packages), endings)

    def _csharp(self, folder: str, module: str, _: Members) -> list[str]:
        parts = module.split(".")
        if parts[0] in ("System", "Microsoft"):
            return []
        # A project's folder is often named with dots, or left out: `Shop.Web/Pages`, `Pages`.
        tails = ["/".join([".".join(parts[:n]), *parts[n:]]) for n in range(1, len(parts) + 1)]
        for tail in tails:
            found = self._files(_nearest(folder, _ends_with(self._folders, f"/{tail}")), (".cs",))
            if found := found or _nearest(folder, self._ending(tail, (".cs",))):
                return found
        inner = [_join(up, "/".join(parts[1:])) for up in _upwards(folder) if parts[1:]]
        return next(filter(None, (self._files([each], (".cs",)) for each in inner)), [])

    def _php(self, folder: str, module: str, members: Members) -> list[str]:
        if not members and "\\" not in module:
            return self._include(folder, module, members)
        parts = module.strip("\\").split("\\")
        if len(parts) > 1 and (found := self._ending("/".join(parts), (".php",))):
            return _nearest(folder, found)
        # Composer maps the first part or two of a namespace to a folder.
        for count in range(1, min(len(parts), 3)):
            for root in (parts[0].lower(), "src", "lib"):
                if found := self._ending("/".join([root, *parts[count:]]), (".php",)):
                    return _nearest(folder, found)
        return []

    def _include(self, folder: str, module: str, _: Members) -> list[str]:
        if module.startswith("<"):
            name = module.strip("<>")
            public = self._ending(f"include/{name}")
            nested = "/" in name and not name.startswith(("sys/", "linux/"))
            return _nearest(folder, public or (self._ending(name) if nested else []))
        return self._first(_beside(folder, module), ("",)) or _nearest(folder, self._ending(module))

    def _ruby(self, folder: str, module: str, _: Members) -> list[str]:
        stem = module.removesuffix(".rb")
        if module.startswith("."):
            return self._first(_beside(folder, stem), (".rb", ""))
        roots = ("lib", "spec", "test")
        found = [path for root in roots for path in self._ending(f"{root}/{stem}.rb")]
        return _nearest(folder, found) or self._first(stem, (".rb",))

    def _shell(self, folder: str, module: str, members: Members) -> list[str]:
        if module.startswith(("/", "~", "$HOME", "${HOME}")):
            return []
        # What a variable holds is unknown, but it is usually the script's folder or the root.
        path = re.sub(r"^.*(?:[)}`]|\$\w+)/", "", module)
        return self._include(folder, path, members) or self._first(_beside("", path), ("",))

    def _swift(self, folder: str, module: str, _: Members) -> list[str]:
        targets = _ends_with(self._folders, f"/Sources/{module.partition('.')[0]}")
        return self._files(_nearest(folder, targets), (".swift",))


def _grouped(paths: Iterable[str], part: int) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.rpartition("/")[part], []).append(path)
    return groups


def _ends_with(by_name: dict[str, list[str]], tail: str) -> list[str]:
    return [path for path in by_name.get(tail.rpartition("/")[2], ()) if f"/{path}".endswith(tail)]


_RULES: dict[str, Callable[[Resolver, str, str, Members], list[str]]] = {
    "python": Resolver._python,
    "javascript": Resolver._ecmascript,
    "typescript": Resolver._ecmascript,
    "tsx": Resolver._ecmascript,
    "go": Resolver._go,
    "rust": Resolver._rust,
    "java": Resolver._jvm,
    "kotlin": Resolver._jvm,
    "c": Resolver._include,
    "cpp": Resolver._include,
    "csharp": Resolver._csharp,
    "ruby": Resolver._ruby,
    "php": Resolver._php,
    "swift": Resolver._swift,
    "shell": Resolver._shell,
}
