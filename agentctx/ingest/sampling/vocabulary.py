"""The words that a sample may keep, and only where a format puts them: never in text or paths.

A name is judged by its words, so that a field which an agent adds tomorrow can still be read.
"""

import re
from functools import cache
from pathlib import Path

from agentctx.ingest import sources

_OF_FORMATS = """
    aborted absolute accounting action activity add added additional additions advisor agent
    agents aggregate ai allowed answered api append appended apply approval args arguments
    assistant at attachment attempt attribution auto available background base bash batch before
    begin billed block blocks body boundary branch bridge bubble budget by bytes cache cached
    call calls came cancelled candidates change changed changes chars chat checkpoint cli client
    close cmd code collab command commands compact compacted compacting compaction complete
    completed completion composer compression configured content context conversation cost count
    counts create created creation credits cumulative current cursor custom cwd data date
    declined default deferred delete deletions delta depth description details developer diff
    diffs directories directory disk display document duration edit edited effort elapsed
    encrypted end ended entries entry entrypoint environment ephemeral error errors estimated
    event events exclusive exec execution exit extra failed failure fallback fast fetch field
    file files finish finished first flex for fork forked format from full function gemini geo
    git global hash head header headers high history hit hook human id idle ids image images in
    index inference info inherited initiator input inputs instruction instructions inter
    interrupted invoke invoked is item items iterations json keep key kind kv last latency leaf
    length level limit limits line lines list listing llm loop low manual max mcp medium memory
    message messages meta metadata method metrics mime minimal minutes miss mode model models
    modified ms msg name names namespace nested new next none not num of offset ok old on only
    open operation ordinal origin original originator other outcome output page params parent
    parsed part parts patch path paths payload pending per percent permission permissions phase
    plan post pre premium previous primary priority progress project prompt prompts provenance
    provider query queue queued qwen range rate raw reached read reason reasoning record
    redacted reminder removed rendered replace replacement request requests resets response
    result results resume retry revert rewind role root route row run running schema scope sdk
    search secondary seconds selected sent seq server service session set settings shape shell
    shutdown sidechain signature size skill skills snapshot snippet source spawn speed standard
    start started state status stderr stdin stdout step stop stream streaming sub subagent
    subtype success summary switched synthetic system table task telemetry text thinking thought
    thoughts thread threshold tier time timeout timestamp title to todo token tokens tool tools
    total totals trigger truncated ts turn turns type types ui uncached unknown update updated
    updates uri url us usage usd use used user uuid value version view wait warning watermarks
    web window working workspace write writes xhigh
"""
# A model's name has one of these, and otherwise only words from the price list.
_FAMILIES = frozenset(
    """astra auto claude codestral codex customtools deepseek devstral fable gemini gemma glm gpt
    grok haiku kimi llama minimax mistral opus qwen sonnet synthetic""".split()
)
_FORMAT_WORDS = frozenset(_OF_FORMATS.split())
# In the parsers' code: a quoted name or tag, or a list of them.
_LITERAL = re.compile(r'["<]([\w$.-]{2,60})(?=[">])|"""([\w\s.-]+)"""\.split\(\)')
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAME = re.compile(r"\$?[A-Za-z][A-Za-z0-9_.-]{0,59}")
_MODEL = re.compile(r"[A-Za-z<][A-Za-z0-9_.:/@>-]{1,79}(?:\[1m\])?")
_MODEL_NUMBER = re.compile(r"\d{1,4}|20\d{6}|[a-z]")


def words_of(name: str) -> list[str]:
    """Return the words in a name, in lower case, however they are joined."""
    return [word.lower() for word in _WORD.findall(name)]


def is_of_format(name: str) -> bool:
    """Return whether the name of a field or of a type of record is made of formats' own words."""
    words = (word in _FORMAT_WORDS or len(word) == 1 for word in words_of(name))
    return name in _known_to_parsers() or (bool(_NAME.fullmatch(name)) and all(words))


def is_of_model(name: str) -> bool:
    """Return whether a model's name is a vendor's, without an account's or a deployment's words."""
    words = words_of(name) if _MODEL.fullmatch(name) else []
    is_named = not _FAMILIES.isdisjoint(words) or re.fullmatch(r"o\d(-\w+)*", name)
    return bool(is_named) and all(w in _model_words() or _MODEL_NUMBER.fullmatch(w) for w in words)


@cache
def _known_to_parsers() -> frozenset[str]:
    """Return the names that the parsers look for. A sample without them would count otherwise."""
    texts = (path.read_text() for path in Path(sources.__file__).parent.rglob("*.py"))
    found = (one or many for text in texts for one, many in _LITERAL.findall(text))
    return frozenset(name for names in found for name in names.split())


@cache
def _model_words() -> frozenset[str]:
    from genai_prices.data_snapshot import get_snapshot

    listed = (model.id for provider in get_snapshot().providers for model in provider.models)
    return frozenset(word for id in listed for word in words_of(id) if word.isalpha()) | _FAMILIES
