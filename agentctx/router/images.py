"""Sets text on pages that a model reads as images, and says what such an image costs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from math import ceil, sqrt
from typing import Literal

# Anthropic scales down past 1568 pixels or 1.15 megapixels, OpenAI past 768 on the short side.
WIDEST, TALLEST = 1484, 756
NARROWEST = 280
SIZE = 12  # At 11, OCR misreads one label in ten or more.
LEADING = 14
MARGIN = 4
SPACE = 5  # Wider than the font's own, at which words run together.

# Lines are run together, because short ones would leave most of a page empty.
NEWLINE, SPLIT = "»", "«"
LEGEND = f"{NEWLINE} ends a line; other rows run on, and {SPLIT} marks a word cut in two."

# How far each printable ASCII character moves the pen, so that pages are planned without the
# font. Drawing goes by the same table, so a row cannot outgrow its page. The characters
# "[]_1" have a pixel more than the font gives them, which keeps labels readable.
_PIXELS = (
    "3477983447733347877777777337776b879877993777a897976887b878545774777873873363b77784647696674337"
)
_ADVANCE = {chr(code): int(digit, 16) for code, digit in enumerate(_PIXELS, ord("!"))}
_ADVANCE |= {" ": SPACE, NEWLINE: 8, SPLIT: 8}
# The font has little beyond ASCII. These are ornaments, which lose nothing by being spelled out.
_SPELLED = str.maketrans(
    {"\t": "    ", "→": "->", "←": "<-", "…": "...", "—": "--", NEWLINE: ">>", SPLIT: "<<"}
    | dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("─━═\u2013", "-")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("•·●", "*")
    | dict.fromkeys("\xa0\u202f", " ")
)
_UNDRAWABLE = re.compile(r"[^\n -~]")
_WORD = re.compile(r" |[^ ]+")
_UNSPLITTABLE = re.compile(r"\[EXACT_[\w:]{1,24}\]|.")


@dataclass(frozen=True)
class Page:
    width: int
    height: int
    lines: tuple[str, ...]


def layout(text: str) -> list[Page] | None:
    """Return the pages of a text, or None if it has characters that the font cannot draw."""
    text = text.replace("\r\n", "\n").translate(_SPELLED)
    if _UNDRAWABLE.search(text):
        return None
    flow = f" {NEWLINE} ".join(line.rstrip() for line in text.rstrip().split("\n"))
    # A short text gets a block and not a strip, since very thin images are read badly.
    width = min(WIDEST, max(NARROWEST, ceil(sqrt(2 * _width(flow) * LEADING))))
    rows = list(_rows(flow, width - 2 * MARGIN))
    most = (TALLEST - 2 * MARGIN) // LEADING
    return [_page(rows[first : first + most]) for first in range(0, len(rows), most)]


def _width(text: str) -> int:
    return sum(map(_ADVANCE.__getitem__, text))


def _page(rows: list[str]) -> Page:
    return Page(max(map(_width, rows)) + 2 * MARGIN, len(rows) * LEADING + 2 * MARGIN, tuple(rows))


def _rows(flow: str, room: int) -> Iterator[str]:
    room -= _ADVANCE[SPLIT]
    row, used = "", 0
    for word in _WORD.findall(flow):
        # Moving a very long word down whole would waste the row, if it fitted at all.
        pieces = _UNSPLITTABLE.findall(word) if _width(word) > 250 else [word]
        for index, piece in enumerate(pieces):
            needed = _width(piece)
            if row and used + needed > room:
                yield row + SPLIT if index else row
                row, used = "", 0
            row += piece
            used += needed
    if row:
        yield row


def png(page: Page) -> bytes:
    """Return the page in black on white. The same page always gives the same bytes."""
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.load_default(SIZE)
    glyphs = {}
    for character in set().union(*page.lines):
        glyphs[character] = Image.new("L", (2 * SIZE, 2 * SIZE))
        ImageDraw.Draw(glyphs[character]).text((2, 2), character, fill=255, font=font)
    image = Image.new("L", (page.width, page.height), 255)
    for index, line in enumerate(page.lines):
        left, top = MARGIN - 2, MARGIN - 3 + index * LEADING
        for character in line:
            image.paste(0, (left, top), glyphs[character])
            left += _ADVANCE[character]
    encoded = BytesIO()
    image.save(encoded, "PNG")
    return encoded.getvalue()


def tokens(
    width: int, height: int, provider: Literal["anthropic", "openai"], detail: str = "high"
) -> int:
    """Return what a provider bills for an image. Only OpenAI has levels of detail."""
    if provider == "anthropic":
        # Width * height / 750, or for newer models one token per patch of 28 pixels. The model
        # is not known here, so the larger counts and a saving is never overstated.
        scale = min(1, 1568 / max(width, height), sqrt(1600 * 750 / (width * height)))
        width, height = ceil(width * scale), ceil(height * scale)
        return max(ceil(width * height / 750), ceil(width / 28) * ceil(height / 28))
    # The tile formula of GPT-4o and GPT-4.1: 85, plus 170 for each tile of 512 pixels once the
    # image fits 2048 pixels and its short side 768. Models that bill by patches differ.
    if detail == "low":
        return 85
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return 85 + 170 * ceil(round(width * scale) / 512) * ceil(round(height * scale) / 512)
