"""Finds keys by their looks alone: an issuer's prefix, and a body that is no words."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Most issuers follow one pattern, `_PREFIXED`. These keys are too short or too plain for it.
_PREFIXES = r"""
    [sr]k_(?:live|test|prod|car)_ c?sk- gh[pousr]_ github_pat_ gl[a-z]{1,5}- GR1348941 xox[a-z][.-]
    xapp- AIza GOCSPX- ya29\. AQ\.Ab8 npm_ hf_ api_org_ pypi- whsec_ SG\. xkeysib- mlsn\. re_ rnd_
    do[opr]_v1_ dckr_[po]at_ dp\.(?:pt|st|sa|ct)\. hv[sbr]\. shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)-
    sntry[su]_ lsv2_(?:pt|sk)_ PMA[KT]- HRKU- pul- pscale_(?:tkn|oauth|pw)_ sbp_ sb_secret_ tskey-
    sgp_ rubygems_ packagist_[a-z]{3}_ bk[a-z]{2,3}_ CCIP(?:AT|RJ)_ BBDC- figd_ nvapi- xai- pplx-
    gsk_ r8_ tgp_v1_ wandb_v1_ vc[aikpr]_ ph[xs]_ ntn_ lin_api_ glsa_ glc_ essu_ ops_ey cf[ua]t_
    AGE-SECRET-KEY- SWM(?:TKN|KEY)- AIK_(?:CI|SECRET)_ FLWSECK[_-] dt0c01\. AstraCS: sha256~ fo1_
    fm2_ fio-u- tk-us- mdb_sa_sk_ polar_(?:at|oat|pat)_ pdl_live_ api_live[._] persona_production_
    (?:duffel|shippo)_(?:live|test)_ sm_[aps]at_ dvc_server_ unkey_ ucat_ vtwn_ waka_ zpka_ rdme_
    rootly_ csa_ cog_ os_v2_ s-s4t2 p8e- pina_ prf_ tss_ lip_ aact_ samsara_api_ apk_ CLOJARS_
    bedrock-api-key- CCDB1_ mergify_application_key_ (?:pat|sat)\.(?=[\w-]{22}\.[0-9a-f]{24})
"""
# These have no mark between their prefix and their body, or no prefix.
_WHOLE_KEYS = r"""
    A(?:[KS]IA|BIA|CCA|3T\w)[0-9A-Z]{16}(?![0-9A-Z]) LTAI\w{12,} ABSK[\w+/=]{100,} ATAT[\w=-]{100,}
    AKCp\w{60,} cmVmd\w{50,} EZ[AT]K\w{54} EAA[ACM][\w-]{56,} dapi[0-9a-f]{32} SK[0-9a-fA-F]{32}\b
    key-[0-9a-f]{32}\b [0-9a-f]{32}-us\d\d?\b pat\w{14}\.[0-9a-f]{64} API-[0-9A-Z]{26,}\b
    A3-[0-9A-Z]{6}(?:-[0-9A-Z]{5,11}){4,5} [\w~.]{3}\dQ~[\w~.-]{31,34} \w{14}\.atlasv1\.[\w=-]{60,}
    eyJ[\w-]{8,}+(?:\.[\w-]++\.[\w-]*|(?<=[\w-]{60})[\w+/=]*)
    [MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}
"""
# Where a word begins, also after an escape.
_START = r"(?:(?<![A-Za-z0-9\\])|(?<=\\)(?![nrt])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Compiled on first use, which takes longer than most ingests need for all their commands.
_ISSUED = (
    rf"{_START}(?:(?:{'|'.join(_PREFIXES.split())})(?P<body>[\w-]{{2}}(?>\.?[\w-]){{14,}}+)"
    rf"|{'|'.join(_WHOLE_KEYS.split())})"
)
_PREFIXED = re.compile(
    rf"{_START}(?!sha\d)[A-Za-z][A-Za-z0-9]{{1,11}}(?:[_-][A-Za-z0-9]{{1,12}}){{0,3}}[_-]"
    r"(?P<body>[A-Za-z0-9]{30,}+)[\w-]*",
    re.A,
)
# Hashes, UUIDs and ULIDs have one case, and an id in a URL or a path does not stand alone.
_BARE = re.compile(
    r"""(?<![^\s"'`=(])(?=\w*[a-z])(?=\w*[A-Z])(?=\w*\d)[A-Za-z0-9]{32,64}+(?![^\s"'`),.;])""", re.A
)
_LONG_WORD = re.compile(b"x" * 19 + b"x*")
_AS_X = bytes(ord("x" if re.match(rb"[\w.~:%+\\-]", bytes([n])) else " ") for n in range(256))
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14}|\d{1,4})\d{0,3}(?:[._-]+|\Z))+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ODD = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{8}|(?=(?:.*?[a-z][A-Z]){5})\S{20}")
_BASE64 = re.compile(r"[\w+/=-]*", re.A)


def spans(text: str) -> Iterator[Span]:
    """Yield each key. Only long words are tried, as the patterns are too slow for all text."""
    outline = text.encode("ascii", "replace").translate(_AS_X)
    for word in _LONG_WORD.finditer(outline):
        start, end = word.span()
        if _WORDS.fullmatch(text, start, end):
            continue
        for found in re.compile(_ISSUED, re.A).finditer(text, start, _end_of_key(text, end)):
            if not _WORDS.fullmatch(found["body"] or ""):
                yield found.start(), _end_of_key(text, found.end())
        for found in _BARE.finditer(text, start, end + 1):
            if is_random(found[0]):
                yield found.span()
        for found in _PREFIXED.finditer(text, start, end):
            body = found["body"]
            is_inside_base64 = "+" in text[max(start - 1, 0) : end + 1]
            if not (body.islower() or body.isupper() or is_inside_base64) and is_random(body):
                yield found.span()


def _end_of_key(text: str, end: int) -> int:
    """Return where a key ends. Unlike a URL's path, base64 goes on past a "+" or "/"."""
    rest = _BASE64.match(text, end, end + 400)
    return rest.end() if rest and (rest[0].startswith(("+", "=")) or is_random(rest[0])) else end


def is_odd(value: str) -> bool:
    """Return whether the value is unlike a word: digits among its letters, or mixed case."""
    return bool(_ODD.match(value[:100]))


def is_random(value: str) -> bool:
    """Return whether digits, capitals and small letters alternate as they do in no name."""
    pieces = _PIECE.findall(value[:100])
    return len(pieces) > 3 and sum(map(len, pieces)) < (3 if len(value) < 30 else 3.5) * len(pieces)
