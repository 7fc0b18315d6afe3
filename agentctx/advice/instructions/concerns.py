"""Judges whether a section is about particular files, and can wait until they are used.

A wrong "yes" hides a rule from the agent and a wrong "no" costs cents, so any doubt is a "no".
"""

import re
from typing import NamedTuple

from agentctx.advice.instructions.orders import is_grave, lines_of_orders
from agentctx.advice.instructions.paths import Tree, common_folder, covering, folder_of, name_of
from agentctx.advice.instructions.sections import Document, Section
from agentctx.api.layer import Verdict

MOST_FILES = 0.4  # Of the repository. A text about more is about the project.
MOST_PATHS = 8
MOST_KEPT = 0.5  # Of a section. With more orders than that, all of it is taken for one.
WITHIN = 0.6  # Of the paths that a section names, the share that must lie in its subject.
ENOUGH = 3  # Paths in one folder that make it the subject, where the heading does not,
EVERY = 150  # if there is one in so many tokens.
ENGLISH = 0.03  # The least share of the commonest English words, and the most of foreign ones.
TERSE = 100  # Words.

_COMMONEST = set("the and to of is for with are when this that use it from not by".split())
# These words say what kind of text follows, and not its subject, even if a folder has the name.
_GENERAL = set(
    """about agent api app architecture background build change check checklist ci code codebase
    command commit common component config configuration context contributing convention core data
    debugging dependency deploy deployment design dev development directory doc documentation
    environment error example file folder format formatting general getting git gotcha guide
    guideline handling install installation instruction internal key layout lib lint linting local
    log logging main map module naming note organization overview package pattern pitfall pkg pr
    practice principle project pull quick reference release repo repository request review rule run
    running script service setup source spec src stack standard start started structure style
    summary task test testing tool troubleshooting type usage util workflow""".split()
)
_ASPECTS = set("architecture code convention guideline module note package pattern service".split())
# A heading with one of these is about how to work, even if it names the files that check it.
_PRACTICES = set(
    """branch branching checklist commit contributing dependency etiquette formatting general git
    handling lint linting logging policy pr principle pull review see workflow""".split()
)
# So is one with these, unless it is confined to a folder.
_MANNERS = set(
    "convention format guideline naming practice rule standard style test testing".split()
)


class Concern(NamedTuple):
    paths: tuple[str, ...] = ()  # The subject first, and then the others that the section names.
    verdict: Verdict | None = None  # Why it has to be there from the start, if so.
    kept: tuple[int, ...] = ()  # Lines that have to be there from the start, even if it moves.


def concern_of(document: Document, section: Section, tree: Tree) -> Concern:
    """Judge the section together with those below it."""
    named = _named(document.text(section.start, section.end), tree)
    subject, is_headed = _subject(document, section, tree)
    others = [path for path in named if not covering(subject)(path.rstrip("/"))]
    paths = (*subject, *others)
    is_spread = len(others) > (1 - WITHIN) * max(len(named), len(paths)) or len(paths) > MOST_PATHS
    if not subject or is_spread or tree.size(paths) > MOST_FILES * len(tree.files):
        return Concern(verdict="general")
    headed = section, *document.above(section)
    is_confined = all(path.endswith("/") or "*" in path for path in subject)
    if any(_is_policy(s.title, is_confined) for s in headed if not _is_title(document, s)):
        return Concern(verdict="general")
    kept = _kept(document, section, is_confined)
    size, whole = (
        sum(len(document.lines[n]) for n in kept),
        document.text(section.body, section.end),
    )
    # Orders can be parted from the rest only where there is no doubt what the rest is about.
    can_part = is_headed and is_confined and size <= MOST_KEPT * len(whole)
    has_tags = any(document.prose[n].lstrip().startswith("<") for n in kept)
    if any(is_grave(each.title) for each in headed) or (kept and (has_tags or not can_part)):
        return Concern(paths, "rule")
    return Concern(paths, None if _is_english(document, section) else "language", kept)


def _is_title(document: Document, section: Section) -> bool:
    """Return whether it heads the whole file. Its words then name the project, and tell nothing."""
    return section.level == 1 and section.own_end < section.end == len(document.lines)


def _is_policy(title: str, is_confined: bool) -> bool:
    words = _words(re.sub(r"\S*\w[./]\S*|\S*[./]\w\S*", "", title))  # Without its paths.
    return bool(words & _PRACTICES or (words & _MANNERS and not is_confined))


def _kept(document: Document, section: Section, is_confined: bool) -> tuple[int, ...]:
    """Return the lines of the section's orders and policies, with the headings above those."""
    kept, below = lines_of_orders(document, section), document.within(section)[1:]
    for each in below:
        if is_grave(each.title) or _is_policy(each.title, is_confined):
            kept.update(range(each.start, each.end))
    for each in below:
        if not kept.isdisjoint(range(each.start, each.end)):
            kept.update(range(each.start, each.body))
    return tuple(sorted(kept))


def _subject(document: Document, section: Section, tree: Tree) -> tuple[list[str], bool]:
    """Return the paths that the section is about, and whether a heading says so.

    Its own heading counts first, then a folder that its text dwells on, then the headings above.
    """
    if found := _in_heading(document, section, tree):
        return found, True
    own = _named(document.text(section.body, section.own_end), tree)
    is_dense = len(own) >= max(ENOUGH, section.tokens / EVERY)
    is_alone = section.end == section.own_end and section.title
    is_plain = _GENERAL.isdisjoint(_words(section.title))
    if is_dense and is_alone and is_plain and (folder := common_folder(own)):
        return [folder], False
    above = (_in_heading(document, each, tree) for each in document.above(section))
    return next(filter(None, above), []), True


def _named(text: str, tree: Tree) -> list[str]:
    """Return the text's paths, but for pages of documentation, which are further reading."""
    return [path for path in tree.named_in(text) if not path.endswith(".md")]


def _in_heading(document: Document, section: Section, tree: Tree) -> list[str]:
    """Return the heading's paths, or else those that it calls by name, as "Billing" does."""
    if written := _named(section.title, tree):
        return written
    words = _words(section.title)
    if _is_title(document, section) or not (telling := words - _GENERAL):
        return []
    named = _named(document.text(section.body, section.own_end), tree)
    found = [start for path in named if (start := _called(path, words, telling))]
    if not named and len(telling) == 1 and words - telling <= _ASPECTS:
        (word,) = telling
        alike = (path for name in (word, f"{word}s") for path in tree.by_name.get(name, ()))
        found = [path for path in alike if path.endswith("/")]
        found = found if len(found) == 1 and found[0].count("/") <= 2 else []
    return list(dict.fromkeys(found))


def _called(path: str, words: set[str], telling: set[str]) -> str | None:
    """Return the longest start of the path whose last name the heading's words make up."""
    while path:
        own = _words(name_of(path).partition(".")[0])
        if len(shared := own & telling) > 1 or (shared and own - _GENERAL <= words):
            return path
        path = folder_of(path.rstrip("/"))
    return None


def _words(text: str) -> set[str]:
    """Return the words in the singular, without those that only join others."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}
    joining = _COMMONEST | {"a", "an", "in", "on", "how"}
    return {re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", word)) for word in words - joining}


def _is_english(document: Document, section: Section) -> bool:
    """Return whether the text reads as English.

    Orders are recognised only in English. A terse list has too few words to tell by itself.
    """
    own = _prose_words(document.prose[section.start : section.end])
    if sum(not word.isascii() for word in own) > ENGLISH * len(own):
        return False
    words = own if len(own) > TERSE else _prose_words(document.prose)
    return sum(word in _COMMONEST for word in words) >= ENGLISH * len(words)


def _prose_words(lines: list[str]) -> list[str]:
    return re.findall(r"[^\W\d_]+", "".join(lines).lower())
