"""What exact values look like.

Every repeat is bounded, or possessive and entered once per run, so that time stays linear.
A group that is repeated possessively is atomic, or Python before 3.11.5 would match it wrongly.
"""

import re


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_SEGMENT = r"[\w.$~@+ ()-]{1,255}+"
_NAME = r"[\w.-]{1,255}+"
# "\new" is a folder: no line starts with "ew". So is whatever leads to a "\" that escapes nothing.
_NO_ESCAPE = (
    r"(?:n(?:ew|ode_modules|otes?|et|ative|ginx|ext)(?![a-z])"
    r"|(?>[nrt][\w.-]{0,60}+\\){1,8}+(?![nrt]|u[0-9a-fA-F]{4})[\w.])"
)
# Backslashes: those of a Windows path, which JSON doubles, and escapes. "x:\n" is not a drive.
ESCAPE = re.compile(
    r"\\(?:(?P<windows>"
    rf"(?:(?<=[A-Za-z]:\\)|(?<=[\w.%]\\)(?!\\[nrt]\b)(?=\\[\w\\-]{{1,200}}+\.\w)|\\\\(?=\\\w))"
    rf"\\(?>{_SEGMENT}|\\\\|\\u[0-9a-f]{{4}})++"
    rf"|(?:(?<=[C-H]:\\)|(?<=\b[A-Za-z]:\\)(?=[^nrt]|.[a-z]|{_NO_ESCAPE})"
    r"|(?<![\w\\]\\)\\(?=[\w.-]{2,60}+\\[^\\nrt\"]))"
    rf"{_SEGMENT}(?>\\{_SEGMENT})*+"
    rf"|(?<=[\w.%]\\)(?:(?!n|[rt](?![a-z])|u[0-9a-fA-F]{{4}})|(?={_NO_ESCAPE}))"
    r"(?=[\w\\-]{1,200}+\.\w)"
    rf"{_NAME}(?>\\{_NAME})*+"
    r")|u001b\[[\d;]{0,20}m|u(?P<code>[0-9a-fA-F]{4})|[nrt\"/\\])"
)
CODE_POINT = re.compile(r"\\\\|\\u[0-9a-f]{4}")
# Where combining marks and joiners are found. They belong to a word, though "\w" leaves them out.
MAYBE_MARK = re.compile(r"[^\x00-\u02ff\u2000-\u200b\u200e-\u2bff\ufe00-\ufe0f\w]")
COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")

_LINKING = _any(
    """a an and are as at be but by can for from has if in into is it not of on or so than that the
    then to was when which will with flag option instead"""
)
_CURRENCY = _any("USD EUR GBP CAD AUD CHF JPY CNY INR SEK NOK DKK PLN NZD BRL MXN")
# An escaped character is repeated to fill the place of its escape, hence the counts up to six.
_GAP = r"[ \xa0\u202f]{1,6}"
_AMOUNT = rf"\d{{1,30}}+(?:[.,']\d{{1,12}}+|{_GAP}\d{{3}}(?!\d)){{0,8}}"
_SCALE = r"(?:[kKMB]\b|bn\b| [mb]illion\b)?"
_INSIDE = r"[\w./:@~+%#-]"
_LINK = r"[^\s\"'`<>\\()\[\]{}|]"
_BRACKETED = r"[(\[{][^\n()\[\]{}]{0,100}+[)\]}]"
_ARGUMENT = (
    rf"(?:(?>{_BRACKETED}|[^\s\"'`\\)\]}}]){{1,300}}+"
    r"|\"\$\([^\n]{1,200}?\)\""  # A command's own quotes do not end it.
    r"|\"\"\w[^\"\n]{0,200}+\"\"|\"[^\"\n]{1,200}+\"|'[^'\n]{1,200}+')"
)
_SIGNS = r"£¥฿\u20a0-\u20bf"
_COMMANDS = "echo print printf cd cat rm cp mv ls exit return shift eval exec source kill case if"
_NO_COMMAND = "".join(rf"(?<!\b{command} \$)" for command in _COMMANDS.split())
_PERIOD = _any("mo month yr year day week hr hour min user seat GB")
# "$0" to "$4" are parameters, unless a word of prose comes before or a rate comes after.
_DOLLAR = (
    rf"\$(?:(?![0-4](?![\dkKMB]|[.,]\d| [mb]illion|(?:/{{1,2}}| an? ){_PERIOD}\b| per | each\b))"
    rf"|(?<=[a-z]{{2}} \$){_NO_COMMAND}(?!\d[\w/}}]))"
)
# One dash also negates a name and starts a line of a diff, so these need a command's surroundings.
_SHORT_FLAG = (
    r"(?:(?<=[\w\"'`./*] )(?<!return )|(?<=[\"'`])(?<![\w)][\"'`])|(?<==)(?=-\w{2,30}+(?!\S))"
    r"|(?=-(?:X[mXs]|W(?:error|all|extra|no-))))"
    r"-[A-Za-z][\w+-]++(?>[:.][\w+-]++)?+(?![(\[/@]|\.\w)"
)

# One match steps over plain words and punctuation, and ends with something worth a closer look.
CANDIDATE = re.compile(
    rf"(?>[^\w./~#${_SIGNS}@%-]++"
    r"|(?!Makefile|Dockerfile|magnet:\?|[a-f]{7})"
    r"[A-Z]?[a-z][A-Za-z_]*+[.:]?(?![\w./:@~+%#$-]|'\w{1,40}+@)"
    r"|(?<=<)/[\w.:-]{1,60}+(?=>)|[./#@%:-]++(?=[\s>{])|\d{1,5}+(?=[→\t]))*+(?:"
    r"(?P<url>(?:[A-Za-z][\w+.:-]{1,30}(?<!:[A-Z])://|(?:jdbc|urn|arn):(?=[\w-]{1,30}+:)"
    r"|magnet:(?=\?)|tel:(?=\+))"
    rf"(?>{_LINK}++|'(?=\w)|\({_LINK}{{0,200}}+\)"
    rf"|\[{_LINK}{{0,200}}+\]|\{{{_LINK}{{0,200}}+\}})++)"
    rf"|(?P<money>-?(?:(?:{_CURRENCY} ?|[A-Z]{{1,2}})?(?:(?<=[A-Z])\$(?:{_GAP})?|{_DOLLAR}"
    rf"|[{_SIGNS}]{{1,6}}(?:{_GAP})?)|{_CURRENCY}(?: ?\$|{_GAP}))-?{_AMOUNT}{_SCALE}"
    rf"(?: {_CURRENCY}\b)?(?:/{{1,2}}{_PERIOD}\b)?"
    rf"|-?{_AMOUNT}(?:{_GAP})?(?:[{_SIGNS}]{{1,6}}(?![\d{_SIGNS}])|{_CURRENCY}\b(?! ?\$?\d)))"
    # The argument is only looked at, since it may be the start of a longer value.
    rf"|(?P<flag>(?:--[A-Za-z][\w.-]*+|-[A-Za-z][\w.]{{0,60}}+(?==| \d)|-[A-Za-z]\d++\b"
    rf"|(?P<short>{_SHORT_FLAG}))"
    rf"(?=(?P<argument>={_ARGUMENT}|(?(short)(?!)) (?!{_LINKING}\b)(?=[\w/~]|\.+/){_ARGUMENT}|)))"
    r"|(?P<env_var>\$(?:[A-Z][A-Z0-9_]++(?![\w/])|\{[A-Z][A-Z0-9_]++\}(?!/)"
    r"|\{[A-Z][A-Z0-9_]*+[:=?+#%/-](?>[^{}\n]|\{[^{}\n]{0,80}+\}){0,200}+\})"
    rf"|%[A-Z][A-Z0-9_]++%(?!/)|_?[A-Z][A-Z0-9_]++(?==[^=\s])(?=(?P<setting>={_ARGUMENT}|)))"
    rf"|(?P<word>(?:\$\{{\w{{1,60}}+\}}(?=/)|\$(?=[A-Z]))?{_INSIDE}++"
    # Routes of web frameworks have brackets in their folders' names.
    rf"(?>(?<=/)[\[(]{{1,2}}[\w.-]{{1,60}}+[\])]{{1,2}}(?=[/.]){_INSIDE}++"
    rf"|'(?=\w{{1,40}}+@){_INSIDE}++)*+)"
    r"|(?s:.)|\Z)"
)

_EXTENSION = _any(
    """py pyi pyx ipynb js jsx mjs cjs ts tsx mts vue svelte go rs rb php java kt kts scala swift
    cs csproj cc cpp cxx hpp ex exs erl hs lua dart zig pl sh bash zsh ps1 bat sql proto graphql tf
    tfvars nix md mdx rst txt tex adoc html htm css scss less xml svg json jsonl jsonc ya?ml toml
    ini cfg conf lock mod gradle properties plist cmake mk csv tsv parquet sqlite3? db log bak patch
    diff pdf docx? xlsx? pptx? png jpe?g gif webp ico mp[34] wav zip tar gz tgz bz2 xz zst whl jar
    deb rpm exe dll so dylib wasm bin pem crt pkl onnx j2 erb tmpl heex crumb sock pid"""
)
_FOLDER = _any(
    """src lib libs test tests spec doc docs app apps bin cmd pkg internal packages scripts config
    build dist examples node_modules vendor assets public origin upstream refs feature release
    migrations"""
)
_ROOT = _any("etc tmp usr var opt srv dev mnt bin api app [A-Za-z][\\w-]{3,}+")
_HEX = "[0-9a-fA-F]"
_OBJECT = r"(?!(?:self|this|cls|console|os|np|re|math|Math|res|resp|response|req|request)\.)"
# A word is taken whole, as the first of these kinds that it has. It is never cut to fit one.
_KINDS = {
    "test_id": r".*?(?:\.\w{1,4}::\w|::test|\.test_\w++\.\w++\.test_|\w#test|Tests?#\w)"
    r"|(?:Test|Benchmark|Fuzz)[A-Z_]\w*+/++[\w#]"
    r"|(?!(?:std|core|alloc|crate|super|self|str|boost)::)(?>[a-z]\w*+::)++[a-z\d]++_\w++$",
    "git_remote": r"[\w.-]++@[\w.-]++:[\w~.-]*+/|git@[\w.-]++:\w",
    "email": r"(?:mailto:)?[\w.+%'-]++@[\w-]++(?>\.[\w-]++)++(?<!\d)$",
    "windows_path": r"(?:[A-Za-z]:|%\w++%)/+\w",
    "file_line": rf".*?(?:\.(?:{_EXTENSION}|[ch])|Makefile|Dockerfile)(?::|#L)\d",
    "posix_path": rf"(?:~\w*+|\.\.?|\$\{{?\w++\}}?)/++[\w.@]|/++(?:{_ROOT}$|[^/]++/++[^/]"
    r"|[\w-]*+\.\w)",
    "uuid": rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}$",
    "iso_date": r"(?:19|20)\d\d[-/][01]\d[-/][0-3]\d(?:T[\d:.+Z-]++)?$",
    "host_port": r"(?:\d{1,3}\.){3}\d{1,3}(?:[:/]\d++)?$|(?:[\w.-]++@)?(?!z-index)"
    r"(?:[A-Za-z]|\d(?=[\w.-]*?\.[A-Za-z]))[\w.-]++:\d{2,5}(?:/|$)"
    rf"|(?=.*?\d)(?:(?:{_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}"
    rf"|(?:{_HEX}{{1,4}}:){{1,6}}(?<=\w{{2}}:)(?::{_HEX}{{1,4}}){{1,6}})(?:/\d++)?$",
    "relative_path": rf"{_OBJECT}(?:(?:{_FOLDER}|\.[a-z]\w++|@[\w-]++)/++[\w.]"
    r"|(?=.*?[^\W\d]{3})[^/]++/++(?:[^/]++/++[^/]|$|\d{3,}+_[^\W\d]|\*"
    r"|[^/]*?(?:\w-\w|Makefile|Dockerfile))"
    rf"|[^/]++/++{_OBJECT}[^/]*?\.[a-z][a-z\d]{{0,4}}(?::\d|$))|.*?/[^/]{{0,255}}?\.{_EXTENSION}\b",
    "file_name": rf"{_OBJECT}(?:.+?\.{_EXTENSION}(?::|$)|[\w-]{{3,}}+\.[ch]$)"
    r"|(?:Makefile|Dockerfile|\.env(?:\.\w++)?|\.[a-z]{2,12}(?:ignore|rc|config|attributes))$",
    "version": r"v\d++\.\d|.*?(?<![\d.])\d++\.\d++\.[\dx]|.*?[a-z][@:-]v?\d++\.\d"
    r"|\d++\.\d++(?:a|b|rc)\d|[A-Za-z]{2,}+\d++\.\d"
    r"|[a-z][\w./-]*+:(?:\d++-[a-z]|(?:latest|alpine|slim|lts)\b)",
    "ticket": r"(?:[\w./-]++)?#\d++$|(?!(?:UTF|SHA|ISO|AES|UTC|GMT)-)[A-Z][A-Z\d]{1,11}-\d++\b"
    r"|(?:gh|pr|mr|issue|bug)-\d++$|(?!iso-)[a-z]{2,12}+-\d{4,5}$",
    "long_number": r"[-+]?\d{6}[\d.]*+$",
    "sha_or_hex": rf".*?(?<![^\W_])(?:0x{_HEX}{{6,}}+|(?=\d*+[a-fA-F]){_HEX}{{7,}}+)(?![^\W_])",
    "env_var": r"_*+[A-Z][A-Z\d]*+_[A-Z\d_]++$|(?:[A-Z]*?(?:PATH|HOME|DIR|FLAGS|PROXY)|GOOS|GOARCH"
    r"|PG[A-Z]{4,}|PYTHON[A-Z]++|KUBECONFIG)$",
    "ulid": r".*?(?<![^\W_])[0-7](?:[\dA-HJKMNP-TV-Z]{25}|[\da-hjkmnp-tv-z]{25})(?![^\W_])",
    "identifier": r".*?(?:(?<![\d.])\d{6}|\d{4}-[01]\d-[0-3]\d|(?<![\d.])(?:\d{1,3}\.){3}\d)"
    r"|[\w.-]{1,200}\.(?:com|org|net|io|internal)(?:/|$)",
}
KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
PATHS = frozenset({"posix_path", "windows_path", "relative_path", "file_name", "file_line"})
# What is worth keeping of a word that is code otherwise, such as "process.env.API_KEY".
PART = re.compile(
    r"(?<!\w)(?:(?P<env_var>[A-Z][A-Z\d]*+_[A-Z\d_]++)|(?P<ticket>[A-Z]{2,12}+-\d{2,}+))(?!\w)"
)
# Values that only their surroundings give away.
_BOUND = r"(?:[=<>~!]=|[<>])\d[\w.*+-]{0,40}+"
RANGE = re.compile(
    rf"(?:(?<=[=<>~!]=|.\^)|(?<=^\^))\d{{1,9}}+\.[\dx*][\w.*+-]{{0,60}}+"
    rf"(?:(?:, ?| ){_BOUND}){{0,6}}"
    rf"|(?<=[=<>])\d[\d.]{{0,20}}+(?:, ?{_BOUND}){{1,6}}",
    re.S,
)
REQUIREMENT = re.compile(r"(?:(?<![\w.-])\w[\w.-]*+(?:\[[\w,-]++\])?)?(?:===|[=<>~!]=|[<>^])\Z")
MERGE_REQUEST = re.compile(r"(?<=!)\d{2,7}+(?!\w|\.\d)")
PINNED = re.compile(r"(?<=[Vv]ersion[ =])\d++\.\d|(?<=Python )\d\.\d")
GROUPED = re.compile(r"\d{1,3}(?:,\d{3}){2,8}(?:\.\d{1,12})?(?!\d)")
IPV6 = re.compile(r"\[[0-9a-fA-F]{0,4}:[0-9a-fA-F:]{1,40}\]:\d{1,5}")

# Signs that end a word elsewhere, but are part of a path or a glob.
JOINED = re.compile(
    r"(?>(?:\$(?=[A-Za-z_])|\$?\{[\w,.-]{1,80}+\}|(?<=\w)&(?=\w)|(?<=\w),(?=\w{1,40}+/)"
    r"|(?<=\w)'(?=\w{1,40}+(?> [\w-]{1,40}+){0,3}+(?:/|\.\w))"
    r"|(?<=/)\*{1,2}+|(?<=[_.-])\*(?!\*)|\*(?=\.\w))"
    rf"{_INSIDE}{{0,255}}+){{1,8}}+"
)
# What follows a name such as "json::from_str" in code, and never a test's.
USED = re.compile(r"[(<;!]|::")
# How a value may go on after its word has ended. Data folders are often named "year=2026".
_PLACE = re.compile(r"=[\w=.-]{1,80}+/[\w=./-]{0,200}\w|\", line \d{1,7}|\(\d{1,7},\d{1,5}\)")
TAILS = {
    "iso_date": re.compile(
        r"(?: \d\d:\d\d(?::\d\d)?)?(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
    ),
    "test_id": re.compile(r"\[(?>[^\[\]\n]|\[[^\[\]\n]{0,80}+\]){0,200}+\]"),
    "posix_path": _PLACE,
    "relative_path": _PLACE,
    "windows_path": _PLACE,
    "file_name": _PLACE,
}
_PIECE = r"[\w()&+-][\w()&+.-]{0,80}+"
SPACED = re.compile(
    rf"(?: (?!{_LINKING} [a-z]){_PIECE}(?<!\.)){{0,3}}? (?!\()"
    rf"(?:{_PIECE}/(?<!and/)|[\w()-]{{1,80}}+\.{_EXTENSION}\b)"
    rf"|(?: {_PIECE}){{0,3}}? \(\w{{1,20}}\)(?:/|\.{_EXTENSION}\b)"
    r"|(?: [A-Z][a-z]{1,30}+){1,2}(?=[\"'`)\],]|\.(?!\w)|$)",
    re.M,
)
QUOTED = re.compile(r"(?: [\w()&+][\w()&+./-]{0,200}+){1,6}(?=[\"'`])")
FINISHED = re.compile(r"\.\w{1,8}$|[:/]$|:\d")
