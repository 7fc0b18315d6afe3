"""Takes an import statement apart. The query has found it, so its text is all that is needed."""

import re
from collections.abc import Callable

# The module, what is taken from it, and the names that this binds.
Parts = tuple[str, tuple[str, ...], tuple[str, ...]]

_HASH_COMMENT = re.compile(r"#.*|\\\n")
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)
_QUOTED = re.compile(r"""["'`]([^"'`\n]+)["'`]""")
_FROM = re.compile(r"from\b(.*?)\bimport\b(.*)", re.S)
_WORD = re.compile(r"[\w$]+|\*")
_ES_KEYWORD = re.compile(r"(?:import|export)\s*(?:type\s+(?!from\b|=))?")
_DOTTED = re.compile(
    r"(?:import|using|use|require)\s+(?:(?:static|qualified|class|struct|enum|protocol|func|var"
    r"|let|typealias)\s+)?(?:(\w+)\s*=\s*)?([\w.:`]+\*?)(?:\s+as\s+(\w+))?"
)
_MAX_NESTING = 16


def parse_import(statement: str, language: str) -> list[Parts]:
    if language not in ("python", "ruby", "shell", "c", "cpp") and "/" in statement:
        statement = _COMMENT.sub(lambda match: match[1] or " ", statement)
    return [parts for parts in _PARSERS.get(language, _any)(statement.strip()) if parts[0]]


def _python(text: str) -> list[Parts]:
    text = _HASH_COMMENT.sub(" ", text)
    if match := _FROM.match(text):
        items = [words for item in match[2].split(",") if (words := _WORD.findall(item))]
        binds = tuple(words[-1] for words in items if words != ["*"])
        return [("".join(match[1].split()), tuple(words[0] for words in items), binds)]
    items = [words for item in text.removeprefix("import").split(",") if (words := item.split())]
    return [(words[0], (), (words[-1].partition(".")[0],)) for words in items]


def _ecmascript(text: str) -> list[Parts]:
    if not (quoted := _QUOTED.search(text)):
        return []
    clause, exported = text[: quoted.start()].rstrip(), text.startswith("export ")
    picked: list[str] = []
    if clause.endswith("("):  # `require` or `import()`, perhaps assigned to something.
        clause = clause.rpartition("=")[0].removeprefix("import ")
        picked = re.findall(r"^\s*\)\s*\.([\w$]+)", text[quoted.end() :])
    else:
        clause = _ES_KEYWORD.sub("", clause, count=1).removesuffix("from")
    outside, _, braces = clause.partition("{")
    members = []
    binds = [
        words[-1] for item in outside.partition(":")[0].split(",") if (words := _WORD.findall(item))
    ]
    for item in braces.partition("}")[0].split(","):
        if words := _WORD.findall(item.partition("=")[0]):
            is_type = words[0] == "type" and len(words) in (2, 4) and ":" not in item
            members.append(words[1] if is_type else words[0])
            binds.append(words[-1])
    if binds == ["*"]:
        members = binds
    return [(quoted[1], tuple(picked or members), () if exported else tuple(binds))]


def _go(text: str) -> list[Parts]:
    if not (quoted := _QUOTED.search(text)):
        return []
    name = text[: quoted.start()].removeprefix("import ").strip()
    name = name or re.sub(r"[/.]v\d+$", "", quoted[1]).rpartition("/")[2]
    return [(quoted[1], (), (name,) if name.isidentifier() and name != "_" else ())]


def _leaves(text: str) -> list[tuple[list[str], str]]:
    """Return each path of `a::{b, c::d as e}` with its local name. PHP's groups are alike."""
    leaves: list[tuple[list[str], str]] = []
    groups: list[list[str]] = [[]]
    words: list[str] = []
    for token in re.findall(r"r#\w+|\w+|[{},*]", text + ","):
        if token == "{":
            groups.append((groups[-1] + words)[:_MAX_NESTING])
        elif token not in ",}":
            words.append(token.removeprefix("r#"))
            continue
        elif words:
            renamed = words[-2:-1] == ["as"]
            path = groups[-1] + (words[:-2] if renamed else words)
            if path[-1:] == ["self"] and len(path) > 1:
                path.pop()
            if path:
                leaves.append((path, words[-1] if renamed else path[-1]))
        if token == "}" and len(groups) > 1:
            groups.pop()
        words = []
    return leaves


def _rust(text: str) -> list[Parts]:
    if not (match := re.search(r"\b(use|mod|crate)\s(.*)", text, re.S)):
        return []
    modules: dict[str, tuple[list[str], list[str]]] = {}
    for path, name in _leaves(match[2]):
        module = f"self::{name}" if match[1] == "mod" else "::".join(path[:-1] or path)
        members, binds = modules.setdefault(module, ([], []))
        members += path[1:][-1:]
        if name not in ("*", "_"):
            binds.append(name)
    return [(module, tuple(members), tuple(binds)) for module, (members, binds) in modules.items()]


def _php(text: str) -> list[Parts]:
    if match := re.match(r"use\s+(?:(?:function|const)\s)?(.*)", text, re.S):
        return [("\\".join(path), (path[-1],), (name,)) for path, name in _leaves(match[1])]
    if not (paths := _QUOTED.findall(text)):
        return []
    if "__DIR__" in text or "__FILE__" in text:
        up = text.count("dirname") - ("__FILE__" in text)
        return [(("../" * up or "./") + paths[-1].lstrip("/"), (), ())]
    return [(paths[-1], (), ())]


def _jvm(text: str) -> list[Parts]:
    if not (match := _DOTTED.search(text)):
        return []
    module = match[2].replace("`", "")
    if module.endswith(".*"):
        return [(module[:-2], ("*",), ())]
    last = module.rpartition(".")[2]
    return [(module, (last,), (match[3] or last,))]


def _dotted(text: str) -> list[Parts]:
    if not (match := _DOTTED.search(text)):
        return []
    alias = match[1] or match[3]
    return [(match[2].rstrip(".:*"), (), (alias,) if alias else ())]


def _include(text: str) -> list[Parts]:
    """Parse an #include. Angle brackets stay: they say that the header is not nearby."""
    match = re.search(r'"([^"\n]+)"|(<[^<>\n]+>)', text)
    return [(match[1] or match[2], (), ())] if match else []


def _ruby(text: str) -> list[Parts]:
    if not (quoted := _QUOTED.search(text)):
        return []
    relative = text.startswith("require_relative") and not quoted[1].startswith(".")
    return [(f"./{quoted[1]}" if relative else quoted[1], (), ())]


def _shell(text: str) -> list[Parts]:
    argument = "".join(text.split(None, 1)[1:]).replace('"', "").replace("'", "")
    match = re.match(r"(?:\$\(.*\)|\S)+", argument[:500])
    return [(match[0], (), ())] if match else []


def _any(text: str) -> list[Parts]:
    return [(quoted[1], (), ())] if (quoted := _QUOTED.search(text)) else _dotted(text)


_PARSERS: dict[str, Callable[[str], list[Parts]]] = {
    "python": _python,
    "javascript": _ecmascript,
    "typescript": _ecmascript,
    "tsx": _ecmascript,
    "go": _go,
    "rust": _rust,
    "java": _jvm,
    "kotlin": _jvm,
    "c": _include,
    "cpp": _include,
    "csharp": _dotted,
    "ruby": _ruby,
    "php": _php,
    "swift": _dotted,
    "shell": _shell,
}
