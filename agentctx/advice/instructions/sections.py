"""Divides a Markdown file at its headings. Every line keeps its own line end."""

import re
from functools import lru_cache
from typing import NamedTuple

from agentctx.core import tokens

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_IMPORT = re.compile(r"(?<!\S)@([\w.~/]\S*)")
COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)


class Section(NamedTuple):
    """Lines count from 0. The text before the first heading is a section without a title."""

    title: str
    level: int
    start: int
    body: int  # The line after the heading.
    own_end: int  # Where the next heading of any level is,
    end: int  # and the next that is not below this one.
    parent: int | None  # Its index.
    tokens: int  # Up to `own_end`.
    comment_tokens: int


class Document(NamedTuple):
    lines: list[str]
    prose: list[str]  # The same lines, with blanks in place of code, so that columns agree.
    sections: list[Section]
    blocks: list[list[range]]  # The lines of each paragraph or the like. A list has its items.

    def text(self, start: int, end: int) -> str:
        return "".join(self.lines[start:end])

    def above(self, section: Section) -> list[Section]:
        """Return the sections that this one is part of, the nearest first."""
        if section.parent is None:
            return []
        parent = self.sections[section.parent]
        return [parent, *self.above(parent)]

    def within(self, section: Section) -> list[Section]:
        """Return the section and those below it."""
        return [each for each in self.sections if section.start <= each.start < section.end]

    def imports(self) -> list[tuple[int, str]]:
        """Return each `@path` outside code, with its line."""
        return [(n, path) for n, line in enumerate(self.prose) for path in _IMPORT.findall(line)]


def lines_in(text: str) -> list[str]:
    return _LINE.findall(text)


@lru_cache(32)
def parsed(text: str) -> Document:
    from markdown_it import MarkdownIt  # Slow to import, and many projects have no such file.

    lines = lines_in(text)
    skipped = _front_matter(lines)
    source = "".join(f"{line.rstrip()}\n" for line in [""] * skipped + lines[skipped:])
    blocks = MarkdownIt("commonmark").disable("inline").parse(source)
    prose = [_CODE.sub(lambda found: " " * len(found[0]), line) for line in lines]
    headings = []
    parts: list[list[range]] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        start, end = block.map or (0, 0)
        if block.map and not block.level:
            parts.append([] if block.type.endswith("_list_open") else [range(start, end)])
        elif block.type == "list_item_open" and block.level == 1:
            parts[-1].append(range(start, end))
        if block.type in ("fence", "code_block"):
            prose[start:end] = [""] * len(prose[start:end])
        elif block.type == "heading_open" and not block.level and following:
            headings.append((" ".join(following.content.split()), int(block.tag[1]), start, end))
    if "".join(lines[: headings[0][2]] if headings else lines).strip():
        headings.insert(0, ("", 7, 0, 0))  # Below every level, so that it holds no other.
    return Document(lines, prose, _nested(headings, lines), parts)


def _front_matter(lines: list[str]) -> int:
    """Return the number of its lines. Its last would pass for the underline of a heading."""
    rules = (number for number, line in enumerate(lines, 1) if line.rstrip() == "---")
    return next(rules, 0) if next(rules, 0) == 1 else 0


def _nested(headings: list[tuple[str, int, int, int]], lines: list[str]) -> list[Section]:
    found: list[Section] = []
    enclosing: list[int] = []
    ends = [*(start for _, _, start, _ in headings[1:]), len(lines)]
    for (title, level, start, body), end in zip(headings, ends, strict=False):
        while enclosing and found[enclosing[-1]].level >= level:
            closed = enclosing.pop()
            found[closed] = found[closed]._replace(end=start)
        own = "".join(f"{line.rstrip()}\n" for line in lines[start:end])
        sizes = tokens.estimate(own), tokens.estimate("".join(COMMENT.findall(own)))
        parent = enclosing[-1] if enclosing else None
        enclosing.append(len(found))
        found.append(Section(title, level, start, body, end, len(lines), parent, *sizes))
    return found
