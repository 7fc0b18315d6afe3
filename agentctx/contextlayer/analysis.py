"""Turns one file's bytes into what the index keeps about it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from agentctx.core.text_files import lines_of, text_of
from agentctx.reading import chunks, kinds, structure, words
from agentctx.reading.binary import is_binary
from agentctx.reading.chunks import Chunk
from agentctx.reading.languages import language_of_script
from agentctx.reading.parsing import parsed
from agentctx.reading.structure import Definition

# Prefixes of terms: defined names as terms and as they are written, and phrases from strings.
NAMED, EXACT, QUOTED = "n:", "x:", "q:"
GENERATED, MINIFIED = "generated", "minified"
MINIFIED_LINE = 400  # Characters in the average line.
LARGEST_DATA = 100_000  # Characters. Larger JSON, YAML or markup is data, and is found by its path.
MOST_CHUNKS = 0xD800  # The numbers from here on are no characters.

# One of several lines counts where it is passed or assigned, so that a docstring does not.
_PASSED = r"(?:(?<=[(=f].)|(?<=[=:,] .))"
_STRING = re.compile(
    rf'"(?:{_PASSED}"".{{0,5000}}?"""|""|(?>[^"\\\n]{{1,2000}}+|\\.){{0,100}}+")'
    r"|'(?:''|(?>[^'\\\n]{1,2000}+|\\.){0,100}+')"
    rf"|`(?:{_PASSED}[^`]{{0,5000}}+|[^`\n]{{0,2000}}+)`",
    re.S,
)
_GENERATED_HEADER = re.compile(
    r"@generated\b|\b(?:auto-?)?generated\b.{0,120}\bdo not (?:edit|modify)", re.I | re.S
)


class Facts(Struct, array_like=True, gc=False):
    """What ARCHITECTURE.md's map needs to know about a file."""

    imports: list[tuple[str, tuple[str, ...]]] = []
    summary: str = ""
    runnable: bool = False


class Detail(Struct, array_like=True, gc=False):
    """A file's definitions and chunks. It is kept by term, as a task asks for few of them."""

    definitions: list[Definition] = []
    spans: list[tuple[int, int, int, int]] = []  # A chunk's fields before its terms.
    places: dict[str, str] = {}  # For each use of a term, its chunk's number as a character.

    def chunks(self, terms: Iterable[str]) -> list[Chunk]:
        """Return the chunks that have any of the terms, and count only those terms."""
        found: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for term in filter(self.places.__contains__, terms):
            for place in self.places[term]:
                counts = found[place]
                counts[term] = counts.get(term, 0) + 1
        return [Chunk(*self.spans[ord(place)], found[place]) for place in sorted(found)]

    def terms_of(self, chunk: Chunk) -> list[str]:
        place = chr(self.spans.index((chunk.start, chunk.end, chunk.owner, chunk.size)))
        return [term for term, places in self.places.items() if place in places]


class Analysis(Struct):
    flaw: str = ""  # Why it was skipped, or is only partly understood.
    symbols: str = ""
    size: int = 0  # Characters.
    length: int = 0  # Terms.
    terms: dict[str, int] = {}
    facts: Facts | None = None
    detail: Detail | None = None


def analyse(data: bytes | None, format: str, parse: bool = True) -> Analysis:
    if data is None:
        return Analysis("over 2 MB")
    if is_binary(data):
        return Analysis("binary")
    text = text_of(data)
    if format == kinds.SCRIPT and not (format := language_of_script(text.partition("\n")[0])):
        return Analysis()
    lines, code = lines_of(text), kinds.is_code(format)
    if format not in kinds.PROSE and len(text) > max(5000, MINIFIED_LINE * len(lines)):
        return Analysis(MINIFIED if code else "")
    if not code and format not in kinds.PROSE and len(text) > LARGEST_DATA:
        return Analysis()
    outlined = code or format in kinds.PROSE
    outline = parsed(text, lines, format if parse and outlined else "plain" if code else "")
    detail = _detail(lines, outline.definitions)
    terms = {term: len(places) for term, places in detail.places.items()}
    length = sum(terms.values())
    named = structure.symbols(outline.definitions)
    marked = {NAMED + words.joined(each.short) for each in named}
    symbols = dict.fromkeys(each.name for each in named)
    marked |= {EXACT + ".".join(name.split(".")[-n:]) for name in symbols for n in (1, 2)}
    if code:
        strings = "\n".join([each for each in _STRING.findall(text) if " " in each])
        marked |= {QUOTED + phrase for phrase in words.phrases(strings)}
    imports = [(each.module, each.members) for each in outline.imports]
    flaw = "syntax errors" if outline.broken or not parse else ""
    return Analysis(
        GENERATED if code and _GENERATED_HEADER.search(text, 0, 600) else flaw,
        ", ".join(symbols),
        len(text),
        length,
        terms | dict.fromkeys(marked, 1),
        Facts(imports, outline.summary, outline.runnable),
        detail,
    )


def _detail(lines: list[str], definitions: list[Definition]) -> Detail:
    spans, places = [], defaultdict(list)
    for number, span in enumerate(chunks.spans(lines, definitions)[:MOST_CHUNKS]):
        place, terms = chr(number), chunks.terms_of(lines, definitions, *span)
        spans.append((*span, len(terms)))
        for term in terms:
            places[term].append(place)
    return Detail(definitions, spans, {term: "".join(each) for term, each in places.items()})
