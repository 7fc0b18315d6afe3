"""The sentence in which a file says what it is for, from the comments that open it."""

import re
from collections.abc import Iterator

from agentctx.reading.structure import Definition

_LENGTH = 100
_REACH = 8000

_SLASHES = r"/\*(?P<block>.*?)\*/|(?P<lines>(?://[^\n]*\n[ \t]*)+)"
_HASHES = r"(?P<lines>(?:#[^\n]*\n[ \t]*)+)"
_DOCSTRING = r"""[rRuU]?(?P<quote>"{3}|'{3}|"|')(?P<block>.*?)(?P=quote)"""
_PREAMBLE = r"""#!(?:\[[^\]]*\]|[^\n]*)|<\?php|["']use \w+["'];?|#pragma once|declare\([^)]*\);"""
_COMMENTS = {
    "python": f"{_DOCSTRING}|{_HASHES}",
    "ruby": f"=begin(?P<block>.*?)=end|{_HASHES}",
    "shell": _HASHES,
    "plain": r"/\*(?P<block>.*?)\*/|(?P<lines>(?:(?://|--|#[ #'\n]|;|%)[^\n]*\n[ \t]*)+)",
}
_MARKS = " \t/*#!;%=-~_^+"
_LEGAL = re.compile(
    r"copyright|\(c\) |©|spdx-|all rights reserved|licen[sc]ed (?:under|to)|@licen[sc]e"
    r"|(?:mit|bsd|apache|public|the|a|-style) licen[sc]e|^\W*licen[sc]e\b|warrant(?:y|ies)"
    r"|permission is hereby|free software|redistribution|file is part of",
    re.I | re.M,
)
_PRAGMA = re.compile(
    r"(?:eslint|[jt]s[hl]int|prettier|biome|istanbul|c8|deno-|flake8|noqa|pylint|pyright|mypy|ruff"
    r"|isort|rubocop|shellcheck|swiftlint|swift-tools|clang-format|nolint|phpcs|globals? \w+[,:]"
    r"|(?:type|typed|fmt|go|vim?|(?:en)?coding|frozen_string_literal|author|todo|mode):"
    r"|build [\w!,]+$|created by |[@<:])|.*-\*-",
    re.I,
)
_TAG = re.compile(r"^[@\\](?:file(?:overview)?|overview|brief|desc(?:ription)?)\b(?: \S+\.\w+$)? ?")
_SENTENCE = re.compile(r".*?(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)")


def summary(text: str, language: str, definitions: list[Definition]) -> str:
    text = text[:_REACH]
    if definitions:
        # The comment on the first definition is about that definition.
        text = "\n".join(text.split("\n")[: definitions[0].start - 1])
    comments = list(_comments(text + "\n", language))
    if language == "python":
        comments.sort(key=lambda comment: not comment[1])
    for comment, docstring in comments:
        # The later paragraphs of a licence do not all look like one.
        for paragraph in _paragraphs(comment):
            if _LEGAL.search(paragraph):
                if not docstring:
                    break
            elif " " in paragraph or (docstring and "." not in paragraph[:-1]):
                return _shortened(paragraph)
    return ""


def _comments(text: str, language: str) -> Iterator[tuple[str, bool]]:
    pattern = re.compile(rf"\s*(?:{_PREAMBLE}|{_COMMENTS.get(language, _SLASHES)})", re.S)
    position = 0
    while match := pattern.match(text, position):
        position = match.end()
        parts = match.groupdict()
        yield parts.get("block") or parts["lines"] or "", bool(parts.get("quote"))


def _paragraphs(comment: str) -> Iterator[str]:
    words: list[str] = []
    for raw in [*comment.split("\n"), ""]:
        line = _TAG.sub("", raw.lstrip(_MARKS).rstrip(" \t*#=-~\\"))
        is_pragma = _PRAGMA.match(line) or "-*-" in raw
        if line and not is_pragma and not (words and _LEGAL.match(line)):
            words += line.split()
            continue
        if words:
            yield " ".join(words)
        words = line.split() if _LEGAL.search(line) else []


def _shortened(paragraph: str) -> str:
    sentence = match[0] if (match := _SENTENCE.match(paragraph)) else paragraph
    sentence = sentence.encode(errors="replace").decode()
    if len(sentence) <= _LENGTH:
        return sentence
    return sentence[:_LENGTH].rsplit(" ", 1)[0][: _LENGTH - 1].rstrip(",;:") + "…"
