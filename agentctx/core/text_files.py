"""Text files are UTF-8, or UTF-16 if a byte order mark says so. No other encoding is guessed."""

from collections.abc import Callable

import webencodings

from agentctx.core.errors import AgentctxError


class NotUnicode(ValueError):
    def __init__(self) -> None:
        super().__init__("it is not saved as UTF-8")


def text_of(data: bytes) -> str:
    """Return the text with LF line ends, and U+FFFD for each byte that is no character."""
    return _with_lf(webencodings.decode(data, "utf-8")[0])


def exact_text_of(data: bytes) -> str:
    """Return the text with LF line ends. Raise where a guess could change a value."""
    return _with_lf(_decoded(data)[0])


def verbatim_text_of(data: bytes) -> str:
    """Return the text with its own line ends, as `edited` hands it to a change."""
    return _decoded(data)[0]


def edited(name: object, data: bytes, change: Callable[[str, str], str]) -> bytes:
    """Return the file after `change`, which gets its text and line end. Other bytes stay."""
    try:
        text, encoding = _decoded(data)
    except NotUnicode as error:
        raise AgentctxError(f"{name} was left alone: {error}. Convert it, as with iconv.") from None
    mark = data.removesuffix(text.encode(encoding))
    return mark + change(text, line_end(text)).encode(encoding, "replace")


def line_end(text: str) -> str:
    """Return the text's line end. An editor may have added a last LF to lines ending in CR."""
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text[:-1] else "\n"


def lines_of(text: str) -> list[str]:
    """Return the lines as an editor numbers them. `str.splitlines` splits at form feeds too."""
    return text.removesuffix("\n").split("\n") if text else []


def _decoded(data: bytes) -> tuple[str, str]:
    try:
        text, encoding = webencodings.decode(data, "utf-8", "strict")
    except UnicodeDecodeError:
        raise NotUnicode from None
    if text[:2].count("\0") == 1:  # UTF-16 without its mark, and UTF-32, decode without an error.
        raise NotUnicode
    return text, encoding.name


def _with_lf(text: str) -> str:
    return text.replace(line_end(text), "\n") if "\r" in text else text
