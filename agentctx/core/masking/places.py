"""Finds secrets by where they stand: in a header, a URL, or a command that takes one."""

import re
from collections.abc import Iterator
from functools import cache

from agentctx.core.masking.shapes import Span

QUOTED = r"""\\?"([^"\n]{1,300}?)\\?"|\\?'([^'\n]{1,300}?)\\?'"""
_WORD = rf"""(?:{QUOTED}|([^\s"'`|;&]+))"""
_SAME_COMMAND = r"(?:[^|;&\n]|(?<=\\)\n){0,300}?"
_CREDENTIAL = r"[\w.~+/=:-]"
_NAME = r"(?:passw|passphrase|secret|token|key\b|_auth\b)"
_TAKES_A_SECRET = rf"{_SAME_COMMAND}(?:{_NAME}|\blogin\b|\benv (?:add|set|update)\b|sudo -s\b)"

# Words of which one must occur, as a quick test, and a pattern for text in lower case. The last
# group that matches is the secret.
_RULES = [
    (
        "-----begin",  # A key that was cut has no end, and code that names the mark has no key.
        r"-----begin (?!public)[a-z0-9 ]{0,30}key(?: block)?-----"
        r"(?s:((?=[^-]{0,40}?[a-z0-9]{4})(?>(?!-----).)++(?=-----end)"
        r"|(?>.{0,40}?[a-z0-9+/=]{20,}+)++))",
    ),
    ("://", r"""://[^/\s:@"']{0,200}:(?!\d{1,5}[/?])([^\s@"']{1,300}+(?:@[^\s@/"']{1,99})*)@"""),
    ("://", r"://([\w-]{20,300})@"),
    ("hooks.slack", r"hooks\.slack\.com/([\w/-]+)"),
    ("webhook", r"(?:discord(?:app)?\.com/api/webhooks|\.office\.com/webhookb2)/([\w/@-]+)"),
    ("telegram", r"telegram\.org/bot(\d+:[\w-]+)"),
    ("bearer", rf"bearer +((?=[\w.~+/-]{{0,19}}\d|[\w.~+/-]{{20}}){_CREDENTIAL}{{7,}})"),
    (
        "authorization",
        r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?"""
        rf"(?:(?:basic|bearer|token|apikey|api-key|key|bot|ssws|oauth) +({_CREDENTIAL}{{6,}})"
        rf"|(?:[\w-]{{1,20}} +)?((?=[\w.~+/=:-]{{0,40}}\d){_CREDENTIAL}{{12,}}))",
    ),
    ("cookie", r"""cookie\\?["']?: *\\?["']?([\w.-]{1,100}=[^"'`\n]+)"""),
    ("curl", r"""\s(?:-[a-z]{0,4}b|--cookie)[ =]?(?:["']([^"'\n=]+=[^"'\n]+)|([\w.-]+=\S+))"""),
    (
        "curl|http |https |--auth",
        r"""\s(?:-[a-z]{0,5}u ?|-a |--(?:proxy-)?user[ =]|--auth[ =])(?!["']?[+\d$])"""
        r"""(?:["'][^\s:"']{1,100}:([^"'\n]+)|[^\s:"']{1,100}:(?!//)([^\s"'`]+))""",
    ),
    ("mysql|mariadb", rf"(?:mysql|mariadb){_SAME_COMMAND}\s-p(?!\d{{2,5}}[\s:]){_WORD}"),
    (
        "sshpass|login|redis-cli|mongo|sqlcmd",
        rf"(?:sshpass|login|redis-cli|mongo[a-z]{{0,7}}|sqlcmd)\b{_SAME_COMMAND}"
        rf"\s-[pa](?: +|(?<=sshpass -p))(?!-|\d{{2,5}}\b){_WORD}",
    ),
    ("identified", rf"identified (?:with \w+ )?by (?:{QUOTED})"),
    ("password '", r"(?:with|encrypted|login|(?:user|role) \S{1,60}) password '([^'\n]{1,300})'"),
    ("secret", rf"secrets? (?:set|create|put){_SAME_COMMAND}\s(?:-b|--body|--value)[ =]{_WORD}"),
    ("securestring", rf"--value[ =]{_WORD}(?={_SAME_COMMAND}securestring)"),
    ("securestring", rf"securestring{_SAME_COMMAND}--value[ =]{_WORD}"),
    ("--from-literal", rf"""--from-literal[ =]["']?[\w.-]{{1,100}}={_WORD}"""),
    (" set ", rf"config(?:ure)? set (?:-\S+ )?\S{{0,200}}?{_NAME}\w{{0,30}} +(?!-){_WORD}"),
    (
        "echo|printf",
        rf"""(?:echo|printf) +(?:-[ne]+ +|["']?%s(?:\\n)?["']? +)?{_WORD}\s*\|"""
        rf"(?! *(?:e?grep|rg|jq|sed|awk)\b)(?={_TAKES_A_SECRET})",
    ),
    ("<<<", rf"(?:{_NAME}|\blogin\b|\benv add\b){_SAME_COMMAND}<<< *{_WORD}"),
]
_HINTED = [(hint, pattern) for hints, pattern in _RULES for hint in hints.split("|")]
_compiled = cache(re.compile)


def spans(text: str, lowered: str) -> Iterator[Span]:
    """Yield each secret, but no variable or placeholder that stands for one."""
    for pattern in {pattern for hint, pattern in _HINTED if hint in lowered}:
        for found in _compiled(pattern).finditer(lowered):
            start, end = found.span(found.lastindex or 0)
            if not text.startswith(("$", "<", "{", "%s", "***", "…", "..."), start):
                yield start, end
