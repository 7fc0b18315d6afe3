"""Keeps a section's links working in another file, and finds what ties it to its own."""

import posixpath
import re
from collections import Counter
from urllib.parse import quote

from agentctx.advice.instructions.sections import COMMENT, Document, Section, parsed

_TARGET = re.compile(
    r"""(?:\]\(\s*|^ {0,3}\[[^^\]][^\]]*\]:[ \t]*)(?:<([^>\n]+)|([^\s)]+))"""
    r"""|\b(?:src|href)=["']([^"'\n]+)"""
)
_ABSOLUTE = re.compile(r"/|[a-zA-Z][\w+.-]*:")
_DEFINED = re.compile(r"^ {0,3}\[([^\]\n]+)\]:", re.M)
_TAG = re.compile(r"^\s*<(/?)([\w-]+)[^>\n]*(?<!/)>\s*$", re.M)
_GENERATED = re.compile(r"\bgenerated (?:by|from|file)|auto-?generated|@generated", re.I)


def relinked(text: str, source: str, target: str) -> str:
    """Return text of the file `source` with its relative links as they must be in `target`."""
    document = parsed(text)
    own = {_anchor(each.title) for each in document.sections}

    def moved(link: str) -> str:
        path, mark, anchor = link.partition("#")
        if _ABSOLUTE.match(link) or (not path and anchor.lower() in own):
            return link
        # Only the way between the two folders is new, so the link keeps its own spelling.
        way = posixpath.relpath(f"/{posixpath.dirname(source)}", f"/{posixpath.dirname(target)}")
        whole = posixpath.normpath(f"{quote(way)}/{path or quote(posixpath.basename(source))}")
        return whole + ("/" if path.endswith("/") else "") + mark + anchor

    lines = []
    for line, prose in zip(document.lines, document.prose, strict=True):
        for found in reversed(list(_TARGET.finditer(prose))):
            start, end = found.span(found.lastindex or 0)
            line = line[:start] + moved(line[start:end]) + line[end:]
        lines.append(line)
    return "".join(lines)


def without_targets(line: str) -> str:
    """Return the line less all that `relinked` may change."""
    return _TARGET.sub(lambda found: found[0].removesuffix(found[found.lastindex or 0]), line)


def is_tied(document: Document, section: Section) -> bool:
    """Return whether the section or the rest of its file would be wrong without the other."""
    inside = "".join(document.prose[section.body : section.end])
    outside = "".join(document.prose[: section.body] + document.prose[section.end :]).lower()
    below = (each for each in document.sections if section.start < each.start < section.end)
    tags = Counter(_TAG.findall(inside))
    return (
        any(f"(#{_anchor(each.title)})" in outside for each in below)
        or any(f"[{label.lower()}]" in outside for label in _DEFINED.findall(inside))
        or any(f"[{label}]" in inside.lower() for label in _DEFINED.findall(outside))
        or any(tags["", name] != tags["/", name] for _, name in tags)
    )


def is_managed(document: Document, section: Section) -> bool:
    """Return whether a program writes this part of the file, and so would write it again."""
    if _GENERATED.search(document.text(0, 5)):
        return True
    before, inside = (
        COMMENT.findall("".join(document.prose[start:end]))
        for start, end in ((0, section.start), (section.start, section.end))
    )
    marks = [
        re.findall(r"(?i)(?<![a-z])(begin|start|end)(?![a-z])", each) for each in before + inside
    ]
    earlier = [each[0].lower() for each in marks[: len(before)] if each]
    return any(marks[len(before) :]) or earlier[-1:] in (["begin"], ["start"])


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
