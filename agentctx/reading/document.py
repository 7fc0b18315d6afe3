"""A file that is small enough to hold, with all that the strategies need to know about it."""

import json
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

from agentctx.core.text_files import lines_of
from agentctx.reading import chunks, keys, kinds, notebooks, words
from agentctx.reading.chunks import Chunk
from agentctx.reading.languages import language_of_script
from agentctx.reading.parsing import parsed
from agentctx.reading.structure import Outline

LONG, PART = 60, 24  # Lines. A longer definition can be shown a part at a time.
MINIFIED_LINE = 4000  # Characters in the average line of JSON that has to be laid out to be read.


class Document:
    """A file's lines and outline. `remark` says so if the lines are not the file's own."""

    def __init__(self, text: str, path: str) -> None:
        self.text, self.lines, self.remark = text, lines_of(text), ""
        self.format = kinds.format_of(path)
        if self.format == kinds.SCRIPT:
            self.format = language_of_script(text.partition("\n")[0])
        if self.format == "notebook" and (cells := notebooks.as_text(text)):
            self.lines, self.outline = cells
            self.remark = "[The notebook's cells. Line numbers count within this text.]"
        elif self.format == "json" and len(text) > MINIFIED_LINE * len(self.lines):
            with suppress(ValueError, RecursionError):
                # Numbers are kept as they are written.
                data = json.loads(text, parse_float=_Number, parse_int=_Number)
                self.lines = _laid_out(data).encode(errors="replace").decode().split("\n")
                self.remark = "[The JSON is on one line. Line numbers count within this layout.]"

    @cached_property
    def outline(self) -> Outline:
        if self.format in kinds.KEYED:
            return Outline(keys.keys(self.lines, self.format))
        return parsed(self.text, self.lines, self.format)

    @cached_property
    def parts(self) -> list[Chunk]:
        spans = []
        for start, end, owner in chunks.spans(self.lines, self.outline.definitions):
            is_long = end - start >= LONG
            runs = chunks.windows(self.lines, start, end, PART) if is_long else [(start, end)]
            spans += [(*run, owner) for run in runs]
        return chunks.chunks_from_spans(self.lines, self.outline.definitions, spans)

    @cached_property
    def frequencies(self) -> Counter[str]:
        """Return how many parts each term is in."""
        return Counter(term for part in self.parts for term in part.terms)

    @cached_property
    def name_terms(self) -> list[list[str]]:
        """Return the terms of each definition's own name."""
        return [words.terms(each.short) for each in self.outline.definitions]

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def size(self, start: int = 1, end: int | None = None) -> int:
        """Return the number of characters in these lines."""
        return self._offsets[len(self.lines) if end is None else end] - self._offsets[start - 1]


class _Number(str):
    __slots__ = ()


def _laid_out(value: object, indent: str = "\n") -> str:
    inner = indent + " "
    if isinstance(value, dict) and value:
        items = [f"{_laid_out(key)}: {_laid_out(each, inner)}" for key, each in value.items()]
        return f"{{{inner}{f',{inner}'.join(items)}{indent}}}"
    if isinstance(value, list) and value:
        return f"[{inner}{f',{inner}'.join(_laid_out(each, inner) for each in value)}{indent}]"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
