"""When two records are the same but for their times, counters, ids, addresses and durations."""

import re
from functools import lru_cache

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_HEX = re.compile(rb"[0-9a-f](?<![A-Za-wyz0-9].)[0-9a-f]{7}[0-9a-f-]{0,64}+\b(?!\.[a-z])")
_NUMBER = rb"[A-Za-z]*+0[A-Za-z0]*+"
_NOISE = re.compile(
    rb"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M)\b"
    rb"|(?<![A-Za-z0])%b(?:[-.,:]%b)*(?: (?:[mnu]?s|[kKMG]i?B)\b)?" % (_NUMBER, _NUMBER)
)
# Numbers that tell one problem from another.
_SIGNIFICANT = re.compile(
    rb"(?<![\w./\\-])[\w./\\-]*\.[A-Za-z][a-z]{0,4}\b(?![.(])(?::0++){0,2}"  # A file.
    rb'|", line 0++'
    rb"|\b(?:[Tt]est\w*+(?:\[[^\]]{0,80}\]|/\S++)?|(?:E|TS|CS|ORA-)0{3,5}\b)"
    rb"|\b[A-Z]\w*(?:Error|Exception|Warning)\w*+|\b[A-Z][a-z]*+0++[A-Z][a-z]{3,}"
    rb"|\bHttp0++|(?i:status|code|errno|http|signal)[\"=: ]{1,3}0{1,3}\b"
)
_CLOCK = re.compile(
    rb"^\d{4}-\d\d-\d\dT\S+|\(\d[\d.]*+ ?m?s\)|\[ *+\d++%\]|\[gw\d++\]|0x[0-9a-f]{6,}"
)


def shape(line: bytes) -> bytes:
    """Return the line with digits as zeros. A log has few such shapes, so they cache well."""
    if line[:1] == b"<" or b'{"' in line or line[-3:-1] == b": ":
        return line  # A digit may decide: a syslog priority, a level in JSON, or "ERROR: 0".
    return _HEX.sub(b"0", line).translate(_ZEROS)


def fingerprint(text: bytes, exact: bool = False) -> int:
    """Return a hash that repeats of a record share. With `exact`, line one's numbers count."""
    parts: list[object] = [_CLOCK.sub(b"", text.partition(b"\n")[0]).strip()] if exact else []
    for line in _HEX.sub(b"0", text).split(b"\n")[1 if exact else 0 :]:
        words, significant = _pattern(line.translate(_ZEROS))
        parts.append(words)
        for span in significant:
            parts.append(line[span])
    return hash(tuple(parts))


@lru_cache(maxsize=1024)
def _pattern(line: bytes) -> tuple[int, list[slice]]:
    words = hash(tuple(_NOISE.sub(b"0", line).split()))
    significant = (found for found in _SIGNIFICANT.finditer(line) if b"0" in found[0])
    return words, [slice(*found.span()) for found in significant]
