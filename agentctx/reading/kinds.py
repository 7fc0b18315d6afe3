"""What a file is, as far as its path tells."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import Literal, cast

from agentctx.reading.languages import language_of

Role = Literal["source", "test", "docs", "example", "config", "stub", "foreign"]

LARGEST = 2_000_000  # Bytes. A larger file is not outlined or indexed, but can be streamed.

_FORMATS = {
    "markdown": "md markdown mdx mdc",
    "rst": "rst rest",
    "text": "txt adoc asciidoc org tex",
    "json": "json jsonc json5",
    "yaml": "yaml yml",
    "toml": "toml",
    "ini": "ini cfg conf properties",
    "notebook": "ipynb",
    "markup": "html htm xml css scss sass less jinja jinja2 j2 hbs ejs erb twig tmpl tpl graphql",
    "build": "mk cmake gradle bazel bzl dockerfile csproj",
}
_BY_ENDING = {ending: name for name, endings in _FORMATS.items() for ending in endings.split()}
_BY_NAME = dict.fromkeys(
    "makefile dockerfile justfile jenkinsfile procfile go.mod".split(), "build"
)
_BY_NAME |= dict.fromkeys("readme changelog changes contributing news".split(), "text")
KEYED = ("json", "yaml", "toml", "ini")
SCRIPT = "script"  # A name without an ending: its first line says whether it is a program.
PROSE = ("markdown", "rst", "text")

_GENERATED = tuple(
    ".min.js .min.mjs .min.css -min.js .bundle.js -lock.json -lock.yaml shrinkwrap.json".split()
)
# By the folders that a file is in. Only some count at any depth: django/test/ is no test.
_FOLDERS: dict[Role, str] = {
    "foreign": r"/(?:node_modules|_?vendor(?:ed)?|third[_-]?party|site-packages|\.?venv|Pods|dist"
    r"|_*generated_*|[\w.-]+\.egg-info)/|^/(?:build|out|target)/",
    "test": r"/(?:tests|__tests__|__mocks__|testdata|e2e|[\w.]*Tests)/"
    r"|(?:^|/src|^/(?:packages|apps|crates|libs|modules)/[^/]+)/(?:test|specs?|testing)/",
    "config": r"^/requirements/",
    "docs": r"^/(?:doc|documentation|website)/|/docs/",
    "example": r"/(?:examples|samples|benchmarks?|benches)/|^/(?:example|demos?)/",
}
_NAMES = re.compile(
    r"(?P<foreign>.*(?:_pb2(?:_grpc)?\.py|\.(?:pb|gen|generated|g)\.\w+|-\d+\.\d+\.\d+\.js)"
    r"|jquery.*\.js)"
    r"|(?P<test>test_.*|conftest\.py|tests\.\w+|.*[._-](?:test|test-d|spec)\.\w+"
    r"|.*[a-z]Tests?\.(?:java|kt|cs|swift|php|scala))"
    r"|(?P<config>(?:requirements|constraints).*\.txt|CMakeLists\.txt|.*\.gradle\.kts|gradlew|mvnw"
    r"|\.\w+rc\.[cm]?js)"
    r"|(?P<stub>.*\.(?:pyi|d\.[cm]?ts))"
)
_ALWAYS_BUILT = re.compile(
    r"/(?:\.next|\.nuxt|\.svelte-kit|_site|htmlcov|lcov-report|[\w.-]+\.egg-info)/"
    r"|/(?:target/(?:debug|release|classes|doc)|build/(?:classes|generated)|_build/html)/"
    r"|/build/lib[^/]*/.*\.py$|/dist/.*\.(?:[cm]?js|d\.[cm]?ts|css|html)$|\.(?:[cm]?js|ts|css)\.map$"
)
_COMPILED = re.compile(r"(.*?)\.(?:[cm]?js|d\.[cm]?ts|(css))")
_OUTPUT_FOLDER = re.compile(r"(?<![^/])(?:(?:build|out|lib|esm?|cjs|types)/)+(?:src/)?")
_AT_THE_TOP = re.compile(r"(?:setup|noxfile)\.py|[\w.-]+\.config\.[cm]?[jt]s")


def format_of(path: str) -> str:
    """Return the file's language, or a format such as "markdown". Empty for anything else."""
    name = path.rpartition("/")[2].lower()
    _, dot, ending = name.rpartition(".")
    if known := _BY_NAME.get(name) or (dot and _BY_ENDING.get(ending)):
        return known
    return language_of(path) or ("" if dot else SCRIPT)


def is_code(format: str) -> bool:
    return bool(format) and format not in _FORMATS


def kind_of(path: str) -> str:
    """Return the file's kind, as a reading policy names it."""
    if re.search(
        r"\.(?:log|out|err)(?:[.-][\d-]+)?(?:\.gz)?$|(?:^|/)logs?/[^/]*\.(?:txt|jsonl)$", path, re.I
    ):
        return "log"
    if (format := format_of(path)) in KEYED or format in PROSE:
        return "data" if format in KEYED else "prose"
    if format == "notebook":
        return format
    return "code" if is_code(format) and format != SCRIPT else "other"


def is_generated(path: str) -> bool:
    return path.endswith(_GENERATED)


def is_build_output(path: str, files: Container[str] = ()) -> bool:
    """Return whether a build made the file, so that a change belongs in another one.

    `lib/` and `build/` often hold source, so a file there counts only if what it is compiled from
    is among `files`, the repository's paths: lib/a.js does beside src/a.ts or lib/a.ts.
    """
    if is_generated(path) or _ALWAYS_BUILT.search(f"/{path}"):
        return True
    if not (compiled := _COMPILED.fullmatch(path)):
        return False
    stem, is_style = compiled.groups()
    endings = ("scss", "sass", "less") if is_style else ("ts", "tsx", "mts", "cts", "coffee")
    stems = stem, _OUTPUT_FOLDER.sub("src/", stem, count=1)
    return any(f"{each}.{ending}" in files for each in stems for ending in endings)


def role_of(path: str, format: str) -> Role:
    folder, _, name = path.rpartition("/")
    if (placed := _role_of_folder(folder, is_code(format), format == "go")) in ("foreign", "test"):
        return placed
    if named := _NAMES.fullmatch(name):
        return cast(Role, named.lastgroup)
    if placed:
        return placed
    if format in PROSE:
        return "docs"
    return "source" if is_code(format) and not _AT_THE_TOP.fullmatch(path) else "config"


@lru_cache(4096)
def _role_of_folder(folder: str, for_code: bool, for_go: bool) -> Role | None:
    """Return the role that a folder gives its files, if any.

    Below a source root, "samples" or "docs" is a package or a route like any other.
    """
    if for_code:
        folder = re.sub(r"(^|/)src/main/.*|(^|/)src/(?:.*/)?(?:docs|samples)(?=/|$)", "", folder)
    if for_go:
        folder = re.sub(r"\bdist\b", "", folder)
    return next((role for role, each in _FOLDERS.items() if re.search(each, f"/{folder}/")), None)
