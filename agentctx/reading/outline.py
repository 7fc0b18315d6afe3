"""What a source file defines and imports, and on which lines."""

import re
from bisect import bisect_right

from tree_sitter import Node

from agentctx.reading import fallback, grammars, python_layout
from agentctx.reading.headers import summary
from agentctx.reading.import_syntax import parse_import
from agentctx.reading.languages import NAMES
from agentctx.reading.spans import Found, Source, Span, definitions
from agentctx.reading.structure import Definition, Import, Outline

_ROLES = set("class type module namespace function method constant variable section".split())
_MAX_NAME = 200
_MAX_IMPORT = 50_000
_SIMPLE = re.compile(r"[\w$]+")
_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_SIGILS = re.compile(r"^(?:[&*(\s]|'\w+\s|(?:mut|dyn|const)\s)+|[\s)]+$")
# In JavaScript, these stand between an owner and its member without naming anything.
_JS_NOISE = re.compile(r"^(?:module\.exports|exports|this)\.|(?<=\.)prototype\.|\.prototype$")


def outline(text: str, language: str) -> Outline:
    """Return the outline, never raising. What the grammar cannot read quickly is guessed."""
    if language not in NAMES:
        return Outline()
    # Some scanners take a NUL for the end of the file.
    text = text.removeprefix("\ufeff").replace("\0", " ")
    source = Source(text.encode(errors="replace"))
    if found := _found(source, language):
        result = _assembled(found, source, language)
    else:
        guessed = definitions(fallback.spans(source), source)
        result = Outline(guessed, fallback.imports(source, language), broken=language != "plain")
    result.summary = summary(text, language, result.definitions)
    result.runnable |= text.startswith("#!") and not text.startswith("#![")
    return result


def _found(source: Source, language: str) -> Found | None:
    if language == "python" and (found := python_layout.read(source.data)):
        return found
    parsed = grammars.matches(source.data, language) if language != "plain" else None
    return _read(*parsed, source) if parsed else None


def _read(matches: list[grammars.Match], broken: bool, source: Source) -> Found:
    named: dict[int, tuple[int, Span]] = {}
    scopes: list[Span] = []
    found = Found(broken=broken)
    local = (0, 0)  # The latest function. Most variables are in it, and need no more thought.
    for pattern, captures in matches:
        for role, nodes in captures.items():
            if role == "variable" and local[0] < nodes[0].start_byte < local[1]:
                break
            if role in _ROLES:
                span = _span(role, nodes[0], captures, source)
                if span and (span.at not in named or pattern < named[span.at][0]):
                    named[span.at] = (pattern, span)
                    if role in ("function", "method") and "declarator" not in captures:
                        local = (span.body, span.end)
            elif role in ("comment", "lead"):
                found.leads.append((*nodes[0].byte_range, role == "comment"))
            elif role == "scope":
                start, end = nodes[0].byte_range
                scopes.append(Span(start, end, start, start, "", role))
            elif role == "import":
                found.imports.append(nodes[0].byte_range)
            elif role == "error":
                found.errors.append(nodes[0].byte_range)
            elif role == "main":
                found.runnable = True
    found.imports = _outermost(found.imports)
    # The block after C++'s `class EXPORT Name` is taken for code, but it holds members.
    bodies = {span.body for _, span in named.values() if span.role == "class"}
    found.spans = [scope for scope in scopes if scope.start not in bodies]
    # In `const x = require("x")`, the name is an import's and no definition.
    found.spans += [span for _, span in named.values() if not _within(found.imports, span.at)]
    return found


def _assembled(found: Found, source: Source, language: str) -> Outline:
    source.add_leads(found.leads)
    if found.errors:
        found.spans += _recovered(found.spans, _outermost(found.errors), source)
    defined = definitions(found.spans, source)
    imports = [
        Import(*parts, source.line(start), source.line(source.trimmed(end) - 1))
        for start, end in found.imports
        for parts in parse_import(source.text(start, min(end, start + _MAX_IMPORT)), language)
    ]
    if language == "rust":
        imports = _with_super_resolved(imports, defined)
    return Outline(defined, imports, runnable=found.runnable, broken=found.broken)


def _span(role: str, node: Node, captures: dict[str, list[Node]], source: Source) -> Span | None:
    label = captures["name"][0] if "name" in captures else node.child_by_field_name("name")
    if "declarator" in captures:
        label, called = _declared(captures["declarator"][0])
        if called and role == "variable":
            role = "prototype"
    if label is None:
        return None
    start, end = node.byte_range
    at, name = label.start_byte, _name(label, source)
    if not name or (name == "_" and role in ("constant", "variable")):
        return None
    if name == "module.exports" and "value" in captures:
        own = captures["value"][0].child_by_field_name("name")
        name = _name(own, source) if own else "exports"
    if "owner" in captures:
        name = f"{_name(captures['owner'][0], source)}.{name}"
    if role == "prototype":
        return Span(start, end, at, end, name, role)
    if role in ("constant", "variable"):
        return Span(start, end, at, at, name, role)
    if role == "function" and "." in name:
        role = "method"
    body = _body(captures["value"][0] if "value" in captures else node)
    if body is None:
        return Span(start, end, at, end if role in ("function", "method") else at, name, role)
    return Span(start, end, at, body.start_byte, name, role)


def _body(node: Node) -> Node | None:
    if body := node.child_by_field_name("body"):
        return body
    # Kotlin's grammar has no field for it, and an empty Ruby method has only its `end`.
    last = node.child(node.child_count - 1) if node.child_count else None
    return last if last and last.type.endswith(("_body", "block", "end", "_clause")) else None


def _declared(node: Node) -> tuple[Node, bool]:
    """Return a C declarator's name, and if it is a function's: `*f()` is, `(*f)()` is not."""
    called = False
    while node.type.endswith("_declarator"):
        if node.type != "parenthesized_declarator":
            called = node.type == "function_declarator"
        inner = node.child_by_field_name("declarator")
        if inner is None and not node.named_child_count:
            break
        node = inner or node.named_children[0 if node.type == "attributed_declarator" else -1]
    return node, called or node.type == "operator_cast"


def _name(node: Node, source: Source) -> str:
    """Return a dotted name: `Stack<T>::push` and `Stack.prototype.push` are `Stack.push`."""
    start, end = node.byte_range
    name = source.text(start, min(end, start + _MAX_NAME))
    if _SIMPLE.fullmatch(name):
        return name
    if node.type in ("string", "encapsed_string", "template_string"):
        return " ".join(name[1:-1].split())
    owner, operator, symbol = name.partition("operator")
    generic = node.type != "computed_property_name"
    while generic and (shorter := _ARGUMENTS.sub("", owner)) not in (owner, ""):
        owner = shorter
    if operator:
        symbol = symbol[:2] if symbol.startswith("()") else symbol.partition("(")[0]
    elif any(map(str.isalpha, owner)) and node.type != "tuple_type":
        owner = _SIGILS.sub("", owner)
    name = owner.replace("::", ".").replace("\\", ".") + operator + symbol
    return " ".join(_JS_NOISE.sub("", name).strip("`").lstrip(".").split())


def _outermost(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    kept: list[tuple[int, int]] = []
    for start, end in sorted(ranges, key=lambda pair: (pair[0], -pair[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept


def _within(ranges: list[tuple[int, int]], offset: int) -> bool:
    index = bisect_right(ranges, (offset + 1,))
    return index > 0 and offset < ranges[index - 1][1]


def _recovered(spans: list[Span], errors: list[tuple[int, int]], source: Source) -> list[Span]:
    """Return the definitions that show in the text where the parser saw only an error."""
    known = {source.line(span.at) for span in spans if span.role not in ("scope", "variable")}
    comments = _outermost([(start, end) for end, start, _ in source.leads])
    return [
        span
        for span in fallback.spans(source, comments=False)
        if (_within(errors, span.start) or _within(errors, span.at))
        and source.line(span.at) not in known
        and not _within(comments, span.at)
    ]


def _with_super_resolved(imports: list[Import], found: list[Definition]) -> list[Import]:
    """Return the imports with `super` as `self` inside Rust's `mod tests { }` and the like."""
    inline = _outermost([(each.line, each.end + 1) for each in found if each.kind == "module"])
    return [
        Import(f"self{each.module[5:]}", each.members, each.binds, each.start, each.end)
        if each.module.partition("::")[0] == "super" and _within(inline, each.start)
        else each
        for each in imports
    ]
