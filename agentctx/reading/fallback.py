"""Guesses definitions from keywords and indentation, for code that no grammar has read."""

import re

from agentctx.reading.import_syntax import parse_import
from agentctx.reading.spans import Source, Span
from agentctx.reading.structure import Import

_MAX_LINES = 100_000
_MAX_FOUND = 20_000
_WIDTH = 240  # As much of a line as is looked at, which bounds what a pattern can cost.

_ROLES = {
    word.encode(): role
    for role, words in {
        "function": "def defp defmacro defmacrop defn defn- defun fn fun func function function* "
        "sub proc procedure subroutine macro rpc trigger",
        "class": "class object struct record mixin extension contract service impl defimpl "
        "@interface @implementation",
        "type": "interface trait enum union type newtype data message table view defprotocol "
        "protocol @protocol",
        "namespace": "module defmodule namespace",
    }.items()
    for word in words.split()
}
_MODIFIERS = (
    rb"(?>(?:export|default|public|private|protected|internal|static|final|abstract|sealed|open"
    rb"|override|async|local|inline|extern|unsafe|implicit|case|partial|pub(?:\(\w+\))?"
    rb"|(?:data|enum)(?= class)|(?i:create(?: or replace)?(?: materialized)?)) ++)*+"
)
_NAME = rb"(?P<name>[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+(?>(?:::|[.:-])\w++)*+[?!]?)"
_KEYWORD = re.compile(
    rb"\(?" + _MODIFIERS + rb"(?P<word>[@\w*-]++) ++(?:\([^()]*\) |(?i:if not exists ))?" + _NAME
)
_SHAPES = [
    (role, re.compile(pattern))
    for role, pattern in [
        ("type", rb'(?:resource|data|module|variable|output) (?:"[\w-]+" )?"(?P<name>[\w-]+)" \{'),
        ("class", _MODIFIERS + rb"const " + _NAME + rb" = (?:\w+ )?(?:struct|enum|union)\b"),
        (
            "function",
            _MODIFIERS + rb"(?:(?:const|let|var) )?" + _NAME + rb" *(?:=|<-) *(?:async )?"
            rb"(?:function\b|\([^()]*\) *=>)",
        ),
        ("function", _NAME + rb" :: "),  # Haskell
        ("function", rb"[-+] ?\([^()]*\) ?(?P<name>\w+)"),  # Objective-C
        (
            "function",  # The C family: a type, a name, and parameters that open a block.
            rb"(?!(?:if|else|for|foreach|while|switch|catch|return|new|await|match|when|using)\b)"
            rb"(?:[A-Za-z_][\w<>\[\],.?:]*+[ *&]++)*" + _NAME + rb"\((?![^)]*(?:=>|function|[\"']))"
            rb"[^;()]*(?:\)[\w :<>\[\]*]*(?:\{|=>.*))$",
        ),
    ]
]
# What may follow a name. Prose and calls, such as "type the name here", go on differently.
_AFTER = re.compile(rb" *(?:$|[^\w\s.]|(?i:do|extends|implements|with|where|as|is|for|struct)\b)")
_COMMENTS = (b"#", b"//", b"--", b"/*", b"*", b";", b"%")
_CLOSER = re.compile(rb"[)\]}]|@?end\b|END\b")
_CONTINUES = re.compile(rb"\{|(?i:begin|as|where|rescue|ensure)\b|(?:public|private|protected):")
_IMPORT = re.compile(rb"^(?:import|from|use|using|require|#include|#import)\b.{1,240}$", re.M)


def spans(source: Source, *, comments: bool = True) -> list[Span]:
    """Return the guessed definitions, and note the comments in `source`.

    A definition lasts until a line that is indented no further.
    """
    found: list[Span] = []
    unfinished: list[tuple[int, int]] = []  # The indentation and the index of each.
    offset = last = 0

    def finish(end: int) -> None:
        index = unfinished.pop()[1]
        found[index] = found[index]._replace(end=end)

    for line in source.data.split(b"\n", _MAX_LINES)[:_MAX_LINES]:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        start, offset = offset + indent, offset + len(line) + 1
        end = start + len(text)
        if not text:
            continue
        if (comment := text.startswith(_COMMENTS)) or text.startswith(b"@"):
            attached = comment or not text.startswith((b"@end", b"@i", b"@protocol"))
            if comments and attached and not text.startswith((b"#!", b"#i")):
                source.leads.append((end, start, True))
            if comment:
                continue
        while unfinished and unfinished[-1][0] > indent:
            finish(last)
        if unfinished and unfinished[-1][0] == indent and not _CONTINUES.match(text):
            if not _CLOSER.match(text):
                finish(last)
            elif not text.endswith((b"{", b":", b"=", b" do")):  # Those only end a signature.
                finish(end)
        last = end
        if len(found) < _MAX_FOUND and (guess := _guess(text[:_WIDTH])):
            role, match = guess
            name = re.sub("::?", ".", match["name"].decode(errors="replace"))
            at = start + match.start("name")
            unfinished.append((indent, len(found)))
            found.append(Span(start, end, at, at, name, role))
    while unfinished:
        finish(last)
    return found


def _guess(text: bytes) -> tuple[str, re.Match[bytes]] | None:
    if match := _KEYWORD.match(text):
        # Only SQL and a few others are written in capitals, and a sentence starts with one.
        word = match["word"].lower() if match["word"].isupper() else match["word"]
        if word in _ROLES and (_AFTER.match(text, match.end()) or word in (b"data", b"newtype")):
            return _ROLES[word], match
    for role, shape in _SHAPES:
        if match := shape.match(text):
            return role, match
    return None


def imports(source: Source, language: str) -> list[Import]:
    """Return the imports that are on a line of their own, at the margin."""
    return [
        Import(*parts, source.line(match.start()), source.line(match.start()))
        for match, _ in zip(_IMPORT.finditer(source.data), range(_MAX_FOUND), strict=False)
        for parts in parse_import(match[0].decode(errors="replace"), language)
    ]
