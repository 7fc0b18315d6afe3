"""Makes a shell command fit to keep: no secrets, no file contents, bounded length."""

import re

MASK = "***"
LONGEST = 1000

_HEREDOC = re.compile(
    r"""((?<!<)<<(?!<)-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]*)\2[^\n]*)"""
    r""".*?(?:^[ \t]*\3[ \t\r]*$|\Z)""",  # It cannot fail, so no line is searched twice.
    re.S | re.M,
)
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)"""
NAME = (
    r"(?:password|passwd|passphrase|secret|token|credentials?|key"
    r"|(?<![a-z])(?:pass|pwd|pat|auth)|(?<=_)pw)"
)
# Keys that their issuer's prefix gives away.
ISSUED = (
    r"(?<![\w/.-])(?-i:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-"
    r"|xox[a-z]-|AIza|npm_|hf_|pypi-)[\w-]{16,}"
    r"|A[KS]IA[0-9A-Z]{16}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)"
)
# Each rule: words of which one must occur, as a quick test, and a pattern whose group 1 stays.
_RULES = [
    (frozenset(hint.split("|")), pattern)
    for hint, pattern in [
        (
            "pass|secret|token|credential|key|pwd|_pw|_pat|auth",
            rf"""({NAME}(?:[_-]\w{{1,20}})?\\?["']?(?:=|\s*:\s*\\?)"""
            rf"|--[\w-]{{0,30}}{NAME}\s+(?!-)|configure set \w*{NAME}\s+){_VALUE}",
        ),
        (
            "bearer|authorization",
            r"""(bearer\s+|authorization:\s*(?:(?:basic|bearer|token)\s+)?)[^\s"']+""",
        ),
        ("cookie", r"""(cookie:\s*)[^"'\n]+"""),
        ("://", r"(://[^/\s:@]*:)[^/\s]+(?=@)"),
        ("://", r"(://)[\w-]{20,}(?=@)|(?<=hooks\.slack\.com/)[\w/]+"),
        ("curl", rf"(\s(?:-u|--user)[ =]?){_VALUE}"),
        ("mysql|mariadb", rf"(\s(?-i:-p)){_VALUE}"),
        (
            "sshpass|login|redis-cli",
            rf"((?:sshpass|login|redis-cli)\b[^|;&\n]*?\s-[pa]\s*){_VALUE}",
        ),
        ("-stdin|with-token|sudo -s", rf"(\b(?:echo|printf)\s+(?:-n\s+)?){_VALUE}(?=\s*\|)"),
        (
            "echo|printf",
            r"""(\b(?:echo|printf)\s+)(?:"[^"]*"|'[^']*'|[^"'|;&>\n])+"""
            r"""(?<!\d)(?=>(?!&)|\|\s*(?:sudo )?tee\b)""",
        ),
        ("-----begin", r"(-----BEGIN [A-Z ]*KEY-----).*?(?=-----END|\Z)"),
        (
            "k-|k_|ghp_|gho_|ghu_|ghs_|ghr_|_pat|glpat-|xox|akia|asia|aiza|eyj|npm_|hf_|pypi-",
            rf"(){ISSUED}",
        ),
    ]
]
_HINTS = sorted({word for hints, _ in _RULES for word in hints})


def masked(command: str) -> str:
    if "<<" in command:
        command = _HEREDOC.sub(r"\1", command)
    # Mask past the cut, so that a secret which straddles it is still recognised.
    command = command[: 2 * LONGEST]
    lowered = command.lower()
    if found := [word for word in _HINTS if word in lowered]:
        for hints, pattern in _RULES:
            if not hints.isdisjoint(found):
                command = re.sub(pattern, rf"\1{MASK}", command, flags=re.I | re.S)
    command = command.strip()
    return command if len(command) <= LONGEST else command[:LONGEST] + "…"
